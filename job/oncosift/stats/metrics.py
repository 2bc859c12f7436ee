"""Point metrics, for one test set or for many resamples of it at once.

n: samples. b: resamples. k: cut-offs, from "call nobody" to "call everybody"; tied scores move together.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

HALF = 0.5
"""Accuracy, precision, recall and F1 count a sample as positive above this probability, as the papers do."""

METRICS = ("roc_auc", "pr_auc", "accuracy", "precision", "recall", "f1", "brier")
LEAST_PROBABILITY = 1e-6

Column = np.ndarray | Sequence[float | None]


def finite_logit(score: np.ndarray) -> np.ndarray:
    return logit(np.clip(score, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))


def calls_by_cutoff(y: np.ndarray, score: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives, each (b, k), under ``weights`` of shape (b, n)."""
    order = np.argsort(-score, kind="stable")
    cutoffs = np.flatnonzero(np.diff(score[order], prepend=np.inf, append=-np.inf))
    calls, true = np.zeros((2, len(weights), len(y) + 1))
    ordered = weights[:, order]
    np.cumsum(ordered, axis=1, out=calls[:, 1:])
    np.cumsum(ordered * y[order], axis=1, out=true[:, 1:])
    true = true[:, cutoffs]
    return true, calls[:, cutoffs] - true


@np.errstate(invalid="ignore", divide="ignore")
def weighted_metrics(
    y: np.ndarray, score: np.ndarray, weights: np.ndarray, specificity: float = 1.0
) -> dict[str, np.ndarray]:
    """``METRICS`` and the points read off the ROC, each (b,); NaN where a class that it needs is absent."""
    true, false = calls_by_cutoff(y, score, weights)
    cases, controls = true[:, -1], false[:, -1]
    tpr, fpr = true / cases[:, None], false / controls[:, None]
    both = np.where((cases > 0) & (controls > 0), 1.0, np.nan)
    top_left = np.arange(len(weights)), np.argmin((1 - tpr) ** 2 + fpr**2, axis=1)
    hits, alarms = weights @ ((score > HALF) & (y == 1)), weights @ ((score > HALF) & (y == 0))
    return {
        "roc_auc": np.trapezoid(true, false, axis=1) / (cases * controls),
        "pr_auc": both * (np.diff(tpr) * (true / np.maximum(true + false, 1))[:, 1:]).sum(axis=1),
        "accuracy": (hits + controls - alarms) / (cases + controls),
        "precision": hits / np.maximum(hits + alarms, 1),
        "recall": hits / cases,
        "f1": 2 * hits / (hits + alarms + cases),
        "brier": weights @ (score - y) ** 2 / (cases + controls),
        "sensitivity_at_specificity": both * np.where(fpr <= 1 - specificity + 1e-12, tpr, 0).max(axis=1),
        "top_left_sensitivity": both * tpr[top_left],
        "top_left_specificity": both * (1 - fpr[top_left]),
    }


def point_metrics(y: Column, score: Column, called: Column) -> dict[str, float]:
    """``METRICS``, and sensitivity and specificity of the calls. What is undefined here is left out."""
    y, score, called = np.asarray(y, float), np.asarray(score, float), np.asarray(called, float)
    known = (y == 0) | (y == 1)
    if not known.any():
        return {}
    values = weighted_metrics(y[known], score[known], np.ones((1, known.sum())))
    metrics = {name: float(values[name][0]) for name in METRICS if np.isfinite(values[name][0])}
    for name, label in (("sensitivity", 1), ("specificity", 0)):
        if (y == label).any():
            metrics[name] = float((called[y == label] == label).mean())
    return metrics
