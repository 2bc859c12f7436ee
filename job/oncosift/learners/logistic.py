"""Penalised logistic regression: ridge, lasso or an elastic net, by glmnet's coordinate descent.

It minimises Σ log-loss + penalty × (l1_ratio × |w|₁ + (1 − l1_ratio) × |w|² / 2); the intercept is free.
With ``relevance`` above 0, the columns that trees find useful are penalised less.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from oncosift.inputs import Inputs, Labelled
from oncosift.learners import Learner, State
from oncosift.learners.classical import one_by_one, prior_odds
from oncosift.learners.compiled import kernel
from oncosift.learners.relevance import relevance
from oncosift.search.space import Params, Real
from oncosift.seeds import Seed

NEWTON_STEPS, SWEEPS = 25, 50
TOLERANCE = 1e-5  # on the loss that one coordinate's step gains
LEAST_CURVATURE = 1e-3  # keeps a Newton step finite where the classes separate


@dataclass(frozen=True)
class Linear:
    """``weights`` is (d,), over the pooled columns."""

    weights: np.ndarray
    intercept: float

    def score(self, inputs: Inputs) -> np.ndarray:
        return expit(inputs.pooled().x.astype(float) @ self.weights + self.intercept)

    def state(self) -> State:
        return vars(self)


@kernel
def _descend(columns: np.ndarray, y: np.ndarray, l1: float, l2: float, weights: np.ndarray) -> None:
    """Update ``weights`` in place. ``columns`` is (d + 1, n), and its last row is the intercept's."""
    d, n = columns.shape
    odds, curvature, residual, spread = np.zeros(n), np.empty(n), np.empty(n), np.empty(d)
    for _ in range(NEWTON_STEPS):
        odds[:] = 0.0
        for j in range(d):
            for i in range(n):
                odds[i] += weights[j] * columns[j, i]
        for i in range(n):
            p = 1.0 / (1.0 + np.exp(min(-odds[i], 50.0)))
            curvature[i], residual[i] = max(p * (1.0 - p), LEAST_CURVATURE), y[i] - p
        for sweep in range(SWEEPS):
            gained = 0.0
            for j in range(d):
                if sweep == 0:
                    total = 1e-12
                    for i in range(n):
                        total += curvature[i] * columns[j, i] ** 2
                    spread[j] = total
                elif weights[j] == 0.0:
                    continue
                pull = spread[j] * weights[j] + columns[j] @ residual
                penalised = j < d - 1
                shrunk = np.sign(pull) * max(abs(pull) - l1 * penalised, 0.0)
                step = shrunk / (spread[j] + l2 * penalised) - weights[j]
                if step != 0.0:
                    weights[j] += step
                    for i in range(n):
                        residual[i] -= step * curvature[i] * columns[j, i]
                    gained = max(gained, step * step * spread[j])
            if gained < TOLERANCE:
                if sweep == 0:
                    return
                break


def path(x: np.ndarray, y: np.ndarray, penalties: Iterable[float], l1_ratio: float) -> list[Linear]:
    """One model per penalty, each started from the last, so list the strongest first."""
    centre = x.mean(axis=0, dtype=float)
    columns = np.ones((x.shape[1] + 1, len(x)))
    np.subtract(x.T, centre[:, None], out=columns[:-1])
    weights = np.zeros(len(columns))
    weights[-1] = prior_odds(y)
    models = []
    for penalty in penalties:
        _descend(columns, y.astype(float), penalty * l1_ratio, penalty * (1.0 - l1_ratio), weights)
        models.append(Linear(weights[:-1].copy(), float(weights[-1] - centre @ weights[:-1])))
    return models


def zeroing_penalty(x: np.ndarray, y: np.ndarray, l1_ratio: float) -> float:
    """The least penalty at which every weight is zero, where a path starts."""
    return max(float(np.abs((y - y.mean()) @ x).max()), 1.0) / l1_ratio


def _fit(training: Labelled, params: Params, seed: Seed) -> Linear:
    x = training.inputs.pooled().x
    scales = np.sqrt(relevance(x, training.y, float(params["relevance"]), seed))
    (model,) = path(x * scales, training.y, [float(params["penalty"])], float(params["l1_ratio"]))
    return Linear(model.weights * scales, model.intercept)


LEARNER = Learner(
    one_by_one(_fit),
    lambda state: Linear(**state),
    defaults={"penalty": 5.0, "l1_ratio": 0.0, "relevance": 0.0},
    space={"penalty": Real(0.1, 100.0, log=True), "l1_ratio": Real(0.0, 0.5), "relevance": Real(0.0, 1.25)},
)
