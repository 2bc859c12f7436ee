import runpy
from pathlib import Path

import pytest
import yaml

from oncosift.errors import InputError, ServiceError
from oncosift.launch import kubernetes
from oncosift.launch.options import IMAGE
from oncosift.launch.submission import Array, Submission
from tests.launch.stand_ins import program
from tests.launch.studies import command, write_study

K8S = Path(__file__).parents[2] / "k8s"


def rendered(**options):
    work = Submission("123e45", "x", "s3://b", "s3://b/spec.yaml", (Array("x-gpu", 50, True, ()),))
    return kubernetes.render(work, kubernetes.KubernetesOptions(**options))


def test_the_ready_manifests_are_current():
    for name, text in runpy.run_path(str(K8S / "generate.py"))["files"]().items():
        assert (K8S / name).read_text() == text, "Run: python k8s/generate.py"
    (image,) = yaml.safe_load((K8S / "trial/kustomization.yaml").read_text())["images"]
    assert f"{image['newName']}:{image['newTag']}" == IMAGE


def test_evictions_are_free_and_bad_input_is_final():
    tasks, reducer = (job["spec"] for job in yaml.safe_load_all(rendered(retries=5, parallel=8)))
    assert (tasks["backoffLimitPerIndex"], tasks["completions"], tasks["parallelism"]) == (5, 50, 8)
    assert "maxFailedIndexes" not in tasks
    for job, action, codes in [(tasks, "FailIndex", [2]), (reducer, "FailJob", [2, 3])]:
        eviction, final = job["podFailurePolicy"]["rules"]
        assert (eviction["action"], eviction["onPodConditions"][0]["type"]) == ("Ignore", "DisruptionTarget")
        assert (final["action"], final["onExitCodes"]["values"]) == (action, codes)


def test_tasks_go_to_the_chosen_nodes_and_the_reducer_anywhere():
    text = rendered(
        node_selector=["pool=a100"], tolerate=["spot"], service_account="lab", pull_secret="registry"
    )
    tasks, reducer = (job["spec"]["template"]["spec"] for job in yaml.safe_load_all(text))
    assert tasks["nodeSelector"] == {"pool": "a100"}
    assert [each["key"] for each in tasks["tolerations"]] == ["nvidia.com/gpu", "spot"]
    assert not {"nodeSelector", "tolerations"} & reducer.keys()
    for pod in (tasks, reducer):
        assert (pod["serviceAccountName"], pod["imagePullSecrets"]) == ("lab", [{"name": "registry"}])


def test_text_that_kubectl_would_read_as_a_number_or_a_truth_is_quoted():
    text = rendered(env=["A=y", "B=0o17"])
    assert all(f"'{value}'" in text for value in ("123e45", "y", "0o17"))


@pytest.mark.parametrize("name", ["k8s", "batch"])
def test_containers_cannot_use_a_local_output(name, tmp_path):
    with pytest.raises(InputError, match="--set output=s3://"):
        command("submit", name, write_study(tmp_path, "out"), "--dry-run")


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        ("Error from server (Forbidden): jobs.batch is forbidden", InputError),
        ("The connection to the server was refused", ServiceError),
    ],
)
def test_a_refusal_is_told_from_an_absent_server(tmp_path, monkeypatch, answer, error):
    program(tmp_path, "kubectl", f"echo '{answer}' >&2; exit 1")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(error, match=answer[-12:]):
        kubernetes.send("")


def test_a_missing_kubectl_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="kubectl is not on the PATH"):
        kubernetes.send("")
