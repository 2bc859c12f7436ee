"""How much each column matters: for ranking, and for learners that would treat all columns alike.

n: samples. d: columns.
"""

import numpy as np
from scipy.special import chdtri

from oncosift.learners.boosting import boost
from oncosift.search.space import Params
from oncosift.seeds import Seed

BOOSTER = {"trees": 100, "learning_rate": 0.1}
FLOOR = 0.02  # of the mean gain: a column that the trees passed over still counts a little
# The search for pairs is quadratic in columns.
MAX_PAIRED_COLUMNS, MOST_PAIRS = 1000, 4
FALSE_ALARM = 0.01  # the chance of finding any pair in noise


def relevance(x: np.ndarray, y: np.ndarray, power: float, seed: Seed) -> np.ndarray:
    """(d,), with mean 1: each column's gain in a small booster, to this ``power``. At 0 all are alike."""
    if power == 0:
        return np.ones(x.shape[1])
    gained = gains(x, y, BOOSTER, seed / "relevance")
    weights = (gained / (gained.mean() or 1.0) + FLOOR) ** power
    return weights / weights.mean()


def gains(x: np.ndarray, y: np.ndarray, params: Params, seed: Seed) -> np.ndarray:
    """(d,): the loss that each column saves in a booster.

    Greedy trees miss two columns that matter only together, so the booster also gets each such pair's
    product, whose gain goes to both.
    """
    centred = x - x.mean(axis=0)
    first, second = hidden_pairs(centred[:, :MAX_PAIRED_COLUMNS], y)
    products = centred[:, first] * centred[:, second]
    own, joint = np.split(boost(np.hstack([x, products]), y, params, seed)[1], [x.shape[1]])
    np.add.at(own, np.r_[first, second], np.r_[joint, joint])
    return own


def hidden_pairs(centred: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two columns of each pair whose product says more than chance allows, and than both do alone.

    Each statistic is a score test's χ² with the sandwich variance, which rare mutations cannot inflate.
    """
    residual = (y - y.mean()).astype(centred.dtype)
    weighted = centred * residual[:, None]
    alone = weighted.sum(axis=0) ** 2 / (np.square(weighted).sum(axis=0) + 1e-9)
    together = (weighted.T @ centred) ** 2 / (np.square(weighted).T @ np.square(centred) + 1e-9)
    bar = chdtri(1, FALSE_ALARM / max(len(alone) * (len(alone) - 1) / 2, 1))
    first, second = np.nonzero(np.triu(together > np.maximum(bar, alone[:, None] + alone), 1))
    strongest = np.argsort(-together[first, second], kind="stable")[:MOST_PAIRS]
    return first[strongest], second[strongest]
