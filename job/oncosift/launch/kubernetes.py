"""Kubernetes: an indexed Job for each array, and a Job without a GPU that waits for them and reduces."""

import re
import subprocess
from collections.abc import Iterable
from typing import Annotated, Any

import yaml
from pydantic import Field

from oncosift.errors import InputError, ServiceError
from oncosift.launch import Scheduler
from oncosift.launch.options import ContainerOptions, Pairs, require_s3
from oncosift.launch.submission import Array, Submission

GPU = "nvidia.com/gpu"
CONTAINER = "oncosift"
USER = 10001
_WEEK = 7 * 24 * 3600

Name = Annotated[str, Field(pattern=r"^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$")]


class KubernetesOptions(ContainerOptions):
    namespace: Name | None = Field(None, description="Default: that of kubectl's context.")
    secret: Name = Field("oncosift", description="The Secret whose keys become variables, if it exists.")
    service_account: Name | None = Field(None, description="For credentials that come with an account.")
    pull_secret: Name | None = Field(None, description="The Secret that opens the image's registry.")
    parallel: int | None = Field(None, ge=1, description="The most pods of a Job at once. Default: all.")
    retries: int = Field(3, ge=0, description="For each index. An eviction uses none.")
    node_selector: Pairs = Field({}, description="A label of the nodes that may run tasks.")
    tolerate: tuple[str, ...] = Field((), description="The key of a taint that tasks accept.")
    deadline: float = Field(72, gt=0, description="Hours that the reducer waits for the tasks.")


def _literal(text: str) -> str:
    """The kubelet would expand $(NAME) in arguments and variables."""
    return text.replace("$", "$$")


def _given(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _pod(arguments: list[str], resources: dict[str, Any], options: KubernetesOptions) -> dict[str, Any]:
    """Meets the restricted Pod Security standard."""
    container = {
        "name": CONTAINER,
        "image": options.image,
        "args": [_literal(argument) for argument in arguments],
        "envFrom": [{"secretRef": {"name": options.secret, "optional": True}}],
        **_given(env=[{"name": name, "value": _literal(value)} for name, value in options.env.items()]),
        "resources": resources,
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}],
    }
    return {
        "restartPolicy": "Never",
        "enableServiceLinks": False,
        "automountServiceAccountToken": False,
        **_given(
            serviceAccountName=options.service_account,
            imagePullSecrets=options.pull_secret and [{"name": options.pull_secret}],
        ),
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": USER,
            "runAsGroup": USER,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": [container],
        "volumes": [{"name": "tmp", "emptyDir": {}}],
    }


def _failure_policy(action: str, final_codes: list[int]) -> dict[str, Any]:
    codes = {"containerName": CONTAINER, "operator": "In", "values": final_codes}
    return {
        "rules": [
            {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]},
            {"action": action, "onExitCodes": codes},
        ]
    }


def _job(
    name: str, role: str, work: Submission, options: KubernetesOptions, pod: dict[str, Any], **control: Any
) -> dict[str, Any]:
    labels = {
        "app.kubernetes.io/name": "oncosift",
        "app.kubernetes.io/component": role,
        "oncosift/study": work.label,
        "oncosift/submission": work.name,
    }
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": _given(name=name, namespace=options.namespace, labels=labels),
        "spec": {
            **control,
            "podReplacementPolicy": "Failed",  # or a replacement would start while the old pod still saves
            "ttlSecondsAfterFinished": _WEEK,
            "template": {"metadata": {"labels": dict(labels)}, "spec": pod},
        },
    }


def task_job(array: Array, work: Submission, options: KubernetesOptions) -> dict[str, Any]:
    gpu = {GPU: "1"} if array.gpu else {}
    size = {"cpu": str(options.cores), "memory": f"{options.mebibytes}Mi", **gpu}
    pod = _pod(["task", work.frozen, *array.flags], {"requests": size, "limits": dict(size)}, options)
    pod |= _given(
        nodeSelector=dict(options.node_selector),
        tolerations=[{"key": key, "operator": "Exists"} for key in (*gpu, *options.tolerate)],
    )
    return _job(
        array.name,
        "task",
        work,
        options,
        pod,
        completionMode="Indexed",
        completions=array.size,
        parallelism=min(array.size, options.parallel or array.size),
        backoffLimitPerIndex=options.retries,
        podFailurePolicy=_failure_policy("FailIndex", [2]),
    )


def reducer_job(work: Submission, options: KubernetesOptions) -> dict[str, Any]:
    arguments = ["reduce", work.frozen, "--wait", "--deadline", str(round(options.deadline * 3600))]
    resources = {
        # It mostly waits, so it reserves little and leaves the nodes to the tasks.
        "requests": {"cpu": "100m", "memory": f"{min(options.mebibytes, 1024)}Mi"},
        "limits": {"cpu": str(options.cores), "memory": f"{options.mebibytes}Mi"},
    }
    return _job(
        work.reducer,
        "reducer",
        work,
        options,
        _pod(arguments, resources, options),
        backoffLimit=options.retries,
        podFailurePolicy=_failure_policy("FailJob", [2, 3]),
    )


class _Dumper(yaml.SafeDumper):
    """Also quotes the text that only kubectl's YAML reads as a number or a truth, such as 1e5 and y."""


_Dumper.add_implicit_resolver("!ambiguous", re.compile(r"^([yYnN]|[-+.0-9][-+._0-9a-fA-FoOxX]*)$"), None)


def to_yaml(documents: Iterable[dict[str, Any]]) -> str:
    return yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, width=float("inf"))


def render(work: Submission, options: KubernetesOptions) -> str:
    return to_yaml([*(task_job(array, work, options) for array in work.arrays), reducer_job(work, options)])


def send(manifest: str) -> str:
    command = ["kubectl", "apply", "--filename", "-"]
    try:
        done = subprocess.run(command, input=manifest, capture_output=True, text=True)
    except FileNotFoundError:
        raise InputError(
            "kubectl is not on the PATH. Install it, or apply --dry-run's output elsewhere."
        ) from None
    # A Job that breaks a namespace's policy is accepted with only a warning, and then gets no pods.
    answer = (done.stdout + done.stderr).strip()
    if done.returncode == 0:
        return answer
    if re.search(r"Error from server \((Forbidden|NotFound|Invalid|BadRequest)\)| is invalid", done.stderr):
        raise InputError(f"Kubernetes refused the Jobs. Check the options and your rights.\n{answer}")
    raise ServiceError(
        f"kubectl could not apply the Jobs. Check `kubectl cluster-info`, and retry.\n{answer}"
    )


SCHEDULER = Scheduler(
    summary="Run the unfinished tasks as indexed Jobs on Kubernetes.",
    options=KubernetesOptions,
    check=require_s3,
    largest_array=lambda options: 100_000,  # with more, retries by index need maxFailedIndexes
    render=render,
    send=send,
)
