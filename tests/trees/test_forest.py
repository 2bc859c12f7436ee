"""The tree kernel against slow, obvious versions and against scikit-learn."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from oncosift.errors import InputError
from oncosift.inputs import Inputs, Labelled
from oncosift.learners.forest import fit_forest
from oncosift.learners.trees import grow as growing
from oncosift.learners.trees.bins import CODES, Bins
from oncosift.learners.trees.grow import Growth, grow
from oncosift.learners.trees.nodes import LEAF, Trees
from oncosift.seeds import Seed
from oncosift.stats.auc import auc
from tests.cohorts import labelled, simulate

DATA = labelled(simulate(n=1500, planted=4, noise=16, effect=0.8))
TRAIN, TEST = DATA.take(np.arange(300)), DATA.take(np.arange(300, 1500))
FLOATS = st.floats(width=32, allow_nan=False, allow_infinity=False)


def plain(x, y):
    d = x.shape[1]
    return Labelled(Inputs(x.astype(np.float32), np.arange(d), np.zeros(d, bool)), y, np.arange(len(y)))


def leaves(trees, row):
    for node in trees.roots:
        while trees.left[node] != LEAF:
            node = trees.left[node] + (row[trees.column[node]] > trees.value[node])
        yield node


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2, max_side=40), elements=FLOATS))
def test_an_edge_parts_values_exactly_as_its_code_does(x):
    bins = Bins.of(x)
    by_code = bins.codes[:, :, None] <= np.arange(CODES)
    np.testing.assert_array_equal(by_code, x.T[:, :, None] <= bins.edges[:, None, :])


def test_neighbouring_floats_are_parted():
    low = np.nextafter(np.float32(1), np.float32(2))
    x = np.array([[low], [np.nextafter(low, np.float32(2))]])
    trees, _ = grow(Bins.of(x), np.array([0, 1]), 1, Growth(1, 1, 9, False), Seed(0))
    assert trees.total(x).tolist() == [0, 1]


@given(st.integers(0, 10_000), st.integers(1, 6))
def test_a_stump_takes_the_cut_of_least_impurity(seed, min_leaf):
    rng = np.random.default_rng(seed)
    x, y = rng.integers(0, 9, (60, 5)).astype(np.float32), rng.integers(0, 2, 60)
    stump, _ = grow(Bins.of(x), y, 1, Growth(5, min_leaf, 1, False), Seed(seed))
    theirs = DecisionTreeClassifier(max_depth=1, min_samples_leaf=min_leaf).fit(x, y).predict_proba(x)[:, 1]
    assert np.mean((stump.total(x) - y) ** 2) == pytest.approx(np.mean((theirs - y) ** 2), abs=1e-6)


@pytest.mark.parametrize("extra", [False, True])
def test_leaves_hold_their_share_of_cases_and_enough_samples(extra):
    x, y = TRAIN.inputs.x, TRAIN.y
    tree, _ = grow(Bins.of(x), y, 1, Growth(4, 7, 64, extra), Seed(1))
    leaf = np.array([next(leaves(tree, row)) for row in x])
    assert set(leaf) == set(np.flatnonzero(tree.left == LEAF))
    for node in set(leaf):
        assert (leaf == node).sum() >= 7
        assert tree.value[node] == pytest.approx(y[leaf == node].mean())


def test_the_scorer_equals_a_walk_down_each_tree(monkeypatch):
    monkeypatch.setattr("oncosift.learners.trees.nodes.BLOCK", 1199)
    trees = fit_forest(TRAIN, Seed(0), {"trees": 5})[0].trees
    walked = [sum(float(trees.value[node]) for node in leaves(trees, row)) for row in TEST.inputs.x]
    np.testing.assert_array_equal(trees.total(TEST.inputs.x), walked)


def test_the_size_of_a_kernel_call_changes_nothing(monkeypatch):
    whole, importance = fit_forest(TRAIN, Seed(0), {"trees": 10})
    monkeypatch.setattr(growing, "WORK_PER_CALL", 3 * 300 * 4)
    batched, batched_importance = fit_forest(TRAIN, Seed(0), {"trees": 10})
    np.testing.assert_equal(batched.state(), whole.state())
    np.testing.assert_array_equal(batched_importance, importance)


@pytest.mark.parametrize(("extra", "peer"), [(False, RandomForestClassifier), (True, ExtraTreesClassifier)])
def test_auc_and_importances_are_within_scikit_learns_own_spread(extra, peer):
    # On ranks, since that is where our extra trees draw their cuts.
    data = plain(DATA.inputs.x.argsort(axis=0).argsort(axis=0), DATA.y)
    train, test = data.take(np.arange(300)), data.take(np.arange(300, 1500))
    ours, theirs = [], []
    for seed in range(10):
        forest, importance = fit_forest(train, Seed(seed), {"trees": 50, "bootstrap": not extra}, extra)
        ours.append([auc(test.y, forest.score(test.inputs)), *importance])
        model = peer(50, random_state=seed).fit(train.inputs.x, train.y)
        theirs.append([auc(test.y, model.predict_proba(test.inputs.x)[:, 1]), *model.feature_importances_])
    assert (np.abs(np.mean(ours, axis=0) - np.mean(theirs, axis=0)) < 2 * np.std(theirs, axis=0)).all()


def test_a_features_importance_gathers_its_columns():
    data = labelled(simulate(n=300, planted=0, noise=5, variants=True)).select(np.array([1, 3, 5, 6]))
    _, importance = fit_forest(data, Seed(0), {"min_leaf": 10})
    assert importance.sum() == pytest.approx(1)
    assert data.inputs.features[importance.argmax()] == 5  # the gene


@pytest.mark.parametrize("extra", [False, True])
@pytest.mark.parametrize("y", [[0, 1, 1, 1], [1, 1, 1, 1]])
def test_with_nothing_to_cut_every_sample_gets_the_share_of_cases(y, extra):
    data = plain(np.ones((4, 3)), np.array(y))
    forest, importance = fit_forest(data, Seed(0), {"bootstrap": False}, extra)
    np.testing.assert_allclose(forest.score(data.inputs), np.mean(y), atol=0.01)
    assert not importance.any()


@pytest.mark.parametrize(("key", "value"), [("left", 10**6), ("left", 1), ("roots", 10**6), ("column", 20)])
def test_damaged_trees_are_refused(key, value):
    state = fit_forest(TRAIN, Seed(0), {"trees": 2})[0].state()
    state[key][1] = value
    with pytest.raises(InputError, match="Copy the model again"):
        Trees.restore(state).total(TEST.inputs.x)


def test_kernels_run_where_no_cache_can_be_written():
    script = (
        "import numpy as np; from oncosift.learners.trees.bins import Bins; "
        "print(Bins.of(np.array([[2.0], [1.0]])).codes.argsort().tolist())"
    )
    nowhere = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | nowhere, capture_output=True)
    assert done.stdout.strip() == b"[[1, 0]]", done.stderr
