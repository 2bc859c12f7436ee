"""A cohort as learners see it: finite float32 numbers on a common scale.

n: samples. d: encoded columns. A numeric feature is one encoded column and a categorical one is several;
``owner`` gives each encoded column's feature, by its position in the training cohort's ``features``.
Selecting features never renumbers them.
"""

from dataclasses import dataclass, replace

import numpy as np

from oncosift.cohort import gather

LOWEST = -3.0
"""The maximum over an empty set, on the normal-score scale."""


@dataclass(frozen=True)
class Tokens:
    """One set's rows: ``x`` is (rows, d) and sample i owns rows offsets[i]:offsets[i + 1].

    Once pooled, the number of rows belongs to the feature ``counted_by``.
    """

    x: np.ndarray
    owner: np.ndarray
    discrete: np.ndarray
    offsets: np.ndarray
    counted_by: int

    def take(self, samples: np.ndarray) -> "Tokens":
        rows, offsets = gather(self.offsets, samples)
        return replace(self, x=self.x[rows], offsets=offsets)

    def select(self, features: np.ndarray) -> "Tokens":
        kept = np.isin(self.owner, features)
        return replace(self, x=self.x[:, kept], owner=self.owner[kept], discrete=self.discrete[kept])

    def pooled(self) -> "Inputs":
        """Per sample: each level's presence, each number's maximum, mean and minimum, and the log count."""
        sizes = np.diff(self.offsets)
        filled, numeric = sizes > 0, ~self.discrete

        def reduce(how: np.ufunc, x: np.ndarray, empty: np.ndarray | float) -> np.ndarray:
            out = np.full((len(sizes), x.shape[1]), empty, np.float32)
            out[filled] = how.reduceat(x, self.offsets[:-1][filled], axis=0)
            return out

        parts = [
            reduce(np.maximum, self.x, np.where(numeric, LOWEST, 0.0)),
            reduce(np.add, self.x[:, numeric].astype(float), 0.0) / np.maximum(sizes, 1)[:, None],
            reduce(np.minimum, self.x[:, numeric], -LOWEST),
        ]
        owners = [self.owner, self.owner[numeric], self.owner[numeric]]
        if self.counted_by in self.owner:
            parts.append(np.log1p(sizes)[:, None] - 1.0)
            owners.append(np.array([self.counted_by]))
        owner = np.concatenate(owners)
        discrete = np.pad(self.discrete, (0, len(owner) - len(self.owner)))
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
        if not self.sets:
            return self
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
