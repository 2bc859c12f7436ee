"""Columns that record a sample's paperwork, which a glob under ``features`` does not pick."""

import re

import numpy as np

from oncosift.cohort import Columns
from oncosift.data.names import fold

MIN_FREE_TEXTS = 20
CAMEL_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
NOTE_NAME = re.compile(r"\b(note|comment|remark)s?$")
DATE_NAME = re.compile(
    r"\b(date|datetime|timestamp|do[bd]|birth(day)?|(birth|draw|sample|collection|visit|run)date)\b"
    r"|^(sample |blood )?(collected|drawn|received)( on| at)?$"
)
WRITTEN_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2}|\d\d?[- ][a-z]{3,9}[- ](\d\d){1,2}"
    r"|[a-z]{3,9} \d\d?,? \d{4})([ t]\d\d?:.*)?"
)
# A spreadsheet counts days from 1900.
YEAR_1914, YEAR_2000, YEAR_2040 = 5_115, 36_526, 51_136
MIN_SERIALS = 20
# From here up lie 20220301, the same with a time, and Unix times.
LEAST_STAMP = 1914_01_01
# More columns of whole numbers about that large are an assay's, such as read counts.
MAX_DATE_COLUMNS = 10


def is_free_text(columns: Columns, name: str) -> bool:
    """Ids and comments: so many levels that few samples share one."""
    levels = len(columns.levels.get(name, ()))
    filled = np.count_nonzero(~np.isnan(columns.values[:, columns.position[name]])) if levels else 0
    return levels >= max(MIN_FREE_TEXTS, filled / 2) or levels == len(columns.values) > 2


def paperwork(columns: Columns, one_row_each: bool = True) -> dict[str, str]:
    """Each such column, with what it is. In a set, many levels are ordinary: they may be its variants."""
    serials, found = _serial_days(columns.values), {}
    for j, name in enumerate(columns.names):
        words, levels = fold(CAMEL_JOINT.sub(" ", name)).replace("_", " "), columns.levels.get(name)
        if levels is None:
            if j in serials or (DATE_NAME.search(words) and _in_a_range_of_dates(columns.values[:, j])):
                found[name] = "a date, written as a number"
        elif _are_dates(levels):
            found[name] = "a date"
        elif NOTE_NAME.search(words):
            found[name] = "notes"
        elif one_row_each and is_free_text(columns, name):
            found[name] = "an id or free text"
    return found


def _are_dates(levels: tuple[str, ...]) -> bool:
    some = levels[:: 1 + len(levels) // 100]
    return 2 * sum(bool(WRITTEN_DATE.fullmatch(fold(level))) for level in some) > len(some)


def _in_a_range_of_dates(values: np.ndarray) -> bool:
    known = values[~np.isnan(values)]
    dated = ((known > YEAR_1914) & (known < YEAR_2040)) | (known > LEAST_STAMP)
    return bool(dated.sum() > 0.9 * len(known))


def _serial_days(values: np.ndarray) -> set[int]:
    """The columns that hold only this century's days, whatever their names."""
    low, high = (each.reduce(values, axis=0, initial=np.nan) for each in (np.fmin, np.fmax))

    def whole(j: int) -> bool:
        known = values[~np.isnan(values[:, j]), j]
        return len(known) >= MIN_SERIALS and not (known % 1).any()

    days = set(filter(whole, np.flatnonzero((low >= YEAR_2000) & (high <= YEAR_2040)).tolist()))
    counts = filter(whole, np.flatnonzero((high > YEAR_1914) & (low < 2 * YEAR_2040)).tolist())
    return days if days and len(list(counts)) <= MAX_DATE_COLUMNS else set()
