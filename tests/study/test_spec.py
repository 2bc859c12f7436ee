import json

import pytest

from oncosift.errors import InputError
from oncosift.spec import Spec, json_schema, load_spec
from oncosift.storage import beside

LEAST = """\
name: x
output: out
data: {id: id, label: {column: dx, positive: [007, yes]}, tables: [{path: a.csv}]}
"""


@pytest.fixture
def load(tmp_path):
    def load(text, *overrides):
        (tmp_path / "spec.yaml").write_text(text)
        return load_spec(tmp_path / "spec.yaml", overrides)

    return load


def test_the_least_spec_gets_defaults_and_absolute_paths(load, tmp_path):
    spec = load(LEAST)
    assert spec.data.label.positive == ("007", "yes")
    assert spec.data.tables[0].path == str(tmp_path / "a.csv")
    assert (list(spec.methods), spec.validation.seeds) == (["auto"], (0,))
    assert Spec.model_validate(json.loads(json.dumps(spec.plain()))) == spec


def test_an_empty_key_means_its_default(load):
    assert load(LEAST + "tracking:\nmethods:\n", "data.ignore=") == load(LEAST)


def test_overrides_reach_blocks_lists_and_methods(load):
    spec = load(
        LEAST, "validation.seeds=[1, 2]", "data.tables.0.path=s3://b/t.csv", "methods.autocancer.trials=7"
    )
    assert spec.validation.seeds == (1, 2)
    assert spec.data.tables[0].path == "s3://b/t.csv"
    assert spec.methods["autocancer"].trials == 7


def test_an_override_leaves_entries_that_share_its_anchor_alone(load):
    spec = load(LEAST + "methods: {a: &x {kind: auto, trials: 5}, b: *x}", "methods.a.trials=9")
    assert (spec.methods["a"].trials, spec.methods["b"].trials) == (9, 5)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("validaton: {}", "unknown key 'validaton'. Did you mean 'validation'?"),
        ("validation: {folds: 1}", "validation.folds: Input should be greater than or equal to 2"),
        ("validation: {folds: 3, holdout: 0.2}", "folds and holdout exclude each other"),
        ("validation: {by_batch: true}", "needs data.batch"),
        ("validation: {seeds: [1, 1]}", "none twice"),
        ("methods: {autocancr: {}}", "Did you mean 'autocancer'?"),
        ("methods: {auto: {trails: 3}}", "methods.auto: unknown key 'trails'. Did you mean 'trials'?"),
        ("methods: {auto: {trials: many}}", "methods.auto.trials: Input should be a valid integer"),
        ("methods: {../up: {kind: auto}}", "cannot name a folder"),
        ("methods: [auto]", "methods: Input should be a valid dictionary"),
        ("name: again", "line 4: 'name' is given twice"),
        ("report: {gene_sets: *.gmt}", "line 4"),
    ],
)
def test_a_mistake_is_named(load, extra, message):
    with pytest.raises(InputError, match=r"spec\.yaml") as error:
        load(LEAST + extra)
    assert message in str(error.value)


@pytest.mark.parametrize("override", ["name", "data.tables.5.path=x", "name.deeper=1"])
def test_a_bad_override_is_named(load, override):
    with pytest.raises(InputError, match="--set"):
        load(LEAST, override)


def test_paths_are_relative_to_a_spec_in_s3():
    assert beside("s3://b/studies/spec.yaml", "../data/a b.csv") == "s3://b/data/a b.csv"
    with pytest.raises(InputError, match="local or s3"):
        beside("spec.yaml", "gs://b/a.csv")


def test_the_schema_holds_every_method():
    schema = json_schema()
    assert set(schema["required"]) == {"name", "output", "data"}
    assert "max_features" in json.dumps(schema["$defs"])
