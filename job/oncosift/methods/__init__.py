"""Methods: each searches a training cohort for a detector, and is never handed a held-out sample.

A new method is one module with a ``METHOD`` and one row in ``MODULES``. Such a module imports no torch at
its top, because reading a spec imports it.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field

from oncosift.censoring import Censored
from oncosift.cohort import Cohort
from oncosift.methods.detector import Detector
from oncosift.preprocess import Impute
from oncosift.search.journal import Journal
from oncosift.seeds import Seed
from oncosift.settings import Label, OneOrMore, Settings

MODULES = {
    "auto": "auto",
    "autocancer": "autocancer",
    "decancer": "decancer",
    "baseline": "baseline",
    "score": "score",
}


class MethodSettings(Settings):
    """What every entry under ``methods`` may say."""

    kind: str = Field("", description="Which method runs. Default: the entry's name.")
    features: OneOrMore[str] | None = Field(None, description="Replaces `data.features` for this entry.")
    ignore: OneOrMore[str] = Field((), description="Adds to `data.ignore` for this entry.")
    label: Label | None = Field(None, description="Replaces `data.label` for this entry.")
    impute: Impute = Field(
        "median", description="A missing number becomes the median, or a low value as in Perseus."
    )

    def uses_gpu(self) -> bool:
        """Whether a task would do enough on a GPU to ask for one."""
        return False

    def named_features(self) -> tuple[str, ...]:
        """Columns that the entry needs among its features; checked before any training."""
        return ()


@dataclass(frozen=True)
class Context:
    """What the study decides for a task. ``device`` is a torch device name."""

    seed: Seed
    specificity: float = 0.95
    censored: Censored = "harmonise"
    device: str = "cpu"
    journal: Journal = field(default_factory=Journal)


@dataclass(frozen=True)
class Method:
    """Raise ``version`` whenever the same settings would give another detector: it keys stored work."""

    settings: type[MethodSettings]
    fit: Callable[[Cohort, Any, Context], Detector]
    version: int


def method(kind: str) -> Method:
    return importlib.import_module(f"{__name__}.{MODULES[kind]}").METHOD
