"""Rankings of a training set's features, best first. A set's column, like a category, is one feature."""

from collections.abc import Callable

import numpy as np

from oncosift.inputs import Labelled
from oncosift.seeds import Seed

Ranker = Callable[[Labelled, Seed], np.ndarray]
"""Every feature of the data once, as numbered in ``Inputs.owner``, best first."""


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


def by_association(data: Labelled, seed: Seed) -> np.ndarray:
    """Each feature alone, by its best column, less what the best of that many would reach by chance."""
    inputs = data.inputs.pooled()
    best = per_feature(inputs.owner, association(inputs.x, data.y), np.maximum)
    columns = np.unique(inputs.owner, return_counts=True)[1]
    return best_first(inputs.owner, best - 2 * np.log(columns))
