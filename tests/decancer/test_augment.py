import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from oncosift.inputs import Inputs, Labelled
from oncosift.methods.augment import LEAST_BANDWIDTH, augment, bandwidth
from oncosift.seeds import Seed
from tests.cohorts import labelled, simulate


@pytest.mark.parametrize(
    ("mode", "counts"),
    [("none", [48, 32]), ("balanced", [200, 200]), ("cases", [80, 320]), ("controls", [320, 80])],
)
def test_eighty_samples_become_the_papers_counts_and_the_real_ones_stay(mode, counts):
    data = labelled(simulate(n=80, cases=0.4))
    grown = augment(data, mode, Seed(0))
    assert np.bincount(grown.y).tolist() == counts
    np.testing.assert_array_equal(grown.inputs.x[:80], data.inputs.x)
    assert len(np.unique(grown.inputs.x, axis=0)) == len(grown)


@given(st.integers(2, 30), st.integers(1, 60), st.sampled_from(["balanced", "cases", "controls"]))
def test_awkward_columns_survive(n, d, mode):
    rng = np.random.default_rng(n * d)
    numbers = rng.normal(size=(n, d))
    x = np.column_stack([np.full(n, 0.3), rng.integers(0, 2, n), numbers, numbers[:, 0]]).astype(np.float32)
    y = np.arange(n) % 3 == 0
    data = Labelled(Inputs(x, np.arange(d + 3), np.arange(d + 3) == 1), y.astype(int), np.arange(n))
    grown = augment(data, mode, Seed(0))
    assert np.isfinite(grown.inputs.x).all()
    np.testing.assert_array_equal(grown.inputs.x[:, :2], x[grown.groups, :2])
    np.testing.assert_array_equal(grown.y, y[grown.groups])


def test_each_class_keeps_its_mean_and_variance():
    data = labelled(simulate(n=800, noise=60, variants=True)).pooled()
    grown = augment(data, "balanced", Seed(0))
    for label in (0, 1):
        real, drawn = data.inputs.x[data.y == label], grown.inputs.x[800:][grown.y[800:] == label]
        np.testing.assert_allclose(drawn.mean(axis=0), real.mean(axis=0), atol=0.1)
        np.testing.assert_allclose(drawn.std(axis=0), real.std(axis=0), rtol=0.1)


@pytest.mark.parametrize("d", [2, 10, 200])
def test_the_bandwidth_has_the_highest_leave_one_out_likelihood(d):
    z = np.random.default_rng(d).normal(size=(60, d))
    squared = cdist(z, z, "sqeuclidean") + np.diag(np.full(60, np.inf))

    def loss(h):
        return d * np.log(h) - logsumexp(-squared / (2 * h * h), axis=1).mean()

    assert bandwidth(z, np.arange(60)) == pytest.approx(minimize_scalar(loss, bounds=(0.1, 3)).x, rel=0.03)


def test_duplicates_meet_the_floor_unless_they_are_one_persons():
    z = np.random.default_rng(0).normal(size=(30, 5))
    twice = np.vstack([z, z])
    assert bandwidth(twice, np.arange(60)) == pytest.approx(LEAST_BANDWIDTH)
    assert bandwidth(twice, np.arange(60) % 30) == pytest.approx(bandwidth(z, np.arange(30)))
