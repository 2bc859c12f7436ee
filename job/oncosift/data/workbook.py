"""A spreadsheet's table as rows of text."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import chain, islice
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from oncosift import storage
from oncosift.data.formats import CELL, DAMAGE, HEAD_ROWS, Rows, damaged, suffix
from oncosift.data.names import Names, fold, listing
from oncosift.data.numerals import number_text
from oncosift.data.settings import File
from oncosift.errors import InputError

EXCEL = (".xlsx", ".xlsm")
WORKBOOKS = (*EXCEL, ".xls", ".xlsb", ".ods")
ZEROS_FORMAT = re.compile(rb'formatCode="00+"')


def workbook_rows(file: File, key: str | None) -> Rows:
    """The sheet that the spec names, or the only one with the column ``key``."""
    content = storage.read_input(file.path)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        load = cache(partial(book.get_sheet_by_name, load_merged_cells=False))
        name = _sheet_name(file, book, load, key)
        padded = _padded_ids(content, name) if suffix(file) in EXCEL else {}
        for place, row in enumerate(_rows(load(name))):
            for column, text in padded.get(place, ()):
                row[column] = text
            yield CELL.join(row)
    except (CalamineError, *DAMAGE, KeyError, SyntaxError) as error:  # the last two are openpyxl's
        if "limit exceeded" in str(error):
            raise InputError(
                f"{file.path}: a sheet is too large ({error}). "
                "Clear any stray cell far from the table (Ctrl+End finds it), or save the table as CSV."
            ) from None
        raise damaged(file, error) from None


def _sheet_name(
    file: File, book: CalamineWorkbook, load: Callable[[str], CalamineSheet], key: str | None
) -> str:
    if file.sheet:
        if found := Names(book.sheet_names, file.path).find(file.sheet):
            return found
        raise InputError(
            f"{file.path} has no sheet {file.sheet!r}. Set 'sheet' to: {listing(book.sheet_names)}."
        )

    def tables(column: str | None) -> Iterator[str]:
        for sheet in book.sheets_metadata:
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible):
                rows = (row for row in islice(_rows(load(sheet.name)), HEAD_ROWS) if sum(map(bool, row)) > 1)
                if any(column is None or fold(column) in map(fold, row) for row in rows):
                    yield sheet.name

    keyed = list(tables(key))
    if len(keyed) > 1:
        raise InputError(f"{file.path} has several tables: {listing(keyed)}. Set 'sheet' beside its path.")
    return next(chain(keyed, tables(None), book.sheet_names))


def _rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    """From cell A1, so that messages give the user's own row numbers. An error such as #N/A is empty."""
    if sheet.start:
        margin = [""] * sheet.start[1]
        for row in sheet.iter_rows():
            yield margin + [number_text(cell) if type(cell) is float else str(cell) for cell in row]


def _padded_ids(content: bytes, name: str) -> dict[int, list[tuple[int, str]]]:
    """By row, the column and text of each number like 7 that Excel shows as 007.

    Only openpyxl sees a cell's format. It is several times slower, so it reads no workbook without one.
    """
    with ZipFile(io.BytesIO(content)) as parts:
        if not any(ZEROS_FORMAT.search(parts.read(part)) for part in parts.namelist() if "styles" in part):
            return {}
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles
        sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)[name]
    sheet.reset_dimensions()  # some writers state them wrongly
    padded = defaultdict(list)
    for cell in chain.from_iterable(sheet.iter_rows()):
        if type(cell.value) is int and set(cell.number_format) == {"0"}:
            padded[cell.row - 1].append((cell.column - 1, str(cell.value).zfill(len(cell.number_format))))
    return padded
