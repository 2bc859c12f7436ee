"""How the learners' kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and keep the machine code on disk wherever numba finds a writable folder."""
    compiled = njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # a read-only root with no NUMBA_CACHE_DIR: each process compiles
        compiled.enable_caching()
    return compiled
