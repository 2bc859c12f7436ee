"""Time the reader on a simulated table: python benchmarks/reading.py SAMPLES FEATURES."""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from oncosift.data.dataset import View, read_dataset
from oncosift.data.settings import Data


def write_table(path: Path, samples: int, features: int) -> None:
    """Six significant digits, with one cell in a hundred missing or censored."""
    rng = np.random.default_rng(0)
    pool = np.array([f"{value:.6g}" for value in rng.lognormal(size=99_000)] + ["NA", "<0.05"] * 500, object)
    with path.open("w") as file:
        print("id", "dx", *(f"m{j}" for j in range(features)), sep=",", file=file)
        for k in range(samples):
            file.write(f"S{k},{k % 2},{','.join(pool[rng.integers(len(pool), size=features)].tolist())}\n")


def main(samples: int, features: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_table(path := Path(folder, "table.csv"), samples, features)
        data = {"id": "id", "label": {"column": "dx", "positive": 1}, "tables": [{"path": str(path)}]}
        start = time.process_time()
        read_dataset(Data.model_validate(data)).cohort(View())
        seconds = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{path.stat().st_size / 1e6:.0f} MB: {seconds:.1f} s of CPU, peak {peak:.2f} GB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]))
