"""Quick cuts of a wide table: one column at a time by an F-test, and all together by MultiSURF.

n: samples. d: encoded columns.
"""

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import betainc

from oncosift.inputs import Labelled
from oncosift.methods.ranking import association, best_first, per_feature, screen
from oncosift.seeds import Seed
from oncosift.subsample import capped

MULTISURF_SAMPLES = 200


def shortlist(data: Labelled, most: int, fdr: float, seed: Seed) -> np.ndarray:
    """At most ``most`` features, in rising order.

    Up to half of the places go to the F-test's strongest discoveries, and the rest to MultiSURF's best
    among the screened columns.
    """
    features = data.inputs.features
    if len(features) <= most:
        return features
    data = data.pooled()
    owner = data.inputs.owner
    p = f_test(data.inputs.x, data.y)
    discovered = per_feature(owner, discoveries(p, fdr), np.maximum).sum()
    alone = best_first(owner, per_feature(owner, -p, np.maximum))[: min(discovered, (most + 1) // 2)]

    some, merit = capped(data, MULTISURF_SAMPLES, seed), np.full(len(owner), -np.inf)
    screened, chi_squared = screen(data.inputs.x, data.y)
    merit[screened] = multisurf(some.inputs.x[:, screened], some.y)
    together = best_first(owner, *(per_feature(owner, each, np.maximum) for each in (merit, chi_squared)))
    return np.sort(np.concatenate([alone, together[~np.isin(together, alone)]])[:most])


def f_test(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(d,): the p-value of each column's one-way ANOVA; 1 for a constant column."""
    explained = np.where(np.ptp(x, axis=0) > 0, association(x, y).astype(float) / len(y), 0.0)
    return betainc(max(len(y) - 2, 1) / 2, 0.5, 1 - np.minimum(explained, 1))


def discoveries(p: np.ndarray, fdr: float) -> np.ndarray:
    """Which of ``p`` Benjamini and Hochberg's procedure rejects."""
    ordered = np.sort(p)
    return p <= ordered.max(where=ordered <= fdr * np.arange(1, len(p) + 1) / len(p), initial=-1.0)


def multisurf(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(d,): how much more a column differs from a sample's near misses than from its near hits.

    Columns are scaled to their range. A sample is near where its Manhattan distance is half a standard
    deviation or more below the mean of the others'. The cost is n² d.
    """
    n, span = len(x), np.ptp(x, axis=0)
    unit = np.ascontiguousarray((x - x.min(axis=0)) / np.where(span > 0, span, 1))
    distance, others = squareform(pdist(unit, "cityblock")), ~np.eye(n, dtype=bool)
    radius = distance.mean(axis=1, where=others) - distance.std(axis=1, where=others) / 2
    near = others & (distance < radius[:, None])

    def shares(neighbours: np.ndarray) -> np.ndarray:
        return neighbours / np.maximum(neighbours.sum(axis=1, keepdims=True), 1)

    weight = shares(near & (y[:, None] != y)) - shares(near & (y[:, None] == y))
    pair_weight = np.triu(weight + weight.T).astype(unit.dtype)
    scores = np.zeros(x.shape[1])
    for sample, weights in enumerate(pair_weight):
        partners = np.flatnonzero(weights)
        scores += weights[partners] @ np.abs(unit[partners] - unit[sample])
    return scores / n
