"""AutoCancer (Liu et al., iScience 2024): one Bayesian search over a feature mask and a network.

The mask's coordinates are the features in the order of their ranking. An inner fold applies a mask to its
own ranking, so a trial is never scored on rows that chose its features.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oncosift.cohort import Cohort
from oncosift.inputs import Labelled
from oncosift.methods import Context, Method
from oncosift.methods.autocancer.settings import AutoCancerSettings
from oncosift.methods.autocancer.space import network_space, start
from oncosift.methods.detector import Detector
from oncosift.methods.lock import lock
from oncosift.methods.ranking import by_gain
from oncosift.methods.recipe import CrossValidation, Panel, Recipe, builder, performance, size_penalty
from oncosift.preprocess import Preprocessor
from oncosift.search.journal import Record
from oncosift.search.problem import Mask, Point, Problem
from oncosift.search.run import search
from oncosift.seeds import Seed
from oncosift.splits import k_fold
from oncosift.stats.auc import auc

FIRST_STAGE = 2
STARTS = 4


class Objective:
    """Equation 6 on one training cohort, by inner cross-validation."""

    def __init__(self, cohort: Cohort, data: Labelled, settings: AutoCancerSettings, context: Context):
        self.settings, self.seed, self.features = settings, context.seed, len(cohort.features)
        splits = k_fold(data.y, data.groups, settings.inner_folds, context.seed / "splits")
        self.inner = CrossValidation(data, splits, self.rank, context.seed / "inner", context.device)
        self.folds = range(len(splits))
        self.mask = None
        if settings.select_features:
            forced = tuple(sorted({cohort.features.index(name) for name in settings.forced}))
            source = {feature: cohort.source.get(name, 0) for feature, name in enumerate(cohort.features)}
            most = min(settings.max_features, self.features)
            self.mask = Mask(self.rank(data, context.seed).tolist(), most, forced, source)

    def rank(self, data: Labelled, seed: Seed) -> np.ndarray:
        """One seed for every ranking, so that the locked model reads the very features of its mask."""
        return by_gain(data, self.seed / "ranking")

    def recipe(self, point: Point) -> Recipe:
        panel = (
            Panel.like(point.features, np.array(self.mask.order), self.mask.forced) if self.mask else Panel()
        )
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
        order, most = list(dict.fromkeys([*self.mask.forced, *self.mask.order])), self.mask.most
        sizes = {max(most >> halvings, len(self.mask.forced)) for halvings in range(most.bit_length())}
        return [tuple(sorted(order[:size])) for size in sorted(sizes, reverse=True)]

    def panel_curve(self, best: Point) -> Record:
        """The chosen network's inner AUC at each size of the ladder."""
        points = [replace(best, features=features) for features in reversed(self.ladder())]
        results = self.evaluate(points, [self.seed / "curve"] * len(points), self.folds)
        return {
            "curve": [
                {"size": len(p.features), "auc": _mean_auc(r)} for p, r in zip(points, results, strict=True)
            ]
        }


def fit(cohort: Cohort, settings: AutoCancerSettings, context: Context) -> Detector:
    journal = context.journal
    journal.expect(settings.trials + 1 + settings.select_features)
    preprocessor = Preprocessor.fit(cohort, context.censored, settings.impute)
    data = preprocessor.labelled(cohort, context.seed / "impute")
    objective = Objective(cohort, data, settings, context)

    # A task that resumes on another device goes on in the space that it began with.
    gpu = journal.step("plan", lambda: {"gpu": context.device != "cpu"})["gpu"]
    space, folds = network_space(settings, data.inputs, gpu), objective.folds
    # Stopping after some folds pays only where a stack costs as much as its members apart.
    staged = not gpu and settings.fusion == "transformer" and len(folds) > FIRST_STAGE + 1
    problem = Problem(
        space,
        objective.evaluate,
        stages=[folds[:FIRST_STAGE], folds[FIRST_STAGE:]] if staged else [folds],
        mask=objective.mask,
        penalty=objective.penalty,
        starts=[Point(start(space), features) for features in objective.ladder()[:STARTS]],
    )
    outcome = search(problem, settings, context.seed / "search", journal)
    best = outcome.best[0]

    details: Record = {
        "config": {"fusion": settings.fusion, **best.point.params},
        "objective": best.objective,
        "inner_auc": _mean_auc(best.parts),
        "trials": len(outcome.trials),
        "failed_trials": sum(trial.loss is None for trial in outcome.trials),
        "stopped_trials": sum(trial.stopped for trial in outcome.trials),
    }
    if settings.select_features:
        details["panel_curve"] = journal.step("panels", lambda: objective.panel_curve(best.point))["curve"]
    chosen = replace(objective.recipe(best.point), copies=settings.copies)
    return lock(preprocessor, data, builder([chosen], objective.rank, context.device), context, details)


def _mean_auc(parts: Sequence[Record]) -> float:
    return float(np.mean([part["auc"] for part in parts]))


METHOD = Method(AutoCancerSettings, fit, version=1)
