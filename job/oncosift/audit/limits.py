"""``printed-limits``: assay limits that differ between the classes, usually because their plates do."""

import numpy as np

from oncosift.audit.alone import NOTABLE_AUC, as_clues, auc_alone, by_ridge, side_by_side
from oncosift.audit.chance import beyond_chance, combined, count_chance, normal_chance
from oncosift.audit.finding import Declared, Finding, listed
from oncosift.audit.people import People, first_rows
from oncosift.cohort import ABOVE, BELOW, Cohort, Columns

NEIGHBOURS = 25
ADVICE = {
    "harmonise": "Models do not see them: each column is clipped to its tightest limits. Plates may differ "
    "in other ways too, so name the plate under data.batch if it is known.",
    "as-printed": "With data.censored: as-printed, models learn from them and the AUC is inflated. "
    "Set it to harmonise.",
}


def printed_limits(cohort: Cohort, people: People, declared: Declared) -> list[Finding]:
    chances, places = {}, {}
    for block, owners, rows in first_rows(cohort, people):
        for j in np.flatnonzero(block.censored.any(axis=0)).tolist():
            cells = block.values[rows, j], block.censored[rows, j], people.y[owners]
            tests = [
                p for test in (_printed, _unprinted) for side in (BELOW, ABOVE) for p in test(*cells, side)
            ]
            if tests:
                chances[block.names[j]] = min(tests) * len(tests)
                places[block.names[j]] = (block, j, owners, rows)
    if not (columns := beyond_chance(chances)):
        return []
    ranked = sorted(chances, key=chances.__getitem__)
    clues = side_by_side(_limit_clues(*places[name], len(people.y)) for name in ranked)
    auc = auc_alone(clues, people.y, by_ridge)
    message = (
        f"Cases and controls have different printed limits in {listed(columns)}; the limits alone give "
        f"AUC {auc:.2f}. {ADVICE[declared.censored]}"
    )
    return [Finding("printed-limits", columns, auc, False, message)] if auc >= NOTABLE_AUC else []


def _printed(values: np.ndarray, flags: np.ndarray, y: np.ndarray, side: int) -> list[float]:
    """Whether it is which limit is printed, and not how often, that depends on the class.

    A true marker is censored more often in one class. So, as in a log-rank test, the samples printed at a
    limit are compared only with the others known to lie beyond it: all of them had the value to be censored.
    One test is for limits that go with either class, and one for a trend.
    """
    known = ~np.isnan(values) & (flags != -side)
    depth, printed, y = -side * values[known], flags[known] == side, y[known]
    limits, code, drawn = np.unique(depth[printed], return_inverse=True, return_counts=True)
    # A value measured at the very limit was not beyond it.
    total = np.sort(depth[~printed]).searchsorted(limits) + drawn.cumsum()
    hits = np.bincount(code, y[printed])
    cases = np.sort(depth[~printed & (y == 1)]).searchsorted(limits) + hits.cumsum()
    if (total == drawn).all():
        return []
    share = cases / total
    variance = drawn * share * (1 - share) * (total - drawn) / np.maximum(total - 1, 1)
    shared = (drawn > 1) & (variance > 0)
    return [
        combined(count_chance(hits[shared], drawn[shared], cases[shared], total[shared])),
        normal_chance(max(abs((hits - drawn * share).sum()) - 0.5, 0), variance.sum()),
    ]


def _unprinted(values: np.ndarray, flags: np.ndarray, y: np.ndarray, side: int) -> list[float]:
    """Whether ``<LOD`` hides a tighter limit in one class.

    It then leaves a gap: values that only the other class has, between this one's censored cells and its own
    measurements. A true marker's share of cases rises or falls with the value, but has no such hole.
    """
    measured = ~np.isnan(values) & (flags == 0)
    hidden = np.isnan(values) & (flags == side)
    if not hidden.any() or len(np.unique(y[measured])) < 2:
        return []
    depth, classes = -side * values[measured], y[measured]
    starts = [depth[classes == label].min() for label in (0, 1)]
    late = int(np.argmax(starts))
    gap = np.count_nonzero(depth < starts[late])
    beyond = depth > starts[late]
    after = depth[beyond] <= np.sort(depth)[gap : gap + NEIGHBOURS + 1].max()
    flanks = [y[flags == side] == late, classes[beyond][after] == late]
    # Where the other class all but ends in the gap, the marker is simply high in some and absent in the rest.
    overlap = np.count_nonzero(classes[beyond] != late)
    if not 0 < gap <= 2 * overlap or not all(flank.any() for flank in flanks):
        return [1.0]
    return [max(float(count_chance(0, gap, flank.sum(), gap + len(flank))) for flank in flanks)]


def _limit_clues(block: Columns, j: int, owners: np.ndarray, rows: np.ndarray, people: int) -> np.ndarray:
    """Each person's printed limit, as levels and as a rank. ``<LOD`` is a level too."""
    limits = np.full(people, np.nan)
    values, flags = block.values[rows, j], block.censored[rows, j]
    printed = np.where(np.isnan(values), np.copysign(np.inf, flags), values)
    limits[owners] = np.where(flags != 0, printed, np.nan)
    return np.hstack([as_clues(limits, categorical=True), as_clues(limits, categorical=False)])
