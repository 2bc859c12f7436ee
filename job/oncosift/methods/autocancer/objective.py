"""Equation 6 on one training cohort, by inner cross-validation.

The mask's coordinates are the features in the order of their ranking. An inner fold applies a mask to its
own ranking, so a trial is never scored on rows that chose its features.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oncosift.cohort import Cohort
from oncosift.inputs import Labelled
from oncosift.methods import Context
from oncosift.methods.autocancer.settings import AutoCancerSettings
from oncosift.methods.ranking import by_gain
from oncosift.methods.recipe import CrossValidation, Panel, Recipe
from oncosift.search.journal import Record
from oncosift.search.problem import Mask, Point
from oncosift.seeds import Seed
from oncosift.splits import k_fold
from oncosift.stats.auc import auc
from oncosift.subsample import searchable, without_outsize

FRESH_REPEATS = 2


def performance(y: np.ndarray, scores: np.ndarray) -> float:
    """P of AutoCancer's Equation 6: the mean of ROC-AUC and accuracy, in which both classes count alike."""
    return (auc(y, scores) + auc(y, scores > 0.5)) / 2


def size_penalty(size: int, features: int, alpha: float) -> float:
    """The first term of Equation 6, whose minimand is ``size_penalty - beta * performance``."""
    return alpha * size / features


class Objective:
    """The search sees ``folds``; ``fresh`` are other splits of the same rows, which check its choice."""

    def __init__(self, cohort: Cohort, data: Labelled, settings: AutoCancerSettings, context: Context):
        self.settings, self.seed, self.features = settings, context.seed, len(cohort.features)
        seen = searchable(without_outsize(data), self.seed)
        splits = [
            split
            for repeat in range(1 + FRESH_REPEATS)
            for split in k_fold(seen.y, seen.groups, settings.inner_folds, self.seed / "splits" / repeat)
        ]
        self.inner = CrossValidation(seen, splits, self.rank, self.seed / "inner", context.device)
        self.folds = range(len(splits) // (1 + FRESH_REPEATS))
        self.fresh = range(len(self.folds), len(splits))
        self.mask = None
        if settings.select_features:
            forced = tuple(sorted({cohort.features.index(name) for name in settings.forced}))
            order = list(dict.fromkeys([*forced, *self.rank(data, self.seed).tolist()]))
            source = {feature: cohort.source.get(name, 0) for feature, name in enumerate(cohort.features)}
            self.mask = Mask(order, min(settings.max_features, self.features), forced, source)

    def rank(self, data: Labelled, seed: Seed) -> np.ndarray:
        """One seed for every ranking, so that the locked model reads the very features of its mask."""
        return by_gain(data, self.seed / "ranking")

    def recipe(self, point: Point) -> Recipe:
        mask = self.mask
        panel = Panel.like(point.features, np.array(mask.order), mask.forced) if mask else Panel()
        if self.settings.fusion == "none":
            return Recipe("mlp", point.params, panel)
        return Recipe("transformer", {**point.params, "fusion": self.settings.fusion}, panel)

    def evaluate(
        self, points: Sequence[Point], seeds: Sequence[Seed], folds: Sequence[int]
    ) -> list[list[Record]]:
        def judged(fold: int, scores: np.ndarray) -> Record:
            y = self.inner.labels(fold)
            return {"loss": -self.settings.beta * performance(y, scores), "auc": auc(y, scores)}

        scores = self.inner.scores_together([self.recipe(point) for point in points], seeds, folds)
        return [list(map(judged, folds, each)) for each in scores]

    def penalty(self, point: Point) -> float:
        return size_penalty(len(point.features) or self.features, self.features, self.settings.alpha)

    def ladder(self) -> list[tuple[int, ...]]:
        """The best-ranked panels of the largest size, of half of it, and so on."""
        if not self.mask:
            return [()]
        most, forced = self.mask.most, len(self.mask.forced)
        sizes = {max(most >> halvings, forced) for halvings in range(most.bit_length())}
        return [self._best_ranked(size) for size in sorted(sizes, reverse=True)]

    def confirmed(self, best: Point) -> Record:
        """The winner's features if on fresh splits they clearly beat the best ranked as many, else those.

        Among a hundred masks, one that drops a true marker for a lucky one often wins.
        """
        plain = replace(best, features=self._best_ranked(len(best.features)))
        if plain == best:
            return {"features": best.features}
        results = self.evaluate([plain, best], [self.seed / "confirm"] * 2, self.fresh)
        gains = np.array([a["loss"] - b["loss"] for a, b in zip(*results, strict=True)])
        # Nadeau and Bengio's standard error for overlapping training sets.
        error = gains.std(ddof=1) * np.sqrt(1 / len(gains) + 1 / (len(self.folds) - 1))
        return {"features": best.features if gains.mean() > error else plain.features}

    def panel_curve(self, best: Point) -> Record:
        """The chosen network's inner AUC at each size of the ladder."""
        panels = self.ladder()[::-1]
        points = [replace(best, features=features) for features in panels]
        aucs = map(mean_auc, self.evaluate(points, [self.seed / "curve"] * len(points), self.folds))
        return {
            "panel_curve": [
                {"size": len(each), "auc": value} for each, value in zip(panels, aucs, strict=True)
            ]
        }

    def _best_ranked(self, size: int) -> tuple[int, ...]:
        return tuple(sorted(self.mask.order[:size])) if self.mask else ()


def mean_auc(parts: Sequence[Record]) -> float:
    return float(np.mean([part["auc"] for part in parts]))
