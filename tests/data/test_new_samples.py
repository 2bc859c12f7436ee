"""Files and data frames for a locked model."""

import json

import numpy as np
import pandas as pd
import pytest

from oncosift.data.dataset import View, read_dataset
from oncosift.data.new_samples import layout, read_new_samples, samples_from_frames
from oncosift.errors import InputError
from tests.data.files import block, column, write

ROSTER = "id,dx,sex,split\nS3,cancer,F,train\nS1,healthy,M,train\nS2,cancer,F,train\nS4,healthy,M,test\n"
MATRIX = "protein,S1,S2,S3,S4\nCEA,1,2,3,4\nAFP,5,6,<0.5,8\n"
VARIANTS = "id,gene,vaf\nS1,TP53,0.1\nS3,KRAS,0.3\n"


@pytest.fixture
def files(tmp_path):
    return [write(tmp_path, *each) for each in (("r.csv", ROSTER), ("m.csv", MATRIX), ("v.csv", VARIANTS))]


def stored(files, *panel):
    data = block(
        {"path": files[0], "where": {"split": "train"}},
        {"path": files[1], "shape": "features-in-rows", "prefix": "MS "},
        sets=[{"path": files[2], "item": "gene"}],
    )
    dataset = read_dataset(data)
    seen = dataset.notes[data.label.column]
    text = json.dumps(layout(data, dataset.cohort(View()), panel, data.label, seen))
    assert ".csv" not in text
    return json.loads(text)


def test_the_training_layout_is_read_in_the_first_files_order(files):
    read = read_new_samples(stored(files, "sex", "MS AFP", "gene"), files)
    assert (read.ids.tolist(), read.y.tolist()) == (["S3", "S1", "S2", "S4"], [1, 0, 1, 0])
    assert read.features == ("sex", "MS AFP", "gene")
    assert column(read.table, "MS AFP") == [0.5, 5, 6, 8]
    assert read.table.censored[:, 1].tolist() == [-1, 0, 0, 0]
    assert read.sets[0].offsets.tolist() == [0, 1, 2, 2, 2]


def test_files_without_a_panel_column_may_be_left_out(files):
    alone = read_new_samples(stored(files, "MS CEA"), files[1:2])
    assert (column(alone.table, "MS CEA"), alone.y.tolist()) == ([1, 2, 3, 4], [-1] * 4)
    assert read_new_samples(stored(files, "MS CEA"), files[:2]).y.tolist() == [1, 0, 1, 0]
    assert read_new_samples(stored(files, "vaf"), files[::2]).sets[0].offsets.tolist() == [0, 1, 2, 2, 2]
    assert read_new_samples(stored(files, "vaf"), files[2:]).ids.tolist() == ["S1", "S3"]


def test_one_table_may_hold_the_whole_panel(files, tmp_path):
    merged = write(tmp_path, "new.csv", "note,ms cea,ID,sex\nany thing,9,N2,f\n,,N1,\n")
    none = write(tmp_path, "none.csv", "id,gene\n")
    read = read_new_samples(stored(files, "sex", "MS CEA", "gene"), [merged, none])
    assert (column(read.table, "sex"), column(read.table, "MS CEA")) == (["F", None], [9, None])
    assert read.sets[0].offsets.tolist() == [0, 0, 0]


def test_absent_markers_are_refused_by_name(files):
    with pytest.raises(InputError, match="needs 'MS AFP', 'MS CEA'"):
        read_new_samples(stored(files, "MS CEA", "MS AFP"), files[:1])
    with pytest.raises(InputError, match="needs 'gene' from a set"):
        read_new_samples(stored(files, "sex", "gene"), files[:1])


def test_data_frames_follow_the_same_rules(files):
    table = pd.DataFrame({"MS AFP": ["<0.5", 2.5, None], "sex": ["m", "F", np.nan]})
    read = samples_from_frames(stored(files, "sex", "MS AFP"), table, [])
    assert (column(read.table, "MS AFP"), column(read.table, "sex")) == ([0.5, 2.5, None], ["M", "F", None])
    rows = pd.DataFrame({"id": [7, 7], "vaf": [0.2, 0.1]})
    read = samples_from_frames(stored(files, "sex", "vaf"), table.assign(id=[9, 7, 8]), [rows])
    assert (read.ids.tolist(), read.sets[0].offsets.tolist()) == (["9", "7", "8"], [0, 0, 2, 2])
