"""``drift``: columns that behave differently in the external cohort. No model learns from this check."""

from collections.abc import Callable
from functools import partial

import numpy as np

from oncosift.audit.alone import NOTABLE_AUC, as_clues, auc_alone, by_ridge, side_by_side
from oncosift.audit.chance import beyond_chance, normal_chance, rank_shift, value_chance
from oncosift.audit.finding import Finding, listed
from oncosift.audit.people import People
from oncosift.cohort import Cohort, Columns, SampleSet

EACH_WAY_Z = 1.96
ADVICE = (
    "Check units, assay and handling. A model that is changed because of this needs a fresh external cohort."
)


def drift(cohort: Cohort, people: People, external: Cohort) -> list[Finding]:
    visitors = People.of(external)
    y = np.concatenate([people.y, visitors.y])
    outside = (np.arange(len(y)) >= len(people.y)).astype(int)
    levels = {name: each for block in cohort.blocks for name, each in block.levels.items()}
    theirs = set(external.features)
    names = [name for name in cohort.features if name in theirs]

    def column(name: str) -> np.ndarray:
        summary = partial(_summary, name=name, levels=levels.get(name))
        return np.concatenate([summary(cohort)[people.first], summary(external)[visitors.first]])

    numbers = [name for name in names if name not in levels]
    return [*_shifts(column, names, set(levels), y, outside), *_reversals(column, numbers, y, outside)]


def _shifts(
    column: Callable[[str], np.ndarray],
    names: list[str],
    categorical: set[str],
    y: np.ndarray,
    outside: np.ndarray,
) -> list[Finding]:
    """Cases are compared with cases and controls with controls, so that another prevalence is no drift."""
    strata = [y == label if label >= 0 else (y < 0) | (outside == 0) for label in np.unique(y[outside == 1])]
    chances = {}
    for name in names:
        values = column(name)
        views = [(values, name in categorical)]
        if np.isnan(values).any():
            views.append((np.isnan(values).astype(float), True))
        tests = [value_chance(view[rows], outside[rows], coded) for view, coded in views for rows in strata]
        chances[name] = min(tests, default=1.0) * max(len(tests), 1)
    if not (columns := beyond_chance(chances)):
        return []

    def clues(name: str) -> np.ndarray:
        values = column(name)
        return np.hstack([as_clues(values, name in categorical), np.isnan(values)[:, None]])

    auc = auc_alone(side_by_side(map(clues, sorted(chances, key=chances.__getitem__))), outside, by_ridge)
    message = (
        f"The external cohort differs from the training cohort in {listed(columns)}; the features tell the "
        f"two apart with AUC {auc:.2f}, so the locked threshold may not carry over. {ADVICE}"
    )
    return [Finding("drift", columns, auc, False, message)] if auc >= NOTABLE_AUC else []


def _reversals(
    column: Callable[[str], np.ndarray], names: list[str], y: np.ndarray, outside: np.ndarray
) -> list[Finding]:
    """Numbers that are higher in cases in one cohort and lower in the other."""
    cohorts = [(outside == side) & (y >= 0) for side in (0, 1)]
    chances, aucs = {}, {}
    for name in names:
        values = column(name)
        shifts, variances = np.array([rank_shift(values[rows], y[rows]) for rows in cohorts]).T
        opposed = shifts.prod() < 0 and (np.abs(shifts) > EACH_WAY_Z * np.sqrt(variances)).all()
        chances[name] = normal_chance(np.ptp(shifts), variances.sum()) if opposed else 1.0
        aucs[name] = shifts + 0.5
    if not (columns := beyond_chance(chances)):
        return []
    here, there = aucs[columns[0]]
    message = (
        f"Cases and controls differ in opposite directions in the two cohorts in {listed(columns)} "
        f"({columns[0]!r}: AUC {here:.2f} in training, {there:.2f} externally), which points to handling "
        f"and not disease. {ADVICE}"
    )
    return [Finding("drift", columns, None, False, message)]


def _summary(cohort: Cohort, name: str, levels: tuple[str, ...] | None) -> np.ndarray:
    """One value a sample. Of a set, that is the mean of a number or the first row's level."""
    if name in cohort.table.position:
        return _comparable(cohort.table, name, levels)
    source: SampleSet = next(each for each in cohort.sets if name in each.columns.position)
    values, sizes = _comparable(source.columns, name, levels), np.diff(source.offsets)
    if levels is not None:
        return np.where(sizes > 0, np.append(values, np.nan)[source.offsets[:-1]], np.nan)
    known = ~np.isnan(values)
    sample = source.sample_of_row[known]
    counts = np.bincount(sample, minlength=len(sizes))
    return np.bincount(sample, values[known], len(sizes)) / np.where(counts > 0, counts, np.nan)


def _comparable(block: Columns, name: str, levels: tuple[str, ...] | None) -> np.ndarray:
    """A column, with levels coded by their place in ``levels``; those that it lacks follow on."""
    values = block.values[:, block.position[name]]
    if levels is None or name not in block.levels:
        return values
    place = {level: code for code, level in enumerate(dict.fromkeys((*levels, *block.levels[name])))}
    codes = np.array([*(place[level] for level in block.levels[name]), np.nan])
    return codes[np.nan_to_num(values, nan=-1).astype(int)]
