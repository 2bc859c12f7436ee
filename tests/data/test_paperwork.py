"""Dates, notes and totals are not markers, however they are written."""

import datetime
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oncosift.data.settings import Table
from oncosift.data.shapes import read_frame
from oncosift.errors import InputError
from tests.data.files import CLEAN, cohort, column, dataset, delimited, one_column, write

DAYS = [datetime.date(2022, 3, 1) + datetime.timedelta(7 * (k % 4)) for k in range(24)]
SERIALS = [(day - datetime.date(1899, 12, 30)).days for day in DAYS]
FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y-%m-%d 09:30:00"]


def table(folder, name, cells):
    rows = [[f"S{k}", ("cancer", "healthy")[k % 2], k / 7, cell] for k, cell in enumerate(cells)]
    return write(folder, "t.csv", delimited([["id", "dx", "a", name], *rows]))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *(("visit", [day.strftime(form) for day in DAYS]) for form in FORMS),
        ("visit", SERIALS),
        ("draw_date", [serial + 0.375 for serial in SERIALS]),
        ("CollectionDate", [day.strftime("%Y%m%d") for day in DAYS]),
        ("timestamp", [day.strftime("%Y%m%d093000") for day in DAYS]),
        ("DOB", [serial - 25_000 for serial in SERIALS]),
        ("Lab notes", ["", "on chemotherapy", "", ""] * 6),
    ],
)
def test_paperwork_is_modelled_only_when_named(tmp_path, name, cells):
    path = table(tmp_path, name, cells)
    assert cohort(path).features == ("a",)
    assert dataset(path).flow["columns_set_aside"] == [name]
    assert name in cohort(path, features=["*", name]).features


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Age at draw date", range(50, 74)),
        ("reads", range(30_000, 54_000, 1_000)),
        ("intensity", [serial + 0.25 for serial in SERIALS]),
        ("arachidate", [serial + 0.25 for serial in SERIALS]),
        ("reads_received", range(6_000, 30_000, 1_000)),
        ("cfDNA collected (pg)", range(6_000, 30_000, 1_000)),
        ("Reads at draw date", range(100_000, 124_000, 1_000)),
        ("NOTCH1", ["wild type", "mutant"] * 12),
    ],
)
def test_measurements_that_resemble_it_stay(tmp_path, name, cells):
    assert name in cohort(table(tmp_path, name, cells)).features


def test_a_bin_whose_counts_look_like_days_stays_among_its_like(tmp_path):
    bins = [f"bin{j}" for j in range(20)]
    rows = [[f"S{k}", ("cancer", "healthy")[k % 2], *range(k, 80_000, 4_000)] for k in range(24)]
    assert set(cohort(write(tmp_path, "t.csv", delimited([["id", "dx", *bins], *rows]))).features) == set(
        bins
    )


def test_a_sets_dates_are_set_aside(tmp_path):
    rows = write(tmp_path, "v.csv", "id,gene,run\nS1,TP53,2022-03-01\nS2,KRAS,2022-04-01\n")
    read = cohort(write(tmp_path, "t.csv", CLEAN), sets=[{"path": rows, "item": "gene"}])
    assert read.features == ("a", "b", "gene")


def matrix(folder, text):
    return cohort(
        write(folder, "t.csv", CLEAN), {"path": write(folder, "m.csv", text), "shape": "features-in-rows"}
    )


@pytest.mark.parametrize("rows", [*permutations(["Mean,1,2,3,9", "x,4,1,2,2", "Total,5,3,5,11"])])
def test_a_matrix_loses_only_its_true_totals_wherever_they_stand(tmp_path, rows):
    read = matrix(tmp_path, "\n".join(["f,S1,S2,S3,S4", *rows]))
    assert set(read.features) == {"a", "b", "Mean", "x"}


def test_a_matrix_whose_names_are_not_first_is_asked_about(tmp_path):
    with pytest.raises(InputError, match=r"'protein'\. Set 'feature'"):
        matrix(tmp_path, "S1,S2,S3,S4,protein\n1.5,2,3,4,x\n2.5,1,2,2,y\n")


def test_new_samples_keep_the_first_column_as_their_features_names(tmp_path):
    path = write(tmp_path, "m.csv", "entrez,symbol,S1,S2\n7157,TP53,1.5,2\n3845,KRAS,2.5,1\n")
    frame = read_frame(Table(path=path, shape="features-in-rows"), "id", strict=False)
    assert frame.names == ["7157", "3845"]


def test_a_label_with_a_remark_does_not_join_the_other_class(tmp_path):
    labels = ["cancer (second primary)", *["cancer", "healthy"] * 12]
    path = write(
        tmp_path, "t.csv", delimited([["id", "dx", "a"], *([f"S{k}", dx, k] for k, dx in enumerate(labels))])
    )
    with pytest.raises(InputError, match="second primary"):
        cohort(path)


def test_a_full_stop_makes_no_new_level(tmp_path):
    read = one_column(tmp_path, ["Female", "Female.", "Male", "Female"])
    assert column(read, "x") == ["Female", "Female", "Male", "Female"]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.text('ab,;"\n ', max_size=8))
def test_quoted_and_plain_rows_read_alike(tmp_path_factory, inside):
    word = f"x{inside}y"
    read = one_column(
        tmp_path_factory.mktemp("rows"), [word, "plain", "plain", word], file={"delimiter": ","}
    )
    assert column(read, "x") == [" ".join(word.split()), "plain", "plain", " ".join(word.split())]
