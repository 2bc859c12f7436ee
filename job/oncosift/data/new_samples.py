"""Reading the samples that a locked model is to score, with no spec at hand."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from oncosift.cohort import Cohort, Columns
from oncosift.data import labels
from oncosift.data.join import Joined
from oncosift.data.names import Names
from oncosift.data.schema import Schema
from oncosift.data.settings import Data, File, SetTable, Table
from oncosift.data.shapes import Frame, read_frame
from oncosift.errors import InputError
from oncosift.settings import Label

log = logging.getLogger(__name__)

# These describe one saved copy of a file, not the way in which the lab lays out its results.
PARTICULAR = {"path", "header", "delimiter", "columns"}


def layout(data: Data, cohort: Cohort, panel: Sequence[str], label: Label) -> dict[str, Any]:
    """What ``read_new_samples`` needs, as JSON."""

    def described(file: File) -> dict[str, Any]:
        # A filter on a table of samples chose the training cohort; new samples are all to be scored.
        chose_samples = isinstance(file, Table) and file.shape == "samples-in-rows"
        dropped = PARTICULAR | ({"where", "unless"} if chose_samples else set())
        return file.model_dump(mode="json", exclude=dropped, exclude_defaults=True)

    return {
        "id": data.id,
        "label": label.model_dump(mode="json"),
        "tables": [described(file) for file in data.tables],
        "sets": [described(file) for file in data.sets],
        "schema": asdict(Schema.of(cohort, panel)),
    }


def read_new_samples(layout: dict[str, Any], files: Sequence[str]) -> Cohort:
    """The samples in the first file's order, with y -1 where they have no label.

    ``files`` are in the spec's order. Those without a panel column may be left out, and one table with
    samples in rows may stand for all the tables.
    """
    schema, label = Schema(**layout["schema"]), Label.model_validate(layout["label"])
    tables, sets = _read_files(layout, schema, files)
    if not tables:
        if not sets:
            raise InputError("No file holds samples to score. Give the tables, then the sets.")
        log.warning("No table was given, so samples without a row in %s are not scored.", sets[0].path)
        ids = pd.unique(np.concatenate([frame.ids for frame in sets]))
        tables = [Frame(sets[0].path, ids, [], sets[0].cells)]
    joined = Joined(tables, sets)
    ids, y = joined.ids.astype(str), np.full(len(joined.ids), -1, np.int8)
    if column := joined.scalars.find(label.column):
        y = labels.classes(labels.diagnoses(joined.column(column, joined.ids), label), label)
    return schema.fill(Cohort(ids, y, ids, y.astype(str), Columns.of((), np.empty((len(y), 0)))), joined)


def _read_files(
    layout: dict[str, Any], schema: Schema, files: Sequence[str]
) -> tuple[list[Frame], list[Frame]]:
    """Each file is read in the first way that yields a panel column, or else as a list of samples."""
    ways: list[File] = [Table(path="", **each) for each in layout["tables"]]
    ways += [SetTable(path="", **each) for each in layout["sets"]]
    wanted = dict(schema.source)
    tables: list[Frame] = []
    sets: list[Frame] = []
    for place, path in enumerate(files):
        slots = [place] if len(files) == len(ways) else [*sorted(set(wanted.values())), *range(len(ways))]
        tried = [(slot, ways[slot]) for slot in dict.fromkeys(slots)]
        if isinstance(tried[0][1], Table):
            tried.append((0, Table(path="")))
        tried += [(slot, way.model_copy(update={"sheet": None})) for slot, way in tried if way.sheet]
        read: list[tuple[File, Frame]] = []
        errors = []
        for slot, way in tried:
            try:
                frame = read_frame(
                    way.model_copy(update={"path": path}),
                    layout["id"],
                    [layout["label"]["column"]],
                    strict=False,
                )
            except InputError as error:
                errors.append(error)
                continue
            names = Names(frame.names, path)
            is_table = isinstance(way, Table)
            found = [
                n
                for n, s in wanted.items()
                if (n in schema.table if is_table else s == slot) and names.find(n)
            ]
            if found:
                read = [(way, frame)]
                wanted = {name: source for name, source in wanted.items() if name not in found}
                break
            read.append((way, frame))
        if not read or (
            errors
            and not found
            and isinstance(read[0][0], Table)
            and tried[0][1] != read[0][0]
            and len(files) == len(ways)
        ):
            raise errors[0]
        way, frame = read[0]
        (tables if isinstance(way, Table) else sets).append(frame)
    return tables, sets
