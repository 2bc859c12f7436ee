"""The MLflow mirror. Storage is the record, so nothing here may hold up or fail a study.

MLflow is called from a process of its own (``tracking.writer``), which can be abandoned when it hangs.
"""

import json
import logging
import os
import queue
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

log = logging.getLogger(__name__)

# How long a silent writer is waited for. A database file is slow only while its tables are first made.
SERVER_PATIENCE, FILE_PATIENCE = 15, 180

QUIET_ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "0",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
}


@dataclass(frozen=True)
class Run:
    """What one MLflow run holds. ``identity`` finds it again; ``curves`` are metrics by step."""

    identity: str
    name: str
    params: dict[str, Any]
    tags: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    curves: dict[str, list[float | None]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)


def without_secrets(text: str) -> str:
    """``text`` with each URI's user, password and query left out."""
    return re.sub(r"(://[^\s?]*)\?\S*", r"\1", re.sub(r"://\S*@", "://", text))


class Mirror:
    """Queues runs for one experiment. ``close`` waits for them, but only while the writer makes progress."""

    def __init__(self, uri: str, experiment: str, artifacts: str | None) -> None:
        self._uri = uri
        self._orders: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._orders.put({"uri": uri, "experiment": experiment, "artifacts": artifacts})
        self._heard: dict[str, str] = {}
        self._last_sign = time.monotonic()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "oncosift.tracking.writer"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # its errors quote the URI
            env=os.environ | QUIET_ENVIRONMENT,
            text=True,
            process_group=0,
        )
        threading.Thread(target=self._feed, daemon=True).start()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def _feed(self) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            while order := self._orders.get():
                print(json.dumps(order), file=pipe, flush=True)

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self._last_sign = time.monotonic()
                with suppress(ValueError):
                    self._heard |= json.loads(line)

    def add_children(self, parent: Run, children: list[Run]) -> None:
        """Log those that are not there yet."""
        self._orders.put({"parent": vars(parent), "children": [vars(each) for each in children]})

    def finish(self, parent: Run) -> None:
        """Log the parent's own metrics, tags and files, and remove the twins that races made."""
        self._orders.put({"parent": vars(parent)})

    def close(self, wait: bool = True) -> None:
        self._orders.put(None)
        self._last_sign = time.monotonic()
        patience = FILE_PATIENCE if self._uri.startswith("sqlite:") else SERVER_PATIENCE
        try:
            while wait and self._listener.is_alive() and time.monotonic() - self._last_sign < patience:
                self._listener.join(0.1)
        finally:
            self._process.kill()
            self._process.wait()
        if "link" in self._heard:
            log.info("MLflow: %s", without_secrets(self._heard["link"]))
        elif wait:
            cause = without_secrets(f"{self._uri}: {self._heard.get('error', 'no answer')}")
            log.warning(
                "MLflow was not updated (%s). No result is lost: `oncosift reduce` fills it in.", cause
            )
