"""The path that all methods share: rank, panel, augment, learn. Methods differ in how they search it.

A recipe holds a rule for its panel, not the panel: each training set applies the rule to its own ranking,
so the rows that score a recipe had no say in its features.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, islice

import numpy as np

from oncosift.inputs import Labelled
from oncosift.learners import Learner, Model, learner
from oncosift.methods.augment import augment
from oncosift.methods.detector import Ensemble, Member
from oncosift.methods.lock import Build
from oncosift.methods.ranking import Ranker
from oncosift.search.space import Params
from oncosift.seeds import Seed
from oncosift.splits import Split

LOT_BYTES = 100_000_000


@dataclass(frozen=True)
class Training:
    """Some ``rows`` of ``data`` (None: all), which rank their features once however many recipes ask."""

    data: Labelled
    ranker: Ranker
    seed: Seed
    rows: np.ndarray | None = None

    @cached_property
    def ranking(self) -> np.ndarray:
        return self.ranker(self._taken(self.data), self.seed / "ranking")

    def on(self, features: np.ndarray, reader: Learner) -> Labelled:
        return self._taken(replace(self.data, inputs=reader.view(self.data.inputs).select(features)))

    def _taken(self, data: Labelled) -> Labelled:
        return data if self.rows is None else data.take(self.rows)


@dataclass(frozen=True)
class Panel:
    """The ``forced`` features, filled up to ``size`` with the best ranked of the others.

    The places in ``skipped`` are passed over; 0 is the best of the others. Without a size the panel is every
    feature, and nothing is ranked.
    """

    size: int | None = None
    forced: tuple[int, ...] = ()
    skipped: tuple[int, ...] = ()

    @classmethod
    def like(cls, features: Sequence[int], ranking: np.ndarray, forced: tuple[int, ...] = ()) -> "Panel":
        """The rule that gives ``features`` under this ranking, and those in the same places under another."""
        kept = np.isin(_without(ranking, forced), features)
        skipped = np.flatnonzero(~np.trim_zeros(kept, "b"))
        return cls(len(features), forced, tuple(skipped.tolist()))

    def of(self, training: Training) -> np.ndarray:
        """The features, in rising order."""
        if self.size is None:
            return training.data.inputs.features
        if self.size <= len(self.forced):
            return np.sort(self.forced)
        free = np.delete(_without(training.ranking, self.forced), list(self.skipped))
        return np.sort([*self.forced, *free[: self.size - len(self.forced)]])


@dataclass(frozen=True)
class Recipe:
    """``params`` replace the learner's defaults. ``copies`` models, differing in seed, share ``weight``."""

    learner: str
    params: Params = field(default_factory=dict)
    panel: Panel = Panel()
    augmentation: str = "none"
    copies: int = 1
    weight: float = 1.0

    def fit(self, trainings: Sequence[Training], seeds: Sequence[Seed], device: str) -> list[Ensemble]:
        """One ensemble per training set."""
        return self.fit_panels(trainings, [self.panel] * len(trainings), seeds, device)

    def fit_panels(
        self, trainings: Sequence[Training], rules: Sequence[Panel], seeds: Sequence[Seed], device: str
    ) -> list[Ensemble]:
        """Each training set with a panel rule of its own."""
        panels = [rule.of(training) for rule, training in zip(rules, trainings, strict=True)]
        chosen = learner(self.learner)
        models: list[Model] = []
        for lot in _lots(self._members(trainings, panels, seeds)):
            data, member_seeds = zip(*lot, strict=True)
            models += chosen.fit(data, {**chosen.defaults, **self.params}, member_seeds, device)
        fitted, weight = iter(models), self.weight / self.copies
        return [
            [Member(self.learner, model, panel.tolist(), weight) for model in islice(fitted, self.copies)]
            for panel in panels
        ]

    def _members(
        self, trainings: Sequence[Training], panels: Sequence[np.ndarray], seeds: Sequence[Seed]
    ) -> Iterator[tuple[Labelled, Seed]]:
        for training, panel, seed in zip(trainings, panels, seeds, strict=True):
            data = augment(training.on(panel, learner(self.learner)), self.augmentation, seed / "augment")
            yield from ((data, seed / copy) for copy in range(self.copies))


def _lots(members: Iterator[tuple[Labelled, Seed]]) -> Iterator[list[tuple[Labelled, Seed]]]:
    """As many members as a learner may hold at once. It gets them in one call, so that it can stack them."""
    lot, size = [], 0
    for data, seed in members:
        lot.append((data, seed))
        size += data.inputs.x.nbytes + sum(each.x.nbytes for each in data.inputs.sets)
        if size > LOT_BYTES:
            yield lot
            lot, size = [], 0
    if lot:
        yield lot


def builder(recipes: Sequence[Recipe], ranker: Ranker, device: str) -> Build:
    """What ``lock`` takes: on each training set, one ensemble of all the recipes over one ranking."""

    def build(data: Sequence[Labelled], seeds: Sequence[Seed]) -> list[Ensemble]:
        trainings = [Training(each, ranker, seed) for each, seed in zip(data, seeds, strict=True)]
        fitted = [
            recipe.fit(trainings, [seed / index for seed in seeds], device)
            for index, recipe in enumerate(recipes)
        ]
        return [[member for ensemble in parts for member in ensemble] for parts in zip(*fitted, strict=True)]

    return build


class CrossValidation:
    """Scores recipes on the same splits of ``data``. Each split keeps its ranking from recipe to recipe."""

    def __init__(self, data: Labelled, splits: Sequence[Split], ranker: Ranker, seed: Seed, device: str):
        self.data, self.device = data, device
        self.held = [held for _, held in splits]
        self.trainings = [Training(data, ranker, seed / k, train) for k, (train, _) in enumerate(splits)]

    def scores(self, recipe: Recipe, seed: Seed, splits: Sequence[int] | None = None) -> list[np.ndarray]:
        """Each split's probabilities for its ``held`` rows; the same whichever others are asked for."""
        return self.scores_together([recipe], [seed], range(len(self.held)) if splits is None else splits)[0]

    def scores_together(
        self, recipes: Sequence[Recipe], seeds: Sequence[Seed], splits: Sequence[int]
    ) -> list[list[np.ndarray]]:
        """``scores`` for each recipe. Neighbours that differ only in their panel train as one stack."""
        jobs = [(recipe, seed / k, k) for recipe, seed in zip(recipes, seeds, strict=True) for k in splits]
        scores: list[np.ndarray] = []
        for shared, stack in groupby(jobs, lambda job: replace(job[0], panel=Panel())):
            members, member_seeds, ks = zip(*stack, strict=True)
            trainings, rules = [self.trainings[k] for k in ks], [member.panel for member in members]
            scores += map(self._score, shared.fit_panels(trainings, rules, member_seeds, self.device), ks)
        return [scores[start : start + len(splits)] for start in range(0, len(scores), len(splits))]

    def _score(self, ensemble: Ensemble, split: int) -> np.ndarray:
        reader, features = learner(ensemble[0].learner), np.asarray(ensemble[0].features)
        held = reader.view(self.data.inputs).select(features).take(self.held[split])
        return np.mean(reader.score([member.model for member in ensemble], held), axis=0)

    def labels(self, split: int) -> np.ndarray:
        return self.data.y[self.held[split]]


def _without(ranking: np.ndarray, features: Sequence[int]) -> np.ndarray:
    return ranking[~np.isin(ranking, features)]
