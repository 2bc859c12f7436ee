"""Real servers on loopback: MinIO and MLflow."""

import os
import signal
import socket
import subprocess
import sys
import time
import urllib.request
import uuid
from contextlib import contextmanager
from pathlib import Path

import boto3
import pytest

ROOT = Path(__file__).parent.parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, ready_url, folder, **environment):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    log = Path(folder, "server.log")
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | environment, stdout=output, stderr=output, process_group=0
        )
    try:
        for _ in range(1800):
            assert process.poll() is None, log.read_text()
            try:
                direct.open(ready_url, timeout=5).close()
                break
            except OSError:
                time.sleep(0.1)
        yield
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def minio_server(folder):
    found = subprocess.run(["bash", ROOT / ".ci/install-minio"], capture_output=True, text=True)
    if found.returncode and not os.environ.get("CI"):
        pytest.skip(found.stderr)
    address = f"127.0.0.1:{free_port()}"
    with serving(
        [found.stdout.strip(), "server", "data", "--address", address, "--certs-dir", "certs", "--quiet"],
        f"http://{address}/minio/health/cluster",
        folder,
        MINIO_ROOT_USER=os.environ["AWS_ACCESS_KEY_ID"],
        MINIO_ROOT_PASSWORD=os.environ["AWS_SECRET_ACCESS_KEY"],
        MINIO_UPDATE="off",
        MINIO_BROWSER="off",
        MINIO_CALLHOME_ENABLE="off",
    ):
        yield f"http://{address}"


@contextmanager
def mlflow_server(folder):
    port = free_port()
    command = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(port)]
    command += ["--workers", "1", "--backend-store-uri", f"sqlite:///{folder}/mlflow.db"]
    uri = f"http://127.0.0.1:{port}"
    with serving(command, f"{uri}/health", folder, MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false"):
        yield uri


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    """The endpoint's URL."""
    with minio_server(tmp_path_factory.mktemp("minio")) as endpoint:
        yield endpoint


@pytest.fixture
def bucket(minio, monkeypatch):
    """``s3://NAME`` of an empty bucket; this process and its children are pointed at MinIO."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", minio)
    name = f"test-{uuid.uuid4().hex[:12]}"
    boto3.Session().client("s3").create_bucket(Bucket=name)
    return f"s3://{name}"


@pytest.fixture(scope="session")
def mlflow_uri(tmp_path_factory):
    with mlflow_server(tmp_path_factory.mktemp("mlflow")) as uri:
        yield uri
