"""For each scheduler, a stand-in that takes what `submit` sends and starts jobs by the scheduler's rules."""

import json
import os
import re
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer

import yaml


@dataclass
class Job:
    """One process: oncosift's arguments, and the variables that it is given."""

    name: str
    arguments: list[str]
    variables: dict[str, str]
    gpu: bool


def program(folder, name, body):
    path = folder / name
    path.write_text(f"#!/bin/bash\ncd '{folder}'\n{body}\n")
    path.chmod(0o755)
    return path


class Kubernetes:
    def __init__(self, folder):
        self.received = folder / "applied.yaml"
        self.received.touch()
        program(folder, "kubectl", "cat > applied.yaml")

    def jobs(self):
        def expand(text):
            return re.sub(r"\$\$|\$\(\w+\)", lambda found: "$" if found[0] == "$$" else "expanded", text)

        for job in yaml.safe_load_all(self.received.read_text()):
            (container,) = job["spec"]["template"]["spec"]["containers"]
            variables = {each["name"]: expand(each["value"]) for each in container.get("env", ())}
            gpu = "nvidia.com/gpu" in container["resources"]["limits"]
            for index in range(job["spec"].get("completions", 1)):
                numbered = {"JOB_COMPLETION_INDEX": str(index)} if "completionMode" in job["spec"] else {}
                yield Job(
                    job["metadata"]["name"], list(map(expand, container["args"])), variables | numbered, gpu
                )


class Batch:
    """Answers boto3 on loopback, so each request has passed botocore's validation."""

    def __init__(self):
        self.definitions, self.submitted, self.refusal = {}, {}, None

    def answer(self, path, request):
        if path == "/v1/registerjobdefinition":
            arn = f"arn:aws:batch:us-east-1:123456789012:job-definition/x:{len(self.definitions) + 1}"
            self.definitions[arn] = request
            return 200, {"jobDefinitionArn": arn}
        if self.refusal:
            return self.refusal, {"__type": "ClientException", "message": "JobQueue oncosift not found"}
        self.submitted[job_id := f"id-{len(self.submitted)}"] = request
        return 200, {"jobId": job_id}

    @contextmanager
    def serving(self):
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                status, body = answer(
                    self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                )
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()

    def jobs(self):
        for job in self.submitted.values():
            container = (
                self.definitions[job["jobDefinition"]]["containerProperties"] | job["containerOverrides"]
            )
            arguments = [
                re.sub(r"Ref::(\w+)", lambda found, job=job: job["parameters"][found[1]], word)
                for word in container["command"]
            ]
            variables = {each["name"]: each["value"] for each in container["environment"]}
            gpu = any(each["type"] == "GPU" for each in container["resourceRequirements"])
            for index in range(job.get("arrayProperties", {"size": 1})["size"]):
                numbered = {"AWS_BATCH_JOB_ARRAY_INDEX": str(index)} if "arrayProperties" in job else {}
                yield Job(job["jobName"], arguments, variables | numbered, gpu)


class Slurm:
    """Runs each job's script in bash, with a program that records its call in place of Python."""

    def __init__(self, folder):
        self.folder = folder
        program(
            folder,
            "sbatch",
            'n=$(ls | grep -c "job$"); printf "%s\\0" "$@" > $n.call; cat > $n.job; echo "$n;hpc"',
        )
        program(folder, "scontrol", 'echo "$@" >> scontrol.log')
        program(folder, "scancel", 'echo "$@" >> scancel.log')
        self.python = program(folder, "python", 'printf "%s\\0" "$@" > arguments; env -0 > variables')

    def _words(self, name):
        return (self.folder / name).read_text().split("\0")[:-1]

    def scripts(self):
        """Each script's path, and its options from directives and from the call."""
        for path in sorted(self.folder.glob("*.job"), key=lambda path: int(path.stem)):
            options = re.findall(r"^#SBATCH (.*)", path.read_text(), re.MULTILINE) + self._words(
                f"{path.stem}.call"
            )
            yield path, dict(option.removeprefix("--").partition("=")[::2] for option in options)

    def jobs(self):
        for path, options in self.scripts():
            subprocess.run(["bash", path], check=True, env={"PATH": os.environ["PATH"]})
            variables = dict(pair.split("=", 1) for pair in self._words("variables"))
            arguments = self._words("arguments")
            assert arguments[:2] == ["-m", "oncosift"]
            last = re.match(r"0-(\d+)", options.get("array", "0-0"))[1]
            for index in range(int(last) + 1):
                numbered = {"SLURM_ARRAY_TASK_ID": str(index)} if "array" in options else {}
                yield Job(options["job-name"], arguments[2:], variables | numbered, "gres" in options)


@contextmanager
def stand_in(name, folder, monkeypatch):
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    if name == "batch":
        with (batch := Batch()).serving() as endpoint:
            monkeypatch.setenv("AWS_ENDPOINT_URL_BATCH", endpoint)
            yield batch
    elif name == "slurm":
        slurm = Slurm(folder)
        monkeypatch.setattr("oncosift.launch.slurm.PYTHON", str(slurm.python))
        yield slurm
    else:
        yield {"k8s": Kubernetes}[name](folder)
