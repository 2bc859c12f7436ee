"""A support vector machine with balanced classes, on at most MAX_SAMPLES samples."""

import numpy as np

from oncosift.inputs import Labelled
from oncosift.learners import Learner
from oncosift.learners.classical import one_by_one, prior_odds
from oncosift.learners.kernel import SPACE, Expansion, Kernel
from oncosift.search.space import Params, Real
from oncosift.seeds import Seed
from oncosift.subsample import capped

MAX_SAMPLES = 2000
# Log odds at the margin. Platt scaling would cost five more fits, and a detector is calibrated as a whole.
MARGIN_ODDS = 2.0


def _fit(training: Labelled, params: Params, seed: Seed) -> Expansion:
    from sklearn import config_context
    from sklearn.svm import SVC

    data = capped(training, MAX_SAMPLES, seed)
    x, prior = data.inputs.pooled().x, prior_odds(training.y)
    kernel = Kernel.fit(x, data.y, params, seed)
    counts = np.bincount(data.y, minlength=2)
    if not counts.all():
        return Expansion(kernel, x[:0], np.zeros(0), prior)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        machine = SVC(C=float(params["cost"]), kernel="precomputed")
        machine.fit(kernel.between(x, x), data.y, sample_weight=len(x) / (2 * counts[data.y]))
    weights, intercept = MARGIN_ODDS * machine.dual_coef_[0], MARGIN_ODDS * machine.intercept_[0]
    return Expansion(kernel, x[machine.support_], weights, float(intercept + prior))


LEARNER = Learner(
    one_by_one(_fit),
    Expansion.restore,
    defaults={"cost": 1.0, "kernel": "radial", "sharpness": 1.0, "relevance": 0.0},
    space={"cost": Real(0.1, 30.0, log=True), **SPACE},
)
