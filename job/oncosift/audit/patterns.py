"""Values that one class alone has: the search behind ``restates-label`` and ``one-class-value``."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from oncosift.audit.alone import auc_alone, by_level
from oncosift.audit.chance import all_in_class
from oncosift.audit.finding import CLASSES, Declared
from oncosift.audit.people import Feature, People
from oncosift.cohort import Cohort

FILLED = np.inf
"""Stands for any value at all."""
SPIKE = 4
"""How many times commoner than its neighbours a value must be to stand out of a continuous column."""


@dataclass(frozen=True)
class Pattern:
    """``value`` occurs in ``carriers`` people of the class ``label``, and in nobody else."""

    feature: Feature
    value: float
    label: int
    carriers: int
    chance: float

    @property
    def rows(self) -> np.ndarray:
        feature = self.feature
        return feature.filled if self.value == FILLED else feature.measured & (feature.values == self.value)

    def describe(self, people: People) -> str:
        if self.value == FILLED:
            state = "filled in for"
        else:
            levels = self.feature.levels
            state = f"{levels[int(self.value)]!r} in" if levels else f"{self.value:g} in"
        return (
            f"{self.feature.name!r} is {state} {self.carriers:,} of {people.sizes[self.label]:,} "
            f"{CLASSES[self.label]} and no {CLASSES[1 - self.label].removesuffix('s')}"
        )


def exempt(cohort: Cohort, declared: Declared) -> set[str]:
    """Columns in which a one-class value is expected: a driver gene, or sex in ovarian cancer."""
    return {*declared.demographic_names, *(each.item for each in cohort.sets if each.item)}


def one_class_patterns(
    candidates: Iterable[Feature], people: People, share: float, alpha: float, spikes_only: bool = False
) -> dict[str, list[Pattern]]:
    """By column, widest first: the patterns that cover ``share`` of a class and that chance does not explain.

    A pattern stands if fewer than ``alpha`` as unlikely are expected among all the values tried. Summing the
    attainable chances is Bonferroni's bound for discrete tests: a value too rare to matter costs nothing.
    ``spikes_only`` spares the ordinary repeats of a rounded number, whose tail one class has to itself.
    """
    sizes = people.sizes
    needed = np.maximum(np.ceil(share * sizes - 1e-9), 2).astype(int)
    patterns, attainable = [], [np.empty(0)]
    for feature in candidates:
        values = _repeated(feature, needed.min(), spikes_only)
        values, rows, carriers = _tally(feature, values, len(people.y))
        if not len(values):
            continue
        chances = all_in_class(carriers.sum(axis=1), sizes)
        class_rows = np.bincount(feature.y, minlength=2)
        if feature.in_set and class_rows.all():
            # The class with more variants meets more values, whatever the column means.
            chances = np.maximum(chances, all_in_class(rows.sum(axis=1), class_rows))
        tried = (carriers.sum(axis=1, keepdims=True) >= needed) & (chances < alpha)
        attainable.append(chances[tried])
        for k, label in np.argwhere(tried & (carriers[:, ::-1] == 0)):
            patterns.append(Pattern(feature, values[k], int(label), carriers[k, label], chances[k, label]))
    ordered = np.sort(np.concatenate(attainable))
    expected = ordered.cumsum()
    found: dict[str, list[Pattern]] = {}
    for pattern in patterns:
        if expected[ordered.searchsorted(pattern.chance, "right") - 1] < alpha:
            found.setdefault(pattern.feature.name, []).append(pattern)
    return {name: sorted(each, key=lambda p: -p.carriers / sizes[p.label]) for name, each in found.items()}


def _repeated(feature: Feature, least: int, spikes_only: bool) -> np.ndarray:
    """The values on at least ``least`` rows."""
    values, counts = np.unique(feature.values[feature.measured], return_counts=True)
    frequent = counts >= least
    if spikes_only and frequent.any() and not feature.is_coded():
        beside = np.pad(counts, 1)
        frequent &= counts >= SPIKE * np.maximum(np.maximum(beside[:-2], beside[2:]), np.median(counts))
    return values[frequent]


def _tally(feature: Feature, values: np.ndarray, people: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The values, with FILLED where it can tell anything, and for each its rows and its people by class."""
    measured, filled = feature.measured, feature.filled
    rows = np.flatnonzero(measured & np.isin(feature.values, values)) if len(values) else np.empty(0, int)
    code = values.searchsorted(feature.values[rows])
    if feature.in_set or not filled.all():
        rows = np.concatenate([rows, np.flatnonzero(filled)])
        code = np.concatenate([code, np.full(len(rows) - len(code), len(values))])
        values = np.append(values, FILLED)
    cell = 2 * code + feature.y[rows]
    by_row = by_person = np.bincount(cell, minlength=2 * len(values))
    if len(rows) and (feature.in_set or len(feature.person) > people):
        by_person = np.bincount(np.unique(cell * people + feature.person[rows]) // people, None, len(by_row))
    return values, by_row.reshape(-1, 2), by_person.reshape(-1, 2)


def pattern_auc(patterns: Sequence[Pattern], people: People) -> float:
    """The AUC of knowing only who carries one of a column's patterns."""
    marks = np.zeros(len(people.y), int)
    for pattern in patterns:
        marks[pattern.feature.person[pattern.rows]] = 1 + pattern.label
    return auc_alone(marks, people.y, by_level)
