"""Rules that turn raw features into learner inputs, learnt from training samples alone.

A number is harmonised to its assay limits, mapped to its normal score among the training values and
imputed. A category becomes one 0/1 column per level that enough training samples have.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

import numpy as np
from scipy.special import ndtr, ndtri

from oncosift.cohort import ABOVE, BELOW, Cohort, Columns
from oncosift.inputs import Inputs, Labelled, Tokens
from oncosift.seeds import Seed

Censored = Literal["harmonise", "as-printed"]
Impute = Literal["median", "downshift"]

KNOTS = 65
MAX_LEVELS = 200
MIN_CARRIERS = 2
RARE_LIMIT_SHARE = 0.01
RARE_LIMIT_COUNT = 3
MIN_MEASURED = 8
# Perseus's defaults, in standard deviations.
DOWNSHIFT, DOWNSHIFT_WIDTH = -1.8, 0.3


@dataclass(frozen=True)
class Number:
    """``knots`` are training values and ``scores`` their normal scores. Limits are None where unset."""

    name: str
    feature: int
    knots: Sequence[float]
    scores: Sequence[float]
    floor: float | None
    ceiling: float | None

    @classmethod
    def fit(cls, columns: Columns, name: str, feature: int, censored: Censored, y: np.ndarray) -> "Number":
        j = columns.position[name]
        values, flags = columns.values[:, j], columns.censored[:, j]
        floor = ceiling = None
        if flags.any():
            known = values[~np.isnan(values)]
            if censored == "harmonise":
                floor = _tightest_limit(_limits(values, flags, y, BELOW), len(values), BELOW)
                ceiling = _tightest_limit(_limits(values, flags, y, ABOVE), len(values), ABOVE)
            if len(known):
                # Cells with no printed limit still hold the lowest or highest ranks.
                ends = np.nextafter([known.min(), known.max()], [-np.inf, np.inf])
                values = _clip(values, flags, floor, ceiling, (ends[0], np.median(known), ends[1]), censored)
        return cls(name, feature, *_normal_scores(values), floor, ceiling)

    def encode(self, columns: Columns, censored: Censored) -> np.ndarray:
        """(rows, 1), NaN where missing."""
        j = columns.position[self.name]
        values, flags = columns.values[:, j], columns.censored[:, j]
        if self.floor is not None or self.ceiling is not None or flags.any():
            span = (self.knots[0], np.interp(0.0, self.scores, self.knots), self.knots[-1])
            values = _clip(values, flags, self.floor, self.ceiling, span, censored)
        return np.interp(values, self.knots, self.scores)[:, None]


@dataclass(frozen=True)
class Category:
    """A missing, rare or unseen level is all zeros."""

    name: str
    feature: int
    levels: Sequence[str]

    @classmethod
    def fit(cls, columns: Columns, name: str, feature: int, sample_of_row: np.ndarray) -> "Category":
        codes, levels = columns.values[:, columns.position[name]], columns.levels[name]
        known = ~np.isnan(codes)
        pairs = np.unique(sample_of_row[known] * len(levels) + codes[known].astype(int))
        carriers = np.bincount(pairs % max(len(levels), 1), minlength=len(levels))
        commonest = np.argsort(-carriers, kind="stable")[:MAX_LEVELS]
        return cls(name, feature, [levels[k] for k in sorted(commonest) if carriers[k] >= MIN_CARRIERS])

    def encode(self, columns: Columns, censored: Censored) -> np.ndarray:
        """(rows, levels); one column of zeros where no level is common enough."""
        code_of = {level: code for code, level in enumerate(columns.levels.get(self.name, ()))}
        wanted = np.array([code_of.get(level, -1) for level in self.levels] or [-1])
        return columns.values[:, [columns.position[self.name]]] == wanted


Rule = Number | Category


@dataclass(frozen=True)
class SetRules:
    rules: Sequence[Rule]
    counted_by: int


@dataclass(frozen=True)
class Preprocessor:
    table: Sequence[Rule]
    sets: Sequence[SetRules]
    censored: Censored
    impute: Impute
    precision: str = "float32"

    @classmethod
    def fit(
        cls, cohort: Cohort, censored: Censored = "harmonise", impute: Impute = "median"
    ) -> "Preprocessor":
        feature = {name: index for index, name in enumerate(cohort.features)}

        def rules(columns: Columns, sample_of_row: np.ndarray) -> list[Rule]:
            return [
                Category.fit(columns, name, feature[name], sample_of_row)
                if name in columns.levels
                else Number.fit(columns, name, feature[name], censored, cohort.y[sample_of_row])
                for name in columns.names
            ]

        sets = [
            SetRules(
                rules(each.columns, each.sample_of_row),
                feature.get(each.item or "", feature[each.columns.names[0]]),
            )
            for each in cohort.sets
        ]
        return cls(rules(cohort.table, np.arange(len(cohort))), sets, censored, impute)

    @property
    def rules(self) -> list[Rule]:
        return [*self.table, *(rule for each in self.sets for rule in each.rules)]

    @property
    def names(self) -> dict[int, str]:
        """Each feature's name, by the number that ``Inputs.owner`` uses."""
        return {rule.feature: rule.name for rule in self.rules}

    def select(self, features: Collection[int]) -> "Preprocessor":
        wanted = set(features)
        sets = (replace(each, rules=[r for r in each.rules if r.feature in wanted]) for each in self.sets)
        table = [rule for rule in self.table if rule.feature in wanted]
        return replace(self, table=table, sets=[each for each in sets if each.rules])

    def transform(self, cohort: Cohort, draws: Seed | None = None) -> Inputs:
        """Encode ``cohort``, whose columns are found by name.

        Down-shifted imputation is random only with ``draws``, for training; a score never is.
        """
        sets = []
        for each in self.sets:
            source = next(s for s in cohort.sets if each.rules[0].name in s.columns.position)
            sets.append(
                Tokens(*self._encode(each.rules, source.columns, draws), source.offsets, each.counted_by)
            )
        return Inputs(*self._encode(self.table, cohort.table, draws), tuple(sets))

    def labelled(self, cohort: Cohort, draws: Seed) -> Labelled:
        """A training cohort, encoded."""
        return Labelled(self.transform(cohort, draws), cohort.y, cohort.groups)

    def _encode(
        self, rules: Sequence[Rule], columns: Columns, draws: Seed | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        parts = [np.empty((len(columns.values), 0), self.precision)]
        for rule in rules:
            part = rule.encode(columns, self.censored).astype(self.precision)
            missing = np.isnan(part)
            if missing.any():
                part[missing] = self._fill(rule, missing.sum(), draws)
            parts.append(part)
        widths = [part.shape[1] for part in parts[1:]]
        owner = np.repeat(np.array([rule.feature for rule in rules], int), widths)
        discrete = np.repeat(np.array([isinstance(rule, Category) for rule in rules], bool), widths)
        return np.hstack(parts), owner, discrete

    def _fill(self, rule: Rule, count: int, draws: Seed | None) -> np.ndarray | float:
        assert isinstance(rule, Number)
        if self.impute == "median":
            # A tied median is filled with the tie's own score, or the filled cells would stand out.
            return min(rule.scores, key=abs)
        return (draws / rule.name).rng().normal(DOWNSHIFT, DOWNSHIFT_WIDTH, count) if draws else DOWNSHIFT

    @classmethod
    def restore(cls, stored: dict[str, Any]) -> "Preprocessor":
        """The inverse of ``dataclasses.asdict``."""

        def rules(each: list[dict[str, Any]]) -> list[Rule]:
            return [Category(**rule) if "levels" in rule else Number(**rule) for rule in each]

        sets = [SetRules(rules(each["rules"]), each["counted_by"]) for each in stored["sets"]]
        return cls(rules(stored["table"]), sets, stored["censored"], stored["impute"], stored["precision"])


def _limits(values: np.ndarray, flags: np.ndarray, y: np.ndarray, side: int) -> np.ndarray:
    """One side's limits. Where none is printed (``<LOD``), the class's last measured value stands in."""
    limits = values.copy()
    for label in np.unique(y):
        measured = values[(y == label) & (flags == 0) & ~np.isnan(values)]
        if len(measured) >= MIN_MEASURED:
            limits[(y == label) & np.isnan(values)] = side * np.max(side * measured)
    return limits[flags == side]


def _tightest_limit(limits: np.ndarray, rows: int, side: int) -> float | None:
    """The highest lower limit, or lowest upper one, that more than a few odd samples reach."""
    tightest_first = side * np.sort(side * limits[~np.isnan(limits)])
    needed = max(RARE_LIMIT_COUNT, int(np.ceil(RARE_LIMIT_SHARE * rows)))
    return float(tightest_first[needed - 1]) if len(tightest_first) >= needed else None


def _clip(
    values: np.ndarray,
    flags: np.ndarray,
    floor: float | None,
    ceiling: float | None,
    span: tuple[Any, Any, Any],
    censored: Censored,
) -> np.ndarray:
    """Replace censored cells so that their printed limits say nothing. ``span``: lowest, median, highest."""
    low = span[0] if floor is None else floor
    high = span[2] if ceiling is None else ceiling
    end = np.where(flags == BELOW, low, high)
    if censored == "as-printed":
        return np.where((flags != 0) & np.isnan(values), end, values)
    # A limit on the far side of the median, such as a diluted sample's, does not place the value.
    odd = ((flags == BELOW) & (values > max(low, span[1]))) | (
        (flags == ABOVE) & (values < min(high, span[1]))
    )
    return np.where(odd, np.nan, np.clip(np.where(flags != 0, end, values), low, high))


@cache
def _knot_ranks(count: int) -> np.ndarray:
    """Positions among ``count`` sorted values that are evenly spaced in normal score."""
    reach = ndtri(1 - 0.5 / count)
    ranks = ndtr(np.linspace(-reach, reach, KNOTS)) * count - 0.5
    return np.unique(np.clip(np.rint(ranks), 0, count - 1).astype(int))


def _normal_scores(values: np.ndarray) -> tuple[list[float], list[float]]:
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return [0.0], [0.0]
    knots = np.unique(ordered[_knot_ranks(len(ordered))])
    midranks = (ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")) / 2
    return knots.tolist(), ndtri(midranks / len(ordered)).tolist()
