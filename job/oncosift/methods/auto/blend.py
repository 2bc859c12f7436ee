"""From the trials' held-out scores to one ensemble and its panel size.

Crowning the best trial would reward luck. The weights are stacked instead: non-negative least squares on the
labels, drawn towards the plain average by as much as the cohort is too small to tell the trials apart.

k: trials. m: held rows, over all inner folds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from oncosift.stats.auc import fold_auc

SHRINKAGE = 20.0  # the precision of each weight's Gaussian prior
MOST_MEMBERS = 10
LEAST_WEIGHT = 0.02


@dataclass(frozen=True)
class Blend:
    """``weights`` is (k,) and sums to 1. ``size`` is the largest panel of a trial that has any."""

    size: int
    weights: np.ndarray
    auc: float


def blends(scores: np.ndarray, sizes: np.ndarray, labels: Sequence[np.ndarray], samples: int) -> list[Blend]:
    """For each size, rising, a blend of the trials whose panels fit in it.

    ``scores`` is (k, m), with the folds of ``labels`` end to end. Each of the ``samples`` may be held more
    than once, which adds no evidence.
    """
    y, ends = np.concatenate(labels), np.cumsum([len(each) for each in labels])[:-1]
    found = []
    for size in np.unique(sizes):
        weights = np.zeros(len(scores))
        weights[sizes <= size] = stack(scores[sizes <= size], y, samples)
        if sizes[weights > 0].max() == size:
            aucs = list(map(fold_auc, labels, np.split(weights @ scores, ends)))
            found.append(Blend(int(size), weights, float(np.mean(aucs))))
    return found


def stack(scores: np.ndarray, y: np.ndarray, samples: int) -> np.ndarray:
    """(k,) weights, without the members that would not repay their training."""
    x, target = scores.T - scores.mean(axis=1), y - y.mean()
    noise = max(np.mean((x.mean(axis=1) - target) ** 2), 1e-6)
    prior = np.sqrt(SHRINKAGE * noise * len(y) / samples) * np.eye(len(scores))
    weights = nnls(np.vstack([x, prior]), np.r_[target, prior.mean(axis=1)])[0]
    if not weights.any():  # every trial is worse than chance
        weights = np.ones(len(scores))
    order = np.argsort(-weights, kind="stable")
    weights[order[MOST_MEMBERS:]] = 0
    weights[weights < LEAST_WEIGHT * weights.sum()] = 0
    return weights / weights.sum()
