"""The bulk of a wide table, recognised all at once so that the checks by column can pass over it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from oncosift.audit.people import FEW_VALUES, People
from oncosift.cohort import Cohort

BLOCK_CELLS = 500_000


@dataclass(frozen=True)
class Plain:
    """The table's continuous columns in which the classes overlap and that neither class could fill alone.

    ``repeats`` gives, for each, how many samples have its commonest value.
    """

    repeats: Mapping[str, int]
    smaller_class: int

    @classmethod
    def of(cls, cohort: Cohort, people: People) -> "Plain":
        table, repeats = cohort.table, {}
        step = 1 + BLOCK_CELLS // max(len(cohort), 1)
        for start in range(0, len(table.names), step) if people.sizes.all() else ():
            block = slice(start, start + step)
            values, censored = table.values[:, block], table.censored[:, block] != 0
            filled = (censored | ~np.isnan(values))[people.first].sum(axis=0)
            measured = np.where(censored, np.nan, values)
            distinct, commonest = _ties(measured)
            plain = (distinct > FEW_VALUES) & (filled > people.sizes.max()) & _overlap(measured, cohort.y)
            for name, count, is_plain in zip(table.names[block], commonest.tolist(), plain, strict=True):
                if is_plain and name not in table.levels:
                    repeats[name] = count
        return cls(repeats, int(people.sizes.min()))

    def without_a_value_in(self, share: float) -> set[str]:
        """Those in which no one value could cover this share of a class."""
        least = max(share * self.smaller_class - 1e-9, 2)
        return {name for name, count in self.repeats.items() if count < least}


def _ties(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per column, the number of distinct values and the count of the commonest, NaNs aside."""
    ordered = np.sort(np.ascontiguousarray(values.T), axis=1)
    starts = np.ones(ordered.shape, bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    place = np.arange(len(values), dtype=np.int32)
    run_start = np.maximum.accumulate(starts * place, axis=1)
    return (starts & ~np.isnan(ordered)).sum(axis=1), (place - run_start).max(axis=1) + 1


def _overlap(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    controls, cases = values[y == 0], values[y == 1]
    highest, lowest = np.fmax.reduce, np.fmin.reduce
    return (highest(controls) >= lowest(cases)) & (highest(cases) >= lowest(controls))
