"""Rankings of a training set's features, best first. A set's column, like a category, is one feature."""

from collections.abc import Callable

import numpy as np

from oncosift.inputs import Labelled
from oncosift.seeds import Seed

Ranker = Callable[[Labelled, Seed], np.ndarray]
"""Every feature of the data once, as numbered in ``Inputs.owner``, best first."""

SCREENED = 1000
BOOSTER = {"depth": 2, "trees": 250}


def per_feature(owner: np.ndarray, merit: np.ndarray, how: np.ufunc = np.add) -> np.ndarray:
    """The merits of encoded columns, gathered into one for each of ``np.unique(owner)``."""
    by_owner = np.argsort(owner, kind="stable")
    return how.reduceat(merit[by_owner], np.unique(owner[by_owner], return_index=True)[1])


def best_first(owner: np.ndarray, *merits: np.ndarray) -> np.ndarray:
    """Features by falling merit, each merit as from ``per_feature``. Later merits break ties."""
    return np.unique(owner)[np.lexsort([-merit for merit in reversed(merits)])]


def association(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(d,): each column's χ² statistic against the label, n r²."""
    centred = (y - y.mean()).astype(x.dtype)
    return (centred @ x) ** 2 / np.maximum(x.var(axis=0) * (centred @ centred), 1e-9)


def screen(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The SCREENED columns that differ most between the classes in level or spread, and each of d's χ²."""
    blocks = np.array_split(x, 1 + x.shape[1] // SCREENED, axis=1)
    alone = np.hstack([np.maximum(association(each, y), association(np.abs(each), y)) for each in blocks])
    return np.sort(np.argsort(-alone, kind="stable")[:SCREENED]), alone


def by_association(data: Labelled, seed: Seed) -> np.ndarray:
    """Each feature alone."""
    inputs = data.inputs.pooled()
    return best_first(inputs.owner, _best_column(inputs.owner, association(inputs.x, data.y)))


def by_gain(data: Labelled, seed: Seed) -> np.ndarray:
    """By the loss that a feature saves in shallow boosted trees, which passes over redundant features.

    The trees see the screened columns. The features that they do not use follow in the screen's order.
    """
    # Here, because numba is slow to import and reading a spec needs none of it.
    from oncosift.learners.boosting import boost

    inputs = data.inputs.pooled()
    screened, alone = screen(inputs.x, data.y)
    gain = np.zeros(len(alone))
    gain[screened] = boost(inputs.x[:, screened], data.y, BOOSTER, seed)[1]
    return best_first(inputs.owner, per_feature(inputs.owner, gain), _best_column(inputs.owner, alone))


def _best_column(owner: np.ndarray, chi_squared: np.ndarray) -> np.ndarray:
    """Each feature's highest χ², less what the best of that many columns would reach by chance."""
    columns = np.unique(owner, return_counts=True)[1]
    return per_feature(owner, chi_squared, np.maximum) - 2 * np.log(columns)
