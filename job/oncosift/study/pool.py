"""Runs tasks side by side in worker processes. A worker that dies costs only its own task."""

import json
import logging
import os
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from oncosift.errors import InputError, Interrupted, OncosiftError, ServiceError
from oncosift.study.machine import ONE_THREAD, default_workers
from oncosift.study.plan import Study, Task
from oncosift.study.progress import show_progress
from oncosift.study.result import FINAL
from oncosift.study.status import note_attempt

log = logging.getLogger(__name__)

STOP_SECONDS = 5


class _Worker:
    """Puts (itself, message) on ``heard``; the message is None once the process has ended."""

    def __init__(self, study: Study, number: int, heard: "queue.SimpleQueue[tuple[_Worker, Any]]") -> None:
        self.number = number
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "oncosift.study.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            text=True,
            process_group=0,  # Ctrl-C comes through the pool
        )
        threading.Thread(target=self._listen, args=[heard], daemon=True).start()
        self.send({"spec": study.spec.plain(), "key": study.key, "worker": number})

    def _listen(self, heard: "queue.SimpleQueue[tuple[_Worker, Any]]") -> None:
        assert self.process.stdout
        with self.process.stdout as lines:
            for line in lines:
                if line.endswith("\n"):
                    heard.put((self, json.loads(line)))
        heard.put((self, None))

    def send(self, order: Any) -> None:
        with suppress(BrokenPipeError):  # its end will be heard
            print(json.dumps(order), file=self.process.stdin, flush=True)

    def dismiss(self) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):
            self.process.stdin.close()

    def reap(self) -> int:
        self.dismiss()
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(STOP_SECONDS)
        self.process.kill()
        return self.process.wait()


def run_tasks(
    study: Study, tasks: Sequence[Task], workers: int | None, on_done: Callable[[Task], None]
) -> None:
    """Run every task that can be run, then raise for those that failed."""
    # The longest first, so that no core idles at the end: networks, and the final tasks' larger cohorts.
    waiting = deque(sorted(tasks, key=lambda task: (not task.uses_gpu, task.fold != FINAL)))
    heard: queue.SimpleQueue[tuple[_Worker, Any]] = queue.SimpleQueue()
    busy: dict[_Worker, Task] = {}
    hired: list[_Worker] = []
    failures: list[tuple[int, Task, str]] = []

    def employ(number: int, worker: _Worker | None = None) -> None:
        if not waiting:
            return worker.dismiss() if worker else None
        if worker is None:
            hired.append(worker := _Worker(study, number, heard))
        busy[worker] = waiting.popleft()
        progress.start(busy[worker])
        return worker.send(busy[worker].index)

    cells = max(block.values.size for name in study.views for block in study.cohort(name).blocks)
    try:
        with show_progress(len(tasks)) as progress:
            for number in range(workers or default_workers(cells)):
                employ(number)
            while busy:
                worker, message = heard.get()
                if worker not in busy:
                    continue
                if message and "log" in message:
                    log.info("%s", message["log"])
                elif message and "steps" in message:
                    progress.step(busy[worker], message["steps"], message["expected"])
                else:
                    task = busy.pop(worker)
                    ending = message or _death(study, task, worker.reap())
                    progress.finish(task, failed=bool(ending["exit"]))
                    if ending["exit"]:
                        failures.append((ending["exit"], task, ending["message"]))
                    if ending["exit"] == ServiceError.exit_code:
                        waiting.clear()  # the others would wait for the same service in turn
                    employ(worker.number, worker if message else None)
                    if not ending["exit"]:
                        on_done(task)
    finally:
        for worker in hired:
            worker.dismiss()
        for worker in hired:
            worker.reap()
    if failures:
        raise _worst(failures)


def _death(study: Study, task: Task, code: int) -> dict[str, Any]:
    if code == Interrupted.exit_code:
        return {"exit": code, "message": "Its process was asked to stop."}
    reason = f"Its process ended with status {code}; -9 usually means out of memory, so try fewer --workers."
    note_attempt(study.store, task, "failed", reason)
    return {"exit": 1, "message": reason}


def _worst(failures: list[tuple[int, Task, str]]) -> OncosiftError:
    """Each cause once. The exit code asks for a retry if any task could use one."""
    names: dict[str, list[str]] = {}
    for _, task, message in failures:
        names.setdefault(message, []).append(task.name)
    text = "\n".join(f"Failed: {', '.join(tasks)}\n{message}" for message, tasks in names.items())
    codes = {code for code, _, _ in failures}
    if ServiceError.exit_code in codes:
        return ServiceError(text)
    return InputError(text) if codes == {InputError.exit_code} else OncosiftError(text)
