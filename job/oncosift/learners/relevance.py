"""Column weights for learners that would otherwise treat a weak marker like a strong one."""

import numpy as np

from oncosift.learners.boosting import boost
from oncosift.seeds import Seed

BOOSTER = {"trees": 100, "learning_rate": 0.1}
FLOOR = 0.02  # of the mean gain: a column that the trees passed over still counts a little


def relevance(x: np.ndarray, y: np.ndarray, power: float, seed: Seed) -> np.ndarray:
    """(d,), with mean 1: each column's gain in a small booster, to this ``power``. At 0 all are alike."""
    if power == 0:
        return np.ones(x.shape[1])
    gains = boost(x, y, BOOSTER, seed / "relevance")[1]
    weights = (gains / (gains.mean() or 1.0) + FLOOR) ** power
    return weights / weights.mean()
