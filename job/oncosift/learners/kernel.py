"""What the SVM and the Gaussian process share: the radial kernel, its expansion and a cap on samples."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from oncosift.inputs import Inputs, Labelled
from oncosift.learners import State
from oncosift.seeds import Seed

BLOCK = 2048  # samples scored at once, which bounds the kernel matrix


def radial(a: np.ndarray, b: np.ndarray, gamma: float) -> np.ndarray:
    """(len(a), len(b)) float64: exp(−gamma × squared distance)."""
    a, b = a.astype(float), b.astype(float)
    exponent = (2 * gamma * a) @ b.T
    exponent -= gamma * np.square(a).sum(axis=1)[:, None]
    exponent -= gamma * np.square(b).sum(axis=1)
    return np.exp(exponent, out=exponent)


def scaled_gamma(x: np.ndarray, sharpness: float) -> float:
    """``sharpness`` over the total variance, so that one setting suits every panel size."""
    return sharpness / max(float(x.var(axis=0, dtype=float).sum()), 1e-6)


def capped(data: Labelled, most: int, seed: Seed) -> tuple[Labelled, float]:
    """At most ``most`` samples, the rarer class kept first, and the log odds that undo that choice."""
    if len(data) <= most:
        return data, 0.0
    order = seed.rng().permutation(len(data))
    controls, cases = (order[data.y[order] == label] for label in (0, 1))
    kept_cases = cases[: max(most // 2, most - len(controls))]
    kept_controls = controls[: most - len(kept_cases)]
    shift = np.log((len(cases) + 1) / (len(kept_cases) + 1) * (len(kept_controls) + 1) / (len(controls) + 1))
    return data.take(np.sort(np.concatenate([kept_controls, kept_cases]))), float(shift)


@dataclass(frozen=True)
class Expansion:
    """Log odds as a weighted sum of kernels: ``centres`` is (m, d) and ``weights`` is (m,)."""

    centres: np.ndarray
    weights: np.ndarray
    gamma: float
    intercept: float

    def score(self, inputs: Inputs) -> np.ndarray:
        x = inputs.pooled().x
        blocks = np.split(x, range(BLOCK, len(x), BLOCK))
        odds = [radial(block, self.centres, self.gamma) @ self.weights for block in blocks]
        return expit(np.concatenate(odds) + self.intercept)

    def state(self) -> State:
        return vars(self)
