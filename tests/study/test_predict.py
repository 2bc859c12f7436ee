"""The locked model, through `predict`, Python and MLflow."""

import json
import shutil
import sys

import mlflow
import numpy as np
import pandas as pd
import pytest
import requests

from oncosift import load_model
from oncosift.errors import InputError
from oncosift.study.predict import appraise
from oncosift.study.pyfunc import serve
from oncosift.study.reduce import reduce
from tests.services import free_port, serving
from tests.studies import finish, oncosift, planned, samples, variants, write_study

pytestmark = pytest.mark.xdist_group("predict")

NEW = samples(80, seed=1, prefix="X")
NEW_VARIANTS = variants(NEW, seed=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    NEW.to_csv(folder / "new.csv", index=False)
    NEW_VARIANTS.to_csv(folder / "new_variants.csv", index=False)
    external = {"tables": [{"path": "new.csv"}], "sets": [{"path": "new_variants.csv", "item": "gene"}]}
    method = {
        "kind": "baseline",
        "learner": "svm",
        "trials": 2,
        "features": ["m0", "m1", "m2", "m3", "gene", "vaf"],
    }
    table = samples()
    reduce(
        finish(planned(write_study(folder, table, variants(table), external=external, methods={"m": method})))
    )
    return folder


@pytest.fixture(scope="module")
def expected(folder):
    return pd.read_csv(folder / "out/predictions.csv").query("fold == 'external'")["score"].to_numpy()


def test_predict_gives_the_studys_scores_and_validates(folder, expected, tmp_path):
    files = [folder / "new.csv", folder / "new_variants.csv"]
    done = oncosift(
        "predict",
        folder / "out/models/m",
        *files,
        "--out",
        tmp_path / "s.csv",
        "--summary",
        tmp_path / "s.json",
    )
    scores = pd.read_csv(tmp_path / "s.csv")
    assert list(scores) == ["sample", "score", "called"]
    np.testing.assert_array_equal(scores["score"], expected)
    assert "External validation:" in done.stdout
    appraisal = json.loads((tmp_path / "s.json").read_text())
    assert (appraisal["drift"], appraisal["overlap"]) == ({}, {"same_values": 0, "same_id": 0})
    assert (
        "overwritten"
        in oncosift("predict", folder / "out/models/m", *files, "--out", files[0], code=2).stderr
    )


def test_only_the_panel_is_needed_in_any_order_alone_or_together(folder, expected):
    model = load_model(folder / "out/models/m")
    table = NEW[["m3", "m2", "id", "m1", "m0"]]
    together = model.predict(table[::-1], NEW_VARIANTS[::-1])
    np.testing.assert_allclose(together["score"][::-1], expected, rtol=0, atol=2e-12)
    alone = model.predict(table[5:6], NEW_VARIANTS[NEW_VARIANTS["id"] == "X0005"])
    assert alone["score"].tolist() == pytest.approx([expected[5]], abs=2e-12)
    with pytest.raises(InputError, match="m1"):
        model.predict(table.drop(columns="m1"), NEW_VARIANTS)


def test_drift_and_overlap_are_reported(folder, tmp_path):
    model = load_model(folder / "out/models/m")
    table = pd.concat([NEW.assign(m1=NEW["m1"] + 3, m2=NEW["m2"].where(NEW.index % 2 == 0)), samples()[:5]])
    table.to_csv(tmp_path / "t.csv", index=False)
    NEW_VARIANTS.assign(gene="UNSEEN").to_csv(tmp_path / "v.csv", index=False)
    cohort = model.read([tmp_path / "t.csv", tmp_path / "v.csv"])
    appraisal = appraise(model, cohort, model.calls(cohort))
    assert set(appraisal["drift"]) == {"m1", "m2", "gene"}
    assert appraisal["overlap"] == {"same_values": 5, "same_id": 5}
    assert appraisal["validation"]["samples"] == 80


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("arrays.npz", lambda b: b[:-9], "damaged"),
        ("model.json", lambda b: b[:-9], "damaged"),
        ("model.json", lambda b: b.replace(b'"format": 1', b'"format": 99'), "Upgrade"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(folder, tmp_path, name, damage, message):
    copy = shutil.copytree(folder / "out/models/m", tmp_path / "m")
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        load_model(copy)


def test_a_studys_folder_is_answered_with_its_models(folder):
    with pytest.raises(InputError, match=r"Name .*/out/models/m\."):
        load_model(folder / "out")


@pytest.mark.parametrize(("gene", "vaf"), [([], [0.1]), (["ALK"], []), ("ALK", [0.1]), (None, None)])
def test_a_request_with_uneven_lists_is_refused(folder, gene, vaf):
    request = NEW[:2].assign(gene=[["TP53"], gene], vaf=[[0.2], vaf])
    with pytest.raises(InputError, match="Row 2: gene, vaf must hold lists"):
        serve(load_model(folder / "out/models/m"), request)


def test_mlflow_loads_and_serves_it(folder, expected, tmp_path, monkeypatch):
    model = str(folder / "out/models/m")
    own = [NEW_VARIANTS[NEW_VARIANTS["id"] == each] for each in NEW["id"]]
    request = NEW.assign(**{name: [rows[name].tolist() for rows in own] for name in ("gene", "vaf")})
    np.testing.assert_array_equal(mlflow.pyfunc.load_model(model).predict(request)["score"], expected)

    port = free_port()
    command = [sys.executable, "-m", "mlflow", "models", "serve", "-m", model, "--env-manager", "local"]
    monkeypatch.setenv("PATH", sys.executable.rpartition("/")[0], prepend=":")
    with serving([*command, "-h", "127.0.0.1", "-p", str(port)], f"http://127.0.0.1:{port}/ping", tmp_path):
        body = {"dataframe_records": request.to_dict("records")}
        answer = requests.post(f"http://127.0.0.1:{port}/invocations", json=body, timeout=60).json()
    np.testing.assert_allclose([row["score"] for row in answer["predictions"]], expected, rtol=0, atol=1e-9)


def test_metrics_count_people_and_leave_out_unknown_labels(tmp_path):
    study = planned(write_study(tmp_path, samples().assign(person=range(60)), data={"group": "person"}))
    reduce(finish(study, study.tasks[-1:]), partial=True)
    model = load_model(tmp_path / "out/models/cheap")
    table = NEW.sort_values("dx").assign(person=np.arange(80) // 4)
    table.loc[table["person"] == 0, "dx"] = "pending"
    table.to_csv(tmp_path / "new.csv", index=False)
    cohort = model.read([tmp_path / "new.csv"])
    validation = appraise(model, cohort, model.calls(cohort))["validation"]
    assert (len(cohort), validation["samples"], validation["people"]) == (80, 76, 19)
