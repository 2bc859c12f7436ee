"""How often chance alone would tie a clue to the label as closely: the tests that keep the audit quiet.

Each check spends ``ALPHA`` across all the columns that it tries. The tests on counts are exact, since a
normal approximation fails just where the audit looks: at rare values, far into the tail.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, gammaln, ndtr

from oncosift.stats.auc import auc

ALPHA = 0.002
TAIL_TERMS = 48


def beyond_chance(chances: Mapping[str, float]) -> list[str]:
    """The names that pass Bonferroni's bound, least likely first."""
    return sorted((name for name, p in chances.items() if p * len(chances) < ALPHA), key=chances.__getitem__)


def _log_choose(n: ArrayLike, k: ArrayLike) -> np.ndarray:
    """Minus infinity where k lies outside 0…n."""
    return gammaln(np.add(n, 1)) - gammaln(np.add(k, 1)) - gammaln(np.subtract(n, k) + 1)


def all_in_class(drawn: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """(draws, 2): the chance that so many, drawn from classes of these sizes, all come from each class."""
    return np.exp(_log_choose(sizes, drawn[:, None]) - _log_choose(sizes.sum(), drawn[:, None]))


def count_chance(hits: ArrayLike, drawn: ArrayLike, cases: ArrayLike, total: ArrayLike) -> np.ndarray:
    """Two-sided hypergeometric mid-p of ``hits`` cases among ``drawn``, out of ``cases`` in ``total``."""
    k, n, of_class, size = (np.asarray(each, float)[..., None] for each in (hits, drawn, cases, total))
    outward = k + np.where(k * size >= n * of_class, 1, -1) * np.arange(TAIL_TERMS)
    mass = np.exp(
        _log_choose(of_class, outward) + _log_choose(size - of_class, n - outward) - _log_choose(size, n)
    )
    return np.clip(2 * mass.sum(axis=-1) - mass[..., 0], np.finfo(float).tiny, 1.0)


def combined(chances: np.ndarray) -> float:
    """Fisher's combination of independent chances."""
    return float(chdtrc(2 * len(chances), -2 * np.log(chances).sum())) if len(chances) else 1.0


def level_chance(levels: np.ndarray, y: np.ndarray) -> float:
    """Whether the share of cases differs between levels.

    Each level is set against all the larger ones, which makes the comparisons independent.
    """
    distinct, sizes = np.unique(levels, return_counts=True)
    code = distinct.searchsorted(levels)
    order = np.argsort(-sizes, kind="stable")
    drawn, hits = sizes[order], np.bincount(code, y)[order]
    tested = (drawn > 1) & (np.arange(len(drawn)) > 0)
    tables = (each[tested] for each in (hits, drawn, hits.cumsum(), drawn.cumsum()))
    return combined(count_chance(*tables))


def rank_shift(values: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """The AUC less a half, and its variance under chance (too high with ties, so safe). NaNs are left out."""
    known = ~np.isnan(values)
    cases = np.count_nonzero(y[known])
    controls = np.count_nonzero(known) - cases
    if not cases or not controls:
        return 0.0, np.inf
    return auc(y[known], values[known]) - 0.5, (cases + controls + 1) / (12 * cases * controls)


def normal_chance(shift: float, variance: float) -> float:
    return float(2 * ndtr(-abs(shift) / np.sqrt(variance))) if variance else 1.0


def has_few_values(values: np.ndarray, most: int) -> bool:
    # A continuous column shows itself in its first rows, which spares the sort.
    return len(set(values[: 3 * most].tolist())) <= most and len(np.unique(values)) <= most


def value_chance(values: np.ndarray, y: np.ndarray, categorical: bool) -> float:
    """Whether a column differs between the classes: by its levels or two values, else by Mann and Whitney."""
    known = ~np.isnan(values)
    if categorical or has_few_values(values[known], 2):
        return level_chance(values[known], y[known]) if known.any() else 1.0
    return normal_chance(*rank_shift(values, y))
