"""Whole studies, through the command line."""

import json
import subprocess
import sys

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import oncosift as api
from oncosift.study.reduce import reduce
from oncosift.study.status import pending
from tests.studies import CHEAP, finish, oncosift, planned, samples, variants, write_study

SEARCHES = {
    "auto": {"trials": 3},
    "autocancer": {"trials": 3},
    "decancer": {"splits": 4},
    "cheap": CHEAP,
}


def test_one_worker_or_two_give_the_same_files(tmp_path):
    table, external = samples(), samples(30, seed=1, prefix="X")
    files = {"tables": [{"path": "x.csv"}], "sets": [{"path": "xv.csv", "item": "gene"}]}
    path = write_study(
        tmp_path, table, variants(table), methods=SEARCHES, external=files, validation={"folds": 2}
    )
    external.to_csv(tmp_path / "x.csv", index=False)
    variants(external).to_csv(tmp_path / "xv.csv", index=False)
    done = oncosift("run", path, "--workers", 2)
    summary = api.run(api.load_spec(path, ["output=alone"]), workers=1)
    for name in ("predictions.csv", "panels.csv", "models/autocancer/arrays.npz"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "alone" / name).read_bytes()

    predictions = pd.read_csv(tmp_path / "out/predictions.csv")
    assert list(predictions) == ["method", "seed", "fold", "sample", "label", "score", "called"]
    assert predictions.groupby("method").size().to_dict() == dict.fromkeys(SEARCHES, 90)
    assert set(pd.read_csv(tmp_path / "out/panels.csv")["fold"]) == {"0", "1", "final"}
    outer = predictions.query("method == 'auto' and fold != 'external'").groupby("fold")
    mean = outer.apply(lambda rows: roc_auc_score(rows["label"], rows["score"])).mean()
    assert summary["methods"]["auto"]["validation"]["metrics"]["roc_auc"]["value"] == pytest.approx(
        mean, abs=1e-5
    )
    assert f"{mean:.3f}" in done.stdout
    assert "\x1b" not in done.stderr


@pytest.mark.parametrize("name", SEARCHES)
def test_held_out_samples_change_no_other_score_in_their_fold(tmp_path, name):
    def first_fold(folder, table, sets):
        methods = {name: SEARCHES[name]}
        path = write_study(folder, table, sets, methods=methods, validation={"folds_file": "folds.csv"})
        pd.DataFrame({"sample": table["id"], "fold": table.index % 3}).to_csv(
            folder / "folds.csv", index=False
        )
        study = planned(path)
        reduce(finish(study, study.tasks[:1]), partial=True)
        return pd.read_csv(folder / "out/predictions.csv", index_col="sample")[["score", "called"]]

    table = samples().assign(kind=["a", "b", "c", "d"] * 15)
    sets, changed = variants(table), table.index[::6]
    before = first_fold(tmp_path / "before", table, sets)
    table = table.astype({"m1": str})
    table.loc[changed, "dx"] = table.loc[changed, "dx"].map({"cancer": "healthy", "healthy": "cancer"})
    table.loc[changed, ["m0", "m1", "m2", "kind"]] = [1e6, "<0.9", None, "aa"]
    sets.loc[sets["id"].isin(table.loc[changed, "id"]), "gene"] = "BRAF"
    after = first_fold(tmp_path / "after", table, sets)
    others = before.index.difference(table.loc[changed, "id"])
    assert len(others) == 10
    pd.testing.assert_frame_equal(after.loc[others], before.loc[others], rtol=0, atol=2e-12)


def test_a_change_reuses_what_it_can_and_destroys_nothing(tmp_path):
    path = write_study(tmp_path)
    first = reduce(finish(planned(path)))
    model = (tmp_path / "out/models/cheap/model.json").read_bytes()
    (tmp_path / "out/models/notes.txt").write_text("mine")
    assert [task.seed for task in pending(planned(path, "validation.seeds=[0, 1]"))] == [1, 1, 1]

    reduce(finish(planned(path, "methods={other: {kind: score, column: m0}}")))
    assert set(pd.read_csv(tmp_path / "out/predictions.csv")["method"]) == {"other"}
    assert sorted(each.name for each in (tmp_path / "out/models").iterdir()) == ["notes.txt", "other"]
    assert (tmp_path / f"out/studies/{first['study']}/models/cheap/model.json").read_bytes() == model
    assert not pending(planned(path))


def test_an_incomplete_study_names_what_is_missing_and_a_partial_one_says_so(tmp_path):
    path = write_study(tmp_path)
    oncosift("task", path, "--only", "0,2-3", "--per-job", 2, "--index", 0)
    assert "2 done, 2 waiting" in oncosift("status", path).stdout
    assert "cheap seed 0 fold 1" in oncosift("reduce", path, code=3).stderr
    assert not (tmp_path / "out/summary.json").exists()
    assert "partial" in oncosift("reduce", path, "--partial").stdout.lower()
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert (summary["partial"], summary["missing"]) == (True, ["cheap seed 0 fold 1", "cheap seed 0 final"])
    assert "partial" in (tmp_path / "out/report.html").read_text().lower()
    assert pd.read_csv(tmp_path / "out/predictions.csv")["partial"].all()


def test_a_column_that_restates_the_label_stops_every_command(tmp_path):
    table = samples()
    path = write_study(tmp_path, table.assign(tumour=table["dx"] == "cancer"))
    for command in (["check"], ["run"], ["task", "--index", 0]):
        assert "'tumour'" in oncosift(*command, path, code=2).stderr
    finding = json.loads((tmp_path / "out/audit.json").read_text())["findings"][0]
    assert (finding["check"], finding["columns"], finding["blocking"]) == ("restates-label", ["tumour"], True)
    assert "4 waiting" in oncosift("check", path, "--set", "data.ignore=tumour").stdout


def test_bad_input_exits_2_and_names_the_place(tmp_path):
    table = samples().astype({"m3": str})
    path = write_study(tmp_path, table)
    assert "past the last one, 3" in oncosift("task", path, "--index", 4, code=2).stderr
    assert "validation.folds" in oncosift("run", path, "--set", "validation.folds=x", code=2).stderr
    table.loc[16, "m3"] = "haemolysed"
    message = oncosift("run", write_study(tmp_path, table), code=2).stderr
    assert all(part in message for part in ("samples.csv", "'m3'", "haemolysed"))


def test_cuda_fails_at_once_where_there_is_none(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert "no CUDA GPU" in oncosift("run", write_study(tmp_path, device="cuda"), code=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("command", "absent"), [("--help", "numpy"), ("status", "torch")])
def test_light_commands_stay_light(tmp_path, command, absent):
    path = write_study(tmp_path, methods=SEARCHES)
    arguments = [sys.executable, "-X", "importtime", "-m", "oncosift", command, path]
    imported = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr.split()
    assert "click" in imported
    assert absent not in imported


def test_check_accounts_for_every_sample(tmp_path):
    table = samples()
    table.loc[:1, "dx"] = None
    table[["id"]].assign(other=table["m0"] ** 2)[:-3].to_csv(tmp_path / "b.csv", index=False)
    path = write_study(tmp_path, table, data={"tables": [{"path": "samples.csv"}, {"path": "b.csv"}]})
    printed = oncosift("check", path).stdout
    assert "60 samples read" in printed
    assert "3 unmatched in a join, 2 unlabelled" in printed
