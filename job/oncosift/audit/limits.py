"""``printed-limits``: assay limits that differ between the classes, usually because their plates do."""

import numpy as np

from oncosift.audit.alone import NOTABLE_AUC, as_clues, auc_alone, by_ridge, side_by_side
from oncosift.audit.chance import beyond_chance, combined, count_chance, normal_chance
from oncosift.audit.finding import Declared, Finding, listed
from oncosift.audit.people import People, first_rows
from oncosift.cohort import ABOVE, BELOW, Cohort, Columns

ADVICE = {
    "harmonise": "Models do not see them: each column is clipped to its tightest limits. Plates may differ "
    "in other ways too, so name the plate under data.batch if it is known.",
    "as-printed": "With data.censored: as-printed, models learn from them and the AUC is inflated. "
    "Set it to harmonise.",
}


def printed_limits(cohort: Cohort, people: People, declared: Declared) -> list[Finding]:
    chances, places = {}, {}
    for block, owners, rows in first_rows(cohort, people):
        for j in np.flatnonzero(block.censored.any(axis=0)):
            cells = block.values[rows, j], block.censored[rows, j], people.y[owners]
            if tests := [p for side in (BELOW, ABOVE) for p in _limit_chances(*cells, side)]:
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


def _limit_chances(values: np.ndarray, flags: np.ndarray, y: np.ndarray, side: int) -> list[float]:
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


def _limit_clues(block: Columns, j: int, owners: np.ndarray, rows: np.ndarray, people: int) -> np.ndarray:
    """Each person's printed limit, as levels and as a rank."""
    limits = np.full(people, np.nan)
    limits[owners] = np.where(block.censored[rows, j] != 0, block.values[rows, j], np.nan)
    return np.hstack([as_clues(limits, categorical=True), as_clues(limits, categorical=False)])
