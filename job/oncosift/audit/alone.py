"""The cross-validated AUC of a clue alone, by models that need no tuning and no compiling.

A scorer takes the training clues, their labels and the held-out clues. There is one row a person.
"""

from collections.abc import Callable, Iterable

import numpy as np

from oncosift.seeds import Seed
from oncosift.splits import k_fold
from oncosift.stats.auc import auc

Scorer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]

FOLDS = 5
NOTABLE_AUC = 0.55
MAX_CLUES = 2000
MAX_FITTED = 400
MAX_LEVELS = 32
RIDGE = 0.1


def auc_alone(clues: np.ndarray, y: np.ndarray, scorer: Scorer) -> float:
    """The mean over stratified folds; a half where a class is too small to be on both sides of a split."""
    if np.bincount(y, minlength=2).min() < 2:
        return 0.5
    splits = k_fold(y, np.arange(len(y)), FOLDS, Seed("audit"))
    aucs = [auc(y[held], scorer(clues[train], y[train], clues[held])) for train, held in splits]
    return round(float(np.mean(aucs)), 4)


def by_level(levels: np.ndarray, y: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Each level's share of cases, shrunk by one person towards the cohort's."""
    seen, code = np.unique(np.concatenate([levels, held]), return_inverse=True)
    train = code[: len(y)]
    share = (np.bincount(train, y, len(seen)) + y.mean()) / (np.bincount(train, minlength=len(seen)) + 1)
    return share[code[len(y) :]]


def by_neighbours(numbers: np.ndarray, y: np.ndarray, held: np.ndarray) -> np.ndarray:
    """The share of cases among the nearest numbers, with weights that fade over √n places."""
    seen, code = np.unique(numbers, return_inverse=True)
    places = np.arange(len(y))
    order = np.argsort(code, kind="stable")
    fading = np.exp(-2 * np.abs(np.arange(1 - len(y), len(y))) / np.sqrt(len(y)))
    # Tied numbers pool their labels, so that the order of rows says nothing.
    share = (np.bincount(code, y) / np.bincount(code))[code[order]]
    smooth = np.convolve(share, fading, "valid") / np.convolve(np.ones(len(y)), fading, "valid")
    middle = np.bincount(code[order], places) / np.bincount(code)
    return np.interp(np.interp(held, seen, middle), places, smooth)


def by_ridge(clues: np.ndarray, y: np.ndarray, held: np.ndarray) -> np.ndarray:
    """Ridge regression on the columns that stand out of the noise, and at least on the best one."""
    mean, spread = clues.mean(axis=0), np.maximum(clues.std(axis=0), 1e-6)
    x, target = (clues - mean) / spread, ((y - y.mean()) / y.std()).astype(clues.dtype)
    z = np.abs(target @ x) / np.sqrt(len(y))
    best = np.argsort(-z, kind="stable")[:MAX_FITTED]
    # Donoho and Johnstone's universal threshold: about the largest z among so many null columns.
    kept = best[z[best] >= min(np.sqrt(2 * np.log(len(z))), z.max())]
    x = x[:, kept].astype(float)
    weights = np.linalg.solve(x.T @ x + RIDGE * len(y) * np.eye(len(kept)), x.T @ target)
    return ((held[:, kept] - mean[kept]) / spread[kept] * weights).sum(axis=1)


def as_clues(values: np.ndarray, categorical: bool) -> np.ndarray:
    """(rows, clues) for ``by_ridge``: the commonest levels as 0/1, or ranks with the missing midway."""
    known = np.sort(values[~np.isnan(values)])
    if categorical:
        levels, counts = np.unique(known, return_counts=True)
        commonest = levels[np.argsort(-counts, kind="stable")[:MAX_LEVELS]]
        return (values[:, None] == commonest).astype(np.float32)
    ranks = (known.searchsorted(values, "left") + known.searchsorted(values, "right")) / 2
    return np.where(np.isnan(values), len(known) / 2, ranks).astype(np.float32)[:, None]


def side_by_side(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """Blocks of clues as one matrix. They come best first, and are read only until there are enough."""
    taken, width = [], 0
    for block in blocks:
        taken.append(block)
        width += block.shape[1]
        if width >= MAX_CLUES:
            break
    return np.hstack(taken, dtype=np.float32)
