"""A comparator: one learner, tuned by the search that `auto` uses."""

from contextlib import suppress

from pydantic import Field

from oncosift.cohort import Cohort
from oncosift.errors import InputError, suggest
from oncosift.learners import NEURAL, learner
from oncosift.methods import Context, Method, MethodSettings
from oncosift.methods.auto.candidates import Candidates, ladder
from oncosift.methods.auto.inner import InnerSearch
from oncosift.methods.auto.settings import MARKER_COST, LearnerName
from oncosift.methods.detector import Detector
from oncosift.methods.lock import lock
from oncosift.methods.ranking import by_association, by_gain
from oncosift.methods.recipe import builder
from oncosift.preprocess import Preprocessor
from oncosift.search.problem import Budget
from oncosift.search.space import Choice, Dimension, Integer, Space, Value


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
    space = dict(learner(settings.learner).space)
    for key, text in settings.fixed.items():
        if key not in space:
            raise InputError(
                f"fixed: {settings.learner} has no setting {key!r}.{suggest(key, space)} "
                f"Use one of: {', '.join(space)}."
            )
        space[key] = Choice((_value(key, text, space[key]),))
    return space


def _value(key: str, text: str, dimension: Dimension) -> Value:
    if isinstance(dimension, Choice):
        by_text = {str(value): value for value in dimension.values}
        if text in by_text:
            return by_text[text]
        raise InputError(f"fixed.{key} must be one of {', '.join(by_text)} (got {text!r}).")
    kind, noun = (int, "a whole number") if isinstance(dimension, Integer) else (float, "a number")
    with suppress(ValueError):
        if dimension.low <= (value := kind(text)) <= dimension.high:
            return value
    raise InputError(f"fixed.{key} must be {noun} from {dimension.low} to {dimension.high} (got {text!r}).")


METHOD = Method(BaselineSettings, fit, version=2)
