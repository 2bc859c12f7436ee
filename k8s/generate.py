"""Writes the base and its overlays from the code behind `oncosift submit k8s`: python k8s/generate.py"""

from pathlib import Path
from typing import Any

from oncosift.launch.kubernetes import CONTAINER, KubernetesOptions, reducer_job, task_job, to_yaml
from oncosift.launch.options import IMAGE
from oncosift.launch.submission import Array, Submission

GENERATED = "# Written by k8s/generate.py from the code behind `oncosift submit k8s`.\n"
TO_EDIT = (
    "# Copy this folder, then set the spec, the image and the number of tasks that `oncosift check` gives.\n"
)
KUSTOMIZATION = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}

DEFAULT_TASKS = 6  # one method and one seed: five folds and the final task
WORK = Submission("oncosift", "oncosift", "", "", ())
OPTIONS = KubernetesOptions()


def _reading_config(job: dict[str, Any]) -> dict[str, Any]:
    """The job with its spec's location taken from the overlay's ConfigMap."""
    (container,) = job["spec"]["template"]["spec"]["containers"]
    container["args"][1] = "$(SPEC)"
    container["envFrom"].append({"configMapRef": {"name": "oncosift-study"}})
    return job


def _tasks(device: str) -> dict[str, Any]:
    array = Array("oncosift-tasks", DEFAULT_TASKS, device == "cuda", ("--set", f"device={device}"))
    return _reading_config(task_job(array, WORK, OPTIONS))


def _gpu_patch() -> dict[str, Any]:
    job = _tasks("cuda")
    pod = job["spec"]["template"]["spec"]
    container = {"name": CONTAINER} | {key: pod["containers"][0][key] for key in ("args", "resources")}
    return job | {
        "metadata": {"name": job["metadata"]["name"]},
        "spec": {"template": {"spec": {"containers": [container], "tolerations": pod["tolerations"]}}},
    }


def _overlay(tag: str, patches: list[str]) -> str:
    overlay = {
        "resources": ["../../base"],
        "nameSuffix": "-1",
        "configMapGenerator": [{"name": "oncosift-study", "literals": ["SPEC=s3://studies/lung/spec.yaml"]}],
        "images": [{"name": "oncosift", "newName": "oncosift", "newTag": tag}],
        "patches": [{"path": path} for path in ("size.yaml", *patches)],
    }
    return TO_EDIT + to_yaml([KUSTOMIZATION | overlay])


def files() -> dict[str, str]:
    version = IMAGE.partition(":")[2]
    size = {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": "oncosift-tasks"},
        "spec": {"completions": DEFAULT_TASKS, "parallelism": DEFAULT_TASKS},
    }
    base = KUSTOMIZATION | {"resources": ["tasks.yaml", "reducer.yaml"]}
    return {
        "base/kustomization.yaml": GENERATED + to_yaml([base]),
        "base/tasks.yaml": GENERATED + to_yaml([_tasks("cpu")]),
        "base/reducer.yaml": GENERATED + to_yaml([_reading_config(reducer_job(WORK, OPTIONS))]),
        "overlays/cpu/kustomization.yaml": _overlay(f"{version}-cpu", []),
        "overlays/cpu/size.yaml": to_yaml([size]),
        "overlays/gpu/kustomization.yaml": _overlay(version, ["gpu.yaml"]),
        "overlays/gpu/size.yaml": to_yaml([size]),
        "overlays/gpu/gpu.yaml": GENERATED + to_yaml([_gpu_patch()]),
    }


if __name__ == "__main__":
    for name, text in files().items():
        path = Path(__file__).parent / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
