"""What oncosift costs around the search: start-up, faults, many tasks on S3, and a second core.

    python -m benchmarks.overhead commands|tasks|estimator|cores

Run it from the checkout on an idle machine. It starts its own MinIO and MLflow servers on loopback.
"""

import argparse
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import boto3
import pandas as pd

import tests.conftest  # noqa: F401  (dummy keys and no telemetry)
from oncosift import OncosiftClassifier
from oncosift.study.demo import synthetic_tables, write_demo
from oncosift.study.records import publish, read_result
from tests.cohorts import simulate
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
    for index in (0, 5):  # these compile the kernels, once per installation
        oncosift("task", path, "--index", index)
    with timed("task, auto, one trial"):
        oncosift("task", path, "--index", 1)
    with timed("task, autocancer, one trial"):
        oncosift("task", path, "--index", 3)
    with timed("the same with no kernel compiled yet"):
        oncosift("task", path, "--index", 4, env=os.environ | {"NUMBA_CACHE_DIR": str(folder / "cold")})
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        ports = {"down": free_port(), "hung": deaf.getsockname()[1]}
        uris = {"up": mlflow} | {state: f"http://127.0.0.1:{port}" for state, port in ports.items()}
        for state, uri in uris.items():
            with timed(f"the same, compiled, with MLflow {state}"):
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


def many_runs(folder: Path) -> None:
    """Real tasks that cost next to nothing, with the default MLflow file."""
    methods = {"marker": {"kind": "score", "column": "m0"}}
    for seeds in (2, 20, 200):
        validation = {"folds": 5, "seeds": list(range(seeds))}
        path = write_study(folder / str(seeds), samples(300), methods=methods, validation=validation)
        with timed(f"run, {5 * seeds + 1} trivial tasks"):
            oncosift("run", path, "--set", "tracking.uri=null")


def commands(folder: Path) -> None:
    """The quick ones, on the demo's cohort."""
    path = write_demo(folder)
    tables = [folder / name for name in synthetic_tables()]
    (folder / "new").mkdir()
    with timed("init"):
        oncosift("init", *tables, cwd=folder / "new")
    for command in (["check"], ["status"], ["submit", "slurm", "--dry-run"]):
        with timed(" ".join(command)):
            oncosift(*command, path)


def estimator() -> None:
    for n in (200, 200, 2000, 20_000):  # the first also loads the libraries
        cohort = simulate(n, planted=5, noise=45, effect=0.8)
        with timed(f"OncosiftClassifier.fit, {n} x 50"):
            model = OncosiftClassifier().fit(cohort.table.values, cohort.y)
    for n in (1, 20_000):
        with timed(f"predict_proba, {n} sample(s)"):
            model.predict_proba(cohort.table.values[:n])


def cores(folder: Path) -> None:
    path = write_demo(folder)
    for count in (1, 2):
        pin = partial(os.sched_setaffinity, 0, sorted(os.sched_getaffinity(0))[:count])
        with timed(f"run on {count} core(s)"):
            oncosift("run", path, "--set", f"output={folder / str(count)}", preexec_fn=pin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["commands", "tasks", "estimator", "cores"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if options.part == "estimator":
            estimator()
        elif options.part == "cores":
            cores(folder)
        else:
            with minio_server(scratch) as endpoint, mlflow_server(scratch) as mlflow:
                os.environ["AWS_ENDPOINT_URL"] = endpoint
                if options.part == "tasks":
                    many_tasks(folder, mlflow)
                    many_runs(folder)
                else:
                    start_up(folder / "start", mlflow)
                    stopping(folder / "stop")
                    commands(folder / "demo")


if __name__ == "__main__":
    main()
