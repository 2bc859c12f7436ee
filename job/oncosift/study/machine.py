"""How tasks use the machine that they are on."""

import os

from oncosift.errors import InputError

# A sum's last bits depend on how many threads share it, and a search amplifies them. So a task computes on
# one thread everywhere, and more cores run more tasks.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)
# At Python's default of 700, the garbage collector takes a tenth of the time of importing the libraries.
OBJECTS_PER_SWEEP = 100_000

BASE_BYTES = 2**30
BYTES_PER_CELL = 40


def default_workers(cells: int) -> int:
    """The cores that the container's limit allows, or as many copies of the data as memory holds."""
    from joblib import cpu_count

    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return max(1, min(cpu_count(), memory // (BASE_BYTES + BYTES_PER_CELL * cells)))


def choose_device(wanted: str, uses_gpu: bool, worker: int = 0) -> str:
    """A torch device's name. Workers take the cards in turn."""
    if wanted == "cpu" or (wanted == "auto" and not uses_gpu):
        return "cpu"
    import torch

    if torch.cuda.is_available():
        return f"cuda:{worker % torch.cuda.device_count()}"
    if wanted == "cuda":
        raise InputError(
            f"device is cuda, but torch {torch.__version__} finds no CUDA GPU here. "
            "Ask the scheduler for one, or use --set device=cpu."
        )
    return "cpu"
