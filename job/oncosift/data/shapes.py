"""A file of any shape as samples by columns."""

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from oncosift.data.cells import Cells
from oncosift.data.grid import Grid, read_grid
from oncosift.data.limits import check_limit
from oncosift.data.names import Names, clean, fold, listing
from oncosift.data.numerals import Kind
from oncosift.data.settings import File, SetTable, Table
from oncosift.errors import InputError

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Frame:
    """``ids`` names each row's sample, and ``names`` each column: "" for one that is never used.

    ``rows`` are the rows' numbers in the file, where it has them. ``remarks`` are the columns beside a long
    table's values, such as the plate. ``filtered`` counts the file's rows that its filter removed,
    and ``headerless`` lists the columns, from 1, that hold something under no name.
    """

    path: str
    ids: np.ndarray
    names: list[str]
    cells: Cells
    rows: np.ndarray | None = None
    remarks: tuple[str, ...] = ()
    filtered: int = 0
    headerless: tuple[int, ...] = ()

    def place(self, row: int) -> str:
        sample = f"sample {self.ids[row]!r}"
        return sample if self.rows is None else f"row {self.rows[row]}, {sample}"


def read_frame(file: File, default_id: str, roles: Collection[str] = (), strict: bool = True) -> Frame:
    """``roles`` are the label, person and batch columns, which keep their text and take no prefix.

    Unless ``strict``, the layout is known to be right, and a filter on an absent column is passed over.
    """
    shape = file.shape if isinstance(file, Table) else "set"
    feature = file.feature if isinstance(file, Table) else None
    id_column = default_id if file.id is None else file.id
    key = feature if shape == "features-in-rows" else id_column
    whole = read_grid(file, key, [*roles, *filter(None, [feature])], samples=shape == "samples-in-rows")
    if whole.notes:
        log.info("%s: not read as data: %s.", file.path, listing(whole.notes))
    grid = whole.take(_passes_filter(whole, file, strict))
    frame = frame_of(grid, file, id_column, roles, strict)
    return replace(frame, filtered=len(whole.rows) - len(grid.rows))


def frame_of(
    grid: Grid, file: File, id_column: str, roles: Collection[str] = (), strict: bool = True
) -> Frame:
    if isinstance(file, Table) and file.shape == "features-in-rows":
        frame = _from_features_in_rows(grid, file, strict)
    elif isinstance(file, Table) and file.shape == "long":
        frame = _from_long(grid, file, id_column, roles)
    else:
        frame = _from_rows(grid, id_column, is_set=isinstance(file, SetTable))
    if isinstance(file, Table):
        _check_one_row_each(frame)
    _rewrite(frame.cells, file.missing, "")
    _rewrite(frame.cells, file.below, "<LOD")
    return _named(frame, file, roles)


def _passes_filter(grid: Grid, file: File, strict: bool) -> np.ndarray:
    passes = np.ones(len(grid.rows), bool)
    for key, rules in ("where", file.where), ("unless", file.unless):
        for column, patterns in rules.items():
            if not strict and grid.names.find(column) is None:
                continue
            texts, position = grid.cells[:, grid.position(column, f"'{key}'")].distinct()
            folded = [fold(text) for text in texts]
            matched = set(Names(folded).match(patterns))
            passes &= np.array([text in matched for text in folded], bool)[position] == (key == "where")
            if strict and len(passes) and not passes.any():
                raise InputError(
                    f"{grid.path}: '{key}' leaves no row. Column {column!r} holds {listing(texts)}."
                )
    return passes


def _keys(grid: Grid, position: int, what: str) -> np.ndarray:
    keys = grid.cells[:, position].text()
    if (blank := keys == "").any():
        raise InputError(
            f"{grid.path}: row {grid.rows[blank][0]} has no {what} in column {grid.header[position]!r} "
            f"({blank.sum()} such rows). Fill it in, or skip them with "
            f'unless: {{"{grid.header[position]}": ""}} beside the path.'
        )
    return keys


def _from_rows(grid: Grid, id_column: str, is_set: bool) -> Frame:
    position = grid.position(id_column, "id")
    if is_set and len(grid.header) > 1:
        grid = grid.take(grid.cells.filled.sum(axis=1) > 1)  # an id alone stands for an empty set
    names = ["" if name == grid.header[position] else name for name in grid.header]
    unnamed = [j for j, name in enumerate(grid.header) if not name and j != position]
    headerless = tuple(j + 1 for j in unnamed if grid.cells[:, j].filled.any())
    return Frame(grid.path, _keys(grid, position, "id"), names, grid.cells, grid.rows, headerless=headerless)


def _from_features_in_rows(grid: Grid, file: Table, strict: bool) -> Frame:
    position = 0 if file.feature is None else grid.position(file.feature, "'feature'")
    id_of = {name: name for name in grid.header if name} if not file.samples else {}
    for pattern in file.samples:
        for name in grid.names.match([pattern], "'samples'"):
            id_of[name] = _sample_id(name, clean(pattern))
    columns = [j for j, name in enumerate(grid.header) if name in id_of and j != position]
    if not file.samples:
        annotations = {j for j in columns if _is_annotation(grid.cells[:, j])}
        columns = [j for j in columns if j not in annotations]
        if strict and annotations and not file.feature and not grid.cells[:, 0].holding(Kind.WORD).any():
            raise InputError(
                f"{grid.path}: the first column holds numbers, so the features may be named by it or by "
                f"{grid.header[min(annotations)]!r}. Set 'feature' beside the path."
            )
    ids = np.array([id_of[grid.header[j]] for j in columns], object)
    names = _keys(grid, position, "feature name").tolist()
    return Frame(grid.path, ids, names, grid.cells.transposed()[columns])


def _sample_id(name: str, pattern: str) -> str:
    """``LFQ intensity A1`` under ``LFQ intensity *`` is A1, while ``S1`` under ``S*`` stays S1."""
    before, star, after = pattern.partition("*")
    lead = re.match(r".*[ _./\\:-]|", before)
    assert lead
    if not star or "*" in after or re.search(r"[?\[]", pattern):
        return name
    return name[lead.end() : len(name) - len(after)].strip() or name


def _is_annotation(column: Cells) -> bool:
    """Words alone, as in a column of protein descriptions."""
    if (column.filled & ~column.is_word).any():
        return False
    return set(column.meanings()[0].tolist()) - {Kind.MISSING} == {Kind.WORD}


def _from_long(grid: Grid, file: Table, id_column: str, roles: Collection[str]) -> Frame:
    assert file.feature and file.value
    used = [
        grid.position(*each)
        for each in ((id_column, "id"), (file.feature, "'feature'"), (file.value, "'value'"))
    ]
    sample, ids = pd.factorize(_keys(grid, used[0], "id"))
    feature, names = pd.factorize(_keys(grid, used[1], "feature name"))
    for count, what in (len(ids), "samples"), (len(names), "columns"), (len(ids) * len(names), "cells"):
        check_limit(grid.path, count, what)
    slot = sample * len(names) + feature
    if (again := np.flatnonzero(pd.Index(slot).duplicated())).size:
        row = again[0]
        raise InputError(
            f"{grid.path}: sample {ids[sample[row]]!r} has {names[feature[row]]!r} twice (rows "
            f"{grid.rows[slot == slot[row]][0]} and {grid.rows[row]}). Name a 'feature' column that tells "
            "them apart, or drop rows with 'where' or 'unless'."
        )
    cells = Cells.empty(len(ids), len(names), grid.cells.vocabulary)
    cells[sample, feature] = grid.cells[:, used[2]]
    remarks: dict[str, Cells] = {}
    for j, name in enumerate(grid.header):
        if name and j not in used:
            column, varies = _per_sample(grid.cells[:, j], sample, len(ids))
            if not varies.any():
                remarks[name] = column[:, None]
            elif name in grid.names.exact(roles):
                raise InputError(
                    f"{grid.path}: column {name!r} has two values for sample {ids[sample[varies][0]]!r} "
                    f"(row {grid.rows[varies][0]}). It needs one per sample: correct it, or use 'where'."
                )
    cells = Cells.stack([cells, *remarks.values()], axis=1)
    return Frame(grid.path, np.asarray(ids, object), [*names, *remarks], cells, remarks=tuple(remarks))


def _per_sample(column: Cells, sample: np.ndarray, samples: int) -> tuple[Cells, np.ndarray]:
    """Each sample's value in a long table's column, and the rows that disagree with it."""
    filled = column.filled
    shared = Cells.empty(samples, 1, column.vocabulary)[:, 0]
    shared[sample[filled]] = column[filled]
    texts, position = Cells.stack([shared, column]).distinct()
    level = pd.factorize(np.array([fold(text) for text in texts], object))[0][position]
    return shared, filled & (level[:samples][sample] != level[samples:])


def _check_one_row_each(frame: Frame) -> None:
    if not len(frame.ids):
        raise InputError(f"{frame.path} has no samples. Check the file, and its 'shape' in the spec.")
    again = frame.ids[pd.Index(frame.ids).duplicated()]
    if len(again):
        rows = [] if frame.rows is None else frame.rows[frame.ids == again[0]]
        where = f" (rows {rows[0]} and {rows[1]})" if len(rows) else ""
        raise InputError(
            f"{frame.path}: the id {again[0]!r} is duplicated{where}; {len(set(again))} ids are. "
            "Give each sample its own id and name the person's column in data.group, "
            "or list the file under sets, or give it shape: long."
        )


def _rewrite(cells: Cells, spellings: Collection[str], word: str) -> None:
    """Put ``word`` in place of the cells that say one of ``spellings``, as text or as a number."""
    if not spellings:
        return
    vocabulary, folded = cells.vocabulary, set(map(fold, spellings))
    numbers = [m.value for m in map(vocabulary.notation.meaning, spellings) if m.kind == Kind.NUMBER]
    codes = [code for code, text in enumerate(vocabulary.words) if fold(text) in folded]
    found = ~cells.is_word & np.isin(cells.values, numbers)
    found[cells.is_word] = np.isin(cells.values[cells.is_word], codes)
    cells.values[found], cells.is_word[found] = vocabulary.code(word), True


def _named(frame: Frame, file: File, roles: Collection[str]) -> Frame:
    """With the spec's choice of columns and its prefix."""
    names = Names(filter(None, frame.names), frame.path)
    kept = {name: name for name in names.exact(roles)}
    item = [file.item] if isinstance(file, SetTable) and file.item else []
    chosen = names.match(file.columns, None if file.columns == ("*",) else "'columns'") + names.exact(item)
    renamed = {name: clean(file.prefix + name) for name in chosen} | kept
    return replace(
        frame,
        names=[renamed.get(name, "") for name in frame.names],
        remarks=tuple(renamed[name] for name in frame.remarks if name in renamed),
    )
