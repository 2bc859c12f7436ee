"""Multiple-instance logistic regression: each row of a set is judged whole, and the evidence adds up.

Pooling column by column forgets which values came from the same variant. Here a sample's log odds are

    intercept + x · weights + Σ over sets of gain × log(1 + Σ over rows of exp(row · row_weights + offset))

so one convincing variant is enough and many doubtful ones count a little. Without sets it is plain
logistic regression. One vector holds the intercept, the weights, then each set's gain, offset and weights.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from oncosift.inputs import Inputs, Labelled
from oncosift.learners import Learner, State
from oncosift.learners.classical import one_by_one, prior_odds
from oncosift.search.space import Params, Real
from oncosift.seeds import Seed
from oncosift.subsample import capped_rows

MAX_ROWS = 200_000
ITERATIONS = 80
# Where the gain and the offset are drawn to, and how hard.
GAIN, GAIN_PENALTY = 1.5, 5.0
OFFSET, OFFSET_PENALTY = -1.0, 0.05
MOST_EVIDENCE = 30.0  # keeps exp finite


@dataclass(frozen=True)
class MultipleInstance:
    coefficients: np.ndarray

    def score(self, inputs: Inputs) -> np.ndarray:
        return expit(_Odds(inputs)(self.coefficients)[0])

    def state(self) -> State:
        return vars(self)


class _Odds:
    """The model's equation on some samples."""

    def __init__(self, inputs: Inputs) -> None:
        self.x = inputs.x
        self.sets = [(each.encoded().astype(float), np.diff(each.offsets)) for each in inputs.sets]

    def __call__(self, coefficients: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        """(n,) log odds, and the way from a slope at them to the slope at the coefficients."""
        n, start = len(self.x), 1 + self.x.shape[1]
        odds, kept = coefficients[0] + self.x @ coefficients[1:start], []
        for rows, sizes in self.sets:
            stop = start + 2 + rows.shape[1]
            gain, offset, weights = (
                coefficients[start],
                coefficients[start + 1],
                coefficients[start + 2 : stop],
            )
            evidence = np.exp(np.minimum(rows @ weights + offset, MOST_EVIDENCE))
            total = 1 + np.bincount(np.arange(n).repeat(sizes), evidence, n)
            odds += gain * np.log(total)
            kept.append((gain, evidence, total))
            start = stop

        def pulled_back(slope: np.ndarray) -> np.ndarray:
            parts = [slope.sum(), slope @ self.x]
            for (rows, sizes), (gain, evidence, total) in zip(self.sets, kept, strict=True):
                at_rows = evidence * (gain * slope / total).repeat(sizes)
                parts += [slope @ np.log(total), at_rows.sum(), at_rows @ rows]
            return np.hstack(parts)

        return odds, pulled_back


def _fit(training: Labelled, params: Params, seed: Seed) -> MultipleInstance:
    data = capped_rows(training, MAX_ROWS, seed)
    equation = _Odds(data.inputs)
    priors = [(0.0, 0.0), *[(0.0, params["penalty"])] * data.inputs.x.shape[1]]
    for tokens in data.inputs.sets:
        priors += [(GAIN, GAIN_PENALTY), (OFFSET, OFFSET_PENALTY)]
        priors += [(0.0, params["row_penalty"])] * tokens.widths.sum()
    centre, penalty = np.array(priors).T

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        odds, pulled_back = equation(coefficients)
        away = coefficients - centre
        value = np.logaddexp(0, odds).sum() - data.y @ odds + penalty @ away**2 / 2
        return value, pulled_back(expit(odds) - data.y) + penalty * away

    fitted = minimize(
        loss, centre, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS, "ftol": 1e-6}
    ).x
    fitted[0] += prior_odds(training.y) - prior_odds(data.y)
    return MultipleInstance(fitted)


LEARNER = Learner(
    one_by_one(_fit),
    lambda state: MultipleInstance(**state),
    defaults={"penalty": 3.0, "row_penalty": 50.0},
    reads_sets=True,
    space={"penalty": Real(0.3, 100.0, log=True), "row_penalty": Real(0.3, 300.0, log=True)},
)
