"""Printed limits must not reach a model under the default."""

from dataclasses import replace

import numpy as np
import pytest

from tests.audit.limits import DESIGNS, censor, censored_noise, forest_auc
from tests.data.files import cohort, write


@pytest.mark.parametrize("printed", [True, False])
@pytest.mark.parametrize("design", DESIGNS)
def test_limits_do_not_fool_a_forest(design, printed):
    cohorts = [censored_noise(design, printed, seed) for seed in range(3)]
    if printed or design not in ("in the third digit", "by plate"):
        assert forest_auc(cohorts[0], "as-printed") > 0.75
    assert np.mean([forest_auc(each, "harmonise") for each in cohorts]) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(("named", "width"), [(False, 20), (True, 2)])
def test_one_odd_plate_is_found_by_its_censoring_or_by_its_name(named, width):
    rng = np.random.default_rng(0)
    plate = rng.permutation(1000) % 5
    limits = np.where(plate == 0, 1.5, 0.2)[:, None]
    noise = censor(np.exp(rng.normal(size=(1000, width))), (plate < 2).astype(int), limits)
    assert forest_auc(noise, "as-printed") > 0.6
    harmonised = forest_auc(replace(noise, batches=plate if named else None), "harmonise")
    assert harmonised == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(("shift", "limit"), [(1, -0.3), (-1, -0.5), (2, 2)])
def test_true_markers_under_one_hidden_limit_keep_their_signal(shift, limit):
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    values = rng.normal(size=(400, 10)) + shift * np.outer(y, np.arange(10) < 3)
    hidden, printed = (forest_auc(censor(values, y, limit, printed=p), "harmonise") for p in (False, True))
    assert hidden > max(printed - 0.02, 0.75)


def test_the_batch_reaches_the_cohort_and_keys_only_the_work_that_it_changes(tmp_path):
    for cell, matters in ("<LOD", True), ("<0.5", False):
        text = f"id,dx,plate,a\nS1,cancer,A,{cell}\nS2,healthy,B,2\nS3,cancer,A,3\n"
        read = cohort(write(tmp_path, "a.csv", text), batch="plate")
        assert read.take(np.array([1, 2])).batches.tolist() == [1, 0]
        assert (read.digest() != replace(read, batches=None).digest()) == matters
