"""A support vector machine with a radial kernel and balanced classes, on at most MAX_SAMPLES samples."""

from collections.abc import Sequence

import numpy as np

from oncosift.inputs import Labelled
from oncosift.learners import Learner
from oncosift.learners.kernel import Expansion, capped, radial, scaled_gamma
from oncosift.learners.logistic import prior_odds
from oncosift.search.space import Params, Real
from oncosift.seeds import Seed

MAX_SAMPLES = 2000
# Log odds at the margin. Platt scaling would cost five more fits, and a detector is calibrated as a whole.
MARGIN_ODDS = 2.0


def _fit_one(training: Labelled, params: Params, seed: Seed) -> Expansion:
    from sklearn import config_context
    from sklearn.svm import SVC

    data, _ = capped(training, MAX_SAMPLES, seed)
    x, prior = data.inputs.pooled().x, prior_odds(training.y)
    gamma = scaled_gamma(x, float(params["sharpness"]))
    counts = np.bincount(data.y, minlength=2)
    if not counts.all():
        return Expansion(x[:0], np.zeros(0), gamma, prior)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine = SVC(C=float(params["cost"]), kernel="precomputed")
        machine.fit(radial(x, x, gamma), data.y, sample_weight=len(x) / (2 * counts[data.y]))
    weights, intercept = MARGIN_ODDS * machine.dual_coef_[0], MARGIN_ODDS * machine.intercept_[0]
    return Expansion(x[machine.support_], weights, gamma, float(intercept + prior))


def _fit(
    trainings: Sequence[Labelled], params: Params, seeds: Sequence[Seed], device: str
) -> list[Expansion]:
    return [_fit_one(training, params, seed) for training, seed in zip(trainings, seeds, strict=True)]


LEARNER = Learner(
    _fit,
    lambda state: Expansion(**state),
    defaults={"cost": 1.0, "sharpness": 1.0},
    space={"cost": Real(0.1, 30.0, log=True), "sharpness": Real(0.05, 3.0, log=True)},
)
