"""What a new Python process costs on one thread, start-up included."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

from oncosift.study.machine import ONE_THREAD


class Costs(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def python(*arguments: object) -> tuple[Costs, bytes]:
    """Its costs, and what it printed."""
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | ONE_THREAD) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    seconds = time.perf_counter() - started
    return Costs(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024), printed
