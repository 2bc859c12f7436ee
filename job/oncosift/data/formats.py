"""Delimited text as rows of text."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from oncosift import storage
from oncosift.data.limits import check_limit
from oncosift.data.names import listing
from oncosift.data.settings import File
from oncosift.errors import InputError

CELL = "\x1f"
"""ASCII's unit separator. A row is one string with this between its cells, which Arrow splits in bulk."""
Rows = Iterator[str]

HEAD_ROWS = 200
"""How far down a header is looked for."""
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)

csv.field_size_limit(2**24)  # MaxQuant lists every spectrum of a protein in one cell


def suffix(file: File) -> str:
    return PurePosixPath(file.path).suffix.lower()


def damaged(file: File, error: Exception) -> InputError:
    return InputError(
        f"{file.path} is damaged, or is not the {suffix(file)} file that its name says ({error}). "
        "Export it again, or correct its name."
    )


def text_rows(file: File) -> tuple[Rows, str]:
    """The rows, and what parts their cells."""
    content = storage.read_input(file.path)
    lines = _lines(file, content)
    head = list(islice(lines, 50))
    delimiter = {"tab": "\t", "space": " "}.get(file.delimiter or "", file.delimiter) or _delimiter(head)
    if delimiter != " ":  # which may pad
        check_limit(file.path, content.count(delimiter.encode()), "cells")
    return _split(file, chain(head, lines), delimiter), delimiter


def _unzip(stream: io.BytesIO) -> Any:
    archive = zipfile.ZipFile(stream)
    members = [name for name in archive.namelist() if not name.startswith("__MACOSX") and name[-1] != "/"]
    if len(members) != 1:
        raise zipfile.BadZipFile(f"it must hold one table, not {listing(members)}")
    return archive.open(members[0])


DECOMPRESS: dict[str, Callable[[io.BytesIO], Any]] = {
    ".gz": gzip.open,
    ".bgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _unzip,
    ".zst": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}


def _lines(file: File, content: bytes) -> Iterator[str]:
    stream = io.BytesIO(content)
    encoding = "utf-8-sig" if file.encoding == "utf-8" else file.encoding
    try:
        plain = DECOMPRESS[suffix(file)](stream) if suffix(file) in DECOMPRESS else stream
        yield from io.TextIOWrapper(plain, encoding)
    except UnicodeError:
        raise InputError(
            f"{file.path} is not {file.encoding.upper()} text. Save it as UTF-8, or set 'encoding' beside "
            "its path: cp1252 for Excel's CSV, utf-16 for its Unicode text."
        ) from None
    except DAMAGE as error:
        raise damaged(file, error) from None


def _delimiter(lines: list[str]) -> str:
    """Tabs if most rows have them, else the mark that gives the most rows one length."""

    def lengths(delimiter: str) -> list[int]:
        return [
            len(row) for row in csv.reader((line[:200_000] for line in lines), delimiter=delimiter) if row
        ]

    def agreement(delimiter: str) -> int:
        return max(Counter(length for length in lengths(delimiter) if length > 1).values(), default=0)

    tabbed = [length > 1 for length in lengths("\t")]
    if 2 * sum(tabbed) > len(tabbed):
        return "\t"
    return max("\t;,|", key=agreement)


def _split(file: File, lines: Iterator[str], delimiter: str) -> Rows:
    for count, line in enumerate(lines, 1):
        if '"' not in line and delimiter != " ":
            yield line.removesuffix("\n").replace(delimiter, CELL)
            continue
        # The reader takes further lines while a quote is open, and fails on the None after the last.
        rest: Iterator[Any] = chain([line], lines, [None])
        try:
            yield CELL.join(next(csv.reader(rest, delimiter=delimiter, skipinitialspace=True)))
        except csv.Error:
            raise InputError(
                f"{file.path}: a quote opens in row {count} and never closes. Close or remove it."
            ) from None
