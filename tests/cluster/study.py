"""The study that both clusters run, and what must hold when it is over."""

import subprocess
import time

from mlflow import MlflowClient

from oncosift import storage
from tests.launch.studies import write_study
from tests.studies import COMMAND

NAME = "Lung screen: 2 × 3"
TASKS = 7
AWKWARD = "it's 5%j $(HOME)"


def write_searching_study(folder, output):
    return write_study(
        folder,
        output,
        name=NAME,
        methods={"autocancer": {"fusion": "none", "trials": 300}},  # lasts until an eviction lands
        validation={"folds": 3, "seeds": [0, 1]},
        tracking={"uri": None},
        device="cpu",
    )


def output_of(*command, stdin=None):
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def oncosift(*arguments):
    return output_of(*COMMAND, *arguments)


def until(found, pause=0.2, seconds=900):
    """The first true value of ``found()``."""
    end = time.monotonic() + seconds
    while not (value := found()):
        assert time.monotonic() < end, "Waited in vain"
        time.sleep(pause)
    return value


def mid_search(study, index):
    """Wait until a task has journalled two steps."""
    journal = f"{study.tasks[index].folder}/journal.jsonl"
    until(lambda: (study.store.read(journal) or b"").count(b"\n") >= 2)


def assert_as_undisturbed(spec, output):
    oncosift("run", spec, "--workers", 1, "--set", "output=undisturbed", "--set", "tracking.uri=off")
    for name in ("predictions.csv", "panels.csv"):
        assert storage.read_input(f"{output}/{name}") == (spec.parent / "undisturbed" / name).read_bytes()


def assert_each_run_is_in_mlflow_once(uri):
    client = MlflowClient(uri)
    runs = client.search_runs([client.get_experiment_by_name(NAME).experiment_id])
    assert len({run.info.run_name for run in runs}) == len(runs) == TASKS + 1
    assert {run.info.status for run in runs} == {"FINISHED"}
