"""Extremely randomised trees: a forest with no bootstrap, whose cuts are drawn among the ranks."""

from oncosift.learners import Learner
from oncosift.learners.classical import one_by_one
from oncosift.learners.forest import DEFAULTS, SPACE, Forest, fit_forest

LEARNER = Learner(
    one_by_one(lambda data, params, seed: fit_forest(data, seed, params, extra=True)[0]),
    Forest.restore,
    {**DEFAULTS, "bootstrap": False},
    SPACE,
)
