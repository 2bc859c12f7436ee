"""One task: search a training fold, then score and explain what it never saw."""

import time
from collections.abc import Callable

from oncosift.cohort import Cohort
from oncosift.explain import explain
from oncosift.methods import Context, method
from oncosift.methods.detector import Detector
from oncosift.methods.yardsticks import yardsticks
from oncosift.seeds import Seed
from oncosift.study.locked import LockedModel
from oncosift.study.machine import choose_device
from oncosift.study.plan import Study, Task
from oncosift.study.records import StoredJournal, publish, read_result
from oncosift.study.result import FINAL, Result, Scored
from oncosift.study.screen import screen_task
from oncosift.study.status import attempt


def run_task(study: Study, task: Task, on_step: Callable[[int, int], None], worker: int = 0) -> None:
    """Resume the task and publish its result. ``on_step`` hears the steps done and expected."""
    if read_result(study.store, task):
        return
    journal = StoredJournal(study.store, task, on_step)
    with attempt(study.store, task, journal):
        device = choose_device(study.spec.device, task.uses_gpu, worker)
        screen_task(study, task.method)
        seed = Seed(task.seed) / "fold" / task.fold
        context = Context(seed, task.specificity, study.spec.data.censored, device, journal)
        result, model = _work(study, task, context)
        if not read_result(study.store, task):  # another copy of this task may have finished first
            publish(study.store, task, result, model)


def _work(study: Study, task: Task, context: Context) -> tuple[Result, dict[str, bytes]]:
    started = time.perf_counter()
    settings, cohort, held = study.spec.methods[task.method], study.cohort(task.method), study.held_out(task)
    training = cohort.take(~held)
    detector = method(settings.kind).fit(training, settings, context)

    explanation, model = {}, {}
    if task.fold == FINAL:
        test = study.external(task.method)
        model = LockedModel.of(detector, study.layout(task.method, detector.panel), training).files()
    else:
        test = cohort.take(held)
        explanation = explain(detector, test, context.seed / "explain")

    result = Result(
        scored=None if test is None else _scored(detector, training, test, context),
        panel=detector.panel,
        threshold=detector.threshold,
        specificity=detector.specificity,
        controls=detector.controls,
        training_samples=len(training),
        details=detector.details,
        curve=[record["objective"] for record in context.journal.records.values() if "objective" in record],
        explanation=explanation,
        seconds=time.perf_counter() - started,
        device=context.device,
    )
    return result, model


def _scored(detector: Detector, training: Cohort, test: Cohort, context: Context) -> Scored:
    scores = detector.score(test)
    return Scored(
        sample=test.ids.tolist(),
        label=[label if label >= 0 else None for label in test.y.tolist()],
        score=scores.tolist(),
        called=(scores > detector.threshold).astype(int).tolist(),
        yardsticks={name: each.tolist() for name, each in yardsticks(training, test, context).items()},
    )
