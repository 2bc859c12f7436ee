"""What every scheduler must do."""

import re
import subprocess
import sys

import boto3
import pytest

from oncosift import launch, storage
from oncosift.errors import InputError
from oncosift.spec import load_spec
from oncosift.study.indices import parse_indices
from oncosift.study.plan import plan
from oncosift.study.status import note_attempt, survey
from tests import studies
from tests.launch.studies import CHEAP, NEURAL, command, write_study

AWKWARD = "a b 'c' \"d\" $(HOME) $$ `id` 5% %j Ref::spec é\nJOB\n#SBATCH --x"


@pytest.fixture(params=launch.MODULES)
def scheduler(request):
    return request.param


def start(job):
    return command(*job.arguments, env=job.variables)


def flag(job, name):
    return job.arguments[job.arguments.index(name) + 1]


def frozen_files(bucket):
    listing = (
        boto3.Session().client("s3").list_objects_v2(Bucket=bucket.removeprefix("s3://"), Prefix="frozen/")
    )
    return [storage.read_input(f"{bucket}/{each['Key']}") for each in listing.get("Contents", ())]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    command("run", write_study(folder, "out"), "--workers", 1)
    return (folder / "out/predictions.csv").read_bytes()


def test_the_submitted_commands_complete_the_study_as_it_was_submitted(
    scheduler, cluster, bucket, tmp_path, undisturbed
):
    spec = write_study(tmp_path, bucket)
    command("submit", scheduler, spec)
    write_study(tmp_path, bucket, people=80, validation={"folds": 4})
    jobs = list(cluster.jobs())
    assert [job.arguments[0] for job in jobs] == ["task", "task", "task", "reduce"]
    for job in jobs:
        start(job)
    assert storage.read_input(f"{bucket}/predictions.csv") == undisturbed


def test_submitting_again_runs_only_what_is_missing(scheduler, cluster, bucket, tmp_path, caplog):
    spec = write_study(tmp_path, bucket)
    command("task", spec, "--index", 0)
    command("task", spec, "--index", 2)
    study = plan(load_spec(spec))
    note_attempt(study.store, study.tasks[1], "failed", "the disk caught fire")
    command("submit", scheduler, spec)
    assert "the disk caught fire" in caplog.text
    assert [each.state for each in survey(study)] == ["done", "waiting", "done"]
    task, _ = cluster.jobs()
    start(task)
    assert {each.state for each in survey(study)} == {"done"}

    earlier = {job.name for job in cluster.jobs()}
    command("submit", scheduler, spec)
    assert [job.arguments[0] for job in cluster.jobs() if job.name not in earlier] == ["reduce"]


@pytest.mark.parametrize("device", ["auto", "cuda", "cpu"])
def test_only_tasks_that_use_a_gpu_ask_for_one(scheduler, cluster, bucket, tmp_path, device):
    spec = write_study(tmp_path, bucket, methods=CHEAP | NEURAL, device=device)
    command("submit", scheduler, spec, "--per-job", 2)
    *jobs, reducer = cluster.jobs()
    assert not reducer.gpu
    assert len(jobs) == (3 if device == "cpu" else 4)
    assert all(flag(job, "--set") == f"device={'cuda' if job.gpu else 'cpu'}" for job in jobs)
    on_gpu = {index: job.gpu for job in jobs for index in parse_indices(flag(job, "--only"), 6)}
    tasks = plan(load_spec(spec)).tasks
    assert on_gpu == {task.index: task.method == "autocancer" and device != "cpu" for task in tasks}


def test_text_stays_text(scheduler, cluster, bucket, tmp_path):
    output = f"{bucket}/{AWKWARD}"
    command("submit", scheduler, write_study(tmp_path, output, name=AWKWARD * 2), "--env", f"NOTE={AWKWARD}")
    for job in cluster.jobs():
        assert re.fullmatch(r"[a-z0-9][a-z0-9-]{0,54}[a-z0-9]", job.name)
        assert job.variables["NOTE"] == AWKWARD
        frozen = load_spec(job.arguments[1])
        assert (frozen.name, frozen.output) == (AWKWARD * 2, output)


def test_a_dry_run_sends_nothing_and_shows_no_credential(scheduler, cluster, bucket, tmp_path):
    spec = write_study(tmp_path, bucket, tracking={"uri": "https://me:hunter2@mlflow.invalid"})
    text = command("submit", scheduler, spec, "--dry-run")
    assert f"{bucket}/frozen/" in text
    assert not list(cluster.jobs())
    files = frozen_files(bucket)
    assert len(files) == 2
    for content in [text.encode(), *files]:
        assert b"hunter2" not in content
        assert b"testsecret123" not in content


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--per-job=0", "--per-job: .*greater than or equal to 1"),
        ("--memory=8Gi", "--memory: .*number"),
        ("--env=NAME", "--env: write NAME=VALUE"),
        ("--env=A B=1", "--env: a variable's name"),
        ("--env=AWS_SECRET_ACCESS_KEY=hunter2", "holds a credential"),
        ("--env=MLFLOW_TRACKING_URI=https://me:hunter2@mlflow.invalid", "holds a credential"),
    ],
)
def test_a_bad_option_is_named(scheduler, tmp_path, option, message):
    with pytest.raises(InputError, match=message) as refusal:
        command("submit", scheduler, write_study(tmp_path, "out"), "--dry-run", option)
    assert "hunter2" not in str(refusal.value)


def test_a_study_that_the_audit_stops_is_neither_uploaded_nor_sent(scheduler, cluster, bucket, tmp_path):
    table = studies.samples().assign(treated=lambda table: (table["dx"] == "cancer").astype(int))
    spec = studies.write_study(tmp_path, table, output=bucket)
    with pytest.raises(InputError, match="treated"):
        command("submit", scheduler, spec)
    assert not list(cluster.jobs())
    assert not frozen_files(bucket)


def test_submitting_imports_no_torch(bucket, tmp_path):
    code = (
        "import sys; from oncosift import cli, launch\n"
        "for name in launch.MODULES:\n"
        "    cli.oncosift(['submit', name, sys.argv[1], '--dry-run'], standalone_mode=False)\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, write_study(tmp_path, bucket, methods=NEURAL)], check=True)
