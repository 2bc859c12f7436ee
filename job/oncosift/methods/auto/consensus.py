"""A ranking by the consensus of a booster, extra trees and elastic nets on resamples.

Each alone is noisy on a small cohort, and blind to some markers: the nets to one that strays both ways, the
booster to one that a stronger marker shadows, the extra trees to one that only corrects another.
"""

import numpy as np

from oncosift.inputs import Labelled
from oncosift.learners import logistic
from oncosift.learners.classical import capped
from oncosift.learners.relevance import gains
from oncosift.learners.trees.bins import Bins
from oncosift.learners.trees.grow import Growth, grow
from oncosift.methods.ranking import association, best_first, per_feature
from oncosift.seeds import Seed

MAX_SAMPLES, MAX_COLUMNS = 3000, 1000
BOOSTER = {"trees": 150, "learning_rate": 0.07, "column_share": 0.3, "cuts": 16, "ridge": 1.0}
TREES, DEPTH = 150, 16
RESAMPLES, RESAMPLED_SHARE = 8, 0.7
PENALTIES, L1_RATIO = np.array([0.4, 0.15]), 0.5  # as shares of the least penalty that zeroes every weight
VOTES = (2, 1, 1)


def by_consensus(data: Labelled, seed: Seed) -> np.ndarray:
    """The models see the MAX_COLUMNS that differ most between the classes, in level or in spread."""
    data = capped(data, MAX_SAMPLES, seed).pooled()
    x, y, owner = data.inputs.x, data.y, data.inputs.owner
    alone = np.maximum(association(x, y), association(np.abs(x), y))
    screened = np.sort(np.argsort(-alone, kind="stable")[:MAX_COLUMNS])
    x = x[:, screened]
    growth = Growth(tried=int(len(screened) ** 0.5), min_leaf=1, max_depth=DEPTH, extra=True)
    opinions = (
        gains(x, y, BOOSTER, seed / "booster"),
        grow(Bins.of(x), y, TREES, growth, seed / "trees")[1],
        _net_weights(x, y, seed / "nets"),
    )
    merit = np.zeros(len(owner))
    merit[screened] = np.dot(VOTES, [each / (each.sum() or 1.0) for each in opinions])
    return best_first(owner, per_feature(owner, merit), per_feature(owner, alone, np.maximum))


def _net_weights(x: np.ndarray, y: np.ndarray, seed: Seed) -> np.ndarray:
    """Each column's standardised weight, summed over the resamples."""
    total = np.zeros(x.shape[1])
    for resample in range(RESAMPLES):
        rows = (seed / resample).rng().permutation(len(y))[: int(np.ceil(RESAMPLED_SHARE * len(y)))]
        penalties = PENALTIES * logistic.zeroing_penalty(x[rows], y[rows], L1_RATIO)
        total += np.abs(logistic.path(x[rows], y[rows], penalties, L1_RATIO)[-1].weights)
    return total * x.std(axis=0)
