"""95% intervals. The unit of evidence is the person: neither a repeated sample nor a seed adds any."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv, expit, logit, stdtrit

TAIL = 0.025

Estimate = dict[str, Any]
"""``value``, ``low`` and ``high``, each None where the data cannot give it."""


class Spread(NamedTuple):
    """An estimate's variance and the degrees of freedom behind it."""

    variance: float
    degrees: float

    @property
    def margin(self) -> float:
        """Half the interval's width; zero where there is nothing to judge it by."""
        known = self.degrees >= 1 and math.isfinite(self.variance)
        return float(stdtrit(self.degrees, 1 - TAIL) * math.sqrt(self.variance)) if known else 0.0


def estimate(value: float, low: float = math.nan, high: float = math.nan) -> Estimate:
    ends = {"value": value, "low": low, "high": high}
    return {name: float(end) if math.isfinite(end) else None for name, end in ends.items()}


def across_folds(values: Sequence[Sequence[float]], overlap: float) -> Spread:
    """Nadeau and Bengio's (1/J + n_test/n_train) s², from each seed's fold values.

    s² is pooled within seeds and J is one seed's folds: more seeds steady the estimate, not the interval.
    """
    seeds = [kept for each in values if len(kept := np.asarray(each)[np.isfinite(each)]) > 1]
    if not seeds:
        return Spread(0.0, 0)
    folds = max(map(len, seeds))
    variance = np.average([each.var(ddof=1) for each in seeds], weights=[len(each) - 1 for each in seeds])
    return Spread((1 / folds + overlap) * float(variance), folds - 1)


def unseen_share(people: float) -> float:
    """The largest share of a population that this many people could all have missed."""
    return 1 - TAIL ** (1 / people) if people > 0 else 1.0


def bounded(value: float, people: float, *spreads: Spread) -> Estimate:
    """A metric between 0 and 1, by the widest of ``spreads`` on the logit scale.

    It also allows for an unseen share of people on whom the detector is wholly wrong, or wholly right. At
    0 or 1, where every variance vanishes, that is the exact bound.
    """
    if not math.isfinite(value):
        return estimate(value)
    value = min(max(value, 0.0), 1.0)
    unseen = unseen_share(people)
    low, high = value * (1 - unseen), value + (1 - value) * unseen
    if 1e-9 < value < 1 - 1e-9:
        margin = max(spread.margin for spread in spreads) / (value * (1 - value))
        low, high = min(low, expit(logit(value) - margin)), max(high, expit(logit(value) + margin))
    return estimate(value, low, high)


def rate(
    hit: np.ndarray, person: np.ndarray, seed: np.ndarray, inflation: float = 1, least_variance: float = 0
) -> Estimate:
    """The share of rows that are hits, with its counts per seed and Clopper and Pearson's interval.

    The interval's size is Kish's effective number of people, as if a person's samples always agreed.
    ``inflation`` multiplies the variance and ``least_variance`` floors it, both by shrinking that size.
    """
    if not len(hit):
        return estimate(math.nan) | {"count": 0, "of": 0}
    seeds = np.count_nonzero(np.bincount(seed))
    samples = np.unique(person * (seed.max() + 1) + seed, return_counts=True)[1]
    people = len(hit) ** 2 / (samples @ samples) / seeds / inflation
    share = hit.mean()
    if least_variance > 0:
        people = min(people, share * (1 - share) / least_variance)
    hits, misses = share * people, (1 - share) * people
    low = betaincinv(hits, misses + 1, TAIL) if hits else 0.0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses else 1.0
    return estimate(share, low, high) | {"count": _tidy(hit.sum() / seeds), "of": _tidy(len(hit) / seeds)}


def _tidy(count: float) -> float:
    return int(count) if count == int(count) else round(float(count), 2)


def predictive_values(sensitivity: Estimate, specificity: Estimate, prevalence: float) -> dict[str, Estimate]:
    """PPV and NPV by Bayes' rule. Both rise with both rates, so their ends are taken at the rates' ends."""
    found, cleared = (
        np.array([each[end] for end in ("value", "low", "high")], float)
        for each in (sensitivity, specificity)
    )
    with np.errstate(invalid="ignore"):
        ppv = prevalence * found / (prevalence * found + (1 - prevalence) * (1 - cleared))
        npv = (1 - prevalence) * cleared / ((1 - prevalence) * cleared + prevalence * (1 - found))
    return {"ppv": estimate(*ppv), "npv": estimate(*npv)}


def support(controls: int, specificity: float) -> dict[str, Any]:
    """The specificity that so many controls can set on average, and can show with 95% confidence."""
    return {
        "controls": controls,
        "needed_to_set": math.ceil(round(specificity / (1 - specificity), 9)),
        "needed_to_show": math.ceil(math.log(2 * TAIL) / math.log(specificity)),
        "can_set": controls / (controls + 1),
        "can_show": (2 * TAIL) ** (1 / controls) if controls else 0.0,
    }
