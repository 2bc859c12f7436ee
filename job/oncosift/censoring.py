"""Cells at an assay's limits. Limits vary by plate, so left as they are they can give the label away."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from oncosift.cohort import ABOVE, BELOW, Columns

Censored = Literal["harmonise", "as-printed"]

RARE_LIMIT_SHARE = 0.01
RARE_LIMIT_COUNT = 3
MIN_MEASURED = 8
SURE_Z, CONTRARY_Z = 3, 2


def most_censored(columns: Columns) -> list[np.ndarray]:
    """Marks for the tenth, and the sixth, of rows with the most censored cells: an unnamed poor plate's."""
    counts = np.count_nonzero(columns.censored, axis=1)
    return [(counts >= np.quantile(counts, 1 - 1 / part)).astype(int) for part in (10, 6) if counts.any()]


def tightest_limit(
    values: np.ndarray, flags: np.ndarray, y: np.ndarray, plates: Sequence[np.ndarray], side: int
) -> float | None:
    """The highest lower limit, or lowest upper one, that more than a few odd samples reach."""
    limits = _limits(values, flags, y, plates, side)
    tightest_first = side * np.sort(side * limits[~np.isnan(limits)])
    needed = max(RARE_LIMIT_COUNT, int(np.ceil(RARE_LIMIT_SHARE * len(values))))
    return float(tightest_first[needed - 1]) if len(tightest_first) >= needed else None


def clip(
    values: np.ndarray,
    flags: np.ndarray,
    floor: float | None,
    ceiling: float | None,
    span: tuple[Any, Any, Any],
    censored: Censored,
) -> np.ndarray:
    """Replace censored cells so that their printed limits say nothing. ``span``: lowest, median, highest."""
    low = span[0] if floor is None else floor
    high = span[2] if ceiling is None else ceiling
    end = np.where(flags == BELOW, low, high)
    if censored == "as-printed":
        return np.where((flags != 0) & np.isnan(values), end, values)
    # A limit on the far side of the median, such as a diluted sample's, does not place the value.
    odd = ((flags == BELOW) & (values > max(low, span[1]))) | (
        (flags == ABOVE) & (values < min(high, span[1]))
    )
    return np.where(odd, np.nan, np.clip(np.where(flags != 0, end, values), low, high))


def _limits(
    values: np.ndarray, flags: np.ndarray, y: np.ndarray, plates: Sequence[np.ndarray], side: int
) -> np.ndarray:
    """One side's limits. Where none is printed (``<LOD``), the tightest that the values allow stands in.

    ``plates`` are ways to number the rows so that those with one number may share a limit, as a class may.
    """
    limits, hidden = values.copy(), (flags == side) & np.isnan(values)
    measured = (flags == 0) & ~np.isnan(values)
    if hidden.any() and measured.sum() >= MIN_MEASURED:
        depth = -side * values[measured]
        stand_in = _reach_of_hidden_limits(depth, y[measured], y[hidden])
        for group in (y, *plates):
            last = np.full(group.max() + 1, np.nan)
            np.fmin.at(last, group[measured], depth)
            last[np.bincount(group[measured], minlength=len(last)) < MIN_MEASURED] = np.nan
            stand_in = np.fmax(stand_in, last[group[hidden]])
        limits[hidden] = -side * stand_in
    return limits[flags == side]


def _reach_of_hidden_limits(depth: np.ndarray, y: np.ndarray, hidden_y: np.ndarray) -> float:
    """How far into the measured values, which rise with ``depth``, limits that vary by plate may reach.

    Limits spread about their mean pass as many measured values as they hide. They need not be feared (NaN)
    where those values behave like a marker's: a class that is censored more often because it is low is also
    common among them, whereas one that only had higher limits is scarce there.
    """
    edge = np.sort(depth)[min(len(hidden_y), len(depth) // 2)]
    near, far = y[depth <= edge], y[depth > edge]
    lean = np.sign(hidden_y.mean() - y.mean())
    agreement = lean * _excess_of_cases(near, far)
    survives = lean * _excess_of_cases(np.concatenate([hidden_y, near]), far) > SURE_Z
    return np.nan if agreement > (-CONTRARY_Z if survives else 0) else float(edge)


def _excess_of_cases(first: np.ndarray, second: np.ndarray) -> float:
    """The z of two groups' shares of cases."""
    share = np.concatenate([first, second]).mean()
    if not len(second) or share in (0, 1):
        return 0.0
    return (first.mean() - second.mean()) / np.sqrt(share * (1 - share) * (1 / len(first) + 1 / len(second)))
