"""A cohort written in any form that labs use reads back the same."""

import bz2
import gzip
import io
import lzma
import tempfile
import zipfile
from html import escape
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.files import cohort, delimited, write

HEADER = ["id", "dx", "CA 125 (U/ml)", "Ω score", "vaf", "sex"]
ODD_IDS = ["007", "07", "7", "1.10", "1.1", "2E3", "NA", "CRC 455 PLS 1", "Zoë", "12345678901234567891"]
AMOUNTS = st.none() | st.integers(-(10**10), 10**10).map(lambda k: k / 1000)


@st.composite
def cohorts(draw):
    """Rows under HEADER. The first row's 0.25 shows the decimal mark."""
    ids = draw(
        st.lists(
            st.sampled_from(ODD_IDS) | st.from_regex(r"P[0-9]{1,3}", fullmatch=True),
            min_size=4,
            max_size=9,
            unique=True,
        )
    )
    shares = st.integers(0, 10_000).map(lambda k: k / 10_000)
    return [
        [
            sample,
            ("cancer", "healthy")[k % 2],
            draw(AMOUNTS) if k else 0.25,
            draw(AMOUNTS),
            draw(shares),
            "FM"[k % 3 == 0],
        ]
        for k, sample in enumerate(ids)
    ]


def spelt(rows, number=repr, missing=""):
    return [[missing if c is None else number(c) if isinstance(c, float) else c for c in row] for row in rows]


def text(rows, header=HEADER, number=repr, missing="", **dialect):
    return delimited([header, *spelt(rows, number, missing)], **dialect)


def continental(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


def workbook(rows):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Results")
    for row in [["Table S1"], [], HEADER, *rows]:
        sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def open_document(rows):
    def element(name, content, attributes=""):
        return f"<table:{name}{attributes}>{content}</table:{name}>"

    def cell(value):
        return element("table-cell", f"<text:p>{escape(str(value))}</text:p>", ' office:value-type="string"')

    table = "".join(element("table-row", "".join(map(cell, row))) for row in [HEADER, *rows])
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", element("table", table, ' table:name="Results"'))
    return content.getvalue()


def zipped(rows):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("t.csv", text(rows))
    return content.getvalue()


def long(rows):
    cells = [[*row[:2], name, row[j]] for j, name in enumerate(HEADER) for row in rows if j > 1]
    return text(cells[::-1], ["id", "dx", "assay", "result"])


def decorated(rows):
    body = text(rows).splitlines(keepends=True)
    top = ["Table 1. Plasma markers,,,,,\n", "# exported 2024\n", "\n", body[0], ",,U/ml,score,share,\n"]
    notes = ["*Pearson,,,,,\n", "Values were measured twice in each sample of plasma, then averaged\n"]
    return "".join([*top, body[1], ",,,,,\n", "\n", *body[2:], "Mean,0.5,1,2,3,\n", *notes])


FORMS = {
    "tsv": lambda r: ("t.tsv", text(r, delimiter="\t")),
    "gzip": lambda r: ("t.tsv.gz", gzip.compress(text(r, delimiter="\t").encode())),
    "bzip2": lambda r: ("t.csv.bz2", bz2.compress(text(r).encode())),
    "xz": lambda r: ("t.csv.xz", lzma.compress(text(r).encode(), preset=0)),
    "zstd": lambda r: ("t.csv.zst", pa.compress(text(r).encode(), "zstd", asbytes=True)),
    "zip": lambda r: ("t.zip", zipped(r)),
    "excel": lambda r: ("t.xlsx", workbook(r)),
    "open document": lambda r: ("t.ods", open_document(r)),
    "parquet": lambda r: ("t.parquet", pd.DataFrame(r, columns=HEADER).set_index("id").to_parquet()),
    "decimal commas": lambda r: ("t.csv", text(r, number=continental, delimiter=";")),
    "quoted decimal commas": lambda r: ("t.csv", text(r, number=continental)),
    "thousands": lambda r: ("t.csv", text(r, number="{:,}".format)),
    "thin spaces": lambda r: ("t.csv", text(r, number=lambda v: f"{v:,}".replace(",", "\u202f"))),
    "exponents": lambda r: ("t.csv", text(r, number="{:.16E}".format)),
    "windows": lambda r: ("t.csv", "\ufeff" + text(r, lineterminator="\r\n")),
    "encoding": lambda r: ("t.txt", text(r, delimiter="\t").encode("utf-16"), {"encoding": "utf-16"}),
    "titles and footnotes": lambda r: ("t.csv", decorated(r)),
    "stray spaces": lambda r: (
        "t.csv",
        delimited([[f" {c}\u00a0 " for c in row] for row in [HEADER, *spelt(r)]]),
    ),
    "line break in a header": lambda r: ("t.csv", text(r, [name.replace(" ", " \n") for name in HEADER])),
    "letter case": lambda r: (
        "t.csv",
        text([[x[0], x[1].title(), *x[2:]] for x in r], ["ID", "Dx", *HEADER[2:]]),
    ),
    "words for missing": lambda r: (
        "t.csv",
        text(r, missing=("NA", "n/a", "-", "#N/A", "ND", "NaN")[len(r) % 6]),
    ),
    "percentages": lambda r: ("t.csv", text([[*x[:4], f"{x[4]:.2%}", x[5]] for x in r])),
    "row numbers": lambda r: ("t.csv", text([[k, *x] for k, x in enumerate(r)], ["", *HEADER])),
    "pandas row numbers": lambda r: (
        "t.csv",
        text([[k, *x] for k, x in enumerate(r)], ["Unnamed: 0", *HEADER]),
    ),
    "R row names": lambda r: ("t.tsv", text([[k, *x] for k, x in enumerate(r)], delimiter="\t")),
    "reversed": lambda r: ("t.csv", text([x[::-1] for x in r[::-1]], HEADER[::-1])),
    "features in rows": lambda r: (
        "t.csv",
        delimited(zip(HEADER, *spelt(r), strict=True)),
        {"shape": "features-in-rows"},
    ),
    "long": lambda r: ("t.csv", long(r), {"shape": "long", "feature": "assay", "value": "result"}),
}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=10)
@given(rows=cohorts())
def test_each_form_reads_back_the_same(form, rows):
    name, content, *keys = FORMS[form](rows)
    with tempfile.TemporaryDirectory() as folder:
        read = cohort({"path": write(Path(folder), name, content)} | dict(*keys))
        clean = cohort(write(Path(folder), "clean.csv", text(rows)))
    rows = sorted(rows, key=lambda row: row[0])
    assert read.ids.tolist() == [row[0] for row in rows]
    assert read.y.tolist() == [row[1] == "cancer" for row in rows]
    expected = np.array([[row[2], row[5] == "M", row[4], row[3]] for row in rows], float)
    np.testing.assert_array_equal(read.table.values, expected)
    assert read.digest() == clean.digest()


def test_a_table_longer_than_a_block_keeps_its_words(tmp_path, monkeypatch):
    rows = [[f"P{k}", ("cancer", "healthy")[k % 2], k / 8, f"<{k}", None, "FM"[k > 30]] for k in range(50)]
    path = write(tmp_path, "t.csv", text(rows))
    whole = cohort(path)
    monkeypatch.setattr("oncosift.data.grid.BLOCK_CELLS", 20)
    assert cohort(path).digest() == whole.digest()
