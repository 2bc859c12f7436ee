"""Deciding whether a column holds amounts or categories, and reading it as such."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from oncosift.cohort import Columns
from oncosift.data.cells import Cells
from oncosift.data.names import fold
from oncosift.data.numerals import Kind, is_missing
from oncosift.data.shapes import Frame
from oncosift.errors import InputError

Types = Mapping[str, Sequence[str] | None]
"""Columns whose type is settled: None for numbers, else the spellings of the levels known so far."""

MIN_WORD_SHARE = 0.2
MAX_CODES = 10
CHROMOSOMES = {*map(str, range(1, 23)), "x", "y", "m", "mt"}
WITH_UNIT = re.compile(r"[-<>]?(\d+[.,]\d+ ?|\d+ )[^\d\s.,/-]\S*")


def categories(column: Cells, known: Sequence[str] = ()) -> tuple[tuple[str, ...], np.ndarray]:
    """The levels and each cell's position in them, or NaN. Spellings that differ in case are one level."""
    texts, position = column.distinct()
    counts = np.bincount(position, minlength=len(texts))
    keys = ["" if is_missing(text) else _level_key(text) for text in texts]
    commonest: dict[str, tuple[int, str]] = {}
    for key, use in zip(keys, zip(counts.tolist(), texts, strict=True), strict=True):
        commonest[key] = max(commonest.get(key, use), use)
    spelling = {_level_key(level): level for level in known}
    code = {key: k for k, key in enumerate(sorted(filter(None, commonest)))}
    codes = np.array([code[key] if key else np.nan for key in keys], float)
    return tuple(spelling.get(key) or commonest[key][1] for key in code), codes[position]


def _level_key(text: str) -> str:
    """Equal for ``Female.`` and ``female``."""
    key = fold(text)
    return key[:-1] if key[-1:] == "." and key[:-1].isalpha() else key


def as_text(column: Cells) -> np.ndarray:
    """Each cell's level, or "" where it is missing."""
    levels, codes = categories(column)
    return np.array([*levels, ""], object)[np.nan_to_num(codes, nan=-1).astype(int)]


def read_columns(frame: Frame, rows: np.ndarray, positions: Mapping[str, int], types: Types) -> Columns:
    """The ``rows`` of the columns at ``positions``, under the names that it gives them."""
    cells = frame.cells[np.ix_(rows, np.array(list(positions.values()), int))]
    as_numbers = np.array([types.get(name) is None for name in positions], bool)
    censored, done = _read_obvious(cells, as_numbers)
    levels = {}
    for j, name in enumerate(positions):
        if done[j]:
            continue
        known = types.get(name)
        column = cells[:, j]
        if known is None:
            kinds, values, sides = _meanings(column)
            if name in types or not _holds_categories(column, kinds):
                if problem := _problem(kinds, values, settled=name in types):
                    wrong, what, fix = problem
                    first = np.flatnonzero(wrong)[rows[wrong].argmin()]
                    raise InputError(
                        f"{frame.path}: column {name!r} has {wrong.sum():,} {what} (first: "
                        f"{column.text()[first][:60]!r}, {frame.place(rows[first])}).\n{fix}"
                    )
                cells.values[:, j], censored[:, j] = values, sides
                continue
        levels[name], cells.values[:, j] = categories(column, known or ())
    return Columns(tuple(positions), cells.values, censored, levels)


def side_by_side(parts: Sequence[Columns]) -> Columns:
    filled = [part for part in parts if part.names] or parts[:1]
    if len(filled) == 1:
        return filled[0]
    return Columns(
        tuple(name for part in parts for name in part.names),
        np.hstack([part.values for part in parts]),
        np.hstack([part.censored for part in parts]),
        {name: levels for part in parts for name, levels in part.levels.items()},
    )


def reordered(columns: Columns, names: Sequence[str]) -> Columns:
    if tuple(names) == columns.names:
        return columns
    order = [columns.position[name] for name in names]
    return replace(
        columns, names=tuple(names), values=columns.values[:, order], censored=columns.censored[:, order]
    )


def _read_obvious(cells: Cells, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Convert in place, all at once, the ``allowed`` columns that hold only numbers, limits and gaps.

    Returns the cells' sides of censoring, and which columns are done.
    """
    rows, columns = np.nonzero(cells.is_word)
    kinds, values, sides = _meanings(cells[rows, columns])
    done = allowed & ((cells.filled & ~cells.is_word).any(axis=0) | ~cells.is_word.any(axis=0))
    done[columns[~np.isin(kinds, (Kind.NUMBER, Kind.LIMIT, Kind.MISSING))]] = False
    taken = done[columns]
    censored = np.zeros(cells.values.shape, np.int8)
    place = rows[taken], columns[taken]
    cells.values[place], censored[place] = values[taken], sides[taken]
    return censored, done


def _meanings(column: Cells) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each cell's kind, value and side of censoring."""
    values, is_word = column.values.copy(), column.is_word
    kinds, sides = np.where(np.isnan(values), Kind.MISSING, Kind.NUMBER), np.zeros(len(values), np.int8)
    kinds[is_word], values[is_word], sides[is_word] = column.meanings()
    return kinds, values, sides


def _holds_categories(column: Cells, kinds: np.ndarray) -> bool:
    """Whether words are the column's nature, as in stages 0, I and II, not accidents among numbers."""
    is_word = kinds == Kind.WORD
    if not is_word.any():
        return _is_two_bands(column, kinds)
    words = column[is_word].distinct()[0]
    numbers = column[np.isin(kinds, (Kind.NUMBER, Kind.PERCENTAGE, Kind.AMBIGUOUS))].distinct()[0]
    if len(numbers) > 2 and {*numbers, *map(fold, words)} <= CHROMOSOMES:
        return True
    if len(words) > MAX_CODES and 2 * sum(bool(WITH_UNIT.fullmatch(word)) for word in words) > len(words):
        return False
    share = is_word.sum() / np.count_nonzero(kinds != Kind.MISSING)
    if not numbers:  # "Detected" beside "Not detected", but not one word among printed limits
        return share >= MIN_WORD_SHARE or not any(map(str.isdigit, "".join(column[~is_word].distinct()[0])))
    whole = all(number.isdigit() for number in numbers)
    return (share >= MIN_WORD_SHARE and len(words) >= max(2, len(numbers))) or (
        share > 0.5 and whole and len(numbers) <= MAX_CODES
    )


def _is_two_bands(column: Cells, kinds: np.ndarray) -> bool:
    """``<50`` and ``>=50`` alone split people in two; they are not an assay's limits."""
    if not np.isin(kinds, (Kind.LIMIT, Kind.MISSING)).all():
        return False
    _, limits, sides = column[kinds == Kind.LIMIT].meanings()
    return len(set(sides)) == 2 and bool((limits == limits[0]).all())


def _problem(kinds: np.ndarray, values: np.ndarray, settled: bool) -> tuple[np.ndarray, str, str] | None:
    """The cells that keep a column from being numbers, what is wrong with them, and the fix."""
    if (wrong := kinds == Kind.AMBIGUOUS).any():
        fix = 'Set decimal: "." or decimal: "," beside the file\'s path.'
        return wrong, "cells whose mark may be for decimals or for thousands", fix
    if (wrong := kinds == Kind.WORD).any():
        fix = "Fix them, or list the words under 'missing' beside the file's path"
        fix += "." if settled else ", or the column under data.ignore or data.categorical."
        return wrong, "cell that is not a number" if wrong.sum() == 1 else "cells that are not numbers", fix
    percent, bare = kinds == Kind.PERCENTAGE, (kinds == Kind.NUMBER) & (values != 0)
    if percent.any() and bare.any():
        fix = "Write the whole column one way: 5% is read as 0.05."
        if percent.sum() < bare.sum():
            return percent, "percentages among plain numbers", fix
        return bare, "plain numbers among percentages", fix
    return None
