"""Metrics that are means over people, kept person by person so that two detectors can be paired.

A person's *pull* is their share of the estimate's error; the squares sum to its variance. For the AUC this is
DeLong's variance, with Obuchowski's extension to repeated samples.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from oncosift.stats.estimates import finite_mean
from oncosift.stats.intervals import Estimate, Spread, across_folds, bounded, estimate, unseen_share
from oncosift.stats.tested import Tested


class Pulled(NamedTuple):
    """A test set's value, each person's pull on it, and the number of people that it rests on."""

    value: float
    pulls: np.ndarray
    people: int


ByFold = Mapping[tuple[int, int], Pulled]
"""By seed and fold."""


def auc_pulls(tested: Tested) -> Pulled | None:
    cases, controls = tested.y == 1, tested.y == 0
    if not cases.any() or not controls.any():
        return None
    beaten = _share_below(tested.score[cases], tested.score[controls])
    beating = 1 - _share_below(tested.score[controls], tested.score[cases])
    of_cases, of_controls = _mean(beaten, tested, cases), _mean(beating, tested, controls)
    people = min(of_cases.people, of_controls.people)
    return Pulled(of_cases.value, of_cases.pulls + of_controls.pulls, people)


def sensitivity_pulls(tested: Tested) -> Pulled | None:
    cases = tested.y == 1
    return _mean(tested.called[cases], tested, cases) if cases.any() else None


def by_fold(tested: Tested, measure: Callable[[Tested], Pulled | None]) -> ByFold:
    folds = (fold for seed in tested.seeds for fold in seed.folds)
    return {(int(fold.seed[0]), int(fold.fold[0])): each for fold in folds if (each := measure(fold))}


def mean_over(folds: ByFold, overlap: float) -> Estimate:
    if not folds:
        return estimate(math.nan)
    value, people, spreads = _combine(folds, overlap)
    return bounded(value, people, *spreads)


def difference(first: ByFold, second: ByFold, overlap: float) -> Estimate | None:
    """First minus second over the folds that both have, with its two-sided p. They hold the same people."""
    gaps = {
        key: Pulled(one.value - second[key].value, one.pulls - second[key].pulls, one.people)
        for key, one in first.items()
        if key in second
    }
    if not gaps:
        return None
    value, people, spreads = _combine(gaps, overlap)
    widest = max(spreads, key=lambda spread: spread.margin)
    if widest.margin > 1e-12:
        margin = widest.margin
        p = 2 * stdtr(widest.degrees, -abs(value) / math.sqrt(widest.variance))
    else:
        # Everybody tested differs alike; those not seen might differ by anything.
        margin, p = unseen_share(people) * (1 + abs(value)), min(1.0, 2 * (1 + abs(value)) ** -people)
    ends = max(value - margin, -1), min(value + margin, 1)
    return estimate(value, *ends) | {"p": float(p), "folds": len(gaps)}


def adjust(differences: Sequence[Estimate]) -> None:
    """Give each its ``p_holm``: Holm's correction for having made all of these comparisons."""
    highest = 0.0
    for place, each in enumerate(sorted(differences, key=lambda each: each["p"])):
        each["p_holm"] = highest = min(1.0, max(highest, (len(differences) - place) * each["p"]))


def _combine(folds: ByFold, overlap: float) -> tuple[float, float, tuple[Spread, Spread]]:
    """The mean, the people behind it in a seed, and its spread between folds and between people."""
    values: dict[int, list[float]] = {}
    for (seed, _), each in folds.items():
        values.setdefault(seed, []).append(each.value)
    people = sum(each.people for each in folds.values()) / len(values)
    variance = finite_mean([each.pulls @ each.pulls for each in folds.values()]) * len(values) / len(folds)
    spreads = across_folds(list(values.values()), overlap), Spread(variance, people - 1)
    return finite_mean([each.value for each in folds.values()]), people, spreads


def _share_below(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    return (others.searchsorted(scores, "left") + others.searchsorted(scores, "right")) / (2 * len(others))


def _mean(values: np.ndarray, tested: Tested, rows: np.ndarray) -> Pulled:
    person = tested.renumbered
    people = int(np.count_nonzero(np.bincount(person[rows])))
    pulls = np.bincount(person[rows], values - values.mean(), person.max() + 1) / len(values)
    return Pulled(float(values.mean()), pulls * math.sqrt(people / max(people - 1, 1)), people)
