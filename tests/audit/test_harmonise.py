"""Printed limits must not reach a model under the default."""

import numpy as np
import pytest

from oncosift.learners.forest import fit_forest
from oncosift.preprocess import Preprocessor
from oncosift.seeds import Seed
from oncosift.splits import k_fold
from oncosift.stats.auc import auc
from tests.audit.limits import DESIGNS, censored_noise


def forest_auc(cohort, censored):
    aucs = []
    for train, held in k_fold(cohort.y, cohort.groups, 3, Seed(0)):
        rules = Preprocessor.fit(cohort.take(train), censored)
        forest, _ = fit_forest(rules.labelled(cohort.take(train), Seed(0)), Seed(1))
        aucs.append(auc(cohort.y[held], forest.score(rules.transform(cohort.take(held)))))
    return np.mean(aucs)


@pytest.mark.parametrize(
    ("design", "printed"),
    [
        *((design, True) for design in DESIGNS),
        *((design, False) for design in ["by class", "above the median", "in one class only", "upper"]),
    ],
)
def test_limits_fool_a_forest_only_as_printed(design, printed):
    cohorts = [censored_noise(design, printed, seed) for seed in range(3)]
    assert forest_auc(cohorts[0], "as-printed") > 0.75
    assert np.mean([forest_auc(each, "harmonise") for each in cohorts]) == pytest.approx(0.5, abs=0.06)
