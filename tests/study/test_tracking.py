"""The MLflow mirror, against a real server and a real database file."""

import os
import socket
from collections import Counter

import pytest
from mlflow import MlflowClient

from oncosift import tracking
from oncosift.storage import write_output
from oncosift.study.reduce import reduce
from oncosift.study.run import run_job
from oncosift.study.status import pending
from tests.services import free_port
from tests.studies import finish, oncosift, planned, samples, write_study

on_one_server = pytest.mark.xdist_group("mlflow")


def runs_of(uri, name):
    client = MlflowClient(uri)
    return client, client.search_runs([client.get_experiment_by_name(name).experiment_id])


@on_one_server
def test_tasks_read_s3_write_s3_and_log_to_a_server(tmp_path, bucket, mlflow_uri):
    table = samples().rename(columns={"m0": "CA-125 (U/ml), =%"})
    write_study(tmp_path, table, name="from s3", tracking={"uri": mlflow_uri})
    for name in ("spec.yaml", "samples.csv"):
        write_output(f"{bucket}/in/{name}", (tmp_path / name).read_bytes())
    spec = f"{bucket}/in/spec.yaml"
    oncosift("task", spec, env=os.environ | {"JOB_COMPLETION_INDEX": "1"})
    client, runs = runs_of(mlflow_uri, "from s3")
    parent, child = sorted(runs, key=lambda run: run.info.run_name)
    assert (child.info.run_name, child.info.status) == ("cheap seed 0 fold 1", "FINISHED")
    assert child.data.tags["mlflow.parentRunId"] == parent.info.run_id
    assert "CA-125 (U/ml), =%" in child.data.params["panel"]
    assert child.data.params["trials"] == "3"
    assert child.data.metrics["roc_auc"] > 0.7
    assert len(client.get_metric_history(child.info.run_id, "best_objective")) == 3

    summary = reduce(finish(planned(spec)))
    client, runs = runs_of(mlflow_uri, "from s3")
    assert len(runs) == 5
    expected = summary["methods"]["cheap"]["validation"]["metrics"]["roc_auc"]["value"]
    assert client.get_run(parent.info.run_id).data.metrics["roc_auc"] == expected
    assert "P00" not in str([run.data for run in runs])


@on_one_server
def test_the_reducer_leaves_each_run_once_and_survives_a_deleted_experiment(tmp_path, mlflow_uri):
    study = finish(planned(write_study(tmp_path, name="once", tracking={"uri": mlflow_uri})))
    reduce(study)
    client, runs = runs_of(mlflow_uri, "once")
    experiment = runs[0].info.experiment_id
    for run in runs:
        client.create_run(experiment, tags=run.data.tags)  # as two racing writers would
    reduce(study)
    assert {run.info.run_id for run in runs_of(mlflow_uri, "once")[1]} == {run.info.run_id for run in runs}
    client.delete_experiment(experiment)
    reduce(study)
    assert len(runs_of(mlflow_uri, "once (2)")[1]) == 5


@pytest.mark.parametrize("hung", [False, True], ids=["down", "hung"])
def test_a_server_that_is_away_costs_no_result_and_shows_no_secret(tmp_path, monkeypatch, caplog, hung):
    monkeypatch.setattr(tracking, "SERVER_PATIENCE", 4)
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        port = deaf.getsockname()[1] if hung else free_port()
        study = planned(write_study(tmp_path, tracking={"uri": f"http://me:hunter2@127.0.0.1:{port}"}))
        run_job(study, study.tasks[:1])
    assert pending(study) == study.tasks[1:]
    assert "MLflow was not updated" in caplog.text
    assert "hunter2" not in caplog.text


def test_sqlite_needs_no_set_up(tmp_path):
    path = write_study(tmp_path, tracking={"uri": None})
    assert "mlflow ui" in oncosift("run", path).stderr
    oncosift("run", path, "--set", "validation.seeds=[0, 1]")
    client, runs = runs_of(f"sqlite:///{tmp_path}/out/mlflow.db", "test")
    assert Counter(run.data.params.get("seed") for run in runs) == {"0": 4, "1": 3, None: 1}
    (parent,) = (run for run in runs if run.info.run_name == "cheap")
    assert [each.path for each in client.list_artifacts(parent.info.run_id)] == ["report.html"]
