"""What cells mean, and when a column is categories."""

import pytest

from oncosift.errors import InputError
from tests.data.files import column, one_column

MEASURED = [f"{k}.25" for k in range(30)]


def test_censored_cells_keep_their_side_and_limit(tmp_path):
    cells = ["<0.5", ">1,000.5", "*16.4", "**836", "<LOD", "> ULOQ", "≤ 2", "BLQ", "-Inf", "3", "ND"]
    table = one_column(tmp_path, cells)
    assert column(table, "x") == [0.5, 1000.5, 16.4, 836, None, None, 2, None, None, 3, None]
    assert table.censored[:, 0].tolist() == [-1, 1, -1, 1, -1, 1, -1, -1, -1, 0, 0]


def test_the_spec_adds_words_for_missing_and_below(tmp_path):
    table = one_column(
        tmp_path, ["-999", "clotted", "ND", "1.5"], file={"missing": [-999, "Clotted"], "below": "nd"}
    )
    assert column(table, "x") == [None, None, None, 1.5]
    assert table.censored[:, 0].tolist() == [0, 0, -1, 0]


@pytest.mark.parametrize(
    "cells",
    [
        [*MEASURED, "haemolysed"],
        ["0", "1"] * 15 + ["haemolysed", "failed"],
        ["0", "1", "1", "haemolysed"],
        MEASURED + ["haemolysed"] * 40,
        ["<0.5", "<0.7"] * 9 + ["haemolysed"],
    ],
)
def test_stray_words_never_make_categories(tmp_path, cells):
    with pytest.raises(
        InputError, match=rf"x.csv: column 'x'.*'haemolysed', row {cells.index('haemolysed') + 2}"
    ):
        one_column(tmp_path, cells)


def test_numbers_with_units_are_not_dropped_as_free_text(tmp_path):
    with pytest.raises(InputError, match=r"'0\.25 ng/ml', row 2"):
        one_column(tmp_path, [f"{cell} ng/ml" for cell in MEASURED])


@pytest.mark.parametrize(
    "cells",
    [
        ["0"] * 9 + ["I", "II", "III"],
        [*map(str, range(1, 9)), "X"] * 2,
        ["Detected"] + ["Not detected"] * 9,
        ["<50", "50-60", ">60"] * 2,
        ["<50", ">=50"] * 2,
    ],
)
def test_columns_of_categories(tmp_path, cells):
    assert column(one_column(tmp_path, cells), "x") == cells


def test_levels_ignore_case_and_codes_can_be_declared(tmp_path):
    assert column(one_column(tmp_path, ["Male", "male", "Male", "F", "?"]), "x") == ["Male"] * 3 + ["F", None]
    assert one_column(tmp_path, ["1", "2.0", "2", "2a"], categorical="x").levels == {"x": ("1", "2", "2a")}


@pytest.mark.parametrize(("delimiter", "cell"), [(";", "1.234"), (";", "1,234"), ("\t", "1,234")])
def test_a_mark_that_reads_two_ways_needs_the_spec(tmp_path, delimiter, cell):
    with pytest.raises(InputError, match=rf"(?s)'{cell}', row 2.*decimal"):
        one_column(tmp_path, [cell, "7"], delimiter)
    for mark in ".,":
        table = one_column(tmp_path, [cell, "7"], delimiter, {"decimal": mark})
        assert column(table, "x") == [1.234 if mark in cell else 1234, 7]


def test_percentages_among_plain_numbers_are_refused(tmp_path):
    with pytest.raises(InputError, match="'5', row 4"):
        one_column(tmp_path, ["3%", "0.4 %", "5", "0"])
