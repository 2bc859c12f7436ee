"""What the audit is told, and what it answers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from oncosift.censoring import Censored
from oncosift.cohort import Columns

CLASSES = ("controls", "cases")
NAMED = 5


@dataclass(frozen=True)
class Finding:
    """``auc`` is that of the suspect information alone. ``message`` names no sample."""

    check: str
    columns: list[str]
    auc: float | None
    blocking: bool
    message: str


@dataclass(frozen=True)
class Declared:
    """What the spec says of a cohort. ``batch`` is a column's name and each sample's value in it."""

    keep: Collection[str] = ()
    demographics: Columns | None = None
    batch: tuple[str, np.ndarray] | None = None
    censored: Censored = "harmonise"
    id_column: str = "id"

    @property
    def demographic_names(self) -> tuple[str, ...]:
        return self.demographics.names if self.demographics else ()

    def take(self, rows: np.ndarray) -> "Declared":
        return replace(
            self,
            demographics=self.demographics and self.demographics.take(rows),
            batch=self.batch and (self.batch[0], self.batch[1][rows]),
        )


def listed(names: Sequence[str]) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - NAMED:,} more" if len(names) > NAMED else ""
    return ", ".join(map(repr, names[:NAMED])) + more
