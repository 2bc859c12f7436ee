"""Progress bars on a terminal, and plain log lines elsewhere."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from oncosift.study.plan import Task

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

log = logging.getLogger(__name__)

LINE_SECONDS = 15


class Lines:
    def __init__(self, total: int) -> None:
        self._total, self._finished = total, 0
        self._began = self._last_line = time.monotonic()
        self._started: dict[Task, float] = {}
        self._shares: dict[Task, float] = {}

    @property
    def _done(self) -> float:
        return self._finished + sum(self._shares.values())

    def _left(self) -> timedelta:
        return timedelta(seconds=round((time.monotonic() - self._began) * (self._total / self._done - 1)))

    def start(self, task: Task) -> None:
        self._started[task] = time.monotonic()

    def step(self, task: Task, steps: int, expected: int) -> None:
        self._shares[task] = steps / max(expected, steps + 1)
        self._show(task, steps, max(expected, steps))

    def _show(self, task: Task, steps: int, expected: int) -> None:
        if time.monotonic() - self._last_line > LINE_SECONDS:
            self._last_line = time.monotonic()
            log.info("%s: step %d of %d; about %s left in all", task.name, steps, expected, self._left())

    def finish(self, task: Task, failed: bool = False) -> None:
        self._finished += 1
        self._shares.pop(task, None)
        seconds = time.monotonic() - self._started.pop(task)
        outcome = "failed" if failed else "done"
        log.info("%s: %s in %.1f s (%d of %d)", task.name, outcome, seconds, self._finished, self._total)


class _Bars(Lines):
    def __init__(self, total: int, bars: "Progress") -> None:
        super().__init__(total)
        self._bars = bars
        self._all = bars.add_task(f"{total} tasks", total=total, left="")
        self._bar_of: dict[Task, TaskID] = {}

    def start(self, task: Task) -> None:
        super().start(task)
        self._bar_of[task] = self._bars.add_task(task.name, total=None, left="")

    def _show(self, task: Task, steps: int, expected: int) -> None:
        self._bars.update(self._bar_of[task], completed=steps, total=expected)
        self._bars.update(self._all, completed=self._done, left=f"{self._left()} left")

    def finish(self, task: Task, failed: bool = False) -> None:
        self._bars.remove_task(self._bar_of.pop(task))
        super().finish(task, failed)


@contextmanager
def show_progress(total: int) -> Iterator[Lines]:
    if not sys.stderr.isatty():
        yield Lines(total)
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[left]}"),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4
    ) as bars:
        yield _Bars(total, bars)
