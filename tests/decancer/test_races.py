"""The rules that ration the splits and choose the panel's size."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_1samp, ttest_ind

from oncosift.methods.decancer.elimination import ladder
from oncosift.methods.decancer.panel_size import smallest_panel
from oncosift.methods.decancer.race import comparable_means, leader, race, rounds
from oncosift.search.journal import Journal


def curve(seed, splits=50):
    rng = np.random.default_rng(seed)
    shared = rng.normal(0, 0.02, splits)
    return {size: 0.9 - 0.05 / size + shared + rng.normal(0, 0.03 / size, splits) for size in range(1, 13)}


@given(st.integers(0, 10_000), st.sampled_from([0.01, 0.05, 0.2]))
def test_the_panel_is_the_smallest_that_scipys_welch_test_passes(seed, alpha):
    aucs = curve(seed)
    best = max(aucs.values(), key=np.mean)
    p = {size: ttest_ind(own, best, equal_var=False, alternative="less").pvalue for size, own in aucs.items()}
    assert smallest_panel(aucs, alpha, None) == min(size for size in aucs if p[size] >= alpha)


@given(st.integers(0, 10_000), st.sampled_from([0.01, 0.02]))
def test_with_a_margin_the_panel_is_the_smallest_shown_non_inferior(seed, margin):
    aucs = curve(seed)
    best = max(aucs.values(), key=np.mean)
    shown = (
        size
        for size, own in aucs.items()
        if own is best or ttest_1samp(best - own, margin, alternative="less").pvalue < 0.05
    )
    assert smallest_panel(aucs, 0.05, margin) == min(shown)


@pytest.mark.parametrize("margin", [None, 0.01])
def test_of_perfect_panels_the_smallest_wins(margin):
    assert smallest_panel({8: [1.0] * 5, 3: [1.0] * 5, 1: [0.5] * 5}, 0.05, margin) == 3


@given(st.integers(2, 500))
def test_rounds_cover_each_split_once(splits):
    assert [k for batch in rounds(splits) for k in batch] == list(range(splits))


@given(st.integers(1, 300), st.floats(0, 0.99), st.integers(1, 400))
def test_a_ladder_falls_from_every_feature_to_one(features, step, through):
    sizes = ladder(features, step, through)
    assert (sizes[0], sizes[-1]) == (features, 1)
    assert (np.diff(sizes) < 0).all()
    assert min(through, features) in sizes


def test_a_race_finds_the_best_and_spends_little_on_the_hopeless():
    rng = np.random.default_rng(0)
    shared = rng.normal(0, 0.03, 200)
    means = {"poor": 0.7, "close": 0.845, "best": 0.85, "fair": 0.8}
    table = {name: mean + shared + rng.normal(0, 0.01, 200) for name, mean in means.items()}
    journal = Journal()
    aucs = race(list(table), lambda name, batch: table[name][batch].tolist(), 200, journal, "stage")
    assert leader(aucs) == "best"
    assert len(aucs["poor"]) == 5 < len(aucs["close"])
    estimates = comparable_means(aucs)
    assert estimates["best"] - estimates["poor"] == pytest.approx(0.15, abs=0.015)
    objectives = [record["objective"] for record in journal.records.values() if "objective" in record]
    assert objectives == [1 - estimates[name] for name in table]
