"""How many features to keep: every split eliminates for itself, and the smallest size that holds up wins."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import stdtrit

from oncosift.methods.decancer.elimination import eliminate
from oncosift.methods.decancer.monte_carlo import MonteCarlo, validation_auc
from oncosift.methods.decancer.race import CONFIDENCE, leader, record_trials, rounds, shortfall
from oncosift.methods.decancer.settings import DEcancerSettings
from oncosift.search.journal import Record

Aucs = Mapping[int, Sequence[float]]
"""By panel size, the AUC in each split that reached it."""


@dataclass(frozen=True)
class Sizing:
    """``panels`` holds each split's own features at the chosen ``size``."""

    size: int
    panels: list[list[int]]
    aucs: Aucs


def choose_size(splits: MonteCarlo, sizes: Sequence[int], mode: str, stage: str) -> Sizing:
    """Elimination passes through the large sizes anyway, so the race only moves the size where it stops."""
    settings, journal = splits.settings, splits.context.journal
    aucs: dict[int, list[float]] = {size: [] for size in sizes}
    orders: list[list[int]] = []
    for batch in rounds(settings.splits):
        record = journal.step(f"{stage}/splits/{batch.start}", partial(_descend, splits, batch, sizes, mode))
        orders += record["orders"]
        for size, column in zip(sizes, zip(*record["aucs"], strict=True), strict=True):
            aucs[size] += column
        allowed = {size: aucs[size] for size in sizes if size <= (settings.max_features or size)}
        floor = _smallest_hopeful(allowed, settings)
        sizes = [size for size in sizes if size >= floor]
    record_trials(journal, stage, aucs)
    size = smallest_panel(allowed, settings.alpha, settings.margin)
    return Sizing(size, [order[:size] for order in orders], aucs)


def smallest_panel(aucs: Aucs, alpha: float, margin: float | None) -> int:
    """The least size that is not worse than the best by Welch's test, or is shown within ``margin``."""
    best = aucs[leader(aucs)]

    def holds_up(own: Sequence[float]) -> bool:
        if margin:
            return shortfall(own, best, 1 - alpha)[1] < margin
        return bool(np.mean(best) - np.mean(own) <= _welch_allowance(own, best, alpha, len(best)))

    return min(size for size, own in aucs.items() if holds_up(own))


def _smallest_hopeful(aucs: Aucs, settings: DEcancerSettings) -> int:
    """The least size that may yet hold up once it has had all of the splits."""
    best = aucs[leader(aucs)]
    return min(
        size
        for size, own in aucs.items()
        if shortfall(own, best, CONFIDENCE)[0]
        <= (settings.margin or _welch_allowance(own, best, settings.alpha, settings.splits))
    )


def _welch_allowance(one: Sequence[float], other: Sequence[float], alpha: float, splits: int) -> float:
    """The widest gap in means that a one-sided Welch test on ``splits`` of each would let pass."""
    variances = np.var([one, other], axis=1, ddof=1)
    if not variances.any():
        return 0.0
    freedom = (splits - 1) / np.square(variances / variances.sum()).sum()
    return stdtrit(freedom, 1 - alpha) * math.sqrt(variances.sum() / splits)


def _descend(splits: MonteCarlo, batch: range, sizes: Sequence[int], mode: str) -> Record:
    """Per split: the AUC at each size, and its features in an order of which every panel is a prefix."""
    aucs, orders = [], []
    for k in batch:
        train, held = splits[k]
        order, own = train.inputs.features, []
        for features, forest in eliminate(train, sizes, mode, splits.settings.trees, splits.seed / k):
            order[: len(features)] = features
            own.append(validation_auc(forest, held.select(features)))
        aucs.append(own)
        orders.append(order.tolist())
    return {"aucs": aucs, "orders": orders}
