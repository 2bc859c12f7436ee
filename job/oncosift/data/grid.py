"""The table inside a file: its header and body, without titles, footnotes and empty rows."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from oncosift import storage
from oncosift.data import formats
from oncosift.data.body import is_body
from oncosift.data.cells import Cells, Vocabulary
from oncosift.data.formats import CELL
from oncosift.data.limits import check_limit
from oncosift.data.names import Names, clean, fold
from oncosift.data.numerals import Notation, number_text
from oncosift.data.settings import File
from oncosift.data.workbook import WORKBOOKS, workbook_rows
from oncosift.errors import InputError

BLOCK_CELLS = 250_000
# What pandas and readr write over a column that had no header.
STAND_IN_HEADER = re.compile(r"Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.\d+")


@dataclass(frozen=True)
class Grid:
    """``header`` is "" where a column has none; ``rows`` gives each row's number in the file, from 1.

    ``notes`` say where each skipped row below the header was, and how it began.
    """

    path: str
    header: list[str]
    cells: Cells
    rows: np.ndarray
    notes: Sequence[str] = ()

    @cached_property
    def names(self) -> Names:
        return Names(self.header, self.path)

    def position(self, name: str, key: str) -> int:
        return self.header.index(self.names.require(name, key))

    def take(self, rows: np.ndarray) -> "Grid":
        return self if rows.all() else replace(self, cells=self.cells[rows], rows=self.rows[rows])


def read_grid(file: File, key: str | None, verbatim: Collection[str] = (), samples: bool = False) -> Grid:
    """``key`` is the column that names the rows (None: the first), which with ``samples`` are samples.

    In it and in the ``verbatim`` columns, ``1.10`` and ``2E3`` are names and not numbers.
    """
    if formats.suffix(file) in (".parquet", ".pq"):
        return _read_parquet(file, key, verbatim, samples)
    if formats.suffix(file) in WORKBOOKS:
        rows, delimiter = workbook_rows(file, key), ""
    else:
        rows, delimiter = formats.text_rows(file)
    first_rows = list(islice(rows, 1))
    check_limit(file.path, sum(row.count(CELL) + 1 for row in first_rows), "columns")
    first_rows += islice(rows, max(formats.HEAD_ROWS, file.header or 0))
    head = [row.split(CELL) for row in first_rows]
    top = _header_row(file, head, key)
    header = _header(head[top], head[top + 1 :], delimiter)
    check_limit(file.path, len(header), "columns")
    key_column, as_text = _text_columns(file, header, key, verbatim)
    del head
    parts: list[Cells] = []
    lengths: list[int] = []
    for texts in _blocks(chain(first_rows[top + 1 :], rows), len(header), lengths):
        check_limit(file.path, len(lengths) * len(header), "cells")
        if samples:
            check_limit(file.path, len(lengths) - lengths.count(0), "samples")
        vocabulary = parts[0].vocabulary if parts else Vocabulary(Notation.of(texts, delimiter, file.decimal))
        parts.append(vocabulary.encode(texts, as_text))
    grid = Grid(file.path, header, Cells.stack(parts), top + 2 + np.arange(len(lengths)))
    del parts
    grid, body = _body(grid, key_column, samples)
    if delimiter:
        _check_lengths(grid, np.array(lengths)[body], delimiter)
    return grid


def _header_row(file: File, head: list[list[str]], key: str | None) -> int:
    filled = [sum(map(bool, map(str.strip, row))) for row in head]
    if not any(filled):
        raise InputError(f"{file.path} is empty. It needs a row of column names, then the data.")
    if file.header:
        if not any(filled[file.header - 1 : file.header]):
            raise InputError(f"{file.path}: row {file.header} is empty. Correct 'header', or remove it.")
        return file.header - 1
    usual = np.percentile([count for count in filled if count], 75)
    wide = [k for k, count in enumerate(filled) if count > usual / 2 or count == usual - 1 > 0]
    wide = [k for k in wide if not re.match(r"#[# ]|sep=", head[k][0])] + wide
    if key:
        named = (k for k in chain(wide, range(len(head))) if fold(key) in map(fold, head[k]))
        return next(named, wide[0])
    return wide[0]


def _header(row: list[str], below: list[list[str]], delimiter: str) -> list[str]:
    header = ["" if STAND_IN_HEADER.fullmatch(name) else name for name in map(clean, row)]
    below = [each for each in below if len(each) > 1]
    # R writes no header over its row names.
    if (
        delimiter
        and below
        and {len(each) for each in below} == {len(row) + 1}
        and any(r[-1].strip() for r in below)
    ):
        return ["", *header]
    return header


def _text_columns(
    file: File, header: list[str], key: str | None, verbatim: Collection[str]
) -> tuple[int, np.ndarray]:
    names = Names(header, file.path)
    if key is not None and names.find(key) is None:
        raise InputError(
            f"{names.absent(key, 'the spec')} If the file has its own name for it or another layout, "
            "set 'id', 'shape', 'delimiter' or 'encoding' beside its path."
        )
    key_column = 0 if key is None else header.index(names.require(key, "id"))
    wanted = set(names.exact(verbatim))
    return key_column, np.array([name in wanted or j == key_column for j, name in enumerate(header)])


def _blocks(rows: formats.Rows, width: int, lengths: list[int]) -> Iterator[pa.Array]:
    """Trimmed cells, ``width`` to a row. Each row's own length is added to ``lengths``."""
    block: list[str] = []
    for row in rows:
        length = row.count(CELL) + 1
        if length > width:
            *cells, rest = row.split(CELL, width)
            row, length = CELL.join(cells), length if rest.strip() else width
        lengths.append(length if row else 0)
        block.append(row + CELL * (width - length))
        if len(block) * width >= BLOCK_CELLS:
            yield _cells(block)
            block = []
    yield _cells(block)


def _cells(rows: list[str]) -> pa.Array:
    return pc.utf8_trim_whitespace(pc.split_pattern(pa.array(rows, pa.string()), CELL).flatten())


def _body(grid: Grid, key_column: int, samples: bool) -> tuple[Grid, np.ndarray]:
    """The rows of data, and which they are."""
    is_data = is_body(grid.cells, key_column, grid.header[key_column], samples)
    skipped = np.flatnonzero(~is_data)
    cells = grid.cells[skipped]
    notes = [
        f"row {grid.rows[row]}: {cells[k, filled].text()[0]}"
        for k, (row, filled) in enumerate(zip(skipped, cells.filled, strict=True))
        if filled.any()
    ]
    return replace(grid.take(is_data), notes=notes), is_data


def _check_lengths(grid: Grid, lengths: np.ndarray, delimiter: str) -> None:
    """A row of another length has lost or gained a delimiter, unless its writer drops empty ends."""
    width = max(j + 1 for j, name in enumerate(grid.header) if name or not j)
    short = lengths < width
    keeps_empty_ends = (~short & np.isnan(grid.cells.values[:, width - 1])).any()
    drops_empty_ends = not keeps_empty_ends and (delimiter == "\t" or short.sum() > 1)
    wrong = (lengths > len(grid.header)) | (short & (not drops_empty_ends))
    if wrong.any():
        raise InputError(
            f"{grid.path}: row {grid.rows[wrong][0]} has {lengths[wrong][0]} cells under a header of "
            f"{len(grid.header)}. Complete or remove the row, and quote any cell that holds {delimiter!r}."
        )


def _read_parquet(file: File, key: str | None, verbatim: Collection[str], samples: bool) -> Grid:
    import pyarrow.parquet as pq

    content = storage.read_input(file.path)
    try:
        source = pq.ParquetFile(pa.BufferReader(content))
        header, count = _header(source.schema_arrow.names, [], ""), source.metadata.num_rows
        for size, what in (
            (len(header), "columns"),
            (samples * count, "samples"),
            (count * len(header), "cells"),
        ):
            check_limit(file.path, size, what)
        table = source.read()
    except formats.DAMAGE as error:
        raise formats.damaged(file, error) from None
    del source, content
    key_column, as_text = _text_columns(file, header, key, verbatim)
    columns = (column.to_pandas() for column in table.columns)
    grid = Grid(file.path, header, _typed_cells(columns, count, as_text, file.decimal), np.arange(count) + 1)
    return _body(grid, key_column, samples)[0]


def grid_of(file: File, table: pd.DataFrame, key: str) -> Grid:
    """A data frame under the rules for files, but with every row kept."""
    header = [clean(str(name)) for name in table.columns]
    _, as_text = _text_columns(file, header, key, ())
    cells = _typed_cells((column for _, column in table.items()), len(table), as_text, file.decimal)
    return Grid(file.path, header, cells, np.arange(len(table)) + 1)


def _typed_cells(columns: Iterable[pd.Series], rows: int, as_text: np.ndarray, decimal: str | None) -> Cells:
    notation = Notation.of(pa.array([], pa.string()), "", decimal)
    cells = Cells.empty(len(as_text), rows, Vocabulary(notation)).transposed()
    for j, column in enumerate(columns):
        if column.dtype.kind in "fiu" and not as_text[j]:
            cells.values[:, j] = column.to_numpy(float, na_value=np.nan)
            if not np.isinf(cells.values[:, j]).any():
                continue
        values = column.astype(object).where(column.notna(), "")
        texts = [number_text(float(v)) if isinstance(v, float) else str(v).strip() for v in values]
        cells[:, j : j + 1] = cells.vocabulary.encode(pa.array(texts, pa.string()), as_text[j : j + 1])
    return cells
