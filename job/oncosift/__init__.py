"""From a liquid-biopsy cohort to a small panel, a locked detector and an honest estimate."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oncosift.estimator import OncosiftClassifier
    from oncosift.spec import load_spec
    from oncosift.study.locked import load_model
    from oncosift.study.run import run

__all__ = ["OncosiftClassifier", "load_model", "load_spec", "run"]

# Imported on first use, so that the compute core and ``--help`` load none of them.
_HOMES = {
    "OncosiftClassifier": "estimator",
    "load_model": "study.locked",
    "load_spec": "spec",
    "run": "study.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'oncosift' has no attribute {name!r}")
    return getattr(importlib.import_module(f"oncosift.{_HOMES[name]}"), name)
