"""What a spec's ``decancer`` entry may say."""

from typing import Literal, Self

from pydantic import Field, model_validator

from oncosift.methods import MethodSettings
from oncosift.methods.augment import MODES, Mode
from oncosift.settings import OneOrMore

LearnerName = Literal["forest", "svm", "logistic", "mlp"]


class DEcancerSettings(MethodSettings):
    """`decancer`: recursive elimination and a choice of learner, by Monte Carlo cross-validation."""

    splits: int = Field(200, ge=2, le=10_000, description="Monte Carlo splits that the finalists get.")
    validation_share: float = Field(
        0.25, ge=0.05, le=0.5, description="The share of a task's people that each split scores."
    )
    augmentation: OneOrMore[Mode] = Field(
        MODES, description="The KDE modes to choose among; `cases` and `controls` tilt 4:1 to that class."
    )
    learners: OneOrMore[LearnerName] = Field(
        ("forest", "svm", "logistic", "mlp"), description="The learners to tune and choose among."
    )
    learner_from: OneOrMore[str] = Field(
        (), description="Exact feature names. Only the learner that wins with selection on these is tuned."
    )
    select: bool = Field(True, description="False keeps every feature: no filter and no elimination.")
    shortlist: int = Field(80, ge=1, description="A wider cohort is filtered down to this many features.")
    fdr: float = Field(0.05, gt=0, le=1, description="The false discovery rate of the filter's F-test.")
    step: float = Field(0.15, ge=0, lt=1, description="The share of features dropped a round; at least one.")
    max_features: int | None = Field(None, ge=1, description="The most input columns the model may read.")
    alpha: float = Field(0.05, gt=0, lt=0.5, description="The one-sided level of the panel's test.")
    margin: float | None = Field(
        None,
        gt=0,
        lt=0.5,
        description="In place of the t-test: the smallest panel shown within this much AUC of the best.",
    )
    trees: int = Field(
        100,
        ge=1,
        le=2000,
        description="Trees per forest in the search; five times as many in the refit.",
    )

    @model_validator(mode="after")
    def _leaves_a_choice(self) -> Self:
        for key in ("augmentation", "learners"):
            if not getattr(self, key):
                raise ValueError(f"{key} is empty. List at least one, or remove the key.")
        if self.max_features and not self.select:
            raise ValueError("max_features needs selection. Remove it, or set select to true.")
        return self

    def named_features(self) -> tuple[str, ...]:
        return self.learner_from
