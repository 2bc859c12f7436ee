"""numba's kernels, compiled while the image is built, so that no container spends seconds on them.

python -m oncosift.study.kernels
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

SHIPPED = Path(sys.prefix, "share/oncosift/kernels")
# numba keys its cache by processor. Every server with AVX2 runs this one's code, with the same results.
PORTABLE = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": ""}


def _runs_here() -> bool:
    return "avx2" in Path("/proc/cpuinfo").read_text().split()


@contextmanager
def shipped_kernels() -> Iterator[None]:
    """Give this process and its workers a copy of them: numba reads only a cache that it can write to."""
    if not (SHIPPED.is_dir() and _runs_here() and os.access(os.getenv("TMPDIR", "/tmp"), os.W_OK)):
        yield
        return
    with TemporaryDirectory(prefix="oncosift-") as cache:
        shutil.copytree(SHIPPED, cache, dirs_exist_ok=True)
        os.environ.update(PORTABLE, NUMBA_CACHE_DIR=cache)
        yield


def _compile() -> None:
    """By training and scoring with every learner."""
    os.environ.update(PORTABLE, NUMBA_CACHE_DIR=str(SHIPPED))
    import numpy as np

    from oncosift.inputs import Inputs, Labelled
    from oncosift.learners import MODULES, learner
    from oncosift.seeds import Seed

    x = Seed(0).rng().standard_normal((40, 4), np.float32)
    data = Labelled(
        Inputs(x, np.arange(4), np.zeros(4, bool)), np.arange(40, dtype=np.int8) % 2, np.arange(40)
    )
    for each in map(learner, MODULES):
        each.score(each.fit([data], each.defaults, [Seed(0)], "cpu"), data.inputs)


if __name__ == "__main__":
    SHIPPED.mkdir(parents=True, exist_ok=True)
    if _runs_here():
        _compile()
