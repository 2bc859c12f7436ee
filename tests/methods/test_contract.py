"""What every method promises, comparators included."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from oncosift import learners
from oncosift.methods import MODULES, Context, method
from oncosift.methods.detector import Detector
from oncosift.search.journal import Journal
from oncosift.seeds import Seed
from oncosift.stats.auc import auc
from tests.cohorts import simulate

ENTRIES = {
    "auto": {"kind": "auto", "trials": 6},
    "autocancer": {"kind": "autocancer", "trials": 4},
    "autocancer-mlp": {"kind": "autocancer", "trials": 6, "fusion": "none"},
    "decancer": {"kind": "decancer", "splits": 6},
    "score": {"kind": "score", "column": "marker0"},
    **{name: {"kind": "baseline", "learner": name, "trials": 2} for name in learners.MODULES},
}
each_entry = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in ENTRIES]
)

COHORT = simulate(n=690, noise=8, effect=1.4, variants=True)
TRAIN, TEST = COHORT.take(np.arange(90)), COHORT.take(np.arange(90, 690))


def fit(name, cohort, journal):
    chosen = method(ENTRIES[name]["kind"])
    return chosen.fit(cohort, chosen.settings(**ENTRIES[name]), Context(Seed(3), 0.9, journal=journal))


@cache
def fitted(name):
    journal = Journal()
    return fit(name, TRAIN, journal), journal


def test_every_kind_is_under_contract():
    assert {entry["kind"] for entry in ENTRIES.values()} == set(MODULES)


@each_entry
def test_finds_the_signal_and_locks_a_sound_threshold(name):
    detector, _ = fitted(name)
    scores = detector.score(TEST)
    assert auc(TEST.y, scores) > 0.78
    assert (scores[TEST.y == 0] <= detector.threshold).mean() > 0.72
    assert any(feature.startswith("marker") for feature in detector.panel)


@each_entry
def test_reads_only_its_panel_and_one_sample_at_a_time(name):
    detector, _ = fitted(name)
    few = TEST.take(np.arange(8)).select(detector.panel)
    unlabelled = replace(few, y=np.full(8, -1))
    alone = [detector.score(unlabelled.take(np.array([row])))[0] for row in range(8)]
    np.testing.assert_allclose(alone, detector.score(TEST)[:8], rtol=0, atol=2e-12)


@each_entry
def test_the_order_of_variants_changes_nothing(name):
    detector, _ = fitted(name)
    (variants,) = TEST.sets
    order = np.lexsort((np.random.default_rng(0).random(variants.offsets[-1]), variants.sample_of_row))
    shuffled = replace(TEST, sets=(replace(variants, columns=variants.columns.take(order)),))
    np.testing.assert_allclose(detector.score(shuffled), detector.score(TEST), rtol=0, atol=1e-9)


@each_entry
def test_a_stored_detector_scores_the_same(name):
    detector, _ = fitted(name)
    plain, arrays = detector.stored()
    restored = Detector.restore(json.loads(json.dumps(plain, allow_nan=False)), arrays)
    np.testing.assert_array_equal(restored.score(TEST), detector.score(TEST))


@each_entry
def test_resuming_halfway_gives_the_same_detector(name):
    detector, whole = fitted(name)
    half = Journal()
    half.add(dict(list(whole.records.items())[: len(whole.records) // 2]))
    resumed = fit(name, TRAIN, half)
    assert (resumed.panel, resumed.threshold) == (detector.panel, detector.threshold)
    np.testing.assert_array_equal(resumed.score(TEST), detector.score(TEST))


@each_entry
def test_shuffled_labels_give_chance(name):
    y = np.random.default_rng(1).permutation(COHORT.y)
    shuffled = replace(COHORT, y=y, strata=y.astype(str))
    detector = fit(name, shuffled.take(np.arange(90)), Journal())
    assert abs(auc(y[90:], detector.score(TEST)) - 0.5) < 0.08
