"""A Gaussian process classifier, on at most MAX_SAMPLES samples.

It scores at the mode of Laplace's approximation: Rasmussen and Williams (2006), Algorithm 3.1.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from oncosift.inputs import Labelled
from oncosift.learners import Learner
from oncosift.learners.classical import one_by_one, prior_odds
from oncosift.learners.kernel import SPACE, Expansion, Kernel
from oncosift.search.space import Params, Real
from oncosift.seeds import Seed
from oncosift.subsample import capped

MAX_SAMPLES = 600
NEWTON_STEPS = 30
TOLERANCE = 1e-2  # in log odds; Newton's next step would be about its square


def _fit(training: Labelled, params: Params, seed: Seed) -> Expansion:
    data = capped(training, MAX_SAMPLES, seed)
    x, mean, variance = data.inputs.pooled().x, prior_odds(data.y), float(params["variance"])
    kernel = Kernel.fit(x, data.y, params, seed)
    covariance = variance * kernel.between(x, x)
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
    return Expansion(kernel, x, variance * weights, prior_odds(training.y))


LEARNER = Learner(
    one_by_one(_fit),
    Expansion.restore,
    defaults={"variance": 10.0, "kernel": "radial", "sharpness": 0.3, "relevance": 0.0},
    space={"variance": Real(0.5, 100.0, log=True), **SPACE},
)
