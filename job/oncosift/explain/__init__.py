"""What a locked detector relies on, measured on samples that it never saw.

A task calls ``explain``. The reducer joins the folds' answers with ``rankings`` and ``genes``.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from oncosift.cohort import Cohort
from oncosift.explain import attention
from oncosift.explain.importance import importance
from oncosift.explain.occlusion import occlusion
from oncosift.inputs import Inputs
from oncosift.preprocess import Preprocessor
from oncosift.seeds import Seed

MOST_SAMPLES, LEAST_SAMPLES = 400, 20
MOST_SET_ROWS = 10_000


class Explainable(Protocol):
    """A detector, as far as this layer knows one."""

    @property
    def preprocessor(self) -> Preprocessor: ...

    @property
    def ensemble(self) -> Sequence[Any]: ...

    def score_inputs(self, inputs: Inputs) -> np.ndarray: ...


def explain(detector: Explainable, held_out: Cohort, seed: Seed) -> dict[str, Any]:
    """JSON for the reducer. It has rows about single samples, so it stays in the study's storage."""
    cohort = held_out.take(_affordable(held_out.select(detector.preprocessor.names.values()), seed))
    if len(set(cohort.y.tolist())) < 2:
        return {}
    inputs = detector.preprocessor.transform(cohort)
    # The raw sets behind ``inputs.sets``. They name each row's gene even where the detector is blind to it.
    sets = [
        next(each for each in cohort.sets if read.rules[0].name in each.columns.position)
        for read in detector.preprocessor.sets
    ]
    score, names = detector.score_inputs, detector.preprocessor.names
    occluded = {each.item: occlusion(score, inputs, at, each) for at, each in enumerate(sets) if each.item}
    explanation: dict[str, Any] = {
        "samples": cohort.ids.tolist(),
        "importance": importance(score, inputs, cohort.y, names, sets, seed),
        "sets": occluded,
    }
    if attending := [member for member in detector.ensemble if hasattr(member.model, "attention")]:
        attend = partial(attention.attend, max(attending, key=lambda each: each.weight), inputs, names, sets)
        shares = [attention.received(each) for each in attend()]
        explanation["attention"] = attention.digest(shares, attend())
        for item, each in occluded.items():
            each["genes"]["attention"] = attention.received_by(shares, item, each["genes"])
    return explanation


def _affordable(cohort: Cohort, seed: Seed) -> np.ndarray:
    """Positions of as many samples as the caps allow, with the classes as even as they can be."""
    shuffled = (seed / "samples").rng().permutation(np.flatnonzero(cohort.y >= 0))
    is_case = cohort.y[shuffled] == 1
    turn = np.where(is_case, np.cumsum(is_case), np.cumsum(~is_case))
    order = shuffled[np.argsort(turn, kind="stable")]
    rows = sum((np.diff(each.offsets)[order] for each in cohort.sets), np.zeros(len(order), int))
    fitting = np.cumsum(rows).searchsorted(MOST_SET_ROWS, "right")
    return np.sort(order[: np.clip(fitting, LEAST_SAMPLES, MOST_SAMPLES)])
