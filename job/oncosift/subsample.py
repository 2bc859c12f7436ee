"""Smaller training sets, for steps whose cost must stop growing."""

import numpy as np

from oncosift.inputs import Labelled
from oncosift.seeds import Seed

LEAST_SAMPLES = 400
SEARCH_SAMPLES, SEARCH_ROWS = 2500, 100_000
# A sample's sets are outsize beyond this many rows, and this many times its class's ninth decile.
OUTSIZE_ROWS, OUTSIZE_FACTOR = 100, 4


def capped(data: Labelled, most: int, seed: Seed) -> Labelled:
    """At most ``most`` samples. The rarer class is thinned only to half of those."""
    if len(data) <= most:
        return data
    order = (seed / "subsample").rng().permutation(len(data))
    controls, cases = (order[data.y[order] == label] for label in (0, 1))
    cases = cases[: max(most // 2, most - len(controls))]
    return data.take(np.sort(np.concatenate([controls[: most - len(cases)], cases])))


def capped_rows(data: Labelled, most: int, seed: Seed) -> Labelled:
    """Few enough samples that their sets hold about ``most`` rows, but at least LEAST_SAMPLES."""
    rows = int(data.inputs.set_rows.sum())
    return data if rows <= most else capped(data, max(LEAST_SAMPLES, len(data) * most // rows), seed)


def searchable(data: Labelled, seed: Seed) -> Labelled:
    """As much as a search needs to tell its trials apart. The locked model is fitted on everything."""
    return capped_rows(capped(data, SEARCH_SAMPLES, seed), SEARCH_ROWS, seed)


def without_outsize(data: Labelled) -> Labelled:
    """Attention is quadratic, so one hypermutated person can cost more than all the others together."""
    rows = data.inputs.set_rows
    usual = {label: np.quantile(rows[data.y == label], 0.9, method="higher") for label in np.unique(data.y)}
    kept = rows <= np.maximum(OUTSIZE_ROWS, [OUTSIZE_FACTOR * usual[label] for label in data.y])
    return data if kept.all() else data.take(np.flatnonzero(kept))
