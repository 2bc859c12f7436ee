"""A light Gaussian process and log expected improvement (AutoCancer's Equations 8 and 9).

n: observations. m: candidates. f: coordinates. g: groups of coordinates, each with one lengthscale.
``hyper`` is (g + 2,): the logs of each group's inverse squared lengthscale, of the signal variance and of
the noise variance, for standardised losses. The kernel is Matérn 5/2. Distances and their gradients are
matrix products, so nothing is n × n × f.
"""

import numpy as np
from scipy.linalg import cho_solve, cholesky, lapack, solve_triangular
from scipy.optimize import minimize
from scipy.special import erfcx, ndtr

# Normal priors on ``hyper``. A few dozen noisy trials cannot fix the lengthscales alone.
PRIOR_SIGNAL, PRIOR_NOISE, PRIOR_WIDTH = 0.0, -2.5, 1.25
BOUNDS = (-9.0, 6.0)
TUNING_STEPS = 12


def prior(groups: int) -> np.ndarray:
    """The likeliest ``hyper`` before any data. Lengthscales grow with √g, as distances do."""
    return np.array([*[np.log(4.0 / max(groups, 1))] * groups, PRIOR_SIGNAL, PRIOR_NOISE])


class GaussianProcess:
    """The posterior given ``x`` (n, f) and ``y`` (n,); ``group`` is (f,)."""

    def __init__(self, x: np.ndarray, y: np.ndarray, group: np.ndarray, hyper: np.ndarray):
        self.x, self.y, self.group, self.hyper = x, y, group, hyper
        self._centre, self._spread = y.mean(), y.std() or 1.0
        self._scale = np.exp(hyper[group] / 2)
        self._signal, self._noise = np.exp(hyper[-2:])
        self._z = x * self._scale
        self._r = _distances(self._z, self._z)
        self._kernel = self._signal * _matern(self._r)
        self._root = cholesky(self._kernel + self._noise * np.eye(len(y)), lower=True, check_finite=False)
        self._target = (y - self._centre) / self._spread
        self._weights = cho_solve((self._root, True), self._target, check_finite=False)

    def predict(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and standard deviation of the noiseless loss, each (m,)."""
        cross = self._signal * _matern(_distances(self._z, x * self._scale))
        explained = solve_triangular(self._root, cross, lower=True, check_finite=False)
        variance = np.maximum(self._signal - (explained**2).sum(axis=0), 1e-12)
        return self._centre + self._spread * (self._weights @ cross), self._spread * np.sqrt(variance)

    def fitted(self) -> np.ndarray:
        """(n,): the mean at the observations."""
        return self.y - self._spread * self._noise * self._weights

    def surprise(self) -> tuple[float, np.ndarray]:
        """The negative log posterior of ``hyper``, up to a constant, and its gradient."""
        lower = np.tril(lapack.dpotri(self._root, lower=True)[0])
        # The derivative with respect to each entry of the covariance.
        pull = (lower + np.tril(lower, -1).T - np.outer(self._weights, self._weights)) / 2
        w = pull * (-5 / 6 * self._signal) * (1 + self._r) * np.exp(-self._r)
        # Σᵢⱼ wᵢⱼ (zᵢ − zⱼ)² for each coordinate.
        by_coordinate = 2 * (w.sum(axis=1) @ self._z**2 - (self._z * (w @ self._z)).sum(axis=0))
        groups = len(self.hyper) - 2
        gradient = np.r_[
            np.bincount(self.group, by_coordinate, groups),
            (pull * self._kernel).sum(),
            self._noise * np.trace(pull),
        ]
        offset = (self.hyper - prior(groups)) / PRIOR_WIDTH
        value = self._target @ self._weights / 2 + np.log(np.diag(self._root)).sum() + offset @ offset / 2
        return float(value), gradient + offset / PRIOR_WIDTH

    def tuned(self) -> "GaussianProcess":
        """After a few quasi-Newton steps from the present ``hyper``."""
        found = minimize(
            lambda hyper: GaussianProcess(self.x, self.y, self.group, hyper).surprise(),
            self.hyper,
            jac=True,
            bounds=[BOUNDS] * len(self.hyper),
            options={"maxfun": TUNING_STEPS, "ftol": 1e-3},
        )
        return GaussianProcess(self.x, self.y, self.group, found.x)

    def believing(self, x: np.ndarray) -> "GaussianProcess":
        """As if the mean had been observed at ``x``, which sends the next proposal elsewhere."""
        y = np.r_[self.y, self.predict(x)[0]]
        return GaussianProcess(np.vstack([self.x, x]), y, self.group, self.hyper)


def log_expected_improvement(mean: np.ndarray, deviation: np.ndarray, best: float) -> np.ndarray:
    """log E[max(best − loss, 0)], which still orders candidates where the improvement itself underflows."""
    z = np.maximum((best - mean) / deviation, -1e6)
    near, far = np.maximum(z, -1.0), np.minimum(z, -1.0)
    direct = np.log(near * ndtr(near) + np.exp(-(near**2) / 2) / np.sqrt(2 * np.pi))
    # φ(z) (1 + z Φ(z) / φ(z)), with the ratio from the scaled error function.
    tail = np.log1p(far * np.sqrt(np.pi / 2) * erfcx(-far / np.sqrt(2))) - (far**2 + np.log(2 * np.pi)) / 2
    return np.log(deviation) + np.where(z > -1, direct, tail)


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """√5 times the distance between each row of ``a`` and each of ``b``."""
    squared = (a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T
    return np.sqrt(5 * np.maximum(squared, 0))


def _matern(r: np.ndarray) -> np.ndarray:
    return (1 + r + r**2 / 3) * np.exp(-r)
