"""The process that talks to MLflow. It reads the orders of ``Mirror`` and prints a line per step done."""

import itertools
import json
import os
import re
import shlex
import sys
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag
from mlflow.entities import Run as StoredRun
from mlflow.exceptions import MlflowException

from oncosift.tracking import Run

IDENTITY, FAMILY, PARENT = "oncosift.identity", "oncosift.family", "mlflow.parentRunId"
LONGEST_KEY, LONGEST_VALUE = 250, 6000
# A run takes three requests, and a server can answer several at once. A database file cannot.
SERVER_THREADS = 4
# By default it starts a dozen processes, most of them for jobs that a viewer never runs.
VIEWER = "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false mlflow ui --workers 1 --backend-store-uri"


def _say(**message: str) -> None:
    print(json.dumps(message) + "\n", end="", flush=True)  # one write, so that threads do not mix lines


def _key(name: str) -> str:
    """MLflow allows few characters in a key, and nothing that reads as a path."""
    return re.sub(r"[^\w. -]", "_", name).strip(".")[:LONGEST_KEY]


def _flat(params: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for name, value in params.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{name}.")
        elif value is not None:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            flat[_key(prefix + name)] = text[:LONGEST_VALUE]
    return flat


def _tags(run: Run) -> dict[str, str]:
    return {IDENTITY: run.identity} | {name: value[:LONGEST_VALUE] for name, value in run.tags.items()}


def _open(uri: str) -> MlflowClient:
    """A new database file is built aside, since one killed while its tables are made never opens again."""
    path = Path(uri.removeprefix("sqlite:///"))
    if uri.startswith("sqlite:///") and not set(uri) & {"?", "%"} and not path.exists():
        aside = path.with_name(f".{uuid.uuid4().hex}.partial")
        MlflowClient(f"sqlite:///{aside}").search_experiments(max_results=1)
        if path.exists():
            aside.unlink()
        else:
            aside.replace(path)
    return MlflowClient(uri)


class Experiment:
    def __init__(self, uri: str, experiment: str, artifacts: str | None) -> None:
        self.client = _open(uri)
        self.id = self._find(experiment, artifacts)
        self._threads = 1 if uri.startswith("sqlite:") else SERVER_THREADS
        self._parents: dict[str, str] = {}
        self._complete: dict[str, list[StoredRun]] = {}  # families that lacked no run, by parent
        page = f"/#/experiments/{self.id}/runs"
        viewer = f"`{VIEWER} {shlex.quote(uri)}`, then http://127.0.0.1:5000"
        self.link = (uri.rstrip("/") if uri.startswith("http") else viewer) + page

    def _find(self, name: str, artifacts: str | None) -> str:
        """A deleted experiment keeps its name and refuses runs, so its successor gets a number."""
        title, numbers = name, itertools.count(2)
        while True:
            found = self.client.get_experiment_by_name(title)
            if found is None:
                try:
                    kind = {"mlflow.experimentKind": "custom_model_development"}
                    return self.client.create_experiment(title, artifacts, kind)
                except MlflowException:
                    if (found := self.client.get_experiment_by_name(title)) is None:  # not a lost race
                        raise
            if found.lifecycle_stage == "active":
                return found.experiment_id
            title = f"{name} ({next(numbers)})"

    def _search(self, tag: str, value: str) -> list[StoredRun]:
        """Finished runs first, then the oldest: every writer picks the same one of a set of twins."""
        runs: list[StoredRun] = []
        token = None
        while page := self.client.search_runs([self.id], f"tags.`{tag}` = '{value}'", page_token=token):
            runs += page
            _say()
            if not (token := page.token):
                break
        return sorted(
            runs, key=lambda run: (run.info.status != "FINISHED", run.info.start_time, run.info.run_id)
        )

    def _create(self, run: Run, tags: dict[str, str]) -> StoredRun:
        return self.client.create_run(self.id, tags=_tags(run) | tags, run_name=run.name)

    def _fill(self, run_id: str, run: Run, stamp: int, tags: Sequence[RunTag] = ()) -> None:
        metrics = [Metric(_key(name), value, stamp, 0) for name, value in run.metrics.items()]
        for name, curve in run.curves.items():
            metrics += [
                Metric(name, value, stamp, step) for step, value in enumerate(curve) if value is not None
            ]
        params = [Param(name, value) for name, value in _flat(run.params).items()]
        self.client.log_batch(run_id, metrics, params, tags)
        self.client.set_terminated(run_id)
        _say()

    def _parent(self, parent: Run) -> str:
        if parent.identity not in self._parents:
            if not (found := self._search(IDENTITY, parent.identity)):
                mine = self._create(parent, {}).info.run_id
                found = self._search(IDENTITY, parent.identity)
                if found[0].info.run_id != mine:
                    self.client.delete_run(mine)
            self._parents[parent.identity] = found[0].info.run_id
        return self._parents[parent.identity]

    def add_children(self, parent: Run, children: list[Run]) -> None:
        tags = {PARENT: self._parent(parent), FAMILY: parent.identity}
        where = (IDENTITY, children[0].identity) if len(children) == 1 else (FAMILY, parent.identity)
        found = self._search(*where)
        stored = {run.data.tags[IDENTITY]: run.info for run in reversed(found)}
        finished = {identity for identity, info in stored.items() if info.status == "FINISHED"}
        absent = [child for child in children if child.identity not in finished]

        def add(child: Run) -> None:
            if child.identity in stored:  # its writer was cut off
                self.client.delete_run(stored[child.identity].run_id)
            info = self._create(child, tags).info
            self._fill(info.run_id, child, info.start_time)

        with ThreadPoolExecutor(self._threads) as pool:
            list(pool.map(add, absent))
        self._complete[parent.identity] = found if len(children) > 1 and not absent else []

    def finish(self, parent: Run) -> None:
        self._parents.pop(parent.identity, None)
        parent_id = self._parent(parent)
        family = self._complete.pop(parent.identity, []) or self._search(FAMILY, parent.identity)
        seen = set()
        for run in self._search(IDENTITY, parent.identity) + family:
            if run.data.tags[IDENTITY] in seen:
                self.client.delete_run(run.info.run_id)
            elif run.data.tags.get(PARENT, parent_id) != parent_id:
                self.client.set_tag(run.info.run_id, PARENT, parent_id)
            seen.add(run.data.tags[IDENTITY])
        self._fill(
            parent_id, parent, int(time.time() * 1000), [RunTag(*tag) for tag in _tags(parent).items()]
        )

    def attach(self, parent: Run) -> None:
        for name, text in parent.texts.items():
            self.client.log_text(self._parent(parent), text, name)
            _say()


def _serve() -> None:
    orders = map(json.loads, sys.stdin)
    experiment = Experiment(**next(orders))
    _say()
    finished = []
    for order in orders:
        parent = Run(**order["parent"])
        if "children" in order:
            experiment.add_children(parent, [Run(**each) for each in order["children"]])
        else:
            experiment.finish(parent)
            finished.append(parent)
    for parent in finished:  # last, since the artifact store can fail on its own
        experiment.attach(parent)
    _say(link=experiment.link)


if __name__ == "__main__":
    try:
        _serve()
    except Exception as error:
        _say(error=" ".join(str(error).split())[:2000])
    os._exit(0)
