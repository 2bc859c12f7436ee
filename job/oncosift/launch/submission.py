"""What a scheduler is to run: arrays of jobs over a frozen spec, and one reducer."""

import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import TYPE_CHECKING

from oncosift.study.indices import format_indices

if TYPE_CHECKING:
    from oncosift.study.plan import Study, Task

# AWS Batch takes 8,192 characters of overrides for a job, the least of the schedulers.
_LONGEST_LIST = 4000


@dataclass(frozen=True)
class Array:
    """``size`` like jobs. Each runs ``oncosift task SPEC *flags`` and finds its number in a variable."""

    name: str
    size: int
    gpu: bool
    flags: tuple[str, ...]


@dataclass(frozen=True)
class Submission:
    """``label`` stands for the study, and ``name`` for this submission, at the start of each job's name.

    ``output`` is the study's, and ``frozen`` is the location of the spec that the jobs read.
    """

    label: str
    name: str
    output: str
    frozen: str
    arrays: tuple[Array, ...]

    @property
    def reducer(self) -> str:
        return f"{self.name}-reduce"


def slug(name: str) -> str:
    """A name that every scheduler takes, and short enough to leave a DNS label room for suffixes."""
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:32].rstrip("-") or "study"


def _parts(indices: list[int], most: int) -> Iterator[list[int]]:
    for start in range(0, len(indices), most):
        part = indices[start : start + most]
        if len(format_indices(part)) > _LONGEST_LIST:
            yield from _parts(part, ceil(len(part) / 2))
        else:
            yield part


def _arrays(
    name: str, device: str, indices: list[int], per_job: int, largest: int, shared: tuple[str, ...]
) -> Iterator[Array]:
    gpu = device == "cuda"
    for number, part in enumerate(_parts(indices, largest * per_job)):
        flags = ("--only", format_indices(part), "--set", f"device={device}", *shared)
        yield Array(
            name=f"{name}-{'gpu' if gpu else 'cpu'}{number or ''}",
            size=ceil(len(part) / per_job),
            gpu=gpu,
            flags=flags + (("--per-job", str(per_job)) if per_job > 1 else ()),
        )


def arrange(study: "Study", tasks: Sequence["Task"], frozen: str, per_job: int, largest: int) -> Submission:
    """Group ``tasks`` by whether they need a GPU, in arrays of at most ``largest`` jobs."""
    label = slug(study.spec.name)
    name = f"{label}-{secrets.token_hex(3)}"  # Kubernetes runs no Job again under a name that it has
    by_device: dict[str, list[int]] = {"cuda": [], "cpu": []}
    for task in tasks:
        by_device["cuda" if task.uses_gpu and study.spec.device != "cpu" else "cpu"].append(task.index)
    # Machines cannot share an SQLite file, so the reducer alone writes it.
    shared = ("--set", "tracking.uri=off") if study.spec.tracking.given_uri().startswith("sqlite:") else ()
    arrays = (
        array
        for device, indices in by_device.items()
        for array in _arrays(name, device, indices, per_job, largest, shared)
    )
    return Submission(label, name, study.spec.output, frozen, tuple(arrays))
