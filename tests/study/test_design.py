import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oncosift.errors import InputError
from oncosift.seeds import Seed
from oncosift.splits import hold_out, k_fold
from oncosift.study.indices import format_indices, parse_indices
from tests.studies import CHEAP, planned, samples, write_study


@given(st.integers(2, 40), st.integers(2, 40), st.integers(2, 6), st.integers(0, 99))
def test_splits_keep_people_whole_and_hold_both_classes(cases, controls, folds, seed):
    person = np.repeat(
        np.arange(cases + controls), np.random.default_rng(seed).integers(1, 4, cases + controls)
    )
    y, groups = (person < cases).astype(int), person.astype(str)
    splits = k_fold(y, groups, folds, Seed(seed))
    assert sorted(np.concatenate([held for _, held in splits])) == list(range(len(y)))
    assert np.ptp([len(set(groups[held][y[held] == 1])) for _, held in splits]) <= 1
    for train, held in [*splits, hold_out(y, groups, 0.2, Seed(seed))]:
        assert not set(groups[train]) & set(groups[held])
        assert set(y[train]) == set(y[held]) == {0, 1}


@given(st.sets(st.integers(0, 30), min_size=1))
def test_index_lists_round_trip(indices):
    assert parse_indices(format_indices(sorted(indices)), 31) == sorted(indices)


def fold_of(study):
    return dict(zip(study.design.ids, study.folds[0], strict=True))


def test_tasks_are_methods_by_seeds_by_folds_then_finals(tmp_path):
    methods = {"a": CHEAP, "b": CHEAP | {"features": ["m0", "m1"]}}
    study = planned(write_study(tmp_path, methods=methods, validation={"folds": 2, "seeds": [4, 1]}))
    outer = [(name, seed, fold) for name in "ab" for seed in (4, 1) for fold in "01"]
    assert [(t.method, t.seed, t.fold) for t in study.tasks] == [*outer, ("a", 4, "final"), ("b", 4, "final")]
    assert (study.held_out(study.tasks[0]) == study.held_out(study.tasks[4])).all()


def test_keys_follow_what_decides_a_result_and_nothing_else(tmp_path):
    def keys(name, table=None, *overrides):
        return {task.key for task in planned(write_study(tmp_path / name, table), *overrides).tasks}

    base, edited = keys("base"), samples()
    edited.loc[3, "m2"] += 1
    assert keys("shuffled", samples().sample(frac=1, random_state=0), "name=other", "device=cpu") == base
    assert keys("more", None, "validation.seeds=[0, 1]", "methods.auto={}") > base
    assert not keys("edited", edited) & base
    assert not keys("settings", None, "methods.cheap.trials=4") & base


def test_people_and_identical_samples_share_a_fold(tmp_path):
    table = samples().sort_values("dx").assign(person=np.arange(60) // 2)
    copies = table.iloc[::6].assign(id=lambda t: t["id"] + "-again", person=lambda t: t["person"] + 100)
    folds = fold_of(planned(write_study(tmp_path, pd.concat([table, copies]), data={"group": "person"})))
    assert table.groupby("person")["id"].agg(lambda ids: len({folds[each] for each in ids})).max() == 1
    assert all(folds[each] == folds[each.removesuffix("-again")] for each in copies["id"])


def test_a_holdout_is_one_fold(tmp_path):
    study = planned(write_study(tmp_path, validation={"holdout": 0.2}))
    assert [task.fold for task in study.tasks] == ["0", "final"]
    assert study.held_out(study.tasks[0]).sum() == 12


def test_whole_batches_are_held_out(tmp_path):
    table = samples().assign(site=np.resize(["north", "south", "west"], 60))
    table.loc[table.index[table["dx"] == "cancer"][:3], "site"] = "clinic"
    study = planned(write_study(tmp_path, table, data={"batch": "site"}, validation={"by_batch": True}))
    assert [task.fold for task in study.tasks] == ["north", "south", "west", "final"]
    assert table["id"].map(fold_of(study)).groupby(table["site"]).nunique().max() == 1


@pytest.mark.parametrize(
    ("folds", "group", "message"),
    [
        (lambda t: (t["dx"] == "cancer") * (1 + t.index % 2) + (t.index % 3 == 0), None, "holds none of the"),
        (lambda t: t.index % 2, "person", "are one person"),
        (lambda t: pd.Series(t.index % 2)[1:], None, "no fold|P0000"),
    ],
)
def test_given_folds_that_cannot_work_are_refused(tmp_path, folds, group, message):
    table = samples().assign(person=np.arange(60) // 2)
    path = write_study(tmp_path, table, data={"group": group}, validation={"folds_file": "folds.csv"})
    pd.DataFrame({"sample": table["id"], "fold": folds(table)}).dropna().to_csv(
        tmp_path / "folds.csv", index=False
    )
    with pytest.raises(InputError, match=message):
        planned(path)


def test_other_designs_that_cannot_work_are_refused(tmp_path):
    table = samples()
    with pytest.raises(InputError, match="too few cases"):
        planned(write_study(tmp_path, table.drop(table.index[table["dx"] == "cancer"][4:])))
    confounded = table.assign(site=table["dx"] + (table.index % 2).astype(str))
    with pytest.raises(InputError, match="cannot tell batch from disease"):
        planned(write_study(tmp_path, confounded, data={"batch": "site"}, validation={"by_batch": True}))
    pd.concat([samples(seed=1, prefix="X"), table[:2]]).to_csv(tmp_path / "external.csv", index=False)
    with pytest.raises(InputError, match="2 samples have the very values"):
        planned(write_study(tmp_path, external={"tables": [{"path": "external.csv"}]}))


@pytest.mark.parametrize("features", [["*"], ["m0", "m1", "m2"]])
def test_copies_that_differ_in_a_tube_number_share_a_fold(tmp_path, features):
    table = samples()[["id", "dx", "m0", "m1", "m2"]] if len(features) > 1 else samples()
    both = pd.concat([table, table.assign(id=table["id"] + "-again")])
    both["tube"] = np.random.default_rng(0).permutation(120)
    folds = fold_of(planned(write_study(tmp_path, both, methods={"a": CHEAP | {"features": features}})))
    assert all(folds[each] == folds[each + "-again"] for each in table["id"])


def test_an_external_cohort_may_share_ids_but_not_people(tmp_path):
    external = {"tables": [{"path": "external.csv"}]}
    path = write_study(
        tmp_path, samples().assign(person=range(60)), data={"group": "person"}, external=external
    )
    samples(seed=1).to_csv(tmp_path / "external.csv", index=False)
    assert len(planned(path).external("cheap")) == 60
    samples(seed=1).assign(person=range(57, 117)).to_csv(tmp_path / "external.csv", index=False)
    with pytest.raises(InputError, match="3 samples have the 'person' of a training sample"):
        planned(path)


def test_a_methods_own_label_column_is_stratified(tmp_path):
    table = samples().assign(responds=np.arange(60) < 12)
    own = CHEAP | {"label": {"column": "responds", "positive": ["True"]}}
    study = planned(write_study(tmp_path, table, methods={"a": own}, validation={"seeds": list(range(20))}))
    assert all(study.cohort("a").y[study.held_out(task)].any() for task in study.tasks[:-1])


def test_renaming_the_id_column_keeps_the_search_and_renews_the_model(tmp_path):
    before = planned(write_study(tmp_path)).tasks[-1]
    after = planned(
        write_study(tmp_path, samples().rename(columns={"id": "tube"}), data={"id": "tube"})
    ).tasks[-1]
    assert after.search_key == before.search_key
    assert after.key != before.key


def test_results_never_replace_an_input(tmp_path):
    samples().to_csv(tmp_path / "panels.csv", index=False)
    with pytest.raises(InputError, match="would replace it"):
        planned(write_study(tmp_path), "output=.", "data.tables.0.path=panels.csv")
