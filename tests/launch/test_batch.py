import json
import re

import botocore.session
import pytest
from botocore.validate import validate_parameters

from oncosift.errors import InputError, ServiceError
from oncosift.launch import batch
from oncosift.launch.submission import Array, Submission
from tests.launch.studies import command, write_study

ROLE = "arn:aws:iam::123456789012:role/oncosift"
SECRET = "MLFLOW_TRACKING_PASSWORD=arn:aws:ssm:us-east-1:123456789012:parameter/mlflow"


@pytest.fixture
def scheduler():
    return "batch"


def rendered(sizes, **options):
    arrays = tuple(Array(f"lung-{n}", size, n == 0, ("--only", "9," * 2000)) for n, size in enumerate(sizes))
    work = Submission("lung", "lung", "s3://b", "s3://b/spec.yaml", arrays)
    return batch.render(work, batch.BatchOptions(**options))


def test_requests_pass_botocore_and_the_documented_limits():
    text = rendered([10_000, 2, 1], job_role=ROLE, execution_role=ROLE, secret=[SECRET], time_limit=1)
    definition, jobs = json.loads(text).values()
    model = botocore.session.get_session().get_service_model("batch")
    validate_parameters(definition, model.operation_model("RegisterJobDefinition").input_shape)
    assert definition["timeout"]["attemptDurationSeconds"] >= 60
    retry = definition["retryStrategy"]
    assert retry["attempts"] == 10
    assert len(retry["evaluateOnExit"]) <= 5
    assert retry["evaluateOnExit"][0] == {"onStatusReason": "Host EC2*", "action": "RETRY"}
    assert retry["evaluateOnExit"][-1] == {"onReason": "*", "action": "EXIT"}
    assert all(
        re.fullmatch(r"[A-Za-z0-9.:\s]*\*?", text) for r in retry["evaluateOnExit"] for text in r.values()
    )
    assert [job.get("arrayProperties") for job in jobs] == [{"size": 10_000}, {"size": 2}, None, None]
    for job in jobs:
        validate_parameters(job, model.operation_model("SubmitJob").input_shape)
        assert len(json.dumps(job)) < 8192


def test_the_reducer_depends_on_every_array_and_stays_off_the_gpu_queue(cluster):
    batch.send(rendered([4, 3], queue="small", gpu_queue="large"))
    *arrays, reducer = cluster.submitted
    assert cluster.submitted[reducer]["dependsOn"] == [{"jobId": each} for each in arrays]
    assert [job["jobQueue"] for job in cluster.submitted.values()] == ["large", "small", "small"]


def test_what_batch_would_refuse_is_refused_first():
    with pytest.raises(InputError, match="21 arrays"):
        rendered([2] * 21)
    with pytest.raises(InputError, match="24 KiB"):
        rendered([2], env=["A=" + "x" * 25_000])


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--retries=10", "--retries: .*less than or equal to 9"),
        ("--queue=my queue", "--queue"),
        ("--job-role=oncosift", "--job-role"),
        ("--env=AWS_BATCH_JOB_ID=1", "reserves"),
        ("--secret=PASSWORD=hunter2", "ARN, not its value"),
        (f"--secret={SECRET}", "needs --execution-role"),
    ],
)
def test_a_bad_option_is_named(tmp_path, option, message):
    with pytest.raises(InputError, match=message):
        command("submit", "batch", write_study(tmp_path, "s3://bucket"), "--dry-run", option)


@pytest.mark.parametrize(("status", "error"), [(400, InputError), (503, ServiceError)])
def test_a_refusal_is_told_from_an_absent_service(cluster, monkeypatch, status, error):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    cluster.refusal = status
    with pytest.raises(error, match="JobQueue oncosift not found"):
        batch.send(rendered([2]))
