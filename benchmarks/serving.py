"""What scoring costs with a locked model: the command, Python, and the model served by MLflow.

    oncosift demo
    python -m benchmarks.serving oncosift-demo

Run it from the checkout on an idle machine. It starts its own model servers on loopback.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import requests

import tests.conftest  # noqa: F401  (one thread and no telemetry)
from oncosift import load_model
from oncosift.study.demo import synthetic_tables
from tests.services import free_port, serving
from tests.studies import oncosift

SIZES = (1, 100, 10_000, 100_000)
MOST_SERVED = 10_000
WIDE_SAMPLES, WIDE_COLUMNS = 200, 20_000
REPEAT_SECONDS = 0.3

Samples = tuple[pd.DataFrame, pd.DataFrame]
"""A table without labels, and its variants."""


def drawn(rows: np.ndarray) -> Samples:
    """The demo's samples and variants drawn anew, so that sample i has ``rows[i]`` variants."""
    proteins, fragments, variants = synthetic_tables().values()
    table = proteins.merge(fragments).drop(columns=["diagnosis", "stage"])
    ids = np.array([f"NEW{k}" for k in range(len(rows))])
    return (
        table.sample(len(rows), replace=True, random_state=0, ignore_index=True).assign(sample=ids),
        variants.sample(rows.sum(), replace=True, random_state=0).assign(sample=np.repeat(ids, rows)),
    )


def ordinary(count: int) -> np.ndarray:
    return np.random.default_rng(0).poisson(2.3, count)


def widened(samples: Samples) -> Samples:
    table, variants = samples
    noise = np.random.default_rng(0).random((len(table), WIDE_COLUMNS - table.shape[1])).round(3)
    return table.join(pd.DataFrame(noise).add_prefix("other_")), variants


def written(samples: Samples, folder: Path) -> list[Path]:
    paths = [folder / f"{name}-{len(samples[0])}.csv" for name in ("samples", "variants")]
    for frame, path in zip(samples, paths, strict=True):
        frame.to_csv(path, index=False)
    return paths


def request(samples: Samples, panel: list[str]) -> str:
    table, variants = (frame.filter(["sample", *panel]) for frame in samples)
    lists = variants.groupby("sample").agg(list).reindex(table["sample"])
    rows = table.join(lists.map(lambda cell: cell if isinstance(cell, list) else []), on="sample")
    return json.dumps({"dataframe_records": json.loads(rows.to_json(orient="records"))})


def seconds(work: Callable[[], object]) -> float:
    """The median of as many calls as fit in REPEAT_SECONDS, and at least one."""
    taken: list[float] = []
    while sum(taken) < REPEAT_SECONDS:
        started = time.perf_counter()
        work()
        taken.append(time.perf_counter() - started)
    return statistics.median(taken)


def by_command(model: Path, files: dict[str, list[Path]], out: Path) -> Iterator[tuple[str, float]]:
    for name, paths in files.items():
        yield (
            f"`predict`, start-up included: {name}",
            seconds(partial(oncosift, "predict", model, *paths, "--out", out)),
        )


def in_python(model: Path, cases: dict[str, Samples]) -> Iterator[tuple[str, float]]:
    locked = load_model(model)
    locked.predict(*drawn(ordinary(1)))
    for name, samples in cases.items():
        yield f"Python, warm: {name}", seconds(partial(locked.predict, *samples))


def served(model: Path, cases: dict[str, Samples], folder: Path) -> Iterator[tuple[str, float]]:
    port, panel = free_port(), load_model(model).panel
    command = [sys.executable, "-m", "mlflow", "models", "serve", "-m", model, "--env-manager", "local"]
    command += ["-h", "127.0.0.1", "-p", str(port)]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

    def post(body: str) -> None:
        headers = {"Content-Type": "application/json"}
        requests.post(f"http://127.0.0.1:{port}/invocations", body, headers=headers).raise_for_status()

    first = request(drawn(ordinary(1)), panel)
    started = time.perf_counter()
    with serving(command, f"http://127.0.0.1:{port}/ping", folder, PATH=path):
        post(first)
        yield "Served: from its start to the first answer", time.perf_counter() - started
        for name, samples in cases.items():
            yield f"Served, warm: {name}", seconds(partial(post, request(samples, panel)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("demo", type=Path, help="the folder of a finished `oncosift demo`")
    parser.add_argument("--most", type=int, default=SIZES[-1], help="skip the sizes above this many samples")
    arguments = parser.parse_args()

    sizes = {f"{n:,} sample{'s' * (n > 1)}": drawn(ordinary(n)) for n in SIZES if n <= arguments.most}
    wide = {f"{WIDE_SAMPLES} samples of {WIDE_COLUMNS:,} columns": widened(drawn(ordinary(WIDE_SAMPLES)))}
    sets = {
        "1,000 samples without variants": drawn(np.zeros(1000, int)),
        "1,000 ordinary samples": drawn(ordinary(1000)),
        "the same, one of them with 1,000 variants": drawn(np.append(ordinary(999), 1000)),
        "10 samples with 1,000 variants each": drawn(np.full(10, 1000)),
    }
    requested = {name: each for name, each in sizes.items() if len(each[0]) <= MOST_SERVED}
    columns = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = {name: written(samples, folder) for name, samples in (sizes | wide).items()}
        for model in sorted(arguments.demo.resolve().glob("results/models/*")):
            columns[model.name] = dict(
                [
                    *by_command(model, files, folder / "scores.csv"),
                    *in_python(model, sizes | wide | sets),
                    *served(model, requested, folder),
                ]
            )
    print("| Seconds |", " | ".join(f"`{name}`" for name in columns), "|")
    print("|---" * (len(columns) + 1) + "|")
    for what, row in pd.DataFrame(columns).iterrows():
        print(f"| {what} |", " | ".join(f"{each:.3g}" for each in row), "|")


if __name__ == "__main__":
    main()
