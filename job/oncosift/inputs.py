"""A cohort as learners see it: finite float32 numbers on a common scale.

n: samples. d: encoded columns. A numeric feature is one encoded column and a categorical one is several;
``owner`` gives each encoded column's feature, by its position in the training cohort's ``features``.
Selecting features never renumbers them.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from oncosift.cohort import gather

LOWEST = -3.0
"""The maximum over an empty set, on the normal-score scale."""
NO_LEVEL = -1


@dataclass(frozen=True)
class Tokens:
    """One set's rows: ``x`` is (rows, features), and sample i owns rows offsets[i]:offsets[i + 1].

    A set may have a million rows and a category 200 levels, so here a category is one column: its level's
    position, or NO_LEVEL. ``owner`` and ``levels`` (0 for a number) are (features,). Once pooled, the number
    of rows belongs to the feature ``counted_by``.
    """

    x: np.ndarray
    owner: np.ndarray
    levels: np.ndarray
    offsets: np.ndarray
    counted_by: int

    def take(self, samples: np.ndarray) -> "Tokens":
        rows, offsets = gather(self.offsets, samples)
        return replace(self, x=self.x.take(rows, axis=0), offsets=offsets)

    def select(self, features: np.ndarray) -> "Tokens":
        kept = np.isin(self.owner, features)
        if kept.all():
            return self
        return replace(self, x=self.x[:, kept], owner=self.owner[kept], levels=self.levels[kept])

    @property
    def widths(self) -> np.ndarray:
        """Each feature's number of encoded columns."""
        return np.maximum(self.levels, 1)

    @property
    def discrete(self) -> np.ndarray:
        """(d,): which encoded columns are levels."""
        return np.repeat(self.levels > 0, self.widths)

    def encoded(self) -> csr_array:
        """(rows, d). Each row stores one cell per feature, zeros included."""
        category, (rows, features) = self.levels > 0, self.x.shape
        values = np.where(category, self.x != NO_LEVEL, self.x)
        columns = (self.x.clip(0) * category).astype(int) + (self.widths.cumsum() - self.widths)
        starts = features * np.arange(rows + 1)
        return csr_array((values.ravel(), columns.ravel(), starts), (rows, len(self.discrete)))

    def pooled(self) -> "Inputs":
        """Per sample: each level's presence, each number's maximum, mean and minimum, and the log count."""
        sizes = np.diff(self.offsets)
        filled, numeric, discrete = sizes > 0, self.levels == 0, self.discrete

        def reduce(how: np.ufunc, dtype: type, empty: float) -> np.ndarray:
            out = np.full((len(sizes), numeric.sum()), empty, np.float32)
            out[filled] = how.reduceat(self.x[:, numeric], self.offsets[:-1][filled], 0, dtype)
            return out

        most = np.zeros((len(sizes), len(discrete)), np.float32)
        most[:, ~discrete] = reduce(np.maximum, np.float32, LOWEST)
        sample, ends = np.repeat(np.arange(len(sizes)), sizes), self.widths.cumsum()
        for j in np.flatnonzero(~numeric):
            known = self.x[:, j] != NO_LEVEL
            most[sample[known], ends[j] - self.levels[j] + self.x[known, j].astype(int)] = 1
        mean = reduce(np.add, float, 0.0) / np.maximum(sizes, 1)[:, None]
        parts = [most, mean, reduce(np.minimum, np.float32, -LOWEST)]
        owners = [np.repeat(self.owner, self.widths), self.owner[numeric], self.owner[numeric]]
        if self.counted_by in self.owner:
            parts.append(np.log1p(sizes)[:, None] - 1.0)
            owners.append(np.array([self.counted_by]))
        owner = np.concatenate(owners)
        discrete = np.pad(discrete, (0, len(owner) - len(discrete)))
        return Inputs(np.hstack(parts, dtype=np.float32), owner, discrete)


@dataclass(frozen=True)
class Inputs:
    """``x`` is (n, d); ``owner`` and ``discrete`` (a 0/1 column) are (d,)."""

    x: np.ndarray
    owner: np.ndarray
    discrete: np.ndarray
    sets: tuple[Tokens, ...] = ()

    def __len__(self) -> int:
        return len(self.x)

    @property
    def features(self) -> np.ndarray:
        return np.unique(np.concatenate([self.owner, *(each.owner for each in self.sets)]))

    @property
    def set_rows(self) -> np.ndarray:
        """(n,): how many rows each sample has, over all sets."""
        return sum((np.diff(each.offsets) for each in self.sets), np.zeros(len(self), int))

    def take(self, rows: np.ndarray) -> "Inputs":
        return replace(self, x=self.x[rows], sets=tuple(each.take(rows) for each in self.sets))

    def select(self, features: np.ndarray) -> "Inputs":
        """Only these features, in their present order; a set that is left with no column goes."""
        kept = np.isin(self.owner, features)
        sets = (each.select(features) for each in self.sets)
        return Inputs(
            self.x[:, kept], self.owner[kept], self.discrete[kept], tuple(s for s in sets if len(s.owner))
        )

    def pooled(self) -> "Inputs":
        """One row per sample and no sets. It commutes with ``take`` and ``select``, so pool once."""
        return self._pooled if self.sets else self

    @cached_property
    def _pooled(self) -> "Inputs":
        parts = [self, *(each.pooled() for each in self.sets)]
        return Inputs(
            np.hstack([part.x for part in parts]),
            np.concatenate([part.owner for part in parts]),
            np.concatenate([part.discrete for part in parts]),
        )


@dataclass(frozen=True)
class Labelled:
    """Inputs with their labels and persons, each (n,): all that one model may learn from."""

    inputs: Inputs
    y: np.ndarray
    groups: np.ndarray

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> "Labelled":
        return Labelled(self.inputs.take(rows), self.y[rows], self.groups[rows])

    def select(self, features: np.ndarray) -> "Labelled":
        return replace(self, inputs=self.inputs.select(features))

    def pooled(self) -> "Labelled":
        return replace(self, inputs=self.inputs.pooled())
