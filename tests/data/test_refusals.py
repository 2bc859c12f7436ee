"""A file that cannot be read rightly is refused with its place and the fix."""

import gzip
import io
import zipfile

import openpyxl
import pytest

from oncosift.data import limits
from oncosift.data.folds import read_folds
from oncosift.errors import InputError
from tests.data.files import CLEAN, cohort, write

LONG = {"shape": "long", "feature": "assay", "value": "npx"}


@pytest.mark.parametrize(
    ("name", "content", "keys", "message"),
    [
        ("t.csv", "", {}, "is empty"),
        ("t.csv", "id,dx,a\n", {}, "has no samples"),
        ("t.csv", CLEAN.replace("id,", "ids,"), {}, "Did you mean 'ids'"),
        ("t.csv", CLEAN.replace("S3", "S1"), {}, r"'S1' is duplicated \(rows 2 and 4\)"),
        ("t.csv", CLEAN.replace("S3", ""), {}, "row 4 has no id"),
        ("t.csv", CLEAN.replace("2.5", "2,5"), {}, "row 3 has 5 cells"),
        ("t.csv", CLEAN.replace("2.5,", ""), {}, "row 3 has 3 cells"),
        ("t.csv", CLEAN.replace("20", '"20'), {}, "quote opens in row 3"),
        ("t.csv", CLEAN.replace(",b", ",a"), {}, "two columns are named 'a'"),
        ("t.csv", CLEAN.replace("a,b", "µ,b").encode("cp1252"), {}, "not UTF-8.*'encoding'"),
        ("t.csv", CLEAN.encode("utf-16"), {}, "not UTF-8.*'encoding'"),
        ("t.csv", CLEAN, {"where": {"dx": "x"}}, "'where' leaves no row"),
        ("t.csv", CLEAN, {"columns": ["c"]}, "no column matches 'c'"),
        ("t.csv", CLEAN, {"header": 9}, "row 9 is empty"),
        ("t.csv", CLEAN.replace("cancer", "tumour"), {}, "no sample has the label 'cancer'"),
        ("t.csv", CLEAN.replace("healthy", "cancer"), {}, "no sample is a control"),
        ("t.csv", "id,dx\nS1,cancer\nS2,healthy\n", {}, "no column is left"),
        ("t.csv", "id,dx,assay,npx\nS1,cancer,a,1\nS1,cancer,a,2\n", LONG, "'S1' has 'a' twice"),
        ("t.csv", "id,dx,assay,npx\nS1,cancer,a,1\nS1,healthy,b,2\n", LONG, "'dx' has two values"),
        ("t.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], {}, "damaged"),
        ("t.xlsx", CLEAN, {}, "damaged"),
        ("t.parquet", CLEAN, {}, "damaged"),
        ("t.xls", CLEAN, {}, "damaged"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else str(value)[-25:],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, keys, message):
    with pytest.raises(InputError, match=f"(?s){name}.*{message}"):
        cohort({"path": write(tmp_path, name, content)} | keys)


def test_a_misspelt_label_does_not_become_a_control(tmp_path):
    rows = "".join(f"S{k},{dx},{k}\n" for k, dx in enumerate(["cancer", "healthy"] * 10 + ["cancre"]))
    path = write(tmp_path, "t.csv", "id,dx,a\n" + rows)
    with pytest.raises(InputError, match=r"'cancre'.*misspelling of 'cancer'"):
        cohort(path)
    assert len(cohort(path, label={"column": "dx", "positive": "cancer", "negative": "healthy"})) == 20


def test_a_workbook_with_two_tables_needs_its_sheet(tmp_path):
    book = openpyxl.Workbook()
    for sheet, number in (book.active, 1), (book.create_sheet("Repeat"), 7):
        for row in ["id", "dx", "a"], [number, "cancer", 1], [number + 1, "healthy", 2]:
            sheet.append(row)
    sheet["A2"].number_format = "000"
    book.save(content := io.BytesIO())
    path = write(tmp_path, "t.xlsx", content.getvalue())
    with pytest.raises(InputError, match=r"'Sheet', 'Repeat'.*'sheet'"):
        cohort(path)
    assert cohort({"path": path, "sheet": "repeat"}).ids.tolist() == ["007", "8"]


def test_a_table_away_from_a1_keeps_its_row_numbers_and_padded_ids(tmp_path):
    book = openpyxl.Workbook()
    rows = [["id", "dx", "a"], *([k, ["cancer", "healthy"][k % 2], k / 7] for k in range(30))]
    for row in [[], [], *([None, None, *row] for row in rows)]:
        book.active.append(row)
    book.active["C11"].number_format = "0000"
    book.save(path := tmp_path / "t.xlsx")
    assert "0007" in cohort(str(path)).ids
    book.active["E11"] = "haemolysed"
    book.save(path)
    with pytest.raises(InputError, match=r"'haemolysed', row 11"):
        cohort(str(path))


def test_a_workbook_that_lacks_a_part_is_named_as_damaged(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["id", "dx", "a"])
    book.active["A1"].number_format = "000"
    book.save(content := io.BytesIO())
    with zipfile.ZipFile(content) as whole, zipfile.ZipFile(tmp_path / "t.xlsx", "w") as torn:
        for part in set(whole.namelist()) - {"[Content_Types].xml"}:
            torn.writestr(part, whole.read(part))
    with pytest.raises(InputError, match=r"t.xlsx is damaged"):
        cohort(str(tmp_path / "t.xlsx"))


def test_a_stray_cell_far_from_a_workbooks_table_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", "x"
    book.save(path := tmp_path / "t.xlsx")
    with pytest.raises(InputError, match=r"t.xlsx.*stray cell"):
        cohort(str(path))


@pytest.mark.parametrize("what", limits.LIMITS)
def test_each_limit_is_enforced(tmp_path, monkeypatch, what):
    monkeypatch.setitem(limits.LIMITS, what, 3)
    variants = write(tmp_path, "v.csv", "id,vaf\n" + "S1,0.5\n" * 4)
    with pytest.raises(InputError, match=f"more than 3 {what}"):
        cohort(write(tmp_path, "t.csv", CLEAN), sets=[{"path": variants}])


def test_a_folds_file(tmp_path):
    assert read_folds(write(tmp_path, "f.csv", "Sample;Fold\n007;1.0\n8;b\n")) == {"007": "1", "8": "b"}
    for content, message in ("sample,fold\na,1\nb,\n", "'b' has no fold"), ("id,k\na,1\n", "sample and fold"):
        with pytest.raises(InputError, match=message):
            read_folds(write(tmp_path, "f.csv", content))
