"""A cohort's files joined on the sample's id."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from oncosift.cohort import Columns, SampleSet
from oncosift.data.aside import is_free_text
from oncosift.data.cells import Cells
from oncosift.data.columns import Types, as_text, read_columns, side_by_side
from oncosift.data.limits import check_limit
from oncosift.data.names import Names, fold, listing, reading_order
from oncosift.data.settings import Files
from oncosift.data.shapes import Frame, read_frame
from oncosift.errors import InputError

log = logging.getLogger(__name__)


class Joined:
    """``ids`` are the samples that all tables have, in the first one's order. Files count from 0."""

    def __init__(self, tables: Sequence[Frame], sets: Sequence[Frame]) -> None:
        self.tables, self.sets, self.frames = tables, sets, [*tables, *sets]
        self.ids = tables[0].ids
        for frame in self.frames[1:]:
            _check_spelling(tables[0], frame)
        for frame in tables[1:]:
            self.ids = self.ids[pd.Index(self.ids).isin(frame.ids)]
        if not len(self.ids):
            raise InputError(f"No sample is in all of {listing(f.path for f in tables)}. Check their ids.")
        for frame in self.frames:
            if unmatched := sorted(set(frame.ids) - set(self.ids)):
                log.warning("%s: left out, as another table lacks them: %s.", frame.path, listing(unmatched))
        self.places: dict[str, list[tuple[int, int]]] = {}
        for file, frame in enumerate(self.frames):
            for position, name in enumerate(frame.names):
                if name:
                    self.places.setdefault(name, []).append((file, position))
        self.names = Names(self.places, ", ".join(frame.path for frame in self.frames))
        self.scalars = Names(
            (name for name in self.places if self.file_of(name) < len(tables)),
            ", ".join(frame.path for frame in tables),
        )

    def file_of(self, name: str) -> int:
        """The first file that holds the column."""
        return self.places[name][0][0]

    def column(self, name: str, ids: np.ndarray) -> Cells:
        """From the first table that holds it."""
        file, position = self.places[name][0]
        return self.frames[file].cells[_rows(self.frames[file], ids), position]

    def check_copies(self, name: str, ids: np.ndarray) -> None:
        """Where tables repeat a column, later copies may be blank but must not say anything else."""
        (first, _), *copies = self.places[name]
        for file, position in copies:
            if file >= len(self.tables):
                continue
            other = self.frames[file]
            ours, theirs = as_text(self.column(name, ids)), as_text(other.cells[_rows(other, ids), position])
            for k in np.flatnonzero((ours != theirs) & (theirs != "")):
                if fold(ours[k]) != fold(theirs[k]):
                    detail = f": sample {ids[k]!r} has {ours[k]!r} and {theirs[k]!r}"
                    raise _clash(name, self.frames[first], other, detail)

    def table(self, names: Mapping[str, str], ids: np.ndarray, types: Types) -> Columns:
        """Columns by file and then by name. ``names`` maps each wanted name to its spelling here."""
        parts = []
        for file, frame in enumerate(self.tables):
            here = {name: own for name, own in names.items() if self.file_of(own) == file}
            parts.append(read_columns(frame, _rows(frame, ids), self._positions(here, file), types))
        columns = side_by_side(parts)
        for name, own in names.items():
            if len(self.places[own]) > 1 and not is_free_text(columns, name):
                self.check_copies(own, ids)
        return columns

    def sample_set(self, file: int, names: Mapping[str, str], ids: np.ndarray, types: Types) -> SampleSet:
        """The wanted columns that the set in ``file`` holds."""
        frame = self.frames[file]
        sample = pd.Index(ids).get_indexer(frame.ids)
        rows = np.flatnonzero(sample >= 0)
        rows = rows[np.argsort(sample[rows], kind="stable")]
        sizes = np.bincount(sample[rows], minlength=len(ids))
        check_limit(frame.path, sizes.max(initial=0), "rows for one sample")
        columns = read_columns(frame, rows, self._positions(names, file), types)
        return SampleSet(columns, np.concatenate([[0], np.cumsum(sizes)]))

    def check_distinct(self, features: Collection[str]) -> None:
        """A feature of a set cannot share its name with any other column."""
        for name in features:
            first, last = self.places[name][0], self.places[name][-1]
            if first != last and last[0] >= len(self.tables):
                raise _clash(name, self.frames[first[0]], self.frames[last[0]], "")

    def account(self, ids: np.ndarray) -> dict[str, Any]:
        """What became of each file's samples; ``ids`` are those that were kept."""
        files = []
        for file, frame in enumerate(self.frames):
            samples = pd.Index(frame.ids).unique()
            files.append(
                {
                    "file": frame.path.rpartition("/")[2],
                    "kind": "table" if file < len(self.tables) else "set",
                    "samples": len(samples),
                    "rows_filtered": frame.filtered,
                    "unmatched": len(samples.difference(self.ids)),
                }
            )
            if file >= len(self.tables):
                files[-1] |= {"rows": len(frame.ids), "empty": int((~pd.Index(ids).isin(samples)).sum())}
        read = len(set().union(*(frame.ids for frame in self.tables)))
        return {"read": read, "unmatched": read - len(self.ids), "files": files}

    def _positions(self, names: Mapping[str, str], file: int) -> dict[str, int]:
        ordered = sorted(names, key=reading_order)
        return {name: j for name in ordered for held, j in self.places[names[name]][::-1] if held == file}


def join_files(files: Files, id_column: str, roles: Sequence[str]) -> Joined:
    tables = [read_frame(file, id_column, roles) for file in files.tables]
    return Joined(tables, [read_frame(file, id_column, roles) for file in files.sets])


def in_canonical_order(rows: SampleSet) -> SampleSet:
    """Each sample's rows sorted by their content, so that the file's order changes nothing."""
    keys = (*rows.columns.censored.T, *rows.columns.values.T[::-1], rows.sample_of_row)
    return replace(rows, columns=rows.columns.take(np.lexsort(keys)))


def _rows(frame: Frame, ids: np.ndarray) -> np.ndarray:
    return pd.Index(frame.ids).get_indexer(ids)


def _clash(name: str, first: Frame, second: Frame, detail: str) -> InputError:
    if first is second:
        return InputError(
            f"{first.path}: two columns are named {name!r}{detail}. Rename one, or list it under data.ignore."
        )
    return InputError(
        f"{first.path} and {second.path} each have their own column {name!r}{detail}. "
        "Give one file a 'prefix', choose its 'columns', or list the column under data.ignore."
    )


def _check_spelling(first: Frame, other: Frame) -> None:
    """Refuse ids that were meant to match: a spreadsheet turns 007 into 7, and pandas 7 into 7.0."""

    def loose(sample: str) -> str:
        return re.sub(r"^0+|\.0$", "", sample.casefold())

    ours, theirs = set(first.ids), set(other.ids)
    alone = {loose(sample): sample for sample in ours - theirs}
    for sample in sorted(theirs - ours):
        if loose(sample) in alone:
            raise InputError(
                f"{other.path} has the id {sample!r} where {first.path} has {alone[loose(sample)]!r}. "
                "Write each id the same way in every file."
            )
    if theirs and not ours & theirs:
        raise InputError(
            f"{other.path} shares no id with {first.path}: it has {listing(sorted(theirs), 3)} against "
            f"{listing(sorted(ours), 3)}. Set 'id' beside its path to the column that matches."
        )
