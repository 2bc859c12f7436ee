"""What oncosift costs around the search: start-up, many tasks on S3, faults and scoring.

    python -m benchmarks.overhead

Run it from the checkout on an idle machine. It starts its own MinIO and MLflow servers on loopback.
"""

import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import boto3
import numpy as np
import pandas as pd

import tests.conftest  # noqa: F401  (dummy keys and no telemetry)
from oncosift.study.demo import synthetic_tables, write_demo
from oncosift.study.records import publish, read_result
from tests.services import free_port, minio_server, mlflow_server
from tests.studies import CHEAP, COMMAND, finish, oncosift, planned, samples, until, variants, write_study


@contextmanager
def timed(what: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    print(f"{time.perf_counter() - started:7.2f} s  {what}", flush=True)


def start_up(folder: Path, mlflow: str) -> None:
    with timed("--help"):
        oncosift("--help")
    least = {"auto": {"trials": 1}, "autocancer": {"trials": 1, "copies": 1, "space": {"epochs": 1}}}
    path = write_study(folder, methods=least)
    oncosift("task", path, "--index", 0)  # compiles the kernels, once per installation
    with timed("task, auto, one trial"):
        oncosift("task", path, "--index", 1)
    with timed("task, autocancer, one trial"):
        oncosift("task", path, "--index", 3)
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        ports = {"down": free_port(), "hung": deaf.getsockname()[1]}
        uris = {"up": mlflow} | {state: f"http://127.0.0.1:{port}" for state, port in ports.items()}
        for state, uri in uris.items():
            with timed(f"the same with MLflow {state}"):
                oncosift(
                    "task", path, "--index", 3, "--set", f"output={state}", "--set", f"tracking.uri={uri}"
                )


def stopping(folder: Path) -> None:
    path = write_study(folder, samples(1000), methods={"autocancer": {}})
    process = subprocess.Popen([*COMMAND, "task", path, "--index", "0"], stderr=subprocess.DEVNULL)
    until(lambda: any(folder.glob("out/tasks/*/journal.jsonl")))
    with timed("from SIGTERM to exit 75"):
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 75


def many_tasks(folder: Path, mlflow: str) -> None:
    """Ten methods × twenty seeds × five folds. The first seed is run; the others copy its results."""
    boto3.client("s3").create_bucket(Bucket="benchmark")
    table = samples(300)
    methods = {f"m{k}": CHEAP | {"trials": k + 1} for k in range(10)}
    validation = {"folds_file": "folds.csv", "seeds": list(range(20))}
    path = write_study(
        folder, table, variants(table), output="s3://benchmark/x", methods=methods, validation=validation
    )
    pd.DataFrame({"sample": table["id"], "fold": table.index % 5}).to_csv(folder / "folds.csv", index=False)
    study = planned(path)
    first = {(task.method, task.fold): task for task in study.tasks if task.seed == 0}
    finish(study, first.values())
    results = {place: read_result(study.store, task) for place, task in first.items()}
    with ThreadPoolExecutor(4) as pool:
        rest = (task for task in study.tasks if task.seed)
        list(pool.map(lambda task: publish(study.store, task, results[task.method, task.fold], {}), rest))
    for command in ("status", "reduce"):
        with timed(f"{command}, {len(study.tasks)} finished tasks on MinIO"):
            oncosift(command, path)
    for state in ("filling in every MLflow run", "with the MLflow runs in place"):
        with timed(f"reduce, {state}"):
            oncosift("reduce", path, "--set", f"tracking.uri={mlflow}")


def workers_and_scoring(folder: Path) -> None:
    path = write_demo(folder)
    for workers in (1, 2):
        with timed(f"run, the demo, {workers} core(s)"):
            cores = sorted(os.sched_getaffinity(0))[:workers]
            oncosift(
                "run",
                path,
                "--set",
                f"output=on{workers}",
                preexec_fn=lambda c=cores: os.sched_setaffinity(0, c),
            )
    files = []
    for name, table in synthetic_tables().items():
        copies = np.repeat(np.arange(334), len(table)).astype(str)
        many = pd.concat([table] * 334, ignore_index=True)
        many.assign(sample=many["sample"] + "-" + copies).to_csv(folder / f"many_{name}", index=False)
        files.append(folder / f"many_{name}")
    for method in ("auto", "autocancer"):
        with timed(f"predict, 100,200 samples with variants, the demo's {method} model"):
            oncosift("predict", folder / "on2/models" / method, *files, "--out", folder / "scores.csv")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        with minio_server(scratch) as endpoint, mlflow_server(scratch) as mlflow:
            os.environ["AWS_ENDPOINT_URL"] = endpoint
            start_up(Path(scratch, "start"), mlflow)
            stopping(Path(scratch, "stop"))
            many_tasks(Path(scratch, "many"), mlflow)
        workers_and_scoring(Path(scratch, "demo"))


if __name__ == "__main__":
    main()
