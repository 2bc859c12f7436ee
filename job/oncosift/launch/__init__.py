"""Schedulers: each turns a submission into jobs.

A new scheduler is one module with a ``SCHEDULER`` and one row in ``MODULES``. Its options become the
command line's.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oncosift.launch.options import Options
    from oncosift.launch.submission import Submission
    from oncosift.spec import Spec

MODULES = {"k8s": "kubernetes", "batch": "batch", "slurm": "slurm"}


@dataclass(frozen=True)
class Scheduler:
    """``check`` refuses what cannot run there, before anything is read or uploaded.

    ``render`` gives the manifest, requests or script, and ``send`` submits that very text and returns a line
    for each job. ``largest_array`` is the most jobs that one array may hold.
    """

    summary: str
    options: type["Options"]
    check: Callable[["Spec", Any], None]
    largest_array: Callable[[Any], int]
    render: Callable[["Submission", Any], str]
    send: Callable[[str], str]


def scheduler(name: str) -> Scheduler:
    return importlib.import_module(f"{__name__}.{MODULES[name]}").SCHEDULER
