"""What a method ends in: preprocessing, a weighted ensemble on one panel, a calibration and a threshold."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any

import numpy as np
from scipy.special import expit, logit

from oncosift.cohort import Cohort
from oncosift.inputs import Inputs
from oncosift.learners import Model, learner
from oncosift.preprocess import Preprocessor

# Sums differ in their last bits with the batch's shape; rounding keeps tied samples tied.
DECIMALS = 12
LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True)
class Member:
    """A model, and the features (as numbered in ``Inputs.owner``) that it reads."""

    learner: str
    model: Model
    features: Sequence[int]
    weight: float = 1.0


Ensemble = Sequence[Member]


def log_odds(ensemble: Ensemble, inputs: Inputs) -> np.ndarray:
    """(n,): the logit of the members' weighted mean probability."""
    scores: list[np.ndarray] = []
    for (name, features), alike in groupby(ensemble, lambda each: (each.learner, list(each.features))):
        own = learner(name).view(inputs).select(np.array(features))
        scores += learner(name).score([each.model for each in alike], own)
    total = sum(each.weight * score for each, score in zip(ensemble, scores, strict=True))
    mean = np.asarray(total) / sum(each.weight for each in ensemble)
    return logit(np.clip(mean, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))


def calibrated(odds: np.ndarray, slope: float, intercept: float) -> np.ndarray:
    return expit(slope * odds + intercept).round(DECIMALS)


@dataclass(frozen=True)
class Detector:
    """A sample is called where its score is strictly above ``threshold``.

    The threshold was locked for ``specificity`` on ``controls`` people. ``details`` is JSON about the search,
    free of patient rows: ``config`` (flat, the chosen settings), and ``panel_curve`` where there is one
    (a list of ``{"size", "auc"}``).
    """

    preprocessor: Preprocessor
    ensemble: Ensemble
    slope: float
    intercept: float
    threshold: float
    specificity: float
    controls: int
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def panel(self) -> list[str]:
        """Every input column that the detector reads."""
        return list(self.preprocessor.names.values())

    def score(self, cohort: Cohort) -> np.ndarray:
        return self.score_inputs(self.preprocessor.transform(cohort))

    def score_inputs(self, inputs: Inputs) -> np.ndarray:
        return calibrated(log_odds(self.ensemble, inputs), self.slope, self.intercept)

    def stored(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Plain JSON, and the arrays that go with it."""
        members = []
        arrays: dict[str, np.ndarray] = {}
        for index, each in enumerate(self.ensemble):
            state = each.model.state()
            arrays |= {f"{index}.{key}": v for key, v in state.items() if isinstance(v, np.ndarray)}
            plain = {key: value for key, value in state.items() if not isinstance(value, np.ndarray)}
            features = [int(feature) for feature in each.features]
            members.append(
                {"learner": each.learner, "features": features, "weight": each.weight, "state": plain}
            )
        return vars(self) | {"preprocessor": asdict(self.preprocessor), "ensemble": members}, arrays

    @classmethod
    def restore(cls, stored: dict[str, Any], arrays: dict[str, np.ndarray]) -> "Detector":
        ensemble = []
        for index, each in enumerate(stored["ensemble"]):
            prefix = f"{index}."
            own = {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}
            model = learner(each["learner"]).restore(each["state"] | own)
            ensemble.append(Member(each["learner"], model, each["features"], each["weight"]))
        parts: dict[str, Any] = {
            "preprocessor": Preprocessor.restore(stored["preprocessor"]),
            "ensemble": ensemble,
        }
        return cls(**stored | parts)
