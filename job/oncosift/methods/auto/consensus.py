"""A ranking by the consensus of boosters and elastic nets, all on resamples.

Each alone is noisy on a small cohort, and blind to some markers: the nets to one that strays both ways, the
boosters to one that is weak or only corrects another.
"""

import numpy as np

from oncosift.inputs import Labelled
from oncosift.learners import logistic
from oncosift.learners.relevance import gains
from oncosift.methods.ranking import best_first, per_feature, screen
from oncosift.seeds import Seed
from oncosift.subsample import capped

MAX_SAMPLES = 3000
BOOSTERS = 2
BOOSTER = {"trees": 150, "learning_rate": 0.07, "column_share": 0.4, "cuts": 16, "ridge": 1.0}
RESAMPLES, RESAMPLED_SHARE = 10, 0.7
PENALTIES, L1_RATIO = np.array([0.4, 0.15]), 0.5  # as shares of the least penalty that zeroes every weight


def by_consensus(data: Labelled, seed: Seed) -> np.ndarray:
    data = capped(data, MAX_SAMPLES, seed).pooled()
    x, y, owner = data.inputs.x, data.y, data.inputs.owner
    screened, alone = screen(x, y)
    x = x[:, screened]
    opinions = [gains(x, y, BOOSTER, seed / "booster" / number) for number in range(BOOSTERS)]
    opinions.append(_net_weights(x, y, seed / "nets"))
    merit = np.zeros(len(owner))
    merit[screened] = sum(each / (each.sum() or 1.0) for each in opinions)
    return best_first(owner, per_feature(owner, merit), per_feature(owner, alone, np.maximum))


def _net_weights(x: np.ndarray, y: np.ndarray, seed: Seed) -> np.ndarray:
    """Each column's standardised weight, summed over the resamples."""
    total = np.zeros(x.shape[1])
    for resample in range(RESAMPLES):
        rows = (seed / resample).rng().permutation(len(y))[: int(np.ceil(RESAMPLED_SHARE * len(y)))]
        penalties = PENALTIES * logistic.zeroing_penalty(x[rows], y[rows], L1_RATIO)
        total += np.abs(logistic.path(x[rows], y[rows], penalties, L1_RATIO)[-1].weights)
    return total * x.std(axis=0)
