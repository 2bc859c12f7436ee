from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from oncosift.cohort import Cohort, Columns
from oncosift.methods import Context, auto
from oncosift.methods.auto.blend import MOST_MEMBERS, stack
from oncosift.methods.auto.candidates import ladder
from oncosift.methods.auto.portfolio import candidates_for, starts
from oncosift.search.journal import Journal
from oncosift.seeds import Seed
from oncosift.stats.auc import auc
from tests.cohorts import labelled, simulate

QUICK = {"trials": 6, "learners": ("svm", "logistic")}


def fit(cohort, journal=None, **settings):
    context = Context(Seed(0), journal=journal or Journal())
    return auto.fit(cohort, auto.AutoSettings(**QUICK | settings), context)


def halves(cohort, n):
    return cohort.take(np.arange(n)), cohort.take(np.arange(n, len(cohort)))


def test_members_share_one_small_panel_with_the_forced_markers():
    train, test = halves(simulate(n=600, noise=60, variants=True), 120)
    detector = fit(train, max_features=6, forced=("noise7", "vaf"))
    assert len(detector.panel) == detector.details["config"]["size"] <= 6
    assert {"noise7", "vaf", "marker0", "marker1", "marker2"} <= set(detector.panel)
    assert len(detector.ensemble) > 1
    assert auc(test.y, detector.score(test)) > 0.88


def test_the_cost_of_a_marker_picks_a_point_on_the_curve():
    detector = fit(simulate(noise=40), trials=8, marker_cost=0.005)
    best = max(detector.details["panel_curve"], key=lambda point: point["auc"] - 0.005 * point["size"])
    assert len(detector.panel) == best["size"] <= 8


def test_finds_two_mutations_that_say_nothing_alone():
    mutated = np.random.default_rng(0).random((500, 80)) < 0.5
    names = [f"gene{j}" for j in range(80)]
    train, test = halves(Cohort.of(Columns.of(names, mutated), mutated[:, 7] ^ mutated[:, 50]), 120)
    detector = fit(train, learners="svm")
    assert {"gene7", "gene50"} <= set(detector.panel)
    assert auc(test.y, detector.score(test)) > 0.98


def test_a_finished_journal_leaves_only_the_lock(monkeypatch):
    cohort, journal = simulate(noise=30), Journal()
    whole = fit(cohort, journal, trials=12)
    assert any(name.startswith("rest/") for name in journal.records)
    monkeypatch.delattr("oncosift.methods.recipe.CrossValidation.scores_together")
    np.testing.assert_array_equal(fit(cohort, journal, trials=12).score(cohort), whole.score(cohort))


def test_augmentation_is_an_option():
    detector = fit(simulate(n=60, variants=True), trials=1, augmentations="balanced")
    assert "augmentation balanced" in detector.details["config"]["member_01"]


@pytest.mark.parametrize("odd", ["two cases", "constant", "one feature", "a person in both classes"])
def test_odd_cohorts_still_give_probabilities(odd):
    cohort = simulate(n=30, noise=1, cases=2 / 30 if odd == "two cases" else 0.5)
    if odd == "constant":
        cohort = replace(cohort, table=Columns.of(cohort.features, np.ones((30, 4))))
    elif odd == "one feature":
        cohort = cohort.select(["marker0"])
    elif odd == "a person in both classes":
        cohort = replace(cohort, groups=(np.arange(30) // 3).astype(str))
    scores = fit(cohort, learners=None).score(cohort)
    assert ((scores > 0) & (scores < 1)).all()


def test_the_default_search_covers_every_family_that_suits_the_cohort():
    def tried(cohort):
        candidates = candidates_for(cohort, labelled(cohort).inputs, auto.AutoSettings())
        return {point.params["learner"] for point in starts(candidates)}

    always = {"mlp", "forest", "extra-trees", "boosting", "svm", "logistic"}
    assert tried(simulate(variants=True)) == always | {"transformer", "multiple-instance"}
    assert tried(simulate(n=3000, noise=40)) == always


def test_settings_refuse_more_forced_markers_than_fit():
    with pytest.raises(ValidationError, match="2 columns are forced, but max_features is 1"):
        auto.AutoSettings(forced=["a", "b"], max_features=1)


def test_only_a_search_of_networks_asks_for_a_gpu():
    choices = (None, ["mlp", "svm"], ["mlp", "transformer"])
    assert [auto.AutoSettings(learners=each).uses_gpu() for each in choices] == [False, False, True]


@given(st.integers(1, 50), st.integers(0, 500))
def test_a_ladder_rises_in_small_steps_between_its_ends(least, more):
    sizes = np.array(ladder(least, least + more))
    assert (sizes[0], sizes[-1]) == (least, least + more)
    assert ((sizes[1:] > sizes[:-1]) & (sizes[1:] <= 2 * sizes[:-1])).all()


@given(st.integers(1, 30), st.integers(0, 99))
def test_stacked_weights_are_few_and_sum_to_one(trials, seed):
    weights = stack(np.random.default_rng(seed).random((trials, 40)), np.arange(40) % 2, 40)
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)
    assert np.count_nonzero(weights) <= MOST_MEMBERS


def test_stacking_trusts_a_leader_only_with_enough_samples():
    rng = np.random.default_rng(0)
    truth = rng.random(2000)
    y = (rng.random(2000) < truth).astype(int)
    scores = np.array([truth, truth + rng.normal(0, 0.15, 2000)])
    assert stack(scores, y, samples=20)[0] < 0.6 < 0.8 < stack(scores, y, samples=2000)[0]
