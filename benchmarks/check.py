"""Time `oncosift check` from the shell's prompt to its exit, with its peak memory.

python benchmarks/check.py cohorts/*/spec.yaml
python benchmarks/check.py --simulate 5000 20000
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

PLATES = 20
SPEC = """
name: wide
output: results
data:
  id: id
  label: {column: diagnosis, positive: [case]}
  tables: [{path: wide.csv}]
  batch: plate
  demographics: [age]
"""


def simulate(folder: Path, samples: int, features: int) -> Path:
    """A CSV of log-normal markers to three decimals: 2% empty, and one column in ten censored by plate."""
    rng = np.random.default_rng(0)
    limits = rng.uniform(0.2, 0.6, (PLATES, features)) * (np.arange(features) % 10 == 0)
    # Formatting each possible cell once is far quicker than formatting every cell.
    printed = np.array([f"{thousandths / 1000:.3f}" for thousandths in range(100_000)], object)
    with (folder / "wide.csv").open("w") as file:
        print("id,diagnosis,plate,age", *(f"p{j}" for j in range(features)), sep=",", file=file)
        for sample in range(samples):
            case, plate = rng.integers(2), rng.integers(PLATES)
            values = np.exp(rng.normal(size=features) + case * (np.arange(features) < 20))
            cells = printed[(1000 * np.clip(values, limits[plate], 99)).astype(int)]
            cells[values < limits[plate]] = "<" + cells[values < limits[plate]]
            cells[rng.random(features) < 0.02] = ""
            lead = f"S{sample},{'case' if case else 'control'},plate{plate},{rng.integers(40, 80)}"
            print(lead, ",".join(cells), sep=",", file=file)
    (folder / "spec.yaml").write_text(SPEC)
    return folder / "spec.yaml"


def measure(spec: Path) -> str:
    """With a new output folder and an empty numba cache."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "oncosift", "check", str(spec), "--set", f"output={scratch}/results"]
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, env=os.environ | {"NUMBA_CACHE_DIR": f"{scratch}/numba"}
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
    return (
        f"{wall:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
        f"{usage.ru_maxrss * 1024 / 1e9:.2f} GB, exit {os.waitstatus_to_exitcode(status)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", type=Path)
    parser.add_argument("--simulate", nargs=2, type=int, metavar=("SAMPLES", "FEATURES"))
    arguments = parser.parse_args()
    for spec in arguments.specs:
        print(f"{spec}: {measure(spec)}")
    if arguments.simulate:
        samples, features = arguments.simulate
        with tempfile.TemporaryDirectory() as folder:
            print(f"{samples:,} × {features:,}: {measure(simulate(Path(folder), samples, features))}")


if __name__ == "__main__":
    main()
