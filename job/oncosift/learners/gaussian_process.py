"""A Gaussian process classifier with a radial kernel, on at most MAX_SAMPLES samples.

It scores at the mode of Laplace's approximation: Rasmussen and Williams (2006), Algorithm 3.1.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from oncosift.inputs import Labelled
from oncosift.learners import Learner
from oncosift.learners.kernel import Expansion, capped, radial, scaled_gamma
from oncosift.learners.logistic import prior_odds
from oncosift.search.space import Params, Real
from oncosift.seeds import Seed

MAX_SAMPLES = 600
NEWTON_STEPS = 30
TOLERANCE = 1e-2  # in log odds; Newton's next step would be about its square


def _fit_one(training: Labelled, params: Params, seed: Seed) -> Expansion:
    data, shift = capped(training, MAX_SAMPLES, seed)
    x, mean, variance = data.inputs.pooled().x, prior_odds(data.y), float(params["variance"])
    gamma = scaled_gamma(x, float(params["sharpness"]))
    covariance = variance * radial(x, x, gamma)
    latent = np.zeros(len(x))
    for _ in range(NEWTON_STEPS):
        p = expit(mean + latent)
        root = np.sqrt(p * (1 - p))
        factor = cho_factor(np.eye(len(x)) + root[:, None] * covariance * root, check_finite=False)
        target = root**2 * latent + data.y - p
        weights = target - root * cho_solve(factor, root * (covariance @ target), check_finite=False)
        previous, latent = latent, covariance @ weights
        if np.abs(latent - previous).max() < TOLERANCE:
            break
    return Expansion(x, variance * weights, gamma, mean + shift)


def _fit(
    trainings: Sequence[Labelled], params: Params, seeds: Sequence[Seed], device: str
) -> list[Expansion]:
    return [_fit_one(training, params, seed) for training, seed in zip(trainings, seeds, strict=True)]


LEARNER = Learner(
    _fit,
    lambda state: Expansion(**state),
    defaults={"variance": 10.0, "sharpness": 0.3},
    space={"variance": Real(0.5, 100.0, log=True), "sharpness": Real(0.03, 3.0, log=True)},
)
