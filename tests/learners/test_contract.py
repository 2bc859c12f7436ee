"""What every learner promises."""

import json
from functools import cache

import numpy as np
import pytest

from oncosift.learners import MODULES, learner
from oncosift.seeds import Seed
from oncosift.stats.auc import auc
from tests.cohorts import labelled, simulate

pytestmark = pytest.mark.parametrize("name", MODULES)

DATA = labelled(simulate(n=200, noise=4, effect=1.5, variants=True))
TRAIN, TEST = DATA.take(np.arange(120)), DATA.take(np.arange(120, 200))


def fit(name, *trainings):
    return learner(name).fit(
        trainings, learner(name).defaults, [Seed(len(each)) for each in trainings], "cpu"
    )


@cache
def fitted(name):
    return fit(name, TRAIN)[0]


def test_learns_planted_markers_as_probabilities(name):
    scores = fitted(name).score(TEST.inputs)
    assert scores.dtype == np.float64
    assert ((scores >= 0) & (scores <= 1)).all()
    assert auc(TEST.y, scores) > 0.8


def test_a_sample_scores_the_same_alone(name):
    alone = [fitted(name).score(TEST.inputs.take(np.array([row])))[0] for row in range(12)]
    np.testing.assert_allclose(alone, fitted(name).score(TEST.inputs)[:12], rtol=0, atol=1e-12)


def test_state_is_plain_and_restores_the_scores(name):
    state = dict(fitted(name).state())
    for key, value in state.items():
        if isinstance(value, np.ndarray):
            assert value.dtype.kind in "biuf"
        else:
            state[key] = json.loads(json.dumps(value))
    restored = learner(name).restore(state)
    np.testing.assert_array_equal(restored.score(TEST.inputs), fitted(name).score(TEST.inputs))


def test_other_training_sets_in_the_call_change_nothing(name):
    together = fit(name, TEST.select(np.array([0, 3, 7])), TRAIN)[1]
    np.testing.assert_allclose(together.score(TEST.inputs), fitted(name).score(TEST.inputs), atol=2e-3)


@pytest.mark.parametrize("features", [[0], [7], [8]], ids=["one number", "one item", "one set column"])
def test_a_panel_of_one_feature_is_enough(name, features):
    (model,) = fit(name, TRAIN.select(np.array(features)))
    assert np.isfinite(model.score(TEST.inputs.select(np.array(features)))).all()


def test_defaults_cover_the_space(name):
    assert set(learner(name).space) <= set(learner(name).defaults)


def test_models_score_together_as_they_do_alone(name):
    models = [fitted(name), *fit(name, TEST)]
    alone = [model.score(DATA.inputs) for model in models]
    np.testing.assert_array_equal(learner(name).score(models, DATA.inputs), alone)
