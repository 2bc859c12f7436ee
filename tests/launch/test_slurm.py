import os
import signal
import subprocess

import pytest

from oncosift.errors import InputError
from oncosift.launch import slurm
from oncosift.launch.submission import Array, Submission
from tests.launch.stand_ins import program
from tests.launch.studies import command, write_study


@pytest.fixture
def scheduler():
    return "slurm"


def send(output, **options):
    arrays = (Array("x-gpu", 4, True, ()), Array("x-cpu", 2, False, ()))
    work = Submission("x", "x", str(output), "spec.yaml", arrays)
    return slurm.send(slurm.render(work, slurm.SlurmOptions(**options)))


def test_the_reducer_follows_every_array_however_it_ends(cluster, tmp_path):
    answer = send(tmp_path, partition="small", gpu_partition="large", parallel=2, sbatch=["--comment=a b"])
    assert answer.splitlines() == ["0 x-gpu", "1 x-cpu", "2 x-reduce"]
    gpu, cpu, reducer = (options for _, options in cluster.scripts())
    assert reducer["dependency"] == "afterany:0:1"
    assert (gpu["array"], gpu["gres"], gpu["partition"], cpu["partition"]) == (
        "0-3%2",
        "gpu:1",
        "large",
        "small",
    )
    assert {each["comment"] for each in (gpu, cpu, reducer)} == {"a b"}


def test_a_study_larger_than_an_array_is_split(cluster, tmp_path):
    command("submit", "slurm", write_study(tmp_path, "out", validation={"folds": 4}), "--max-array", 2)
    assert [options.get("array") for _, options in cluster.scripts()] == ["0-1", "0-1", "0-0", None]


def test_a_refused_job_takes_the_earlier_ones_out_of_the_queue(cluster, tmp_path):
    program(
        cluster.folder, "sbatch", "[ -e once ] && { echo invalid partition >&2; exit 1; }; touch once; echo 7"
    )
    with pytest.raises(InputError, match="invalid partition"):
        send(tmp_path)
    assert (cluster.folder / "scancel.log").read_text() == "7\n"


STOPPABLE = "trap 'exit 75' USR1 TERM; echo ready; for _ in {1..400}; do sleep 0.05; done"


@pytest.mark.parametrize(
    ("task", "sent", "restarts", "status", "requeued"),
    [
        ("exit 0", None, 0, 0, False),
        ("exit 2", None, 0, 2, False),
        ("exit 75", None, 9, 75, True),
        ("exit 75", None, 10, 75, False),
        ("kill -9 $$", None, 0, 137, True),
        (STOPPABLE, signal.SIGUSR1, 0, 75, True),
        (STOPPABLE, signal.SIGTERM, 0, 75, False),
    ],
)
def test_a_job_is_requeued_only_where_a_retry_helps(
    cluster, tmp_path, task, sent, restarts, status, requeued
):
    send(tmp_path)
    program(cluster.folder, "python", task)
    variables = {"SLURM_ARRAY_JOB_ID": "8", "SLURM_ARRAY_TASK_ID": "3", "SLURM_RESTART_COUNT": str(restarts)}
    with subprocess.Popen(
        ["bash", cluster.folder / "0.job"], env=os.environ | variables, stdout=subprocess.PIPE
    ) as job:
        if sent:
            job.stdout.readline()
            job.send_signal(sent)
    assert job.returncode == status
    log = cluster.folder / "scontrol.log"
    assert (log.read_text() if log.exists() else "") == "requeue 8_3\n" * requeued


def test_apptainer_binds_the_output_and_passes_the_gpu(cluster, tmp_path):
    send(tmp_path / "my results", image="oncosift.sif")
    program(cluster.folder, "apptainer", 'printf "%s\\n" "$@"')
    gpu, cpu, _ = (subprocess.check_output(["bash", path], text=True) for path, _ in cluster.scripts())
    bind = ["--bind", f"{tmp_path}/my results"]
    assert gpu.splitlines() == [
        "exec",
        "--nv",
        *bind,
        f"{tmp_path}/oncosift.sif",
        "oncosift",
        "task",
        "spec.yaml",
    ]
    assert "--nv" not in cpu


def test_a_missing_image_is_named(tmp_path):
    with pytest.raises(InputError, match="apptainer build"):
        command("submit", "slurm", write_study(tmp_path, "out"), "--dry-run", "--image", "docker://oncosift")


def test_slurm_reads_no_pattern_in_the_log_folders_name(cluster, tmp_path):
    send(tmp_path / "5%j")
    assert next(cluster.scripts())[1]["output"] == f"{tmp_path}/5%%j/logs/%x-%a.log"
    with pytest.raises(InputError, match="no backslash"):
        command("submit", "slurm", write_study(tmp_path, "a\\b"))
