"""docs/kubernetes.md, followed on a real kubelet. tests/cluster/run starts the node."""

import json
import os
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import yaml

from oncosift import storage
from oncosift.spec import load_spec
from oncosift.study.plan import plan
from tests.cluster.study import (
    AWKWARD,
    TASKS,
    assert_as_undisturbed,
    assert_each_run_is_in_mlflow_once,
    mid_search,
    oncosift,
    output_of,
    until,
    write_searching_study,
)
from tests.launch.studies import NEURAL, write_study

K8S = Path(__file__).parents[2] / "k8s"
NODE = Path(os.environ["NODE"])
IMAGE = "localhost/oncosift:test"
PORTS = {"minio": 9000, "mlflow": 5000}


def kubectl(*arguments, stdin=None):
    return output_of("kubectl", "--warnings-as-errors", *arguments, stdin=stdin)


def get(kind, selector):
    return json.loads(kubectl("get", kind, "--selector", selector, "--output", "json"))["items"]


def apply_customised(folder, original, **changes):
    """Apply a kustomization with the images that this node has."""
    images = [
        {"name": "oncosift", "newName": "localhost/oncosift", "newTag": "test"},
        {"name": "quay.io/minio/minio", "newName": "localhost/minio", "newTag": "test"},
    ]
    overlay = {"resources": [os.path.relpath(original, folder)], "images": images} | changes
    (folder / "kustomization.yaml").write_text(yaml.safe_dump(overlay))
    kubectl("apply", "--kustomize", folder)


def provide_volume(name):
    (folder := NODE / "volumes" / name).mkdir(parents=True)
    folder.chmod(0o777)
    spec = {
        "capacity": {"storage": "20Gi"},
        "accessModes": ["ReadWriteOnce"],
        "hostPath": {"path": str(folder)},
    }
    volume = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}, "spec": spec}
    kubectl("apply", "--filename", "-", stdin=json.dumps(volume))


@contextmanager
def running(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.kill()


@pytest.fixture(scope="module", autouse=True)
def trial_stack(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, ExitStack() as processes:
        patch.setenv("KUBECONFIG", str(NODE / "kubeconfig"))
        patch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9000")
        policy = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        kubectl("label", "namespace", "default", *policy)
        secret = {name: os.environ[name] for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")}
        secret |= {"AWS_ENDPOINT_URL": "http://minio:9000", "MLFLOW_TRACKING_URI": "http://mlflow:5000"}
        secret |= {"AWS_EC2_METADATA_DISABLED": "true"}
        kubectl(
            "create", "secret", "generic", "oncosift", *(f"--from-literal={k}={v}" for k, v in secret.items())
        )
        apply_customised(tmp_path_factory.mktemp("trial"), K8S / "trial")
        for name in PORTS:
            provide_volume(name)
        records = []
        for name, port in PORTS.items():
            kubectl("rollout", "status", f"deployment/{name}", "--timeout=10m")
            processes.enter_context(running("kubectl", "port-forward", f"service/{name}", str(port)))
            (pod,) = get("pods", f"app.kubernetes.io/name={name}")
            records.append(f"--host-record={name},{pod['status']['podIP']}")
        # The node has no service proxy, so each Service's name resolves to its pod.
        alone = ["--keep-in-foreground", "--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--local=/#/"]
        processes.enter_context(running("dnsmasq", *alone, "--listen-address=10.88.0.1", *records))
        yield


def pods_of(job, index):
    return get("pods", f"job-name={job},batch.kubernetes.io/job-completion-index={index}")


def outcome(job):
    def ended():
        status = json.loads(kubectl("get", "job", job, "--output", "json"))["status"]
        return (
            status
            if {"Complete", "Failed"} & {each["type"] for each in status.get("conditions", ())}
            else None
        )

    return until(ended, pause=3)


def submit(spec, *options):
    """The names of the Jobs."""
    answer = oncosift("submit", "k8s", spec, "--image", IMAGE, "--memory", 2, *options)
    return [line.split()[0].removeprefix("job.batch/") for line in answer.splitlines()]


def test_gpu_manifests_are_admitted_under_the_restricted_profile(tmp_path):
    spec = write_study(tmp_path, "s3://studies/gpu", methods=NEURAL, name="1e5 " + "long " * 30)
    options = [
        "--tolerate",
        "spot",
        "--node-selector",
        "pool=1e5",
        "--env",
        "ANSWER=y",
        "--pull-secret",
        "registry",
    ]
    for manifest in (
        oncosift("submit", "k8s", spec, "--dry-run", *options),
        kubectl("kustomize", K8S / "overlays/gpu"),
    ):
        assert "nvidia.com/gpu" in manifest
        kubectl("apply", "--dry-run=server", "--filename", "-", stdin=manifest)
        for job in (each for each in yaml.safe_load_all(manifest) if each["kind"] == "Job"):
            pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "one"}}
            pod["spec"] = job["spec"]["template"]["spec"]
            kubectl("create", "--dry-run=server", "--filename", "-", stdin=json.dumps(pod))


def test_an_eviction_and_a_kill_change_no_prediction(tmp_path):
    output = f"s3://studies/{AWKWARD}"
    spec = write_searching_study(tmp_path, output)
    study = plan(load_spec(spec))
    tasks, reducer = submit(spec, "--parallel", 1)

    (pod,) = until(lambda: pods_of(tasks, 0), pause=2)
    name = pod["metadata"]["name"]
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    mid_search(study, 0)
    path = f"/api/v1/namespaces/default/pods/{name}/eviction"
    kubectl("create", "--raw", path, "--filename", "-", stdin=json.dumps(eviction))

    mid_search(study, 2)
    (pod,) = pods_of(tasks, 2)
    container = pod["status"]["containerStatuses"][0]["containerID"].removeprefix("containerd://")
    output_of("ctr", "--namespace", "k8s.io", "tasks", "kill", "--signal", "SIGKILL", container)

    status = outcome(tasks)
    assert (status["succeeded"], status["failed"]) == (TASKS, 1)  # the eviction is not counted
    for index in (0, 2):
        (last,) = (pod for pod in pods_of(tasks, index) if pod["status"]["phase"] == "Succeeded")
        assert "resuming after" in kubectl("logs", last["metadata"]["name"])
    assert outcome(reducer)["succeeded"] == 1
    assert_as_undisturbed(spec, output)
    assert_each_run_is_in_mlflow_once("http://127.0.0.1:5000")


def test_bad_input_is_not_retried_and_submitting_again_mends_the_study(tmp_path):
    spec = write_study(tmp_path, "s3://studies/mended")
    oncosift("task", spec, "--index", 0)
    oncosift("task", spec, "--index", 2)
    manifest = oncosift("submit", "k8s", spec, "--dry-run", "--image", IMAGE)
    answer = kubectl("apply", "-o", "name", "-f", "-", stdin=manifest.replace("device=cpu", "device=cuda"))
    assert [outcome(job.removeprefix("job.batch/"))["failed"] for job in answer.split()] == [1, 1]
    assert "no CUDA GPU" in oncosift("status", spec)
    assert [outcome(job)["succeeded"] for job in submit(spec)] == [1, 1]


def test_the_cpu_overlay_runs_as_any_user(tmp_path):
    spec = write_study(tmp_path, "results")
    for path in (spec, tmp_path / "samples.csv"):
        storage.write_output(f"s3://studies/lung/{path.name}", path.read_bytes())
    user = {"op": "replace", "path": "/spec/template/spec/securityContext/runAsUser", "value": 54321}
    size = {"op": "replace", "path": "/spec/completions", "value": 3}
    patches = [
        {"target": {"kind": "Job"}, "patch": json.dumps([user])},
        {"target": {"name": "oncosift-tasks-1"}, "patch": json.dumps([size])},
    ]
    apply_customised(tmp_path, K8S / "overlays/cpu", patches=patches)
    assert outcome("oncosift-reduce-1")["succeeded"] == 1
    assert storage.read_input("s3://studies/lung/results/predictions.csv").count(b"\n") == 61
