"""Results by subgroup, all at the one locked threshold, and the table that describes a cohort."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from oncosift.stats.estimates import head_count, locked_rates
from oncosift.stats.intervals import rate
from oncosift.stats.paired import auc_pulls, by_fold, mean_over
from oncosift.stats.tested import Tested

MOST_LEVELS = 30
MOST_NUMBERS_AS_LEVELS = 12
LEAST_PEOPLE = 5
COLUMNS_CROSSED = 4
MISSING, OTHER = "(missing)", "(other)"


class Levels(NamedTuple):
    """A column as a few named groups; ``codes`` is (n,). ``numbers`` is set where it was cut at quartiles."""

    names: list[str]
    codes: np.ndarray
    numbers: np.ndarray | None = None

    @classmethod
    def of(cls, column: pd.Series, person: np.ndarray) -> "Levels":
        """Many numbers are cut at quartiles. Of many words the rare ones are merged: they may be ids."""
        text = column.astype("str").fillna("").str.strip()
        text = text.groupby(text.str.casefold()).transform("first")  # one spelling of a level
        filled = (text != "").to_numpy()
        counts = pd.Series(person[filled]).groupby(text.to_numpy()[filled]).nunique()
        numbers = pd.to_numeric(text, errors="coerce").to_numpy(float)
        known = np.isfinite(numbers)
        if len(counts) > MOST_NUMBERS_AS_LEVELS and known.sum() >= 0.9 * filled.sum():
            cuts = np.unique([float(f"{q:.3g}") for q in np.quantile(numbers[known], [0.25, 0.5, 0.75])])
            middle = (f"> {low:g} to {high:g}" for low, high in itertools.pairwise(cuts))
            names = [f"≤ {cuts[0]:g}", *middle, f"> {cuts[-1]:g}", MISSING]
            return cls(names, np.where(known, cuts.searchsorted(numbers), len(names) - 1), numbers)
        if len(counts) > MOST_LEVELS or counts.median() < 2:
            counts = counts[counts >= LEAST_PEOPLE].nlargest(MOST_LEVELS)
        names = sorted(counts.index, key=_natural)
        codes = pd.Index(names, dtype="str").get_indexer(text)
        return cls([*names, OTHER, MISSING], np.where(codes >= 0, codes, len(names) + ~filled))


def _natural(name: str) -> list[Any]:
    """Sorts "stage 2" before "stage 10"."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", name.casefold()))]


def by_subgroup(tested: Tested, columns: Mapping[str, Levels]) -> dict[str, list[dict[str, Any]]]:
    """A level's AUC sets its cases against its own controls, or all controls where it has too few."""
    pooled = replace(tested, fold=np.zeros_like(tested.fold))
    controls = tested.y == 0
    out: dict[str, list[dict[str, Any]]] = {}
    for column, levels in columns.items():
        codes = levels.codes[tested.sample]
        out[column] = []
        for code in np.unique(codes):
            rows = codes == code
            own = tested.people(rows & controls) >= LEAST_PEOPLE
            auc = mean_over(by_fold(pooled.take(rows if own else rows | controls), auc_pulls), 0.0)
            level = tested.take(rows)
            against = {"roc_auc": auc, "against": "own controls" if own else "all controls"}
            out[column].append(
                {"level": levels.names[code], **head_count(level), **locked_rates(level), **against}
            )
    return out


def crossed(tested: Tested, columns: Mapping[str, Levels]) -> list[dict[str, Any]]:
    """Sensitivity for each two subgroup columns, such as stage by cancer type. An empty cell is None."""
    cases = tested.take(tested.y == 1)
    present = {name: np.unique(levels.codes[cases.sample]) for name, levels in columns.items()}
    varied = [name for name in columns if len(present[name]) > 1][:COLUMNS_CROSSED]
    tables = []
    for pair in itertools.combinations(varied, 2):
        down, across = sorted(pair, key=lambda name: -len(present[name]))
        masks = [
            [columns[name].codes[cases.sample] == code for code in present[name]] for name in (down, across)
        ]
        cells = [
            [
                rate(cases.called[both], cases.person[both], cases.seed[both]) if both.any() else None
                for both in (row & column for column in masks[1])
            ]
            for row in masks[0]
        ]
        rows, heads = ([columns[name].names[code] for code in present[name]] for name in (down, across))
        tables.append({"down": down, "across": across, "rows": rows, "columns": heads, "cells": cells})
    return tables


def describe(y: np.ndarray, columns: Mapping[str, Levels]) -> dict[str, Any]:
    """Cases beside controls: counts for a category, quartiles for a number."""
    classes = {"cases": y == 1, "controls": y == 0}
    described = []
    for column, levels in columns.items():
        codes = np.unique(levels.codes[y >= 0])
        rows: list[dict[str, Any]] = []
        if levels.numbers is not None:
            quartiles = {name: _quartiles(levels.numbers[mask]) for name, mask in classes.items()}
            rows.append({"level": "Median (quartiles)", **quartiles})
            codes = codes[codes == len(levels.names) - 1]
        for code in codes:
            counts = {name: int((levels.codes[mask] == code).sum()) for name, mask in classes.items()}
            rows.append({"level": levels.names[code], **counts})
        if any(row["level"] not in (OTHER, MISSING) for row in rows):
            described.append({"name": column, "rows": rows})
    return {name: int(mask.sum()) for name, mask in classes.items()} | {"columns": described}


def _quartiles(numbers: np.ndarray) -> list[float] | None:
    known = numbers[np.isfinite(numbers)]
    return np.quantile(known, [0.25, 0.5, 0.75]).tolist() if len(known) >= LEAST_PEOPLE else None
