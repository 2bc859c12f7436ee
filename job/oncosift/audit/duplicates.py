"""``duplicates``: one sample under several ids, which a model would recognise across a split."""

import hashlib

import numpy as np

from oncosift.audit.chance import ALPHA
from oncosift.audit.finding import Finding
from oncosift.cohort import Cohort, Columns
from oncosift.splits import joined

COMMON = 1 / 3
"""A value that more than this share hold is no evidence: zeros and other defaults go together."""
# Copies that differ in a few columns, such as a tube's number, must share this many rare measurements.
NEAR_COUNT, NEAR_SHARE, MOST_HOLDERS = 5, 0.75, 5
MOST_COLUMNS, MOST_TRIED = 32, 200


def identical_samples(cohort: Cohort) -> list[np.ndarray]:
    """Groups of rows that agree in more detail than unrelated people would."""
    first = joined(np.arange(len(cohort)), [*_exact_copies(cohort), *_near_copies(cohort)])
    return [np.flatnonzero(first == row) for row in np.flatnonzero(np.bincount(first) > 1)]


def identifying_columns(cohort: Cohort) -> list[str]:
    """Some numeric columns whose values mostly differ between samples."""
    table = cohort.table
    numeric = [name for name in table.names if name not in table.levels]
    tried = numeric[:: 1 + len(numeric) // MOST_TRIED]
    distinct = {name: len(np.unique(table.values[:, table.position[name]])) for name in tried}
    return [name for name in tried if distinct[name] > len(cohort) ** 0.75][:MOST_COLUMNS]


def _near_copies(cohort: Cohort) -> np.ndarray:
    """(pairs, 2): rows that agree in most of the identifying columns that they have."""
    table = cohort.table.select(identifying_columns(cohort))
    pairs, rare_cells = [np.empty((0, 2), int)], np.zeros(len(cohort))
    for values, censored in zip(table.values.T, table.censored.T, strict=True):
        _, code, holders = np.unique(values, return_inverse=True, return_counts=True)
        rare = np.flatnonzero((holders[code] <= MOST_HOLDERS) & ~np.isnan(values) & (censored == 0))
        rare_cells[rare] += 1
        rows = rare[np.argsort(code[rare], kind="stable")]
        for gap in range(1, MOST_HOLDERS):
            pairs.append(np.column_stack([rows[:-gap], rows[gap:]])[code[rows[:-gap]] == code[rows[gap:]]])
    found, shared = np.unique(np.vstack(pairs), axis=0, return_counts=True)
    return found[shared >= np.maximum(NEAR_COUNT, NEAR_SHARE * rare_cells[found].max(axis=1))]


def _exact_copies(cohort: Cohort) -> list[np.ndarray]:
    alike: dict[bytes, list[int]] = {}
    for sample in range(len(cohort)):
        alike.setdefault(_fingerprint(cohort, sample), []).append(sample)
    distinct = np.array([rows[0] for rows in alike.values()], int)
    repeated = np.array([len(rows) > 1 for rows in alike.values()])
    if not repeated.any():
        return []
    needed = np.log(len(cohort) ** 2 / 2 / ALPHA)
    evidence = np.zeros(len(distinct))
    for each in cohort.sets:
        taken = each.take(distinct)
        # A variant's columns largely follow from one another, so only the most telling one counts.
        by_row = np.max([_surprise(taken.columns, j) for j in range(len(taken.columns.names))], axis=0)
        evidence += np.bincount(taken.sample_of_row, by_row, len(distinct))
    for j in range(len(cohort.table.names)):
        if (evidence[repeated] > needed).all():
            break
        evidence += _surprise(cohort.table, j, distinct)
    groups = zip(alike.values(), repeated & (evidence > needed), strict=True)
    return [np.array(rows) for rows, identical in groups if identical]


def duplicates(cohort: Cohort) -> list[Finding]:
    groups = identical_samples(cohort)
    if not groups:
        return []
    torn = sum(len(set(cohort.y[rows])) > 1 for rows in groups)
    message = (
        f"{sum(map(len, groups)):,} samples are identical to another under a different id "
        f"(groups: {len(groups):,}; with both a case and a control: {torn:,}). Each group stays on one side "
        "of every split. Remove the copies, unless they are meant."
    )
    return [Finding("duplicates", [], None, False, message)]


def _fingerprint(cohort: Cohort, sample: int) -> bytes:
    digest = hashlib.sha256(_row_bytes(cohort.table, sample, sample + 1))
    for each in cohort.sets:
        rows = _row_bytes(each.columns, *each.offsets[sample : sample + 2])
        digest.update(len(rows).to_bytes(8) + rows)
    return digest.digest()


def _row_bytes(block: Columns, start: int, stop: int) -> bytes:
    """The same for these rows in any order."""
    # NaNs differ in their bits, and so do 0 and −0.
    values = np.add(block.values[start:stop], 0.0, order="C")
    values[np.isnan(values)] = np.inf
    rows = np.hstack([values.view(np.int8), block.censored[start:stop]])
    return b"".join(sorted(map(np.ndarray.tobytes, rows)))


def _surprise(block: Columns, j: int, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Per row, minus the log chance that a stranger has the same value; 0 if missing, censored or common."""
    values = block.values[rows, j]
    measured = ~np.isnan(values) & (block.censored[rows, j] == 0)
    surprise = np.zeros(len(values))
    if (count := np.count_nonzero(measured)) > 1:
        _, code, holders = np.unique(values[measured], return_inverse=True, return_counts=True)
        any_tie = (holders @ (holders - 1) + 2) / (count * (count - 1) + 2)
        share = (holders[code] - 1) / count
        surprise[measured] = np.where(share > COMMON, 0.0, -np.log(np.maximum(share, any_tie)))
    return surprise
