"""AWS Batch: one job definition, a job for each array, and a reducer that depends on them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import Field

from oncosift.errors import InputError, ServiceError
from oncosift.launch import Scheduler
from oncosift.launch.options import ContainerOptions, Variables, require_s3
from oncosift.launch.submission import Array, Submission
from oncosift.spec import Spec

MOST_DEPENDENCIES = 20
LARGEST_DEFINITION = 24 * 1024  # bytes

_QUEUE = r"^(arn:[\w:/-]+|[A-Za-z0-9][A-Za-z0-9_-]{0,127})$"
_ROLE = r"^arn:[\w-]+:iam::\d{12}:role/\S+$"

# The first rule that matches decides, and Batch would retry where none does.
_RETRY_RULES = [
    {"onStatusReason": "Host EC2*", "action": "RETRY"},  # a Spot instance was taken back
    {"onExitCode": "75", "action": "RETRY"},
    {"onReason": "Cannot*", "action": "RETRY"},  # the container could not be pulled or started
    {"onReason": "*", "action": "EXIT"},
]


class BatchOptions(ContainerOptions):
    queue: str = Field("oncosift", pattern=_QUEUE, description="The job queue, on EC2 or Spot instances.")
    gpu_queue: str | None = Field(None, pattern=_QUEUE, description="For jobs with a GPU. Default: --queue.")
    job_role: str | None = Field(
        None, pattern=_ROLE, description="The ARN of the role that opens the bucket."
    )
    execution_role: str | None = Field(
        None, pattern=_ROLE, description="The ARN of the role that reads secrets."
    )
    secret: Variables = Field(
        {}, description="A variable, and its ARN in Secrets Manager or Parameter Store."
    )
    retries: int = Field(9, ge=0, le=9, description="After a lost instance or an absent service.")
    time_limit: int | None = Field(None, ge=1, description="Minutes after which an attempt fails for good.")


def check(spec: Spec, options: BatchOptions) -> None:
    require_s3(spec, options)
    for name in (*options.env, *options.secret):
        if name.startswith("AWS_BATCH"):
            raise InputError(f"Batch reserves variables that begin with AWS_BATCH. Rename {name}.")
    for name, source in options.secret.items():
        if not source.startswith("arn:"):
            raise InputError(f"--secret {name} takes the secret's ARN, not its value.")
    if options.secret and not options.execution_role:
        raise InputError("--secret needs --execution-role: the role with which Batch reads the secret.")


def _resources(options: BatchOptions, gpu: bool) -> list[dict[str, str]]:
    amounts = {"VCPU": options.cores, "MEMORY": options.mebibytes} | ({"GPU": 1} if gpu else {})
    return [{"type": kind, "value": str(amount)} for kind, amount in amounts.items()]


def _definition(work: Submission, options: BatchOptions) -> dict[str, Any]:
    # Batch's vCPUs are shares, not a limit that a job could read, so joblib is told how many it has.
    variables = {"LOKY_MAX_CPU_COUNT": str(options.cores)} | options.env
    optional = {
        "jobRoleArn": options.job_role,
        "executionRoleArn": options.execution_role,
        "secrets": [{"name": name, "valueFrom": source} for name, source in options.secret.items()],
    }
    definition = {
        "jobDefinitionName": f"oncosift-{work.label}",
        "type": "container",
        "platformCapabilities": ["EC2"],
        "containerProperties": {
            "image": options.image,
            "resourceRequirements": _resources(options, gpu=False),
            "environment": [{"name": name, "value": value} for name, value in variables.items()],
            "readonlyRootFilesystem": True,
            "linuxParameters": {"tmpfs": [{"containerPath": "/tmp", "size": options.mebibytes}]},
            **{key: value for key, value in optional.items() if value},
        },
        "retryStrategy": {"attempts": options.retries + 1, "evaluateOnExit": _RETRY_RULES},
    }
    if options.time_limit:
        definition["timeout"] = {"attemptDurationSeconds": 60 * options.time_limit}
    return definition


def _job(
    name: str, verb: str, flags: tuple[str, ...], gpu: bool, work: Submission, options: BatchOptions
) -> dict[str, Any]:
    return {
        "jobName": name,
        "jobQueue": options.gpu_queue if gpu and options.gpu_queue else options.queue,
        "jobDefinition": f"oncosift-{work.label}",
        # As a parameter, a location that itself holds "Ref::" stays text.
        "parameters": {"spec": work.frozen},
        "containerOverrides": {
            "command": [verb, "Ref::spec", *flags],
            "resourceRequirements": _resources(options, gpu),
        },
    }


def _task_job(array: Array, work: Submission, options: BatchOptions) -> dict[str, Any]:
    if array.size == 1:  # an array has at least two children
        return _job(array.name, "task", (*array.flags, "--index", "0"), array.gpu, work, options)
    job = _job(array.name, "task", array.flags, array.gpu, work, options)
    return job | {"arrayProperties": {"size": array.size}}


def render(work: Submission, options: BatchOptions) -> str:
    """The requests as JSON. Until it is sent, a job stands in ``dependsOn`` by its name."""
    if len(work.arrays) > MOST_DEPENDENCIES:
        raise InputError(
            f"The study needs {len(work.arrays)} arrays, and a Batch job can wait for {MOST_DEPENDENCIES}. "
            "Raise --per-job, or submit fewer seeds at a time."
        )
    definition = _definition(work, options)
    if len(json.dumps(definition)) > LARGEST_DEFINITION:
        raise InputError("The job definition is over Batch's limit of 24 KiB. Shorten --env and --secret.")
    reducer = _job(work.reducer, "reduce", (), False, work, options)
    reducer["dependsOn"] = [{"jobId": array.name} for array in work.arrays]
    jobs = [*(_task_job(array, work, options) for array in work.arrays), reducer]
    return json.dumps({"RegisterJobDefinition": definition, "SubmitJob": jobs}, indent=2) + "\n"


@contextmanager
def _explained(submitted: dict[str, str]) -> Iterator[None]:
    from botocore import exceptions

    try:
        yield
    except (exceptions.NoRegionError, exceptions.ProfileNotFound) as error:
        raise InputError(f"Cannot reach Batch: {error} Check AWS_DEFAULT_REGION and AWS_PROFILE.") from None
    except (exceptions.ClientError, exceptions.BotoCoreError) as error:
        status = getattr(error, "response", {}).get("ResponseMetadata", {}).get("HTTPStatusCode")
        left = f"\nAlready submitted, and left to run: {', '.join(submitted.values())}." if submitted else ""
        if status in (400, 403, 404):
            raise InputError(
                f"Batch refused. Check --queue, the roles and your rights.\n{error}{left}"
            ) from None
        raise ServiceError(f"Batch did not answer. Retry later.\n{error}{left}") from None


def send(text: str) -> str:
    import boto3

    requests = json.loads(text)
    ids: dict[str, str] = {}
    with _explained(ids):
        client = boto3.Session().client("batch")
        # The ARN names this revision, whatever is registered under the name meanwhile.
        revision = client.register_job_definition(**requests["RegisterJobDefinition"])["jobDefinitionArn"]
        for job in requests["SubmitJob"]:
            for dependency in job.get("dependsOn", ()):
                dependency["jobId"] = ids[dependency["jobId"]]
            ids[job["jobName"]] = client.submit_job(**job | {"jobDefinition": revision})["jobId"]
    return "\n".join(f"{job_id} {name}" for name, job_id in ids.items())


SCHEDULER = Scheduler(
    summary="Run the unfinished tasks as array jobs on AWS Batch.",
    options=BatchOptions,
    check=check,
    largest_array=lambda options: 10_000,
    render=render,
    send=send,
)
