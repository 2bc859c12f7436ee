"""A comparator: one learner, tuned by the search that `auto` uses."""

from contextlib import suppress

from pydantic import Field

from oncosift.cohort import Cohort
from oncosift.errors import InputError, suggest
from oncosift.learners import learner
from oncosift.methods import Context, Method, MethodSettings
from oncosift.methods.auto.candidates import Candidates, ladder
from oncosift.methods.auto.inner import InnerSearch
from oncosift.methods.auto.settings import MARKER_COST, NEURAL, LearnerName
from oncosift.methods.detector import Detector
from oncosift.methods.lock import lock
from oncosift.methods.ranking import by_association, by_gain
from oncosift.methods.recipe import builder
from oncosift.preprocess import Preprocessor
from oncosift.search.problem import Budget
from oncosift.search.space import Choice, Dimension, Space, Value


class BaselineSettings(MethodSettings, Budget):
    """`baseline`: one learner with its best settings, as a comparator."""

    learner: LearnerName = Field(description="Which learner, such as `svm`, `forest` or `bilstm`.")
    trials: int = Field(25, ge=1, le=10_000, description="How many configurations the search tries.")
    max_features: int | None = Field(
        None, ge=1, description="Also search for a panel of at most this size. Default: read every feature."
    )
    fixed: dict[str, str] = Field({}, description="The learner's settings to hold at one value, not search.")

    def uses_gpu(self) -> bool:
        return self.learner in NEURAL


def fit(cohort: Cohort, settings: BaselineSettings, context: Context) -> Detector:
    context.journal.expect(settings.trials)
    features = len(cohort.features)
    sizes = ladder(1, min(settings.max_features, features)) if settings.max_features else [features]
    ranker = by_gain if settings.max_features else by_association
    candidates = Candidates({settings.learner: _space(settings)}, sizes)
    preprocessor = Preprocessor.fit(cohort, context.censored, settings.impute)
    data = preprocessor.labelled(cohort, context.seed / "impute")

    start = candidates.point(settings.learner, {}, features)
    outcome = InnerSearch(data, candidates, ranker, context).run(settings, [start], MARKER_COST)
    best = candidates.recipe(outcome.best[0].point)
    details = {"config": {"learner": best.learner, "size": best.panel.size, **best.params}}
    return lock(preprocessor, data, builder([best], ranker, context.device), context, details)


def _space(settings: BaselineSettings) -> Space:
    """The learner's own, narrowed by ``fixed``."""
    chosen = learner(settings.learner)
    space = dict(chosen.space)
    for key, text in settings.fixed.items():
        if key not in space:
            raise InputError(
                f"fixed: {settings.learner} has no setting {key!r}.{suggest(key, space)} "
                f"Use one of: {', '.join(space)}."
            )
        space[key] = Choice((_value(key, text, type(chosen.defaults[key]), space[key]),))
    return space


def _value(key: str, text: str, kind: type[Value], dimension: Dimension) -> Value:
    with suppress(ValueError):
        value = kind(text)
        if (
            value in dimension.values
            if isinstance(dimension, Choice)
            else dimension.low <= value <= dimension.high
        ):
            return value
    valid = (
        f"one of {', '.join(map(str, dimension.values))}"
        if isinstance(dimension, Choice)
        else f"from {dimension.low} to {dimension.high}"
    )
    raise InputError(f"fixed.{key} must be {valid} (got {text!r}).")


METHOD = Method(BaselineSettings, fit, version=1)
