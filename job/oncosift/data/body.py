"""Telling a table's rows of data from the notes that people type among them."""

import re

import numpy as np
import pandas as pd

from oncosift.data.cells import Cells

NOTE_MARKS = re.compile(r"^\W|: |\.$")
TOTALS = re.compile(r"((grand )?totals?|sum|mean|average|median):?", re.IGNORECASE)
ROUNDING = 0.005


def is_body(cells: Cells, key_column: int, key_name: str, samples: bool) -> np.ndarray:
    """False for an empty row, a repeated header, a row of units or totals, a heading and a footnote.

    The key column names the rows, which are ``samples`` or else features or variants.
    """
    filled = cells.filled
    count = filled.sum(axis=1)
    if not count.any():
        return count > 0
    has_numbers = (filled & ~cells.is_word).any(axis=1)
    keys, key_of_row = cells[:, key_column].distinct()
    words = np.array([len(key.split()) for key in keys])[key_of_row]
    marked = np.array([bool(NOTE_MARKS.search(key)) for key in keys])[key_of_row]
    repeats = np.array([key == key_name != "" for key in keys])[key_of_row]
    totals = np.array([bool(TOTALS.fullmatch(key)) for key in keys])[key_of_row] & has_numbers
    if totals.any() and not samples:  # a feature may be called Mean
        totals[totals] = _sum_up_the_others(cells, totals)
    full = count >= max(np.median(count[count > 0]), min(2, count.max()))
    ordinary = full & has_numbers if (full & has_numbers).any() else full
    # A note is a sentence where an id should be; its commas may have spread it over a few cells.
    spare_words = words - words[ordinary].max()
    marked &= (spare_words > 0) | ~marked[ordinary].any()
    sentence = (spare_words > 2) & (marked | ((words > 4) & ~has_numbers))
    heading = (count == 1) & (spare_words > 0) & (samples | (words > 3))
    nameless = (words == 0) & ((count <= 1) | (~has_numbers & has_numbers.any()))
    return ~(repeats | totals | nameless | sentence | heading | (marked & ~has_numbers & ~full))


def _sum_up_the_others(cells: Cells, named: np.ndarray) -> list[bool]:
    """For each ``named`` row, whether most of its numbers are the sum, mean or median of the other rows."""
    numbers = cells.values.copy()
    numbers[cells.is_word] = cells.meanings()[1]
    table = pd.DataFrame(numbers)

    def sums_up(row: int) -> bool:
        own = numbers[row]
        return any(
            2 * np.isclose(own, others.agg(how), rtol=ROUNDING).sum() > np.isfinite(own).sum()
            for others in (table[~named], table.drop(row))
            for how in ("sum", "mean", "median")
        )

    return [sums_up(row) for row in np.flatnonzero(named).tolist()]
