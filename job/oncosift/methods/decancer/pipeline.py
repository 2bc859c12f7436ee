"""DEcancer's three choices in turn (augmentation, panel size, learner), then the refit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from oncosift.cohort import Cohort
from oncosift.inputs import Labelled
from oncosift.methods import Context
from oncosift.methods.decancer.elimination import eliminate, ladder
from oncosift.methods.decancer.grids import GRIDS
from oncosift.methods.decancer.monte_carlo import SAMPLES_PER_CLASS, MonteCarlo
from oncosift.methods.decancer.panel_size import choose_size
from oncosift.methods.decancer.race import Name, comparable_means, leader, race, rounds
from oncosift.methods.decancer.settings import DEcancerSettings
from oncosift.methods.detector import Detector
from oncosift.methods.filters import shortlist
from oncosift.methods.lock import lock
from oncosift.methods.recipe import Panel, Recipe, builder
from oncosift.seeds import Seed
from oncosift.subsample import capped

FINAL_TREES = 5
"""Times the search's."""


@dataclass(frozen=True)
class Outcome:
    """The winning recipe, and how every candidate of each stage fared."""

    recipe: Recipe
    details: dict[str, Any]


def run(cohort: Cohort, settings: DEcancerSettings, context: Context) -> Detector:
    context.journal.expect(_expected_steps(settings))
    if "none" in settings.augmentation and np.bincount(cohort.y).min() > SAMPLES_PER_CLASS:
        # The splits see a part of such a cohort, and cannot show that all of it needs synthetic samples.
        settings = settings.model_copy(update={"augmentation": ("none",)})
    if settings.learner_from:
        guide = MonteCarlo(
            cohort.select(settings.learner_from), settings.model_copy(update={"select": True}), context
        )
        settings = settings.model_copy(update={"learners": (_search(guide, "guide/").recipe.learner,)})
    splits = MonteCarlo(cohort, settings, context)
    outcome = _search(splits, "")
    recipe = _with_trees(outcome.recipe, FINAL_TREES * settings.trees)
    config = {
        "learner": recipe.learner,
        "augmentation": recipe.augmentation,
        "size": recipe.panel.size or len(cohort.features),
        **recipe.params,
    }
    build = builder([recipe], partial(_rank, settings, recipe), context.device)
    return lock(splits.preprocessor, splits.data, build, context, {"config": config, **outcome.details})


def _search(splits: MonteCarlo, prefix: str) -> Outcome:
    settings, details = splits.settings, {}

    def winner(stage: str, recipes: dict[str, Recipe], panels: Sequence[Sequence[int]] = ()) -> Recipe:
        def score(name: str, batch: range) -> list[float]:
            return splits.aucs(_with_trees(recipes[name], settings.trees), batch, panels)

        aucs = race(list(recipes), score, settings.splits, splits.context.journal, prefix + stage)
        details[f"{stage}_race"] = _standings("candidate", aucs)
        return recipes[leader(aucs)]

    modes = {str(mode): Recipe("forest", augmentation=mode) for mode in settings.augmentation}
    mode = winner("augmentation", modes).augmentation

    panel, panels = Panel(), []
    if settings.select:
        sizing = choose_size(splits, _sizes(splits.data, settings), mode, prefix + "size")
        panel, panels = Panel(sizing.size), sizing.panels
        details["panel_curve"] = _standings("size", sizing.aucs)[::-1]

    tuned = {
        " ".join([name, *(f"{key}={value}" for key, value in params.items())]): Recipe(
            name, params, augmentation=mode
        )
        for name in settings.learners
        for params in GRIDS[name]
    }
    return Outcome(replace(winner("learner", tuned, panels), panel=panel), details)


def _rank(settings: DEcancerSettings, recipe: Recipe, data: Labelled, seed: Seed) -> np.ndarray:
    """Every feature, best first, by the filter and the elimination down to the recipe's panel."""
    sizes = [size for size in _sizes(data, settings) if size > (recipe.panel.size or 0)]
    order = shortlist(data, settings.shortlist, settings.fdr, seed / "filter")
    some = capped(data.select(order), 2 * SAMPLES_PER_CLASS, seed)
    for features, _ in eliminate(some, sizes, recipe.augmentation, FINAL_TREES * settings.trees, seed):
        order[: len(features)] = features
    return np.concatenate([order, np.setdiff1d(data.inputs.features, order)])


def _sizes(data: Labelled, settings: DEcancerSettings) -> list[int]:
    return ladder(min(len(data.inputs.features), settings.shortlist), settings.step, settings.max_features)


def _with_trees(recipe: Recipe, trees: int) -> Recipe:
    return replace(recipe, params={**recipe.params, "trees": trees}) if recipe.learner == "forest" else recipe


def _standings(key: str, aucs: Mapping[Name, Sequence[float]]) -> list[dict[str, Any]]:
    means = comparable_means(aucs)
    return [{key: name, "auc": mean, "splits": len(aucs[name])} for name, mean in means.items()]


def _expected_steps(settings: DEcancerSettings) -> int:
    """If every race went the distance, apart from one record per candidate."""
    stages = 2 + settings.select + (3 if settings.learner_from else 0)
    return stages * len(rounds(settings.splits))
