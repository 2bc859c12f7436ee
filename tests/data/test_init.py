"""``oncosift init`` writes a spec that reads."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from oncosift.cli import oncosift
from oncosift.data.dataset import View, read_dataset
from oncosift.errors import InputError
from oncosift.spec import load_spec
from tests.cohorts import published

RNG = np.random.default_rng(0)
SHEET = pd.DataFrame(
    {"Sample ID": [f"{k:03d}" for k in RNG.permutation(40)], "Group": ["Lung", "Healthy"] * 20}
)
MARKERS = pd.DataFrame(RNG.normal(size=(40, 3)).round(3), SHEET["Sample ID"], ["CEA", "IL6: [x]*", "#no"])


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(*arguments):
    done = CliRunner().invoke(oncosift, ["init", *map(str, arguments)], catch_exceptions=False)
    data = load_spec(done.stdout.strip()).data
    return data, read_dataset(data).cohort(View())


def test_each_column_gets_a_role():
    table = SHEET.join(MARKERS, on="Sample ID").assign(
        Patient=[f"P{k // 4}-{k % 2}" for k in range(40)],
        Age=RNG.integers(40, 80, 40),
        Stage=["I", "", "II", ""] * 10,
        Plate=["A"] * 20 + ["B"] * 20,
        treated=[1, 0] * 20,
        order=range(40),
        CRP=["clotted", *RNG.random(39)],
        PSA=["4 to 5", *RNG.random(39)],
        draw_date=44_600 + RNG.integers(0, 300, 40),
    )
    table.to_csv("t.csv")
    data, read = init("t.csv", "--out", "specs/lung.yaml")
    assert (data.id, data.label.column, data.label.negative) == ("Sample ID", "Group", ("Healthy",))
    assert (data.group, data.batch, data.subgroups, data.demographics) == (
        "Patient",
        "Plate",
        ("Stage",),
        ("Age",),
    )
    assert set(data.ignore) == {"treated", "order", "PSA", "draw_date"}
    assert data.tables[0].missing == ("clotted",)
    assert set(read.features) == {"Age", "CRP", *MARKERS}


@pytest.mark.parametrize("word", ["saturated", "> upper limit", "< LOD (rerun)", "Too high", "healthy"])
def test_a_word_that_says_something_is_not_proposed_as_missing(word):
    SHEET.join(MARKERS, on="Sample ID").assign(CRP=[word, *RNG.random(39)]).to_csv("t.csv")
    data, read = init("t.csv")
    assert (data.tables[0].missing, data.ignore, len(read)) == ((), ("CRP",), 40)


@pytest.mark.parametrize("shape", ["samples-in-rows", "features-in-rows", "long"])
def test_shapes_and_sets_are_recognised(shape):
    SHEET.to_excel("sheet.xlsx", index=False)
    long = MARKERS.melt(var_name="Assay", value_name="NPX", ignore_index=False).assign(LOD=0.5)
    {"samples-in-rows": MARKERS, "features-in-rows": MARKERS.T.add_prefix("LFQ "), "long": long}[
        shape
    ].to_csv("m.csv")
    rows = pd.DataFrame({"barcode": ["001", "001", "002"], "Gene": ["TP53", "KRAS", "TP53"], "vaf": 0.5})
    rows.to_csv("v.csv", index=False)
    data, read = init("m.csv", "v.csv", "sheet.xlsx")
    assert (data.tables[1].shape, data.sets[0].item) == (shape, "Gene")
    assert (len(read), set(read.features)) == (40, {"Gene", "vaf", *MARKERS})


def test_one_long_file_and_an_id_without_a_header():
    wide = SHEET.join(MARKERS, on="Sample ID")
    wide.melt(list(SHEET), var_name="marker").to_csv("long.csv", index=False)
    wide.set_index("Sample ID").rename_axis(None).to_csv("wide.csv")
    assert init("long.csv")[1].digest() == init("wide.csv", "--out", "wide.yaml")[1].digest()


def test_it_never_overwrites_and_asks_when_it_cannot_tell(tmp_path):
    MARKERS.assign(arm=["x", "y"] * 20).to_csv("t.csv")
    with pytest.raises(InputError, match="--label"):
        init("t.csv")
    assert init("t.csv", "--label", "ARM")[0].label.column == "arm"
    (tmp_path / "spec.yaml").write_text("mine")
    with pytest.raises(InputError, match="exists"):
        init("t.csv", "--label", "arm")
    assert (tmp_path / "spec.yaml").read_text() == "mine"


def test_the_cancerseek_tables():
    data, read = init(*(published(f"cohorts/cancerseek/table{k}.csv") for k in (4, 5, 6)))
    assert (len(read), read.y.sum(), data.label.column) == (1817, 1005, "Tumor type")
    assert not [name for name in read.features if "CancerSEEK" in name or "Stage" in name or "ID" in name]
