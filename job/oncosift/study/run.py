"""The two ways to do a study's work: all of it here, or one scheduler job's share."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

from oncosift.spec import Spec
from oncosift.study.machine import choose_device
from oncosift.study.mirror import StudyMirror
from oncosift.study.overview import accounting, describe_findings
from oncosift.study.plan import Study, Task
from oncosift.study.pool import run_tasks
from oncosift.study.progress import show_progress
from oncosift.study.screen import screen
from oncosift.study.status import forget_attempts, pending

log = logging.getLogger(__name__)


def run(spec: Spec, workers: int | None = None) -> dict[str, Any]:
    """Audit, run every unfinished task on this machine, reduce, and return the summary."""
    from oncosift.study.reduce import reduce  # a scheduler's job needs none of the report's libraries

    choose_device(spec.device, uses_gpu=False)
    study = Study(spec)
    log.info("%s", accounting(study.dataset.flow))
    log.info("%s", describe_findings(screen(study)))
    tasks = pending(study)
    log.info("%s: %d of %d tasks to run", spec.name, len(tasks), len(study.tasks))
    forget_attempts(study, tasks)
    with StudyMirror(study, sole_writer=True) as mirror:
        run_tasks(study, tasks, workers, mirror.task_done)
        return reduce(study, mirror=mirror)


def run_job(study: Study, tasks: Sequence[Task]) -> None:
    """Run these tasks while other machines run others."""
    with StudyMirror(study, sole_writer=False) as mirror:
        if len(tasks) > 1:
            run_tasks(study, tasks, None, mirror.task_done)
            return
        from oncosift.study.task import run_task

        log.info("Task %d of %d: %s", tasks[0].index, len(study.tasks), tasks[0].name)
        with show_progress(1) as progress:
            progress.start(tasks[0])
            run_task(study, tasks[0], partial(progress.step, tasks[0]))
            progress.finish(tasks[0])
        mirror.task_done(tasks[0])
