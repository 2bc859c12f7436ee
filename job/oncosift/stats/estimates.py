"""Every metric of a detector with its interval, from cross-validation, hold-outs or an external cohort."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from oncosift.seeds import Seed
from oncosift.stats.curves import calibration, curves
from oncosift.stats.intervals import Estimate, Spread, across_folds, bounded, predictive_values, rate
from oncosift.stats.metrics import HALF, METRICS, weighted_metrics
from oncosift.stats.tested import Tested

# The bootstrap gives only a variance, which few resamples settle. Cells are resamples × samples.
RESAMPLES = (200, 2000)
CELLS, CELLS_AT_ONCE = 300_000, 15_000
SEEDS_RESAMPLED = 10


def evaluate(
    y: np.ndarray,
    score: np.ndarray,
    called: np.ndarray,
    groups: np.ndarray,
    specificity: float,
    prevalence: float = 0.01,
) -> dict[str, Any]:
    """``estimates`` for one test set. ``y`` is -1 where unknown, and at least one sample has a label."""
    return estimates(Tested.once(y, score, called, groups), specificity, prevalence)


def estimates(tested: Tested, specificity: float, prevalence: float) -> dict[str, Any]:
    """``metrics`` are means over folds, but those at the locked threshold are counts over all of them.

    ``counted`` has the same counts with their plain exact intervals. ``pooled`` and ``read_off`` put a seed's
    folds on one ROC. All are then averaged over seeds.
    """
    folds = max(len(seed.folds) for seed in tested.seeds)
    by_fold = [[_measure(fold, specificity) for fold in seed.folds] for seed in tested.seeds]
    by_seed = [_measure(seed, specificity) for seed in tested.seeds]
    variances = _bootstrap_variances(tested, specificity)
    behind = _people_behind(tested)
    # Nadeau and Bengio's allowance for training sets that overlap, as a factor.
    inflation = 1 + folds * tested.overlap if folds > 1 else 1

    def over_folds(name: str) -> Estimate:
        values = [[fold[name] for fold in seed] for seed in by_fold]
        people = behind.get(name, tested.scarcer_class)
        spreads = across_folds(values, tested.overlap), Spread(variances[name], people - 1)
        return bounded(finite_mean(np.concatenate(values)), people, *spreads)

    def pooled(name: str) -> Estimate:
        value = finite_mean([seed[name] for seed in by_seed], [len(seed) for seed in tested.seeds])
        people = behind.get(name, tested.scarcer_class)
        return bounded(value, people, Spread(inflation * variances[name], people - 1))

    locked = locked_rates(tested, inflation)
    return {
        **head_count(tested),
        "seeds": len(tested.seeds),
        "folds": folds,
        "target_specificity": specificity,
        "metrics": {name: over_folds(name) for name in METRICS}
        | locked
        | predictive_values(locked["sensitivity"], locked["specificity"], prevalence),
        "counted": locked_rates(tested),
        "pooled": {name: pooled(name) for name in METRICS},
        "read_off": {name: pooled(name) for name in variances if name not in METRICS},
        "curves": curves(tested),
        "calibration": calibration(tested),
    }


def head_count(tested: Tested) -> dict[str, int]:
    """Distinct samples, however many seeds scored them."""
    y = tested.y[np.unique(tested.sample, return_index=True)[1]]
    people = len(np.unique(tested.person))
    return {"samples": len(y), "people": people, "cases": int(y.sum()), "controls": int((y == 0).sum())}


def locked_rates(tested: Tested, inflation: float = 1) -> dict[str, Estimate]:
    """Sensitivity and specificity of the calls that were made.

    Under cross-validation the locked model has another threshold than any fold had, and exact intervals miss
    its rates too often. With an ``inflation`` they widen by it, or as far as the folds disagree.
    """
    rates = {}
    for name, label in (("sensitivity", 1), ("specificity", 0)):
        own, variance = tested.take(tested.y == label), 0.0
        if inflation > 1:
            values = [[np.mean(fold.called == label) for fold in seed.folds] for seed in own.seeds]
            variance = across_folds(values, tested.overlap).variance
        rates[name] = rate(own.called == label, own.person, own.seed, inflation, variance)
    return rates


def finite_mean(values: Sequence[float] | np.ndarray, weights: Sequence[float] | None = None) -> float:
    known = np.isfinite(values)
    if not known.any():
        return math.nan
    return float(np.average(np.asarray(values)[known], weights=weights and np.asarray(weights)[known]))


def _measure(tested: Tested, specificity: float) -> dict[str, float]:
    values = weighted_metrics(tested.y, tested.score, np.ones((1, len(tested))), specificity)
    return {name: float(value[0]) for name, value in values.items()}


def _people_behind(tested: Tested) -> dict[str, float]:
    """The people in each metric's denominator, where that is not the scarcer class."""
    everyone, cases = tested.people(tested.y >= 0), tested.people(tested.y == 1)
    called = tested.people(tested.score > HALF)
    return {"accuracy": everyone, "brier": everyone, "recall": cases, "f1": cases, "precision": called}


def _bootstrap_variances(tested: Tested, specificity: float) -> dict[str, float]:
    """Each metric's variance within one seed, resampling people within their class."""
    seeds = sorted(tested.seeds, key=len, reverse=True)[:SEEDS_RESAMPLED]
    resamples = int(np.clip(CELLS // len(seeds[0]), *RESAMPLES)) // len(seeds)
    rng = Seed("bootstrap").rng()
    variances: dict[str, list[float]] = {}
    for unsorted in seeds:
        seed = unsorted.take(np.argsort(-unsorted.score, kind="stable"))  # each batch's sort is then one pass
        person = seed.renumbered
        is_case = np.bincount(person, seed.y) > 0
        batches = np.array_split(
            np.arange(resamples), min(resamples, 1 + resamples * len(seed) // CELLS_AT_ONCE)
        )
        drawn = [
            weighted_metrics(seed.y, seed.score, _draw(is_case, len(batch), rng)[:, person], specificity)
            for batch in batches
        ]
        for name in drawn[0]:
            values = np.concatenate([batch[name] for batch in drawn])
            squares = finite_mean((values - finite_mean(values)) ** 2)
            variances.setdefault(name, []).append(squares * resamples / (resamples - 1))
    return {name: finite_mean(each) for name, each in variances.items()}


def _draw(is_case: np.ndarray, resamples: int, rng: np.random.Generator) -> np.ndarray:
    """(resamples, people): how often each person is drawn."""
    classes = (np.flatnonzero(is_case == label) for label in np.unique(is_case))
    drawn = np.hstack([rng.choice(members, (resamples, len(members))) for members in classes])
    cells = drawn + len(is_case) * np.arange(resamples)[:, None]
    return np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape).astype(float)
