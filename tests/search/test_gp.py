import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import approx_fprime
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from oncosift.search.gp import GaussianProcess, log_expected_improvement, prior

GROUP = np.array([0, 1, 1, 2])
HYPER = np.array([0.5, -1.0, 1.0, 0.3, -2.0])


def observations():
    rng = np.random.default_rng(0)
    x = rng.random((40, 4))
    return x, np.sin(6 * x[:, 0]) + 0.05 * rng.normal(size=40)


def test_the_posterior_is_scikit_learns():
    x, y = observations()
    kernel = np.exp(HYPER[-2]) * Matern(np.exp(-HYPER[GROUP] / 2), nu=2.5)
    plain = GaussianProcessRegressor(kernel, alpha=np.exp(HYPER[-1]), optimizer=None, normalize_y=True).fit(
        x, y
    )
    ours, new = GaussianProcess(x, y, GROUP, HYPER), np.random.default_rng(1).random((9, 4))
    np.testing.assert_allclose(ours.predict(new), plain.predict(new, return_std=True), atol=1e-7)
    np.testing.assert_allclose(ours.fitted(), plain.predict(x), atol=1e-7)


def test_the_gradient_is_the_numerical_one():
    x, y = observations()
    numerical = approx_fprime(HYPER, lambda hyper: GaussianProcess(x, y, GROUP, hyper).surprise()[0], 1e-6)
    np.testing.assert_allclose(GaussianProcess(x, y, GROUP, HYPER).surprise()[1], numerical, atol=1e-3)


def test_tuning_finds_the_coordinate_that_matters():
    hyper = GaussianProcess(*observations(), GROUP, prior(3)).tuned().hyper
    assert hyper[0] > max(hyper[1:3]) + 2


@pytest.mark.parametrize("mean", [-2.0, 0.0, 0.49, 0.51, 3.0])
def test_log_expected_improvement_is_its_integral(mean):
    integral = quad(lambda loss: -loss * norm.pdf(loss, mean, 0.5), -20, 0, epsabs=0)[0]
    assert log_expected_improvement(np.array([mean]), np.array([0.5]), 0.0) == pytest.approx(np.log(integral))


def test_log_expected_improvement_orders_hopeless_candidates():
    gain = log_expected_improvement(np.logspace(0, 5, 30), np.ones(30), 0.0)
    assert np.isfinite(gain).all() and (np.diff(gain) < 0).all()
