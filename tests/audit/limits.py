"""Pure noise, censored at limits that depend on the class, and what a forest makes of a cohort."""

import numpy as np

from oncosift.cohort import ABOVE, BELOW, Cohort, Columns
from oncosift.learners.forest import fit_forest
from oncosift.preprocess import Preprocessor
from oncosift.seeds import Seed
from oncosift.splits import k_fold
from oncosift.stats.auc import auc

# Each gives the lower and upper limits from the (n, columns) labels.
DESIGNS = {
    "by class": lambda y, rng: (0.4 + 0.3 * y, np.inf),
    "in the third digit": lambda y, rng: (0.4 + 0.001 * y, np.inf),
    "above the median": lambda y, rng: (0.3 + 1.2 * y, np.inf),
    "in one class only": lambda y, rng: (0.7 * y, np.inf),
    "upper": lambda y, rng: (0, 2 + 2 * y),
    "both sides": lambda y, rng: (0.4 + 0.3 * y, 4 - 2 * y),
    "by plate": lambda y, rng: (
        rng.uniform(0.3, 1, (8, y.shape[1]))[np.arange(len(y)) % 4 * 2 + y[:, 0]],
        np.inf,
    ),
    "two plates, 80:20": lambda y, rng: (0.3 + 0.9 * (y ^ (rng.random((len(y), 1)) < 0.2)), np.inf),
    "by sample": lambda y, rng: (rng.uniform(0.2, 0.6, y.shape) * (1 + y), np.inf),
}


def censored_noise(design, printed=True, seed=0, n=400, width=20):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % 2
    values = np.exp(rng.normal(size=(n, width)))
    return censor(values, y, *DESIGNS[design](np.tile(y[:, None], width), rng), printed)


def censor(values, y, low, high=np.inf, printed=False):
    flags = np.select([values < low, values > high], [BELOW, ABOVE]).astype(np.int8)
    values = np.clip(values, low, high) if printed else np.where(flags, np.nan, values)
    return Cohort.of(Columns(tuple(f"p{j}" for j in range(values.shape[1])), values, flags), y)


def forest_auc(cohort, censored):
    aucs = []
    for train, held in k_fold(cohort.y, cohort.groups, 3, Seed(0)):
        rules = Preprocessor.fit(cohort.take(train), censored)
        forest, _ = fit_forest(rules.labelled(cohort.take(train), Seed(0)), Seed(1))
        aucs.append(auc(cohort.y[held], forest.score(rules.transform(cohort.take(held)))))
    return np.mean(aucs)
