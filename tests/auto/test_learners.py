"""Each classical learner against a reference, and on the signal that it is there for."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.special import logit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from oncosift.cohort import Cohort, Columns, SampleSet
from oncosift.inputs import Inputs, Labelled
from oncosift.learners import boosting, gaussian_process, learner, logistic, multiple_instance, svm
from oncosift.learners.relevance import hidden_pairs, relevance
from oncosift.seeds import Seed
from oncosift.stats.auc import auc
from oncosift.subsample import capped
from tests.cohorts import labelled, simulate

DATA = labelled(simulate(n=1200, effect=0.9))
TRAIN, TEST = DATA.take(np.arange(200)), DATA.take(np.arange(200, 1200))
X, NEW = TRAIN.inputs.x.astype(float), TEST.inputs.x.astype(float)


def fit(name, data, **params):
    return learner(name).fit([data], {**learner(name).defaults, **params}, [Seed(0)], "cpu")[0]


def plain(x, y):
    return Labelled(
        Inputs(x.astype(np.float32), np.arange(x.shape[1]), np.zeros(x.shape[1], bool)), y, np.arange(len(y))
    )


@pytest.mark.parametrize(("penalty", "l1_ratio"), [(5.0, 0.0), (10.0, 0.5), (3.0, 1.0)])
def test_logistic_regression_matches_scikit_learn(penalty, l1_ratio):
    (ours,) = logistic.path(X, TRAIN.y, [penalty], l1_ratio)
    theirs = LogisticRegression(
        C=1 / penalty, l1_ratio=l1_ratio, solver="saga", tol=1e-7, max_iter=5000, random_state=0
    )
    theirs.fit(X, TRAIN.y)
    np.testing.assert_allclose(ours.weights, theirs.coef_[0], atol=2e-3)
    assert ours.intercept == pytest.approx(theirs.intercept_[0], abs=2e-3)


def test_the_zeroing_penalty_is_the_least_that_zeroes_every_weight():
    top = logistic.zeroing_penalty(X, TRAIN.y, 0.5)
    above, below = logistic.path(X, TRAIN.y, [1.01 * top, 0.99 * top], 0.5)
    assert (np.count_nonzero(above.weights), np.count_nonzero(below.weights)) == (0, 1)


def test_the_svm_matches_scikit_learn():
    ours = fit("svm", TRAIN)
    theirs = SVC(gamma=ours.kernel.rates[0], class_weight="balanced").fit(X, TRAIN.y)
    difference = logit(ours.score(TEST.inputs)) / svm.MARGIN_ODDS - theirs.decision_function(NEW)
    assert np.ptp(difference) < 0.01


def test_the_gaussian_process_matches_scikit_learn():
    even = TRAIN.take(np.concatenate([np.flatnonzero(TRAIN.y == label)[:60] for label in (0, 1)]))
    ours = fit("gaussian-process", even, variance=4.0)
    kernel = 4.0 * RBF((2 * ours.kernel.rates[0]) ** -0.5)
    theirs = GaussianProcessClassifier(kernel, optimizer=None).fit(even.inputs.x.astype(float), even.y)
    np.testing.assert_allclose(
        logit(ours.score(TEST.inputs)), theirs.latent_mean_and_variance(NEW)[0], atol=2e-3
    )


def test_boosting_is_as_accurate_as_scikit_learn():
    theirs = HistGradientBoostingClassifier(max_depth=3, max_iter=60).fit(X, TRAIN.y)
    assert (
        auc(TEST.y, fit("boosting", TRAIN).score(TEST.inputs))
        > auc(TEST.y, theirs.decision_function(NEW)) - 0.005
    )


@pytest.mark.parametrize("exponential", [False, True])
def test_a_booster_converges_to_each_level_s_share_of_cases(exponential):
    x = np.repeat([0.0, 1.0, 2.0], 10)[:, None]
    y = (np.arange(30) % 10 < np.repeat([2, 9, 5], 10)).astype(int)
    params = {"learning_rate": 0.5, "row_share": 1.0, "ridge": 0.1}
    model, _ = boosting.boost(x, y, params, Seed(0), exponential)
    np.testing.assert_allclose(model.score(plain(x, y).inputs)[::10], [0.2, 0.9, 0.5], atol=1e-3)


def test_boosting_in_several_calls_grows_the_same_trees(monkeypatch):
    one = TRAIN.select(np.array([0]))
    whole = fit("boosting", one).score(one.inputs)
    monkeypatch.setattr(boosting, "WORK_PER_CALL", 50_000)
    np.testing.assert_allclose(fit("boosting", one).score(one.inputs), whole, atol=1e-12)


@pytest.mark.parametrize(("name", "module"), [("svm", svm), ("gaussian-process", gaussian_process)])
def test_kernel_learners_keep_to_their_cap_and_to_the_cohort_s_prevalence(name, module, monkeypatch):
    monkeypatch.setattr(module, "MAX_SAMPLES", 100)
    rare = labelled(simulate(n=800, cases=0.05))
    model = fit(name, rare)
    assert len(model.centres) <= 100
    assert model.score(rare.inputs).mean() < 0.12


@given(st.integers(1, 60), st.integers(1, 60), st.integers(2, 80))
def test_a_cap_thins_the_commoner_class_first(cases, controls, most):
    y = np.repeat([1, 0], [cases, controls])
    kept = capped(plain(np.zeros((len(y), 1)), y), most, Seed(0))
    assert len(kept) == min(len(y), most) == len(set(kept.groups))
    assert np.bincount(kept.y).min() >= min(cases, controls, most // 2)


def test_relevance_favours_markers():
    weights = relevance(TRAIN.inputs.x, TRAIN.y, 1.0, Seed(0))
    assert weights[:3].min() > weights[3:].max()
    assert weights.mean() == pytest.approx(1)


def test_hidden_pairs_are_found_and_not_invented():
    x = (np.random.default_rng(0).random((200, 300)) < np.r_[0.5, 0.5, np.linspace(0.01, 0.5, 298)]).astype(
        float
    )
    centred = x - x.mean(axis=0)
    assert np.ravel(hidden_pairs(centred, (x[:, 0] != x[:, 1]).astype(int))).tolist() == [0, 1]
    assert not np.size(hidden_pairs(centred, np.arange(200) % 2))


def test_multiple_instance_slopes_are_its_derivatives():
    inputs = labelled(simulate(n=20, noise=1, variants=True)).inputs
    at = np.random.default_rng(0).normal(size=3 + inputs.x.shape[1] + inputs.sets[0].widths.sum())
    equation = multiple_instance._Odds(inputs)
    numeric = approx_fprime(at, lambda each: equation(each)[0])
    np.testing.assert_allclose(list(map(equation(at)[1], np.eye(20))), numeric, atol=1e-5)


def test_multiple_instance_sees_what_pooling_forgets():
    """Everyone has one high value in each column; only in cases do they share a row."""
    y = np.arange(400) % 2
    rows = np.where(y[:, None, None], [[1, 1], [0, 0]], [[1, 0], [0, 1]]).reshape(-1, 2)
    rows = rows * np.random.default_rng(0).uniform(1, 2, rows.shape)
    variants = SampleSet(Columns.of(["depth", "quality"], rows), np.arange(0, 801, 2))
    data = labelled(Cohort.of(Columns.of([], np.empty((400, 0))), y, (variants,)))
    train, test = data.take(np.arange(200)), data.take(np.arange(200, 400))
    assert auc(test.y, fit("multiple-instance", train, row_penalty=3.0).score(test.inputs)) > 0.78
    assert auc(test.y, fit("boosting", train).score(test.inputs)) < 0.65
