"""Pure noise, censored at limits that depend on the class."""

import numpy as np

from oncosift.cohort import ABOVE, BELOW, Cohort, Columns

# Each gives the lower and upper limits from the (n, columns) labels.
DESIGNS = {
    "by class": lambda y, rng: (0.4 + 0.3 * y, np.inf),
    "in the third digit": lambda y, rng: (0.4 + 0.001 * y, np.inf),
    "above the median": lambda y, rng: (0.3 + 1.2 * y, np.inf),
    "in one class only": lambda y, rng: (0.7 * y, np.inf),
    "upper": lambda y, rng: (0, 2 + 2 * y),
    "both sides": lambda y, rng: (0.4 + 0.3 * y, 4 - 2 * y),
    "by plate": lambda y, rng: (rng.uniform(0.3, 1, (8, y.shape[1]))[2 * rng.integers(4, size=len(y)) + y[:, 0]], np.inf),
    "by sample": lambda y, rng: (rng.uniform(0.2, 0.6, y.shape) * (1 + y), np.inf),
}  # fmt: skip


def censored_noise(design, printed=True, seed=0, n=400, width=20):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % 2
    values = np.exp(rng.normal(size=(n, width)))
    low, high = DESIGNS[design](np.tile(y[:, None], width), rng)
    flags = np.select([values < low, values > high], [BELOW, ABOVE]).astype(np.int8)
    values = np.clip(values, low, high) if printed else np.where(flags, np.nan, values)
    return Cohort.of(Columns(tuple(f"p{j}" for j in range(width)), values, flags), y)
