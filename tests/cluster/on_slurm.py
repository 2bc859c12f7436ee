"""docs/slurm.md, followed on real Slurm. tests/cluster/run starts the node."""

import os
import signal
from pathlib import Path

import pytest

from oncosift import storage
from oncosift.spec import load_spec
from oncosift.study.plan import plan
from tests.cluster.study import (
    AWKWARD,
    assert_as_undisturbed,
    assert_each_run_is_in_mlflow_once,
    mid_search,
    oncosift,
    output_of,
    until,
    write_searching_study,
)
from tests.launch.studies import NEURAL, write_study


def submit(spec, *options):
    """Each job's id and name."""
    return [line.split() for line in oncosift("submit", "slurm", spec, *options).splitlines()]


def queue_empties():
    until(lambda: not output_of("squeue", "--noheader"), pause=2)


def process_of(element, called):
    """The process of an array's element that has ``called`` in its command line."""
    job = output_of("squeue", "--noheader", "--jobs", element, "--format", "%A").strip()
    pids = (int(line.split()[0]) for line in output_of("scontrol", "listpids", job).splitlines()[1:])
    return next(pid for pid in pids if called in Path(f"/proc/{pid}/cmdline").read_bytes())


def test_the_early_signal_and_a_kill_change_no_prediction(tmp_path):
    output = tmp_path / AWKWARD
    spec = write_searching_study(tmp_path, output)
    study = plan(load_spec(spec))
    (first, name), _, _ = submit(spec, "--max-array", 5, "--parallel", 1)
    mid_search(study, 0)
    os.kill(process_of(f"{first}_0", b"slurm_script"), signal.SIGUSR1)  # as --signal=B:USR1 does
    mid_search(study, 4)  # the last element, whose job id is also the array's
    os.kill(process_of(f"{first}_4", b"oncosift\0task"), signal.SIGKILL)
    queue_empties()
    for index in (0, 4):
        assert "resuming after" in (output / f"logs/{name}-{index}.log").read_text()
    assert_as_undisturbed(spec, output)
    assert_each_run_is_in_mlflow_once(f"sqlite:///{output}/mlflow.db")


def test_a_cancelled_job_stays_cancelled_and_the_reducer_names_it(tmp_path):
    spec = write_study(
        tmp_path, "out", methods={"autocancer": {"fusion": "none", "trials": 500}}, device="cpu"
    )
    (array, _), (_, reducer) = submit(spec, "--parallel", 1)
    mid_search(plan(load_spec(spec)), 0)
    output_of("scancel", array)
    queue_empties()
    assert "SIGTERM" in (tmp_path / f"out/logs/{reducer}.log").read_text()


def test_a_study_on_s3_with_tasks_side_by_side(tmp_path, bucket):
    submit(write_study(tmp_path, bucket), "--per-job", 2, "--logs", tmp_path / "logs")
    queue_empties()
    assert storage.read_input(f"{bucket}/predictions.csv").count(b"\n") == 61


def test_a_gpu_that_the_cluster_lacks_is_refused_with_the_way_out(tmp_path):
    with pytest.raises(AssertionError, match="--set device=cpu"):
        submit(write_study(tmp_path, "out", methods=NEURAL))
    assert not output_of("squeue", "--noheader")
