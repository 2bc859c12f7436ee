"""What the learners share that fit one training set at a time, on the CPU."""

from collections.abc import Callable, Sequence

import numpy as np

from oncosift.inputs import Labelled
from oncosift.learners import Model
from oncosift.search.space import Params
from oncosift.seeds import Seed


def one_by_one(
    fit: Callable[[Labelled, Params, Seed], Model],
) -> Callable[[Sequence[Labelled], Params, Sequence[Seed], str], list[Model]]:
    """A ``Learner.fit`` from the way to fit one model."""
    return lambda trainings, params, seeds, device: [
        fit(training, params, seed) for training, seed in zip(trainings, seeds, strict=True)
    ]


def prior_odds(y: np.ndarray) -> float:
    """The log odds of a case, finite even where a class is absent."""
    return float(np.log((y.sum() + 0.5) / (len(y) - y.sum() + 0.5)))
