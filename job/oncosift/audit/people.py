"""The audit counts people, since one person's samples are not independent evidence."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oncosift.audit.chance import has_few_values
from oncosift.cohort import Cohort, Columns

FEW_VALUES = 10
"""A numeric column with no more distinct values than this is read as codes, such as a stage."""


@dataclass(frozen=True)
class People:
    """``first`` (each one's first sample) and ``y`` are (people,); ``of_sample`` is (samples,).

    Someone sampled both as a control and as a case counts once in each class.
    """

    first: np.ndarray
    y: np.ndarray
    of_sample: np.ndarray

    @classmethod
    def of(cls, cohort: Cohort) -> "People":
        person = np.unique(cohort.groups, return_inverse=True)[1]
        _, first, of_sample = np.unique(3 * person + cohort.y, return_index=True, return_inverse=True)
        return cls(first, cohort.y[first].astype(int), of_sample)

    @property
    def sizes(self) -> np.ndarray:
        """How many controls, and how many cases."""
        return np.bincount(self.y, minlength=2)


@dataclass(frozen=True)
class Feature:
    """One column of the table or of a set. The arrays are (rows,); ``y`` is the row's person's class."""

    name: str
    values: np.ndarray
    censored: np.ndarray
    levels: tuple[str, ...] | None
    person: np.ndarray
    y: np.ndarray
    in_set: bool

    @cached_property
    def filled(self) -> np.ndarray:
        return ~np.isnan(self.values) | (self.censored != 0)

    @cached_property
    def measured(self) -> np.ndarray:
        return ~np.isnan(self.values) & (self.censored == 0)

    def is_coded(self) -> bool:
        return self.levels is not None or has_few_values(self.values[self.measured], FEW_VALUES)


def features(cohort: Cohort, people: People, skip: Collection[str] = ()) -> Iterator[Feature]:
    """Every feature over all of its rows."""
    yield from _features(cohort.table, people.of_sample, people, skip, in_set=False)
    for each in cohort.sets:
        yield from _features(each.columns, people.of_sample[each.sample_of_row], people, skip, in_set=True)


def _features(
    block: Columns, person: np.ndarray, people: People, skip: Collection[str], in_set: bool
) -> Iterator[Feature]:
    y = people.y[person]
    for j, name in enumerate(block.names):
        if name not in skip:
            values, censored = block.values[:, j].copy(), block.censored[:, j].copy()
            yield Feature(name, values, censored, block.levels.get(name), person, y, in_set)


def first_rows(cohort: Cohort, people: People) -> Iterator[tuple[Columns, np.ndarray, np.ndarray]]:
    """Each block, the people who have a row in it, and the first such row of each.

    One row a person keeps a large set from counting as more evidence than a small one.
    """
    yield cohort.table, np.arange(len(people.y)), people.first
    for each in cohort.sets:
        owners = np.flatnonzero(np.diff(each.offsets)[people.first])
        yield each.columns, owners, each.offsets[people.first[owners]]
