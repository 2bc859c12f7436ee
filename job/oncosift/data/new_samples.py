"""Reading the samples that a locked model is to score, with no spec at hand."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from oncosift.cohort import Cohort, Columns
from oncosift.data import labels
from oncosift.data.columns import as_text
from oncosift.data.grid import grid_of
from oncosift.data.join import Joined
from oncosift.data.names import Names, fold
from oncosift.data.schema import Schema
from oncosift.data.settings import Data, File, SetTable, Table
from oncosift.data.shapes import Frame, frame_of, read_frame
from oncosift.errors import InputError
from oncosift.settings import Label

log = logging.getLogger(__name__)

# These describe one saved copy of a file, not the way in which the lab lays out its results.
PARTICULAR = {"path", "header", "delimiter", "columns"}


def layout(
    data: Data, cohort: Cohort, panel: Sequence[str], label: Label, seen: Iterable[str]
) -> dict[str, Any]:
    """What ``read_new_samples`` needs, as JSON. ``seen`` are the training samples' labels."""

    def described(file: File) -> dict[str, Any]:
        # A filter on a table of samples chose the training cohort; new samples are all to be scored.
        chose_samples = isinstance(file, Table) and file.shape == "samples-in-rows"
        dropped = PARTICULAR | ({"where", "unless"} if chose_samples else set())
        return file.model_dump(mode="json", exclude=dropped, exclude_defaults=True)

    return {
        "id": data.id,
        "label": label.model_dump(mode="json"),
        "labels_seen": sorted(set(seen)),
        "group": data.group,
        "tables": [described(file) for file in data.tables],
        "sets": [described(file) for file in data.sets],
        "schema": asdict(Schema.of(cohort, panel)),
    }


def read_new_samples(layout: dict[str, Any], files: Sequence[str]) -> Cohort:
    """The samples in the first file's order, with y -1 where they have no label.

    ``files`` are in the spec's order. Those without a panel column may be left out, and one table with
    samples in rows may stand for all the tables.
    """
    missing = dict(layout["schema"]["source"])
    ways: list[File] = [Table(path="", **each) for each in layout["tables"]]
    ways += [SetTable(path="", **each) for each in layout["sets"]]
    tables: list[Frame] = []
    sets: list[Frame] = []
    for place, path in enumerate(files):
        places = [place] if len(files) == len(ways) else [*sorted(set(missing.values())), *range(len(ways))]
        way, frame, found = _read_file(path, {k: ways[k] for k in places}, layout, missing)
        (tables if isinstance(way, Table) else sets).append(frame)
        missing = {name: source for name, source in missing.items() if name not in found}
    if not tables:
        if not sets:
            raise InputError("No file holds samples to score. Give the tables, then the sets.")
        log.warning("No table was given, so samples without a row in %s are not scored.", sets[0].path)
        ids = pd.unique(np.concatenate([frame.ids for frame in sets]))
        tables = [Frame(sets[0].path, ids, [], sets[0].cells)]
    return _cohort(layout, Joined(tables, sets))


def samples_from_frames(
    layout: dict[str, Any], table: pd.DataFrame, sets: Sequence[pd.DataFrame] = ()
) -> Cohort:
    """From data frames under the panel's names. A table without the id column is named by its index."""
    id_column = layout["id"]

    def read(file: File, rows: pd.DataFrame) -> Frame:
        if Names(map(str, rows.columns)).find(id_column) is None:
            if isinstance(file, Table) and not sets and not rows.index.is_unique:
                rows = rows.reset_index(drop=True)
            if isinstance(file, Table) or rows.index.name == id_column:
                rows = rows.reset_index(names=[id_column])
        return frame_of(grid_of(file, rows, id_column), file, id_column)

    frames = [read(SetTable(path=f"set {k + 1}"), rows) for k, rows in enumerate(sets)]
    return _cohort(layout, Joined([read(Table(path="the table"), _needed(layout, table))], frames))


def _needed(layout: dict[str, Any], table: pd.DataFrame) -> pd.DataFrame:
    """Without the columns that the model does not read, unless one of them may be a misspelt marker."""
    held = pd.Index([fold(str(name)) for name in table.columns])
    markers = set(map(fold, layout["schema"]["table"]))
    roles = {fold(name or "") for name in (layout["id"], layout["label"]["column"], layout["group"])}
    return table.loc[:, held.isin(markers | roles)] if markers <= set(held) else table


def _cohort(layout: dict[str, Any], joined: Joined) -> Cohort:
    schema, label = Schema(**layout["schema"]), Label.model_validate(layout["label"])
    ids, y = joined.ids.astype(str), np.full(len(joined.ids), -1, np.int8)
    if column := joined.scalars.find(label.column):
        values = labels.diagnoses(joined.column(column, joined.ids), label)
        y = labels.classes(labels.without_unseen(values, label, layout["labels_seen"]), label)
    groups = ids
    if layout["group"] and (column := joined.scalars.find(layout["group"])):
        groups = labels.people(as_text(joined.column(column, joined.ids)), ids)
    return schema.fill(Cohort(ids, y, groups, y.astype(str), Columns.of((), np.empty((len(y), 0)))), joined)


def _read_file(
    path: str, ways: Mapping[int, File], layout: dict[str, Any], missing: Mapping[str, int]
) -> tuple[File, Frame, list[str]]:
    """The first reading that yields ``missing`` panel columns, or else the first that works; and those."""
    tried = list(ways.items())
    tried += [(place, way.model_copy(update={"sheet": None})) for place, way in tried if way.sheet]
    if isinstance(tried[0][1], Table):
        tried.append((0, Table(path="")))
    barren, errors = [], []
    for place, way in tried:
        try:
            file = way.model_copy(update={"path": path})
            roles = [name for name in (layout["label"]["column"], layout["group"]) if name]
            frame = read_frame(file, layout["id"], roles, strict=False)
        except InputError as error:
            errors.append(error)
            continue
        own = [name for name, source in missing.items() if source == place]
        wanted = missing.keys() & layout["schema"]["table"] if isinstance(way, Table) else own
        names = Names(frame.names, path)
        if found := [name for name in wanted if names.find(name)]:
            return way, frame, found
        barren.append((way, frame, found))
    if not barren:
        order = "\nGive the files in the spec's order: tables, then sets." * bool(layout["sets"])
        raise InputError(f"{errors[0]}{order}")
    return barren[0]
