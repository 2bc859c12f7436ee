"""Learners: each turns labelled inputs into a model that scores samples and stores itself as plain arrays.

A new learner is one module with a ``LEARNER`` and one row in ``MODULES``.
"""

import importlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from oncosift.inputs import Inputs, Labelled
from oncosift.search.space import Params, Space
from oncosift.seeds import Seed

# Imported on first use: some need torch.
MODULES = {
    "adaboost": "adaboost",
    "bilstm": "neural.bilstm",
    "boosting": "boosting",
    "extra-trees": "extra_trees",
    "forest": "forest",
    "gaussian-process": "gaussian_process",
    "logistic": "logistic",
    "mlp": "neural.mlp",
    "multiple-instance": "multiple_instance",
    "sgd": "sgd",
    "svm": "svm",
    "transformer": "neural.transformer",
}
NEURAL = frozenset(name for name, module in MODULES.items() if module.startswith("neural."))

State = Mapping[str, Any]
"""A model's whole state. Each value is a numeric array or plain JSON."""


class Model(Protocol):
    def score(self, inputs: Inputs) -> np.ndarray:
        """(n,) float64 probabilities of a case; a sample's does not depend on the others."""

    def state(self) -> State: ...


class TrainingFailed(Exception):
    """Training diverged or ran out of memory. A search records the trial and goes on."""


def _score_each(models: Sequence[Model], inputs: Inputs) -> list[np.ndarray]:
    return [model.score(inputs) for model in models]


@dataclass(frozen=True)
class Learner:
    """``fit(trainings, params, seeds, device)`` gives one model per training set, each as if fitted alone.

    Training sets may differ in rows and features. ``params`` has every key of ``defaults``; ``space`` covers
    those worth tuning. Unless it ``reads_sets`` row by row, a learner pools them itself. Without a
    ``steady_scale``, its scores level off at a height that differs from fit to fit. ``score`` gives
    several models' scores for the same inputs.
    """

    fit: Callable[[Sequence[Labelled], Params, Sequence[Seed], str], Sequence[Model]]
    restore: Callable[[State], Model]
    defaults: Params
    space: Space
    reads_sets: bool = False
    steady_scale: bool = True
    score: Callable[[Sequence[Any], Inputs], list[np.ndarray]] = _score_each

    def view(self, inputs: Inputs) -> Inputs:
        """Pooled where the learner would pool them, because the pooling is kept for the next one."""
        return inputs if self.reads_sets else inputs.pooled()


def learner(name: str) -> Learner:
    return importlib.import_module(f"{__name__}.{MODULES[name]}").LEARNER
