"""Scores of samples that their detector never saw, arranged by seed and fold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

PER_ROW = ("y", "score", "called", "sample", "person", "seed", "fold")


@dataclass(frozen=True)
class Tested:
    """One row per sample and seed. All but ``score`` are whole numbers from 0.

    ``sample`` is the row's place in its cohort. ``overlap`` is n_test / n_train of a fold.
    """

    __test__ = False  # not a pytest class

    y: np.ndarray
    score: np.ndarray
    called: np.ndarray
    sample: np.ndarray
    person: np.ndarray
    seed: np.ndarray
    fold: np.ndarray
    overlap: float = 0.0

    @classmethod
    def once(cls, y: np.ndarray, score: np.ndarray, called: np.ndarray, groups: np.ndarray) -> "Tested":
        """A single test set, less the samples that have no label."""
        y, only = np.asarray(y, int), np.zeros(len(y), int)
        person = np.unique(groups, return_inverse=True)[1]
        scored = np.asarray(score, float), np.asarray(called, int)
        return cls(y, *scored, np.arange(len(y)), person, only, only).take(y >= 0)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> "Tested":
        return replace(self, **{name: getattr(self, name)[rows] for name in PER_ROW})

    @cached_property
    def seeds(self) -> list["Tested"]:
        return [self.take(rows) for rows in _runs(self.seed)]

    @cached_property
    def folds(self) -> list["Tested"]:
        """The folds of one seed."""
        return [self.take(rows) for rows in _runs(self.fold)]

    def people(self, rows: np.ndarray) -> float:
        """How many people a seed has among the masked ``rows``, on average."""
        return len(np.unique((self.person * (self.seed.max() + 1) + self.seed)[rows])) / len(self.seeds)

    @cached_property
    def renumbered(self) -> np.ndarray:
        """``person`` without gaps: each row's place among the people who are here."""
        return np.unique(self.person, return_inverse=True)[1]

    @cached_property
    def scarcer_class(self) -> float:
        """People in the smaller class: what an AUC rests on."""
        return min(self.people(self.y == 0), self.people(self.y == 1))


def _runs(codes: np.ndarray) -> Iterator[np.ndarray]:
    order = np.argsort(codes, kind="stable")
    return iter(np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(codes) else ())
