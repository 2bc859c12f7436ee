"""What a finished task publishes, and what the reducer gathers from them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

if TYPE_CHECKING:
    import pandas as pd

    from oncosift.cohort import Cohort

FINAL, EXTERNAL = "final", "external"


class Scored(BaseModel):
    """Samples that the task's detector never saw. ``label`` is None where an external sample has none."""

    sample: list[str]
    label: list[int | None]
    score: list[float]
    called: list[int]
    yardsticks: dict[str, list[float]]


class Result(BaseModel):
    """``scored`` is the outer fold, or for a final task the external cohort, if any.

    ``controls`` locked the threshold. ``curve`` has each trial's objective, None where it failed. ``model``
    gives a final task's model files and their names in the task's folder.
    """

    scored: Scored | None
    panel: list[str]
    threshold: float
    specificity: float
    controls: int
    training_samples: int
    details: dict[str, Any]
    curve: list[float | None]
    explanation: dict[str, Any]
    seconds: float
    device: str
    model: dict[str, str] = {}


@dataclass(frozen=True)
class MethodResults:
    """One entry under ``methods``: its finished tasks by (seed, fold), the fold being FINAL or a name.

    ``notes`` and ``external_notes`` are text columns by sample id: labels, subgroups, batch, demographics.
    """

    name: str
    settings: dict[str, Any]
    cohort: "Cohort"
    external: "Cohort | None"
    notes: "pd.DataFrame"
    external_notes: "pd.DataFrame | None"
    results: dict[tuple[int, str], Result]
