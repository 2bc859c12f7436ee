"""How far panels and rankings agree between folds. m: folds. d: features."""

import math

import numpy as np
from scipy.stats import rankdata

from oncosift.stats.intervals import Estimate, Spread, estimate

TOP = 10


def nogueira(chosen: np.ndarray, features: int, folds: int) -> Estimate:
    """Nogueira's index of (m, ≤ d) selections out of ``features``: 1 if all agree, 0 if by chance.

    The interval is a jackknife's, widened to what the ``folds`` of one seed can show.
    """
    panels, counts = len(chosen), chosen.sum(axis=0)
    if panels < 2 or counts.sum() in (0, panels * features):
        return estimate(math.nan)
    value = float(_index(counts, panels, features))
    if min(panels, folds) < 3:
        return estimate(value)
    variance = _index(counts - chosen, panels - 1, features).var() * (panels - 1) * panels / folds
    margin = Spread(variance, folds - 1).margin
    return estimate(value, max(value - margin, -1), min(value + margin, 1)) if margin else estimate(value)


@np.errstate(invalid="ignore")
def _index(counts: np.ndarray, panels: int, features: int) -> np.ndarray:
    share = counts / panels
    size = share.sum(axis=-1) / features
    return 1 - panels / (panels - 1) * (share * (1 - share)).sum(axis=-1) / features / (size * (1 - size))


def rank_agreement(scores: np.ndarray) -> float | None:
    """Spearman's correlation between two rows of (m, d) ``scores``, on average. Flat rows do not count."""
    varied = scores[np.ptp(scores, axis=1) > 0] if scores.shape[1] > 2 else scores[:0]
    if len(varied) < 2:
        return None
    return float(np.corrcoef(rankdata(varied, axis=1))[np.triu_indices(len(varied), 1)].mean())


def top_share(scores: np.ndarray) -> np.ndarray:
    """(d,): the share of the m folds in which a score is positive and among the ``TOP`` highest."""
    return ((rankdata(-scores, "min", axis=1) <= TOP) & (scores > 0)).mean(axis=0)
