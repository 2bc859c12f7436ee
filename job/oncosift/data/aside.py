"""Columns that record a sample's paperwork, which a glob under ``features`` does not pick."""

import re

import numpy as np

from oncosift.cohort import Columns
from oncosift.data.names import fold

MIN_FREE_TEXTS = 20
NOTE_NAME = re.compile(r"\b(note|comment|remark)s?$")
DATE_NAME = re.compile(
    r"\b(date|datetime|timestamp|do[bd]|birth(date|day)?|collected|drawn|received)\b|[a-z]{4}date$"
)
WRITTEN_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2}|\d\d?[- ][a-z]{3,9}[- ](\d\d){1,2}"
    r"|[a-z]{3,9} \d\d?,? \d{4})([ t]\d\d?:.*)?"
)
# A spreadsheet counts days from 1900.
YEAR_1914, YEAR_2000, YEAR_2040 = 5_115, 36_526, 51_136
MIN_SERIALS = 20


def is_free_text(columns: Columns, name: str) -> bool:
    """Ids and comments: so many levels that few samples share one."""
    levels = len(columns.levels.get(name, ()))
    filled = np.count_nonzero(~np.isnan(columns.values[:, columns.position[name]])) if levels else 0
    return levels >= max(MIN_FREE_TEXTS, filled / 2) or levels == len(columns.values) > 2


def paperwork(columns: Columns, one_row_each: bool = True) -> dict[str, str]:
    """Each such column, with what it is. In a set, many levels are ordinary: they may be its variants."""
    head = columns.values[:MIN_SERIALS]
    maybe_serials = np.count_nonzero((head < YEAR_2000) | (head > YEAR_2040), axis=0) == 0
    found = {}
    for j, name in enumerate(columns.names):
        words, levels = fold(name).replace("_", " "), columns.levels.get(name)
        if levels is None:
            named = bool(DATE_NAME.search(words))
            if (named or maybe_serials[j]) and _counts_days(columns.values[:, j], named):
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


def _counts_days(values: np.ndarray, named: bool) -> bool:
    """Under a date's name, any number too large for an age or an interval; else only this century's days."""
    known = values[~np.isnan(values)]
    if named:
        return bool(len(known) and np.median(known) > YEAR_1914)
    return len(known) >= MIN_SERIALS and bool(
        ((known >= YEAR_2000) & (known <= YEAR_2040) & (known % 1 == 0)).all()
    )
