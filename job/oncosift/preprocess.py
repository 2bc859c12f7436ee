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

from oncosift.censoring import Censored, clip, most_censored, tightest_limit
from oncosift.cohort import ABOVE, BELOW, Cohort, Columns
from oncosift.inputs import NO_LEVEL, Inputs, Labelled, Tokens
from oncosift.seeds import Seed

Impute = Literal["median", "downshift"]

KNOTS = 65
MAX_LEVELS = 200
MIN_CARRIERS = 2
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
    def fit(
        cls,
        columns: Columns,
        name: str,
        feature: int,
        censored: Censored,
        y: np.ndarray,
        plates: Sequence[np.ndarray] = (),
    ) -> "Number":
        j = columns.position[name]
        values, flags = columns.values[:, j], columns.censored[:, j]
        floor = ceiling = None
        if flags.any():
            known = values[~np.isnan(values)]
            if censored == "harmonise":
                floor = tightest_limit(values, flags, y, plates, BELOW)
                ceiling = tightest_limit(values, flags, y, plates, ABOVE)
            if len(known):
                # Cells with no printed limit still hold the lowest or highest ranks.
                ends = np.nextafter([known.min(), known.max()], [-np.inf, np.inf])
                values = clip(values, flags, floor, ceiling, (ends[0], np.median(known), ends[1]), censored)
        return cls(name, feature, *_normal_scores(values), floor, ceiling)

    def encode(self, columns: Columns, censored: Censored) -> np.ndarray:
        """(rows, 1), NaN where missing."""
        j = columns.position[self.name]
        values, flags = columns.values[:, j], columns.censored[:, j]
        if self.floor is not None or self.ceiling is not None or flags.any():
            span = (self.knots[0], np.interp(0.0, self.scores, self.knots), self.knots[-1])
            values = clip(values, flags, self.floor, self.ceiling, span, censored)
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

    @property
    def width(self) -> int:
        """One column of zeros where no level is common enough."""
        return max(len(self.levels), 1)

    def positions(self, columns: Columns) -> np.ndarray:
        """(rows, 1): each cell's position in ``levels``, or NO_LEVEL."""
        position = {level: k for k, level in enumerate(self.levels)}
        by_code = [*(position.get(level, NO_LEVEL) for level in columns.levels.get(self.name, ())), NO_LEVEL]
        return np.array(by_code)[
            np.nan_to_num(columns.values[:, [columns.position[self.name]]], nan=-1).astype(int)
        ]

    def encode(self, columns: Columns, censored: Censored) -> np.ndarray:
        """(rows, width)."""
        return self.positions(columns) == np.arange(self.width)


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
        cls,
        cohort: Cohort,
        censored: Censored = "harmonise",
        impute: Impute = "median",
        features: Collection[int] | None = None,
    ) -> "Preprocessor":
        """Rules for these ``features``, or for all."""
        feature = {name: index for index, name in enumerate(cohort.features)}
        wanted = set(feature.values() if features is None else features)

        def rules(columns: Columns, sample_of_row: np.ndarray) -> list[Rule]:
            y, plates = cohort.y[sample_of_row], most_censored(columns)
            if cohort.batches is not None:
                plates.append(cohort.batches[sample_of_row])
            return [
                Category.fit(columns, name, feature[name], sample_of_row)
                if name in columns.levels
                else Number.fit(columns, name, feature[name], censored, y, plates)
                for name in columns.names
                if feature[name] in wanted
            ]

        sets = [
            SetRules(
                rules(each.columns, each.sample_of_row),
                feature.get(each.item or "", feature[each.columns.names[0]]),
            )
            for each in cohort.sets
        ]
        return cls(rules(cohort.table, np.arange(len(cohort))), sets, censored, impute).select(wanted)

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
        parts = [self._encode(rule, cohort.table, draws) for rule in self.table]
        widths = [part.shape[1] for part in parts]
        return Inputs(
            np.hstack([np.empty((len(cohort), 0), self.precision), *parts]),
            np.repeat(np.array([rule.feature for rule in self.table], int), widths),
            np.repeat(np.array([isinstance(rule, Category) for rule in self.table], bool), widths),
            tuple(self._tokens(each, cohort, draws) for each in self.sets),
        )

    def labelled(self, cohort: Cohort, draws: Seed) -> Labelled:
        """A training cohort, encoded."""
        return Labelled(self.transform(cohort, draws), cohort.y, cohort.groups)

    def _tokens(self, each: SetRules, cohort: Cohort, draws: Seed | None) -> Tokens:
        source = next(s for s in cohort.sets if each.rules[0].name in s.columns.position)
        parts = [
            rule.positions(source.columns)
            if isinstance(rule, Category)
            else self._encode(rule, source.columns, draws)
            for rule in each.rules
        ]
        owner = np.array([rule.feature for rule in each.rules])
        levels = np.array([rule.width if isinstance(rule, Category) else 0 for rule in each.rules])
        return Tokens(np.hstack(parts, dtype=np.float32), owner, levels, source.offsets, each.counted_by)

    def _encode(self, rule: Rule, columns: Columns, draws: Seed | None) -> np.ndarray:
        part = rule.encode(columns, self.censored).astype(self.precision)
        missing = np.isnan(part)
        if missing.any():
            part[missing] = self._fill(rule, missing.sum(), draws)
        return part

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
