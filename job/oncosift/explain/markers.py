"""Cases against controls on single markers: Mann-Whitney tests, and densities for violin plots."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.stats import false_discovery_control, mannwhitneyu

from oncosift.cohort import Cohort, Columns
from oncosift.preprocess import Number
from oncosift.stats.subgroups import LEAST_PEOPLE

TESTED = 24
GRID = 48
# The grid stops short of the extremes, which are single people's values.
SPAN = (0.02, 0.98)
SKEWED = 4


def marker_tests(cohort: Cohort, features: Sequence[str]) -> list[dict[str, Any]]:
    """The first ``features`` with more than two numbers, on one value per person and class.

    They were chosen on these same samples, so ``q`` counts every numeric column as a test.
    """
    table = cohort.table
    numeric = [name for name in features if name in table.position and name not in table.levels]
    unit = 2 * np.unique(cohort.groups, return_inverse=True)[1] + cohort.y
    rows = []
    for name in numeric[:TESTED]:
        values = _harmonised(table, name, cohort.y)
        known = np.isfinite(values) & (cohort.y >= 0)
        units, of_sample = np.unique(unit[known], return_inverse=True)
        means = np.bincount(of_sample, values[known]) / np.bincount(of_sample)
        cases, controls = means[units % 2 == 1], means[units % 2 == 0]
        if min(len(cases), len(controls)) >= LEAST_PEOPLE and len(np.unique(means)) > 2:
            u, p = mannwhitneyu(cases, controls)
            test = {"u": float(u), "p": float(p), "auc": float(u / len(cases) / len(controls))}
            rows.append({"feature": name, **test, **_violins(cases, controls)})
    untested = np.ones(len(table.names) - len(table.levels) - len(rows))
    q = false_discovery_control([*(row["p"] for row in rows), *untested])
    return [row | {"q": float(each)} for row, each in zip(rows, q, strict=False)]


def _harmonised(table: Columns, name: str, y: np.ndarray) -> np.ndarray:
    """Values in the user's units, clipped so that printed assay limits cannot make a difference."""
    j = table.position[name]
    if not table.censored[:, j].any():
        return table.values[:, j]
    rule = Number.fit(table, name, 0, "harmonise", y)
    return np.interp(rule.encode(table, "harmonise")[:, 0], rule.scores, rule.knots)


def _violins(cases: np.ndarray, controls: np.ndarray) -> dict[str, Any]:
    """Each class's density on one grid, which is even in the logarithm for a skewed, positive marker."""
    both = np.concatenate([cases, controls])
    low, median, high = np.quantile(both, [SPAN[0], 0.5, SPAN[1]])
    log = bool(both.min() > 0 and high - median > SKEWED * (median - low))
    scale = np.log10 if log else np.asarray
    edges = np.histogram_bin_edges([], GRID, tuple(scale([low, high])))
    centres = (edges[1:] + edges[:-1]) / 2

    def violin(values: np.ndarray) -> dict[str, Any]:
        counts = np.histogram(scale(values), edges)[0].astype(float)
        # Scott's bandwidth, in grid steps.
        width = (
            np.clip(scale(values), edges[0], edges[-1]).std() * len(values) ** -0.2 / (edges[1] - edges[0])
        )
        density = gaussian_filter1d(counts, max(width, 1.0)) / len(values)
        quartiles = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
        return {"people": len(values), "quartiles": quartiles, "density": density.round(5).tolist()}

    grid = [float(f"{each:.6g}") for each in (10**centres if log else centres)]
    return {"log": log, "grid": grid, "cases": violin(cases), "controls": violin(controls)}
