"""Extremely randomised trees: a forest with no bootstrap, whose cuts are drawn among the ranks."""

from dataclasses import replace
from functools import partial

from oncosift.learners import forest

LEARNER = replace(
    forest.LEARNER, fit=partial(forest.fit_each, extra=True), defaults={**forest.DEFAULTS, "bootstrap": False}
)
