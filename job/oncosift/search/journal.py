"""The record of a task's finished steps, from which a restarted task resumes."""

import json
from collections.abc import Callable
from typing import Any

Record = dict[str, Any]


class Journal:
    """Remembers steps by name. A method resumes by running again: what it finished comes back at once.

    A record is plain JSON. One with an ``objective`` (lower is better; None for a failed trial) is a trial
    and appears on the convergence curve. This class keeps records in memory; a study stores them.
    """

    def __init__(self) -> None:
        self.records: dict[str, Record] = {}
        self.expected = 0

    def expect(self, steps: int) -> None:
        """Say about how many steps the whole task has, for the progress bar."""
        self.expected = steps

    def step(self, name: str, work: Callable[[], Record]) -> Record:
        """The record called ``name``, from ``work`` only if it is not here yet."""
        if name not in self.records:
            self.add({name: work()})
        return self.records[name]

    def add(self, records: dict[str, Record]) -> None:
        """Keep steps that finished together."""
        # Through JSON, so that a fresh record equals a resumed one.
        self.records.update(json.loads(json.dumps(records, allow_nan=False)))
