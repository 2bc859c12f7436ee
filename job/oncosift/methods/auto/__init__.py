"""The default method: one search over the panel and the learners, ending in an ensemble on one panel.

Every member reads the head of the same ranking, so the largest member's features are the panel.
"""

from dataclasses import replace

import numpy as np

from oncosift.cohort import Cohort
from oncosift.learners import NEURAL
from oncosift.methods import Context, Method
from oncosift.methods.auto.blend import blends
from oncosift.methods.auto.inner import InnerSearch
from oncosift.methods.auto.portfolio import candidates_for, starts
from oncosift.methods.auto.settings import AutoSettings
from oncosift.methods.detector import Detector
from oncosift.methods.lock import lock
from oncosift.methods.recipe import Recipe, builder
from oncosift.preprocess import Preprocessor
from oncosift.search.problem import Trial
from oncosift.search.space import Value


def fit(cohort: Cohort, settings: AutoSettings, context: Context) -> Detector:
    # Here, because numba is slow to import and reading a spec needs none of it.
    from oncosift.methods.auto.consensus import by_consensus

    context.journal.expect(settings.trials + 1)
    preprocessor = Preprocessor.fit(cohort, context.censored, settings.impute)
    data = preprocessor.labelled(cohort, context.seed / "impute")
    candidates = candidates_for(cohort, data.inputs, settings)
    portfolio = starts(candidates)
    inner = InnerSearch(data, candidates, by_consensus, context)
    trials = inner.run(settings, portfolio, settings.marker_cost).trials

    kept = {n: trial for n, trial in enumerate(trials) if _may_join(trial, in_portfolio=n < len(portfolio))}
    scores = np.array([inner.held_scores(number, trial) for number, trial in kept.items()])
    sizes = np.array([candidates.size(trial.point) for trial in kept.values()])
    curve = blends(scores, sizes, inner.labels, inner.samples)
    chosen = min(curve, key=lambda blend: settings.marker_cost * blend.size - blend.auc)
    recipes = [
        replace(candidates.recipe(trial.point), weight=float(weight))
        for trial, weight in zip(kept.values(), chosen.weights, strict=True)
        if weight
    ]
    details = {
        "config": {"size": chosen.size} | _described(recipes),
        "panel_curve": [{"size": blend.size, "auc": blend.auc} for blend in curve],
        "trials": len(trials),
    }
    return lock(preprocessor, data, builder(recipes, by_consensus, context.device), context, details)


def _may_join(trial: Trial, in_portfolio: bool) -> bool:
    """A portfolio recipe that cannot win may still add to a blend. Only the networks cost too much."""
    if trial.loss is None:
        return False
    return not trial.stopped or (in_portfolio and trial.point.params["learner"] not in NEURAL)


def _described(recipes: list[Recipe]) -> dict[str, Value]:
    """One line per member, the weightiest first."""
    lines: dict[str, Value] = {}
    for place, recipe in enumerate(sorted(recipes, key=lambda recipe: -recipe.weight), 1):
        facts = {"weight": recipe.weight, "features": recipe.panel.size, **recipe.params}
        if recipe.augmentation != "none":
            facts["augmentation"] = recipe.augmentation
        words = (
            f"{key} {value:.3g}" if isinstance(value, float) else f"{key} {value}"
            for key, value in facts.items()
        )
        lines[f"member_{place:02d}"] = f"{recipe.learner}: {', '.join(words)}"
    return lines


METHOD = Method(AutoSettings, fit, version=3)
