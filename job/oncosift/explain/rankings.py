"""The folds' importances joined into one ranking, with how far the folds agree on it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from oncosift.stats.intervals import across_folds, estimate
from oncosift.stats.stability import rank_agreement, top_share

LISTED = 50


class Folds(NamedTuple):
    """The m folds that were explained: each one's seed and name, (m,), and n_test / n_train."""

    seed: np.ndarray
    name: np.ndarray
    overlap: float

    def take(self, folds: Sequence[int]) -> "Folds":
        return Folds(self.seed[list(folds)], self.name[list(folds)], self.overlap)


def ranked(
    scores: np.ndarray, folds: Folds, eligible: np.ndarray, also: Collection[int] = ()
) -> dict[int, dict[str, Any]]:
    """The best ``eligible`` columns of (m, d) ``scores`` by their mean, and those in ``also``, in order."""
    mean, candidates = scores.mean(axis=0), np.flatnonzero(eligible)
    shares = top_share(scores[:, candidates])
    by_seed = [scores[folds.seed == seed] for seed in np.unique(folds.seed)]
    rows = {}
    for rank, place in enumerate(np.argsort(-mean[candidates], kind="stable"), 1):
        column = int(candidates[place])
        if rank <= LISTED or column in also:
            margin = across_folds([each[:, column] for each in by_seed], folds.overlap).margin or np.nan
            ends = mean[column] - margin, mean[column] + margin
            rows[column] = {"rank": rank, **estimate(mean[column], *ends), "top_share": float(shares[place])}
    return rows


def feature_ranking(importances: Sequence[Mapping[str, float]], folds: Folds) -> dict[str, Any]:
    """A feature counts as 0 in a fold whose panel lacks it."""
    names = sorted({name for each in importances for name in each})
    scores = np.array([[each.get(name, 0.0) for name in names] for each in importances])
    rows = [
        {"feature": names[column], **row}
        for column, row in ranked(scores, folds, np.ones(len(names), bool)).items()
    ]
    return {"features": rows, "agreement": rank_agreement(scores), "folds": len(importances)}
