"""Multiple-instance logistic regression: each row of a set is judged whole, and the evidence adds up.

Pooling column by column forgets which values came from the same variant. Here a sample's log odds are

    intercept + x · weights + Σ over sets of gain × log(1 + Σ over rows of exp(row · row_weights + offset))

so one convincing variant is enough and many doubtful ones count a little. Without sets it is plain
logistic regression. One vector holds the intercept, the weights, then each set's gain, offset and weights.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from oncosift.inputs import Inputs, Labelled
from oncosift.learners import Learner, State
from oncosift.learners.classical import capped_rows, one_by_one, prior_odds
from oncosift.search.space import Params, Real
from oncosift.seeds import Seed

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
        return expit(_odds_and_slopes(self.coefficients, inputs)[0])

    def state(self) -> State:
        return vars(self)


def _odds_and_slopes(coefficients: np.ndarray, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
    """(n,) log odds, and their (n, coefficients) derivatives."""
    n, start = len(inputs), 1 + inputs.x.shape[1]
    odds = coefficients[0] + inputs.x @ coefficients[1:start]
    slopes = [np.ones((n, 1)), inputs.x]
    for tokens in inputs.sets:
        stop = start + 2 + tokens.x.shape[1]
        gain, offset, weights = coefficients[start], coefficients[start + 1], coefficients[start + 2 : stop]
        evidence = np.exp(np.minimum(tokens.x @ weights + offset, MOST_EVIDENCE))
        by_sample = csr_array((evidence, np.arange(len(evidence)), tokens.offsets), (n, len(evidence)))
        total = 1 + by_sample.sum(axis=1)[:, None]
        odds += gain * np.log(total[:, 0])
        slopes += [np.log(total), gain * (total - 1) / total, gain * (by_sample @ tokens.x) / total]
        start = stop
    return odds, np.hstack(slopes)


def _fit(training: Labelled, params: Params, seed: Seed) -> MultipleInstance:
    data = capped_rows(training, MAX_ROWS, seed)
    inputs = replace(
        data.inputs, sets=tuple(replace(each, x=each.x.astype(float)) for each in data.inputs.sets)
    )
    priors = [(0.0, 0.0), *[(0.0, params["penalty"])] * inputs.x.shape[1]]
    for tokens in inputs.sets:
        priors += [(GAIN, GAIN_PENALTY), (OFFSET, OFFSET_PENALTY)]
        priors += [(0.0, params["row_penalty"])] * tokens.x.shape[1]
    centre, penalty = np.array(priors).T

    def loss(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        odds, slopes = _odds_and_slopes(coefficients, inputs)
        away = coefficients - centre
        value = np.logaddexp(0, odds).sum() - data.y @ odds + penalty @ away**2 / 2
        return value, (expit(odds) - data.y) @ slopes + penalty * away

    fitted = minimize(
        loss, centre, jac=True, method="L-BFGS-B", options={"maxiter": ITERATIONS, "ftol": 1e-6}
    ).x
    fitted[0] += prior_odds(training.y) - prior_odds(data.y)
    return MultipleInstance(fitted)


LEARNER = Learner(
    one_by_one(_fit),
    lambda state: MultipleInstance(**state),
    defaults={"penalty": 3.0, "row_penalty": 50.0},
    space={"penalty": Real(0.3, 100.0, log=True), "row_penalty": Real(0.3, 300.0, log=True)},
)
