"""An existing score column as a detector: its ranking is kept, and only calibrated and thresholded."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from pydantic import Field, model_validator

from oncosift.cohort import Cohort
from oncosift.errors import InputError
from oncosift.methods import Context, Method, MethodSettings
from oncosift.methods.detector import Detector, Member
from oncosift.methods.lock import lock
from oncosift.preprocess import Number, Preprocessor

DECADES = 10.0 ** np.arange(-300, 301, 2)
RISE = 1e-3  # in normal scores, from each knot to the next


class ScoreSettings(MethodSettings):
    """`score`: a column that already holds another test's score."""

    column: str = Field(description="The column of numbers.")
    cases_score: Literal["higher", "lower"] = Field("higher", description="Which end of it means a case.")

    @model_validator(mode="before")
    @classmethod
    def _reads_its_column(cls, given: Any) -> Any:
        if isinstance(given, dict) and "column" in given and not given.get("features"):
            return given | {"features": given["column"]}
        return given

    def named_features(self) -> tuple[str, ...]:
        return (self.column,)


def fit(cohort: Cohort, settings: ScoreSettings, context: Context) -> Detector:
    from oncosift.learners.logistic import Linear

    if settings.column not in cohort.table.names or settings.column in cohort.table.levels:
        raise InputError(
            f"Column {settings.column!r} cannot be a score: that takes one number per sample. "
            "Name such a column of a table, or model this one with kind: baseline."
        )
    cohort = cohort.select([settings.column])
    usual = Preprocessor.fit(cohort, "as-printed", settings.impute)
    (rule,) = usual.table
    assert isinstance(rule, Number)
    preprocessor = replace(usual, table=[_strictly_rising(rule)], precision="float64")
    sign = 1.0 if settings.cases_score == "higher" else -1.0
    ensemble = [Member("logistic", Linear(np.array([sign]), 0.0), [rule.feature])]
    data = preprocessor.labelled(cohort, context.seed / "impute")
    details = {"config": {"column": settings.column, "cases_score": settings.cases_score}}
    return lock(preprocessor, data, lambda trainings, _: [ensemble] * len(trainings), context, details)


def _strictly_rising(rule: Number) -> Number:
    """Normal scores are flat beyond the training values. These go on rising, so no two scores merge."""
    low, high = rule.knots[0], rule.knots[-1]
    steps = (high - low or 1.0) * 10.0 ** np.arange(-6, 13)
    # Decades too, for scores such as p-values, which crowd towards zero.
    knots = np.unique(np.concatenate([rule.knots, low - steps, high + steps, DECADES]))
    places = np.arange(len(knots)) - np.searchsorted(knots, np.median(rule.knots))
    scores = np.interp(knots, rule.knots, rule.scores) + RISE * places
    return replace(rule, knots=knots.tolist(), scores=scores.tolist())


METHOD = Method(ScoreSettings, fit, version=1)
