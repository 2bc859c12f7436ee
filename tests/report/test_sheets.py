import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oncosift.report.sheets import csv_bytes


def cells(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "-x"])
def test_a_formula_stays_text_in_a_cell_and_a_header(text):
    assert cells(pd.DataFrame({text: [text, "plain"]})) == [[f"'{text}"], [f"'{text}"], ["plain"]]


@pytest.mark.parametrize("text", ["007", "-1", "+3.5e2", "-", "a=b", "<b>$x$</b>", 'a,"b"', "Ω", "a\r=1"])
def test_other_text_and_numbers_are_unchanged(text):
    assert cells(pd.DataFrame({"id": [text], "score": [-0.25]}))[1] == [text, "-0.25"]


@given(st.lists(st.text("=+-@\t\r\n ,\"'a1", max_size=5), min_size=1))
def test_no_cell_opens_a_formula_or_a_row(texts):
    read = [row[0] for row in cells(pd.DataFrame({"id": texts, "n": 1}))[1:]]
    assert all(cell in (text, f"'{text}") for cell, text in zip(read, texts, strict=True))
    assert not any(cell.lstrip().startswith(("=", "@")) for cell in read)
