"""AutoCancer (Liu et al., iScience 2024): one Bayesian search over a feature mask and a network."""

from contextlib import suppress
from dataclasses import replace

from oncosift.cohort import Cohort
from oncosift.learners import TrainingFailed
from oncosift.methods import Context, Method
from oncosift.methods.autocancer.objective import Objective, mean_auc
from oncosift.methods.autocancer.settings import AutoCancerSettings
from oncosift.methods.autocancer.space import network_space, start
from oncosift.methods.detector import Detector
from oncosift.methods.lock import lock
from oncosift.methods.recipe import builder
from oncosift.preprocess import Preprocessor
from oncosift.search.problem import Point, Problem
from oncosift.search.run import search

FIRST_STAGE = 2
STARTS = 4
FINALISTS = 3


def fit(cohort: Cohort, settings: AutoCancerSettings, context: Context) -> Detector:
    journal = context.journal
    journal.expect(settings.trials + 1 + 2 * settings.select_features)
    preprocessor = Preprocessor.fit(cohort, context.censored, settings.impute)
    data = preprocessor.labelled(cohort, context.seed / "impute")
    objective = Objective(cohort, data, settings, context)

    # A task that resumes on another device goes on in the space that it began with.
    gpu = journal.step("plan", lambda: {"gpu": context.device != "cpu"})["gpu"]
    space, folds = network_space(settings, objective.inner.data.inputs, gpu), objective.folds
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
    if gpu and settings.select_features:
        settings = settings.model_copy(update={"together": settings.gpu_together})
    outcome = search(problem, settings, context.seed / "search", journal)
    counts = {
        "trials": len(outcome.trials),
        "failed_trials": sum(trial.loss is None for trial in outcome.trials),
        "stopped_trials": sum(trial.stopped for trial in outcome.trials),
    }

    def locked(place: int) -> Detector:
        best = outcome.best[place]
        point, details = best.point, {"config": {"fusion": settings.fusion, **best.point.params}}
        if settings.select_features:
            details |= journal.step(f"curve/{place}", lambda: objective.panel_curve(best.point))
            confirmed = journal.step(f"confirm/{place}", lambda: objective.confirmed(best.point))
            point = replace(point, features=tuple(confirmed["features"]))
        chosen = replace(objective.recipe(point), copies=settings.copies)
        build = builder([chosen], objective.rank, context.device)
        scores = {"objective": best.objective, "inner_auc": mean_auc(best.parts)}
        return lock(preprocessor, data, build, context, {**details, **scores, **counts})

    # A network that trained in its trial may still diverge from another seed.
    finalists = min(FINALISTS, len(outcome.best))
    for place in range(finalists - 1):
        with suppress(TrainingFailed):
            return locked(place)
    return locked(finalists - 1)


METHOD = Method(AutoCancerSettings, fit, version=2)
