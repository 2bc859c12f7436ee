"""Baselines, score columns, yardsticks and the specs that use them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from oncosift import learners
from oncosift.cohort import Cohort, Columns
from oncosift.errors import InputError
from oncosift.methods import Context, baseline, score
from oncosift.methods.yardsticks import yardsticks
from oncosift.seeds import Seed
from oncosift.spec import load_spec
from oncosift.stats.auc import auc
from tests.cohorts import simulate

SPECS = sorted(Path(__file__).parents[2].glob("configs/comparators/*.yaml"))
COHORT = simulate(n=700, noise=30)
TRAIN, TEST = COHORT.take(np.arange(100)), COHORT.take(np.arange(100, 700))


def tuned(**settings):
    return baseline.fit(TRAIN, baseline.BaselineSettings(**settings), Context(Seed(0)))


def test_a_baseline_is_one_learner_on_every_feature():
    detector = tuned(learner="svm", trials=3)
    assert [member.learner for member in detector.ensemble] == ["svm"]
    assert detector.panel == list(TRAIN.features)


def test_a_baseline_may_search_a_panel_and_hold_settings():
    detector = tuned(learner="svm", trials=8, max_features=4, fixed={"kernel": "laplace", "cost": "2"})
    assert len(detector.panel) <= 4
    assert detector.details["config"].items() >= {"kernel": "laplace", "cost": 2.0}.items()


@pytest.mark.parametrize(
    ("fixed", "message"),
    [
        ({"costs": "1"}, "Did you mean 'cost'"),
        ({"cost": "-1"}, "from 0.1 to 30"),
        ({"cost": "high"}, "got 'high'"),
        ({"kernel": "linear"}, "one of radial, laplace"),
    ],
)
def test_a_wrong_fixed_setting_is_named(fixed, message):
    with pytest.raises(InputError, match=message):
        tuned(learner="svm", fixed=fixed)


def one_column(values, y):
    return Cohort.of(Columns.of(["score"], values[:, None]), y)


SHAPES = {
    "plain": lambda z: z,
    "tied": np.round,
    "crowded": lambda z: 1e9 + 1e-3 * z,
    "p-values": lambda z: np.exp(20 * np.minimum(z - 4, 0)),
    "mostly zero": lambda z: np.maximum(z - 1, 0) ** 3,
}


@given(st.sampled_from(sorted(SHAPES)), st.sampled_from([-2.0, 0.0, 1.0, 6.0]), st.integers(0, 99))
def test_a_score_keeps_its_ranking_and_its_ties(shape, effect, seed):
    y = np.arange(1000) % 2
    values = SHAPES[shape](np.random.default_rng(seed).normal(size=1000) + effect * y)
    detector = score.fit(
        one_column(values[:30], y[:30]), score.ScoreSettings(column="score"), Context(Seed(0))
    )
    np.testing.assert_array_equal(rankdata(detector.score(one_column(values, y))), rankdata(values))


def test_a_score_may_be_lower_in_cases():
    values = -TRAIN.table.values[:, 0]
    settings = score.ScoreSettings(column="score", cases_score="lower")
    detector = score.fit(one_column(values, TRAIN.y), settings, Context(Seed(0)))
    assert auc(TRAIN.y, detector.score(one_column(values, TRAIN.y))) == auc(TRAIN.y, -values)


@pytest.mark.parametrize("column", ["gene", "vaf"])
def test_a_set_s_column_is_no_score(column):
    with pytest.raises(InputError, match="one number per sample"):
        score.fit(simulate(variants=True), score.ScoreSettings(column=column), Context(Seed(0)))


def test_yardsticks_are_the_best_marker_and_a_better_net():
    scores = yardsticks(TRAIN, TEST, Context(Seed(0)))
    best = max(range(33), key=lambda j: auc(TRAIN.y, TRAIN.table.values[:, j]))
    single = auc(TEST.y, scores["best-single-marker"])
    assert single == pytest.approx(auc(TEST.y, TEST.table.values[:, best]), abs=0.003)
    assert auc(TEST.y, scores["elastic-net"]) > single + 0.05


def test_yardsticks_learn_nothing_from_the_test_set():
    few = replace(TEST.take(np.arange(5)), y=np.full(5, -1))
    whole, part = (yardsticks(TRAIN, each, Context(Seed(0))) for each in (TEST, few))
    for name, scores in whole.items():
        np.testing.assert_allclose(part[name], scores[:5], atol=2e-12)


def test_the_specs_hold_the_nine_and_the_five_approximations():
    entries = {name: entry for path in SPECS for name, entry in load_spec(path).methods.items()}
    tuned_learners = {entry.learner for entry in entries.values() if entry.kind == "baseline"}
    assert tuned_learners == set(learners.MODULES) - {"transformer"}
    for test in ("lung-clip", "delfi", "gemini", "asvm", "cancerseek"):
        assert f"{test}-approximation" in entries
