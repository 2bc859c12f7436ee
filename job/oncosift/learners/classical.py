"""What the learners share that fit one training set at a time, on the CPU."""

from collections.abc import Callable, Sequence

import numpy as np

from oncosift.inputs import Labelled
from oncosift.learners import Model
from oncosift.search.space import Params
from oncosift.seeds import Seed

LEAST_SAMPLES = 400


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


def capped(data: Labelled, most: int, seed: Seed) -> Labelled:
    """At most ``most`` samples. The rarer class is thinned only to half of those."""
    if len(data) <= most:
        return data
    order = (seed / "subsample").rng().permutation(len(data))
    controls, cases = (order[data.y[order] == label] for label in (0, 1))
    cases = cases[: max(most // 2, most - len(controls))]
    return data.take(np.sort(np.concatenate([controls[: most - len(cases)], cases])))


def capped_rows(data: Labelled, most: int, seed: Seed) -> Labelled:
    """Few enough samples that their sets hold about ``most`` rows, but at least LEAST_SAMPLES."""
    rows = sum(len(tokens.x) for tokens in data.inputs.sets)
    return data if rows <= most else capped(data, max(LEAST_SAMPLES, len(data) * most // rows), seed)
