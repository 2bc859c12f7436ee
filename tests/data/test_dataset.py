"""Joins, sets, roles, views, the external cohort and the account of samples."""

import pytest

from oncosift.data.dataset import View
from oncosift.errors import InputError
from oncosift.settings import Label
from tests.data.files import CLEAN, cohort, column, dataset, write

ROSTER = """id,dx,person,plate,stage,Age,IL6 [pg/ml],score*,score2,other
S1,lung,p1,A,I,60,1,1,5,yes
S2,healthy,p2,A,,50,2,2,6,no
S3,colon,P1,B,II,70,3,3,7,no
S4,healthy,,B,,40,4,4,8,yes
"""
ROLES = {
    "label": {"column": "dx", "negative": "healthy"},
    "group": "person",
    "batch": "PLATE",
    "subgroups": "stage",
}
VARIANTS = ["S3,TP53,0.2", "S1,KRAS,0.4", "S3,EGFR,0.1", "S3,EGFR,0.05", "S9,ALK,0.3", "S2,,"]


def variants(folder, rows=VARIANTS, name="v.csv"):
    return [{"path": write(folder, name, "\n".join(["id,gene,vaf", *rows])), "item": "gene"}]


def test_every_sample_is_accounted_for(tmp_path):
    first = write(tmp_path, "a.csv", CLEAN + "S5,,5,5\nS6,benign,6,6\nS7,cancer,7,7\n")
    second = write(tmp_path, "b.csv", "tube,c\n" + "".join(f"S{k},{k}\n" for k in (8, 6, 5, 4, 3, 2, 1)))
    label = {"column": "dx", "positive": "cancer", "negative": "healthy"}
    read = dataset(first, {"path": second, "id": "tube"}, label=label, sets=variants(tmp_path))
    counts = [read.flow[key] for key in ("read", "unmatched", "unlabelled", "left_out", "cases", "controls")]
    assert counts == [8, 2, 1, 1, 2, 2]
    assert [file["unmatched"] for file in read.flow["files"]] == [1, 1, 1]
    assert read.design.y.tolist() == [1, 0, 1, 0, -1]
    assert column(read.cohort(View()).table, "c") == [1, 2, 3, 4]
    assert read.cohort(View()).source == {"a": 0, "b": 0, "c": 1, "gene": 2, "vaf": 2}
    assert read.origin("c") == second


def test_a_set_may_be_empty_and_its_order_changes_nothing(tmp_path):
    table = write(tmp_path, "t.csv", CLEAN)
    read = cohort(table, sets=variants(tmp_path))
    assert read.sets[0].offsets.tolist() == [0, 1, 1, 4, 4]
    assert column(read.sets[0].columns, "gene") == ["KRAS", "EGFR", "EGFR", "TP53"]
    assert cohort(table, sets=variants(tmp_path, VARIANTS[::-1])).digest() == read.digest()
    assert cohort(table, sets=variants(tmp_path), ignore="gene").sets[0].item is None
    assert cohort(table, sets=variants(tmp_path, [])).sets[0].offsets.tolist() == [0] * 5


def test_roles_are_kept_from_the_model(tmp_path):
    other = View(Label(column="other", positive=("yes",)))
    read = dataset(
        write(tmp_path, "t.csv", ROSTER), **ROLES, demographics="ag*", stratify=["stage"], views=[other]
    )
    assert read.cohort(View()).features == ("Age", "IL6 [pg/ml]", "score2", "score*")
    assert read.cohort(other).y.tolist() == [1, 0, 0, 1]
    assert len(set(read.design.groups)) == 3
    assert read.design.groups[0] == read.design.groups[2]
    assert [each.split("|")[::2] for each in read.design.strata] == [
        ["lung", "i"],
        ["healthy", ""],
        ["colon", "ii"],
        ["healthy", ""],
    ]
    assert read.notes.loc["S3", ["PLATE", "stage"]].tolist() == ["B", "II"]
    assert column(read.demographics, "Age") == [60, 50, 70, 40]


@pytest.mark.parametrize(
    ("view", "features"),
    [
        (View(features=("score*",)), ("score*",)),
        (View(features=("s*",)), ("score2", "score*")),
        (View(features=("STAGE", "* [pg/ml]")), ("IL6 [pg/ml]", "stage")),
        (View(ignore=("sc*", "none*")), ("Age", "IL6 [pg/ml]")),
        (View(features=("other", "a*")), ("Age", "other")),
    ],
)
def test_names_win_over_globs(tmp_path, view, features):
    read = dataset(write(tmp_path, "t.csv", ROSTER), **ROLES, ignore="other", views=[view])
    assert read.cohort(view).features == features


@pytest.mark.parametrize("key", ["features", "ignore", "keep", "subgroups", "demographics", "group", "batch"])
def test_a_misspelt_column_gets_a_suggestion(tmp_path, key):
    with pytest.raises(InputError, match=rf"'stge', which data.{key} names. Did you mean 'stage'"):
        dataset(write(tmp_path, "t.csv", ROSTER), **ROLES | {key: "stge"})


def test_the_label_cannot_be_asked_for_as_a_feature(tmp_path):
    with pytest.raises(InputError, match="never modelled"):
        cohort(write(tmp_path, "t.csv", CLEAN), features=["a", "dx"])


def test_ignored_columns_hold_anything_and_free_text_is_set_aside(tmp_path):
    rows = "".join(f"S{k},{('cancer', 'no')[k % 2]},{k},{k or 'lost'},tube {k}\n" for k in range(9))
    read = dataset(write(tmp_path, "t.csv", "id,dx,a,b,tube\n" + rows), ignore="b")
    assert read.cohort(View()).features == ("a",)
    assert read.flow["columns_set_aside"] == ["tube"]


def test_tables_may_repeat_a_column_but_not_disagree(tmp_path):
    first = write(tmp_path, "a.csv", CLEAN)
    assert cohort(first, write(tmp_path, "b.csv", CLEAN.replace("10", "10.0"))).features == ("a", "b")
    second = write(tmp_path, "b.csv", CLEAN.replace("10", "11"))
    with pytest.raises(InputError, match=r"column 'b': sample 'S1'.*'prefix'"):
        cohort(first, second)
    assert cohort(first, {"path": second, "prefix": "2 "}).features == ("a", "b", "2 a", "2 b")
    with pytest.raises(InputError, match="column 'dx': sample 'S1'"):
        cohort(first, write(tmp_path, "b.csv", CLEAN.replace("S1,cancer", "S1,healthy")))


@pytest.mark.parametrize(
    ("ids", "message"), [(("7", "12"), "'7' where .* '007'"), (("x", "y"), "shares no id")]
)
def test_ids_that_should_match_are_not_dropped_in_silence(tmp_path, ids, message):
    first = write(tmp_path, "a.csv", "id,dx,a\n007,cancer,1\n12,healthy,2\n")
    with pytest.raises(InputError, match=message):
        cohort(first, sets=variants(tmp_path, [f"{sample},TP53,0.1" for sample in ids]))


def test_an_external_cohort_takes_the_training_features_and_types(tmp_path):
    table = write(tmp_path, "t.csv", CLEAN)

    def external(content):
        files = {"tables": [{"path": write(tmp_path, "e.csv", content)}]}
        files["sets"] = variants(tmp_path, ["E2,tp53,0.9"], "ev.csv")
        return dataset(table, sets=variants(tmp_path), external=files).external(View())

    read = external("B,id,extra,A,dx\n2,E2,x,1,\n4,E1,y,3,Cancer\n")
    assert (read.features, read.y.tolist()) == (("a", "b", "gene", "vaf"), [1, -1])
    assert read.table.values.tolist() == [[3, 4], [1, 2]]
    assert column(read.sets[0].columns, "gene") == ["TP53"]
    assert external("id,a,b\nE2,1,2\n").y.tolist() == [-1]
    for content, message in [
        ("id,a\nE2,1\n", "needs 'b'"),
        ("id,a,b\nE2,1,high\n", "'high', row 2"),
        ("id,a,b,dx\nE2,1,2,1\nE3,1,2,0\n", "external cohort has no case"),
    ]:
        with pytest.raises(InputError, match=message):
            external(content)


def test_none_is_an_answer_in_a_label_or_a_category_but_not_among_numbers(tmp_path):
    read = dataset(
        write(
            tmp_path, "t.csv", ",id,dx,smoking,a\n0,S1,cancer,none,None\n1,S2,None,former,2\n2,S3,NA,none,3\n"
        )
    )
    table = read.cohort(View()).table
    assert read.design.y.tolist() == [1, 0]
    assert (column(table, "smoking"), column(table, "a")) == (["none", "former"], [None, 2])
    assert read.flow["columns_set_aside"] == ["column 1 (no header)"]
