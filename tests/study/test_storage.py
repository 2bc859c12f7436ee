"""What every store promises, and how S3's failures are reported."""

import http.server
import threading

import pytest

from oncosift.errors import InputError, ServiceError
from oncosift.storage import open_store, read_input, write_output


@pytest.fixture(params=["local", "s3"])
def store(request, tmp_path):
    return open_store(
        str(tmp_path) if request.param == "local" else request.getfixturevalue("bucket") + "/a/b"
    )


def test_writes_reads_replaces_and_deletes(store):
    name = "tasks/ü $x/1.json"
    assert store.read(name) is None
    store.write(name, b"one")
    store.write(name, b"two")
    assert store.read(name) == b"two"
    store.delete(name)
    store.delete(name)
    assert store.read(name) is None


def test_a_file_is_reached_by_its_whole_location(store):
    write_output(f"{store.root}/x/y.csv", b"")
    assert read_input(f"{store.root}/x/y.csv") == b""
    with pytest.raises(InputError, match=r"z\.csv: no such file"):
        read_input(f"{store.root}/x/z.csv")


def test_a_missing_bucket_and_a_wrong_key_are_the_users_to_fix(bucket, monkeypatch):
    with pytest.raises(InputError, match="bucket does not exist"):
        open_store("s3://no-such-bucket").read("a")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret")
    with pytest.raises(InputError, match="secret key is wrong") as error:
        open_store(bucket).read("a")
    assert "not-the-secret" not in str(error.value)


@pytest.mark.parametrize("failures", [1, 2])
def test_s3_errors_are_retried_and_then_reported(monkeypatch, failures):
    answers = [(503, b"<Error><Code>SlowDown</Code></Error>")] * failures + [(200, b"content")]

    class Flaky(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answers.pop(0)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with http.server.HTTPServer(("127.0.0.1", 0), Flaky) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
        if failures == 1:
            assert open_store("s3://bucket").read("a") == b"content"
        else:
            with pytest.raises(ServiceError, match="s3://bucket/a: S3 answered SlowDown"):
                open_store("s3://bucket").read("a")
        server.shutdown()
    with pytest.raises(ServiceError, match="cannot be reached"):
        open_store("s3://bucket").read("a")
