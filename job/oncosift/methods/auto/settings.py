"""An ``auto`` entry of a spec."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from oncosift.errors import suggest
from oncosift.learners import MODULES, NEURAL
from oncosift.methods import MethodSettings
from oncosift.methods.augment import MODES, Mode
from oncosift.search.problem import Budget
from oncosift.settings import OneOrMore

MARKER_COST = 0.0001


def _is_a_learner(name: str) -> str:
    if name not in MODULES:
        raise ValueError(
            f"unknown learner {name!r}.{suggest(name, MODULES)} Use one of: {', '.join(MODULES)}."
        )
    return name


LearnerName = Annotated[str, AfterValidator(_is_a_learner)]


class AutoSettings(MethodSettings, Budget):
    """`auto`, the default: one search over the panel and the learners, ending in an ensemble."""

    trials: int = Field(40, ge=1, le=10_000, description="How many configurations the search tries.")
    max_features: int = Field(
        32, ge=1, description="The most input columns that the model may read. A set's column counts once."
    )
    marker_cost: float = Field(
        MARKER_COST, ge=0, le=1, description="The ROC-AUC that a marker must add to be worth its assay."
    )
    forced: OneOrMore[str] = Field((), description="Columns that every panel holds.")
    learners: Annotated[OneOrMore[LearnerName], Field(min_length=1)] | None = Field(
        None, description="The learners to search among. Default: all that suit the cohort."
    )
    augmentations: OneOrMore[Mode] = Field(
        ("none",),
        min_length=1,
        description=f"The kinds of synthetic samples to search among: {', '.join(MODES)}.",
    )

    @model_validator(mode="after")
    def _forced_fit(self) -> Self:
        if (count := len(set(self.forced))) > self.max_features:
            raise ValueError(
                f"{count} columns are forced, but max_features is {self.max_features}. Raise it."
            )
        return self

    def uses_gpu(self) -> bool:
        """Most of the default search is trees and kernels, during which a GPU would idle."""
        return self.learners is not None and NEURAL.issuperset(self.learners)

    def named_features(self) -> tuple[str, ...]:
        return self.forced
