"""Where each task stands: its result if there is one, else what its last attempt wrote."""

import socket
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

from oncosift import signals
from oncosift.errors import InputError, Interrupted, OncosiftError, ServiceError
from oncosift.search.journal import Journal
from oncosift.storage import THREADS, Store
from oncosift.study.plan import Study, Task
from oncosift.study.records import read_result, seal, unseal
from oncosift.study.result import Result

HEARTBEAT_SECONDS = 30
SILENT_SECONDS = 5 * HEARTBEAT_SECONDS
# A scheduler retries a crash, and the retry replaces its note.
RETRY_SECONDS = 120

State = Literal["done", "running", "failed", "interrupted", "lost", "waiting"]


@dataclass(frozen=True)
class Status:
    """A task is ``hopeless`` if its input is wrong, or it crashed and nothing has retried it."""

    task: Task
    state: State
    reason: str = ""
    result: Result | None = None
    hopeless: bool = False


def _attempt_name(task: Task) -> str:
    return f"{task.folder}/attempt.json"


def note_attempt(store: Store, task: Task, state: State, reason: str, bad_input: bool = False) -> None:
    """Never raises for storage: the note matters less than the task, or than the error that it reports."""
    note = {
        "state": state,
        "reason": reason,
        "bad_input": bad_input,
        "host": socket.gethostname(),
        "time": time.time(),
    }
    with suppress(OncosiftError):
        store.write(_attempt_name(task), seal(note))


@contextmanager
def attempt(store: Store, task: Task, journal: Journal) -> Iterator[None]:
    """Keep a heartbeat while the body runs, and record why it ended if it did not finish."""
    over = threading.Event()

    def beat() -> None:
        while not over.is_set():
            note_attempt(store, task, "running", f"{len(journal.records)} steps done")
            over.wait(HEARTBEAT_SECONDS)

    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        try:
            yield
        finally:
            over.set()
            heart.join()
    except (Exception, Interrupted) as error:
        passing = signals.received() or isinstance(error, ServiceError)
        reason = str(error) if isinstance(error, OncosiftError) else f"{type(error).__name__}: {error}"
        state: State = "interrupted" if passing else "failed"
        note_attempt(store, task, state, signals.received() or reason, isinstance(error, InputError))
        raise
    store.delete(_attempt_name(task))


def _status(store: Store, task: Task, results: bool) -> Status:
    if result := read_result(store, task):
        return Status(task, "done", result=result if results else None)
    note = unseal(store.read(_attempt_name(task)))
    if note is None:
        return Status(task, "waiting")
    silence = time.time() - note["time"]
    if note["state"] != "running":
        hopeless = note["state"] == "failed" and (note["bad_input"] or silence > RETRY_SECONDS)
        return Status(task, note["state"], note["reason"], hopeless=hopeless)
    if silence > SILENT_SECONDS:
        cause = "killed, out of memory or its machine is gone"
        return Status(task, "lost", f"silent on {note['host']} for {silence / 60:.0f} min: {cause}")
    return Status(task, "running", f"on {note['host']}, {note['reason']}")


def survey(study: Study, tasks: Sequence[Task] | None = None, results: bool = False) -> list[Status]:
    """Of ``tasks``, or of all. Only with ``results`` are those kept, since they can fill gigabytes."""
    asked = study.tasks if tasks is None else tasks
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(lambda task: _status(study.store, task, results), asked))


def pending(study: Study) -> list[Task]:
    """The tasks without a sound result."""
    return [each.task for each in survey(study) if each.state != "done"]


def forget_attempts(study: Study, tasks: Sequence[Task]) -> None:
    """Clear earlier failures, so that a waiting reducer does not give up on a task about to run again."""
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(lambda task: study.store.delete(_attempt_name(task)), tasks))


def describe(statuses: Sequence[Status]) -> str:
    """A line per task."""
    width = max(len(each.task.name) for each in statuses)
    rows = ((each.task.index, each.task.name, each.state, " ".join(each.reason.split())) for each in statuses)
    return "\n".join(f"{i:>5}  {name:<{width}}  {state:<11}  {why}".rstrip() for i, name, state, why in rows)


def tally(statuses: Sequence[Status]) -> str:
    counts = Counter(each.state for each in statuses)
    return f"{len(statuses)} tasks: " + ", ".join(
        f"{count} {state}" for state, count in sorted(counts.items())
    )
