import shutil

import pytest

from oncosift.errors import InputError
from oncosift.launch.freeze import freeze
from oncosift.spec import input_slots, load_spec
from oncosift.study.plan import plan
from tests import studies
from tests.launch.studies import write_study


def test_a_frozen_study_needs_none_of_the_users_files(tmp_path):
    home = tmp_path / "home"
    studies.write_study(home / "later", studies.samples(40, seed=1, prefix="X"))
    (home / "folds.csv").write_text("sample,fold\n" + "".join(f"P{n:04d},{n % 3}\n" for n in range(60)))
    (home / "sets.gmt").write_text("pathway\tnone\tm0\tm1\n")
    spec = write_study(
        home,
        tmp_path / "out",
        name="null",
        external={"tables": [{"path": "later/samples.csv"}]},
        validation={"folds_file": "folds.csv"},
        report={"gene_sets": "sets.gmt"},
    )
    study = plan(load_spec(spec))
    location = freeze(study)
    assert freeze(study) == location
    shutil.rmtree(home)
    frozen = load_spec(location)
    assert len({block[key] for block, key in input_slots(frozen.plain())}) == 4
    assert plan(frozen).tasks == study.tasks


def test_a_later_submission_leaves_an_earlier_one_as_it_was(tmp_path):
    first = plan(load_spec(write_study(tmp_path, "out")))
    location = freeze(first)
    assert freeze(plan(load_spec(write_study(tmp_path, "out", people=70)))) != location
    assert plan(load_spec(location)).key == first.key


def test_a_file_edited_between_the_audit_and_the_copy_is_noticed(tmp_path):
    study = plan(load_spec(write_study(tmp_path, "out")))
    write_study(tmp_path, "out", people=70)
    with pytest.raises(InputError, match="changed while"):
        freeze(study)


@pytest.mark.parametrize(
    ("in_spec", "in_shell", "frozen"),
    [
        ("http://mlflow:5000", "http://other.invalid", "http://mlflow:5000"),
        ("off", "http://other.invalid", "off"),
        ("sqlite:///runs.db", "", "sqlite:////runs.db"),
        (None, "https://mlflow.invalid", "https://mlflow.invalid"),
        (None, "http://localhost:5000", None),
        (None, "sqlite:///mine.db", None),
        (None, "https://me:hunter2@mlflow.invalid", None),
        ("postgresql://db.invalid/mlflow?password=hunter2", "", None),
    ],
)
def test_jobs_are_told_a_tracking_uri_that_is_public_and_means_the_same_there(
    tmp_path, monkeypatch, in_spec, in_shell, frozen
):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", in_shell)
    monkeypatch.chdir("/")
    study = plan(load_spec(write_study(tmp_path, "out", tracking={"uri": in_spec})))
    assert load_spec(freeze(study)).tracking.uri == frozen
