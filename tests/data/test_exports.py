"""Real exports load through the example specs alone."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from oncosift.data.dataset import View, read_dataset
from oncosift.spec import load_spec
from tests.cohorts import published
from tests.data.files import cohort, column, write

EXAMPLES = Path(__file__).parents[2] / "configs" / "formats"


def example(folder, name, *files, overrides=()):
    for file in files:
        shutil.copy(published(f"formats/{file}"), folder)
    dataset = read_dataset(load_spec(shutil.copy(EXAMPLES / f"{name}.yaml", folder), overrides).data)
    return dataset, dataset.cohort(View())


def cell(read, sample, name):
    return column(read.table, name)[read.ids.tolist().index(sample)]


def test_olink(tmp_path):
    write(tmp_path, "olink_samples.csv", "SampleID,Diagnosis\nA1,Healthy\nA2,Ovary\n")
    rows = [
        "SampleID;Index;OlinkID;Assay;PlateID;QC_Warning;LOD;NPX",
        "A1;1;OID1;IL6;P1;PASS;0,5;1,25",
        "A1;1;OID2;IL6;P1;WARN;0,7;9,5",
        "A2;2;OID1;IL6;P2;Pass;0,5;-0,125",
        "A2;2;OID2;IL6;P2;Pass;0,7;3,125",
        "CONTROL_1;3;OID1;IL6;P1;PASS;0,5;1",
        "CONTROL_1;3;OID1;IL6;P2;PASS;0,5;2",
    ]
    write(tmp_path, "olink_npx.csv", "\n".join(rows))
    dataset, read = example(tmp_path, "olink")
    assert read.features == ("OID1", "OID2")
    assert (column(read.table, "OID1"), column(read.table, "OID2")) == ([1.25, -0.125], [None, 3.125])
    assert dataset.notes["PlateID"].tolist() == ["P1", "P2"]
    assert dataset.flow["files"][1]["rows_filtered"] == 3


def test_maxquant(tmp_path):
    write(tmp_path, "maxquant_samples.csv", "sample,group\nAC381,case\nAC386_b,case\nUT822,control\n")
    dataset, read = example(tmp_path, "maxquant", "maxquant_proteinGroups.txt")
    source = pd.read_csv(tmp_path / "maxquant_proteinGroups.txt", sep="\t", index_col="Protein IDs")
    source = source[
        source[["Reverse", "Potential contaminant", "Only identified by site"]].isna().all(axis=1)
    ]
    assert sorted(read.features) == sorted(source.index)
    for sample in read.ids:
        expected = [value or None for value in source[f"LFQ intensity {sample}"]]
        assert [cell(read, sample, name) for name in source.index] == expected
    assert dataset.flow["unmatched"] == 7


def test_diann(tmp_path):
    _, read = example(tmp_path, "diann", "diann_metadata.xlsx", "diann_pg_matrix.tsv")
    assert (len(read), read.y.sum(), len(read.features)) == (20, 11, 10)
    serpin = "A0A024R6I7;A0A0G2JRN3"
    assert [cell(read, sample, serpin) for sample in ("S1", "S3", "S7", "S20")] == [
        None,
        4524910,
        6236010,
        None,
    ]


def test_maf(tmp_path):
    files = "tcga_laml.maf.gz", "tcga_laml_annot.tsv"
    whole = ["data.sets.0.unless={}", 'data.sets.0.columns="*"']
    assert len(example(tmp_path, "maf", *files)[1].sets[0].columns.names) == 4
    dataset, read = example(tmp_path, "maf", overrides=whole)
    assert [dataset.flow["files"][1][key] for key in ("rows", "samples")] == [2207, 193]
    assert dataset.flow["read"] == 200
    assert dataset.flow["files"][1]["empty"] == 7
    one = read.take(read.ids == "TCGA-AB-2988").sets[0].columns
    row = column(one, "Hugo_Symbol").index("ABCA10")
    assert (column(one, "i_TumorVAF_WU")[row], column(one, "Chromosome")[row]) == (45.66, 17)


def test_journal_supplement(tmp_path):
    dataset, read = example(
        tmp_path, "supplement", "cristiano2019_tableS7.csv", overrides=['data.features="*"']
    )
    assert (dataset.flow["read"], read.y.sum()) == (423, 208)
    assert cell(read, "CGCRC291", "Fraction of Reads Mapped to Mitochondrial Genome") == 0.000484
    assert cell(read, "CGCRC292", "Detected using DELFI (98% specificity)") == "N"
    fraction = next(name for name in read.features if name.startswith("Mutant"))
    assert [cell(read, sample, fraction) for sample in ("CGCRC291", "CGCRC296", "CGST77")] == [
        0.2285,
        None,
        None,
    ]
    assert (read.table.censored[:, read.table.position[fraction]] == -1).sum() == 43


@pytest.mark.parametrize("order", [(6, 5, 4), (4, 5, 6)])
def test_the_three_cancerseek_tables_join_unedited(order):
    tables = [{"path": str(published(f"cohorts/cancerseek/table{k}.csv"))} for k in order]
    tables[order.index(4)]["id"] = "Plasma sample ID #"
    read = cohort(*tables, id="Sample ID #", label={"column": "Tumor type", "negative": "Normal"})
    assert (len(read), read.y.sum()) == (1817, 1005)
    names = "CEA (pg/ml)", "AFP (pg/ml)", "Ω score", "Age", "Sex"
    assert [cell(read, "CRC 456 PLS 1", name) for name in names] == [5902.4, 715.308, 2.45, 59, "Female"]
    assert [(read.table.censored == side).sum() for side in (-1, 1)] == [14353, 45]
