"""``missingness``: empty cells that tell the classes apart. A censored cell is not empty."""

from collections.abc import Collection
from itertools import chain

import numpy as np

from oncosift.audit.alone import NOTABLE_AUC, auc_alone, by_ridge, side_by_side
from oncosift.audit.chance import ALPHA, beyond_chance, count_chance, value_chance
from oncosift.audit.finding import Finding, listed
from oncosift.audit.people import People, first_rows
from oncosift.cohort import Cohort


def missingness(cohort: Cohort, people: People, reported: Collection[str]) -> list[Finding]:
    """Looks at each column that is not ``reported`` already, and at each person's count of empty cells."""
    chances: dict[str, float] = {}
    gaps = {}
    for block, owners, rows in first_rows(cohort, people):
        empty, y = (np.isnan(block.values) & (block.censored == 0))[rows], people.y[owners]
        counts = empty.sum(axis=0)
        block_chances = count_chance(empty[y == 1].sum(axis=0), counts, y.sum(), len(y))
        for j in np.flatnonzero((counts > 0) & (counts < len(y))):
            if (name := block.names[j]) not in reported:
                chances[name], gaps[name] = block_chances[j], (owners, empty[:, j])
    if not chances:
        return []

    def clue(name: str) -> np.ndarray:
        """Centred, so that a person with no row in a set is neutral."""
        owners, empty = gaps[name]
        return np.bincount(owners, empty - empty.mean(), len(people.y))[:, None]

    overall = np.zeros(len(people.y))
    for name in chances:
        if name in cohort.table.position:
            overall += gaps[name][1]
    columns = beyond_chance(chances)
    if not columns and value_chance(overall, people.y, categorical=False) >= ALPHA:
        return []
    ranked = sorted(chances, key=chances.__getitem__)
    auc = auc_alone(side_by_side(chain([overall[:, None]], map(clue, ranked))), people.y, by_ridge)
    where = f"in {listed(columns)}" if columns else "across the table"
    message = (
        f"Cases and controls differ in which cells are empty, {where}; that alone gives AUC {auc:.2f}, and "
        "a model can see it through imputed values. Unless empty means undetected, measure both classes "
        "alike or list the columns under data.ignore."
    )
    finding = Finding("missingness", columns or ranked, auc, False, message)
    return [finding] if auc >= NOTABLE_AUC else []
