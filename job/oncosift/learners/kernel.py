"""What the SVM and the Gaussian process share: their kernels, a cap on samples and the fitted model.

n: samples. d: pooled columns. m: the training samples that a model keeps.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from oncosift.inputs import Inputs
from oncosift.learners import State
from oncosift.learners.relevance import relevance
from oncosift.search.space import Choice, Params, Real, Space
from oncosift.seeds import Seed

SPACE: Space = {
    "kernel": Choice(("radial", "laplace")),
    "sharpness": Real(0.1, 3.0, log=True),
    "relevance": Real(0.0, 1.25),
}
BLOCK = 2048  # samples scored at once, which bounds the kernel matrix


@dataclass(frozen=True)
class Kernel:
    """exp(−Σⱼ ratesⱼ |aⱼ − bⱼ|ᵖ): p is 2 for ``radial``, and 1 for the rougher ``laplace``."""

    shape: str
    rates: np.ndarray

    @classmethod
    def fit(cls, x: np.ndarray, y: np.ndarray, params: Params, seed: Seed) -> "Kernel":
        """Rates relative to the columns' total spread, so that one ``sharpness`` suits every panel size."""
        weights = relevance(x, y, float(params["relevance"]), seed)
        spread = np.abs(x - x.mean(axis=0)) ** (2 if params["kernel"] == "radial" else 1)
        total = max(spread.mean(axis=0) @ weights, 1e-6)
        return cls(str(params["kernel"]), float(params["sharpness"]) * weights / total)

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """(len(a), len(b)) float64."""
        if self.shape == "laplace":
            # Selected columns come column-major, which cdist reads three times as slowly.
            exponent = cdist(*(np.multiply(each, self.rates, order="C") for each in (a, b)), "cityblock")
        else:
            exponent = (-2 * self.rates * a) @ b.T
            exponent += (np.square(a, dtype=float) @ self.rates)[:, None]
            exponent += np.square(b, dtype=float) @ self.rates
        return np.exp(np.negative(exponent, out=exponent), out=exponent)


@dataclass(frozen=True)
class Expansion:
    """Log odds as a weighted sum of kernels: ``centres`` is (m, d) and ``weights`` is (m,)."""

    kernel: Kernel
    centres: np.ndarray
    weights: np.ndarray
    intercept: float

    def score(self, inputs: Inputs) -> np.ndarray:
        x = inputs.pooled().x
        blocks = np.split(x, range(BLOCK, len(x), BLOCK))
        odds = [self.kernel.between(block, self.centres) @ self.weights for block in blocks]
        return expit(np.concatenate(odds) + self.intercept)

    def state(self) -> State:
        return {"centres": self.centres, "weights": self.weights, "intercept": self.intercept} | vars(
            self.kernel
        )

    @classmethod
    def restore(cls, state: State) -> "Expansion":
        kernel = Kernel(state["shape"], state["rates"])
        return cls(kernel, state["centres"], state["weights"], state["intercept"])
