"""The last step of every method: refit its choice, calibrate it and lock its threshold."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from oncosift.inputs import Labelled
from oncosift.learners import learner
from oncosift.methods import Context
from oncosift.methods.detector import Detector, Ensemble, calibrated, log_odds
from oncosift.preprocess import Preprocessor
from oncosift.seeds import Seed
from oncosift.splits import k_fold

FOLDS = 5
# The least slope keeps the ensemble's order where the fresh splits show no signal.
SLOPES = (0.02, 20.0)

Build = Callable[[Sequence[Labelled], Sequence[Seed]], Sequence[Ensemble]]
"""Fits the chosen recipe on each training set. Whatever reads labels (a ranking) is redone in each."""


def lock(
    preprocessor: Preprocessor, data: Labelled, build: Build, context: Context, details: dict[str, Any]
) -> Detector:
    """Fit on all of ``data``; calibrate and threshold on fresh splits, which the search did not flatter."""
    seed = context.seed / "lock"
    splits = k_fold(data.y, data.groups, FOLDS, seed / "splits")
    trainings = [data, *(data.take(train) for train, _ in splits)]
    final, *partial = build(trainings, [seed / index for index in range(len(trainings))])
    odds = np.empty(len(data))
    steady = any(learner(member.learner).steady_scale for member in final)
    for ensemble, (train, held) in zip(partial, splits, strict=True):
        odds[held] = log_odds(ensemble, data.inputs.take(held))
        if not steady:
            # Onto the final ensemble's scale, quantile by quantile, over rows that both were fitted on.
            own, wanted = (np.sort(log_odds(each, data.inputs.take(train))) for each in (ensemble, final))
            odds[held] = np.interp(odds[held], own, wanted)
    slope, intercept = _platt(odds, data.y)

    # One sample per person: the order statistic needs independent controls.
    controls = (seed / "controls").rng().permutation(np.flatnonzero(data.y == 0))
    controls = controls[np.unique(data.groups[controls], return_index=True)[1]]
    threshold = threshold_at(calibrated(odds[controls], slope, intercept), context.specificity)
    panel = preprocessor.select({int(feature) for member in final for feature in member.features})
    return Detector(panel, final, slope, intercept, threshold, context.specificity, len(controls), details)


def threshold_at(control_scores: np.ndarray, specificity: float) -> float:
    """Order statistic ⌈(n + 1) × specificity⌉; the highest score where there are too few controls."""
    rank = math.ceil(round((len(control_scores) + 1) * specificity, 9))
    return float(np.sort(control_scores)[min(rank, len(control_scores)) - 1])


def _platt(odds: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Slope and intercept by maximum likelihood. Platt's soft targets keep separable classes finite."""
    cases, controls = int(y.sum()), int((y == 0).sum())
    target = np.where(y == 1, (cases + 1) / (cases + 2), 1 / (controls + 2))

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        z = line[0] * odds + line[1]
        error = expit(z) - target
        value = -(target * log_expit(z) + (1 - target) * log_expit(-z)).sum()
        return value, np.array([error @ odds, error.sum()])

    slope, intercept = minimize(loss, [1.0, 0.0], jac=True, bounds=[SLOPES, (None, None)]).x
    return float(slope), float(intercept)
