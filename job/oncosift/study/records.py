"""A task's files. Each record carries a checksum, so a torn or corrupt one reads as absent and is redone."""

import hashlib
import json
import logging
from collections.abc import Callable
from typing import Any

from oncosift.search.journal import Journal, Record
from oncosift.storage import Store
from oncosift.study.plan import Task
from oncosift.study.result import Result

log = logging.getLogger(__name__)

_HEAD = b'{"sha256":"%s","content":'
_HEAD_LENGTH = len(_HEAD % (b"0" * 64))


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def readable_json(value: Any) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False).encode() + b"\n"


def seal(value: Any) -> bytes:
    """One line of JSON: the value and the checksum of its text."""
    body = json.dumps(value, separators=(",", ":"), allow_nan=False).encode()
    return _HEAD % checksum(body).encode() + body + b"}\n"


def unseal(line: bytes | None) -> Any:
    """None where the line is absent or damaged."""
    body = (line or b"")[_HEAD_LENGTH:-2]
    return json.loads(body) if line == _HEAD % checksum(body).encode() + body + b"}\n" else None


class StoredJournal(Journal):
    """Saves after every step. S3 cannot append, so each save writes all lines; any such file is a prefix."""

    def __init__(self, store: Store, task: Task, on_step: Callable[[int, int], None]) -> None:
        super().__init__()
        self._store, self._name, self._on_step = store, f"{task.folder}/journal.jsonl", on_step
        self._lines: list[bytes] = []
        for line in (store.read(self._name) or b"").splitlines(keepends=True):
            records = unseal(line)
            if records is None:
                log.warning(
                    "%s: the journal is damaged after line %d; redoing the rest", task.name, len(self._lines)
                )
                break
            self.records.update(records)
            self._lines.append(line)
        if self.records:
            log.info("%s: resuming after %d steps", task.name, len(self.records))

    def add(self, records: dict[str, Record]) -> None:
        super().add(records)
        self._lines.append(seal(records))
        self._store.write(self._name, b"".join(self._lines))
        self._on_step(len(self.records), self.expected)


def _result_name(task: Task) -> str:
    return f"{task.folder}/result-{task.key}.json"


def publish(store: Store, task: Task, result: Result, model: dict[str, bytes]) -> None:
    """The model's files go under their own checksums, so two copies of a task can never mix theirs."""
    names = {name: f"{checksum(content)}-{name}" for name, content in model.items()}
    for name, content in model.items():
        store.write(f"{task.folder}/{names[name]}", content)
    store.write(_result_name(task), seal(result.model_dump() | {"model": names}))


def read_model(store: Store, task: Task, result: Result) -> dict[str, bytes] | None:
    """None where one of its files is absent or damaged."""
    files = {name: store.read(f"{task.folder}/{stored}") or b"" for name, stored in result.model.items()}
    return files if all(result.model[name].startswith(checksum(files[name])) for name in files) else None


def read_result(store: Store, task: Task) -> Result | None:
    content = store.read(_result_name(task))
    if content is None:
        return None
    plain = unseal(content)
    result = Result.model_validate(plain) if plain else None
    if result is None or read_model(store, task, result) is None:
        log.warning("%s: its stored result is damaged, so it counts as not done", task.name)
        return None
    return result
