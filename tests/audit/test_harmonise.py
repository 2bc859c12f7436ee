"""Printed limits must not reach a model under the default."""

import numpy as np
import pytest

from tests.audit.limits import DESIGNS, censored_noise, forest_auc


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
