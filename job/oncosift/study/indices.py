"""Which tasks a scheduler's job runs."""

import os
from collections.abc import Iterable, Sequence
from itertools import groupby

from oncosift.errors import InputError

INDEX_VARIABLES = ("JOB_COMPLETION_INDEX", "AWS_BATCH_JOB_ARRAY_INDEX", "SLURM_ARRAY_TASK_ID")


def format_indices(indices: Iterable[int]) -> str:
    """``[0, 1, 2, 7]`` as ``0-2,7``."""
    runs = ([index for _, index in run] for _, run in groupby(enumerate(indices), lambda at: at[1] - at[0]))
    return ",".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)


def parse_indices(text: str, tasks: int) -> list[int]:
    indices: list[int] = []
    for part in text.split(","):
        first, dash, last = part.strip().partition("-")
        last = last if dash else first
        if not (first.isdecimal() and last.isdecimal() and int(first) <= int(last) < tasks):
            raise InputError(f"--only takes tasks from 0 to {tasks - 1}, written like 0-2,7. Got {part!r}.")
        indices += range(int(first), int(last) + 1)
    return indices


def scheduler_index() -> int:
    for name in INDEX_VARIABLES:
        if value := os.environ.get(name):
            if not value.isdecimal():
                raise InputError(f"{name} must be a whole number from 0. Got {value!r}.")
            return int(value)
    raise InputError(f"No task was named. Pass --index N, or set one of {', '.join(INDEX_VARIABLES)}.")


def share(indices: Sequence[int], job: int, per_job: int) -> Sequence[int]:
    """The ``job``-th run of ``per_job`` consecutive entries."""
    taken = indices[job * per_job : (job + 1) * per_job]
    if not taken:
        last = (len(indices) - 1) // per_job
        raise InputError(f"Index {job} is past the last one, {last}. `oncosift check SPEC` lists the tasks.")
    return taken
