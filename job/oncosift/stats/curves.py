"""ROC, precision-recall and calibration curves on fixed grids, so that no point is one person's."""

import math
from typing import Any

import numpy as np
from scipy.special import expit

from oncosift.stats.intervals import Spread, estimate, rate
from oncosift.stats.metrics import calls_by_cutoff, finite_logit
from oncosift.stats.tested import Tested

# Finer where screening tests work.
FALSE_POSITIVE_RATES = np.concatenate([np.arange(0, 50, 2), np.arange(50, 1001, 10)]) / 1000
RECALLS = np.arange(1, 101) / 100
BINS, LEAST_PER_BIN = 10, 15
NEWTON_STEPS = 30


def curves(tested: Tested) -> dict[str, Any] | None:
    """Each seed's pooled curves, averaged vertically. None without both classes."""
    sensitivities, precisions = [], []
    for seed in tested.seeds:
        (true,), (false,) = calls_by_cutoff(seed.y, seed.score, np.ones((1, len(seed))))
        if true[-1] and false[-1]:
            sensitivities.append(np.interp(FALSE_POSITIVE_RATES, false / false[-1], true / true[-1]))
            reached = np.searchsorted(true / true[-1], RECALLS - 1e-12)
            precisions.append(true[reached] / (true + false)[reached])
    if not sensitivities:
        return None
    sensitivity, precision = (np.mean(each, axis=0).round(4).tolist() for each in (sensitivities, precisions))
    return {
        "roc": {"false_positive_rate": FALSE_POSITIVE_RATES.tolist(), "sensitivity": sensitivity},
        "pr": {"recall": RECALLS.tolist(), "precision": precision},
    }


def calibration(tested: Tested) -> dict[str, Any]:
    """The share of cases in bins of about equal size, and the line of outcome on log odds."""
    count = int(np.clip(len(tested) / len(tested.seeds) // LEAST_PER_BIN, 1, BINS))
    place = np.searchsorted(np.quantile(tested.score, np.arange(1, count) / count), tested.score)
    bins = [
        {"score": float(tested.score[rows].mean())}
        | rate(tested.y[rows], tested.person[rows], tested.seed[rows])
        for rows in (place == each for each in np.unique(place))
        if tested.people(rows) >= LEAST_PER_BIN / 3
    ]
    return {"bins": bins, **_line(tested)}


def _line(tested: Tested) -> dict[str, Any]:
    """Logistic regression with a sandwich variance by person. There is no line where the classes separate."""
    odds = finite_logit(tested.score)
    cases, controls = odds[tested.y == 1], odds[tested.y == 0]
    if not (tested.scarcer_class and cases.min() < controls.max() and controls.min() < cases.max()):
        return {"slope": estimate(math.nan), "intercept": estimate(math.nan)}
    x, line = np.column_stack([odds, np.ones(len(odds))]), np.zeros(2)
    for _ in range(NEWTON_STEPS):
        fitted = expit(x @ line)
        bread = np.linalg.pinv((x.T * (fitted * (1 - fitted))) @ x)
        step = bread @ x.T @ (tested.y - fitted)
        line += step
        if np.abs(step).max() < 1e-9:
            break
    pulls = np.array([np.bincount(tested.person, column * (tested.y - fitted)) for column in x.T])
    degrees = len(np.unique(tested.person)) - 1
    margins = [Spread(variance, degrees).margin for variance in ((bread @ pulls) ** 2).sum(axis=1)]
    return {
        name: estimate(value, value - margin, value + margin)
        for name, value, margin in zip(("slope", "intercept"), line, margins, strict=True)
    }
