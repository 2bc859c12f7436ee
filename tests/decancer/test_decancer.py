"""What DEcancer promises beyond the contract of every method."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError

from oncosift.cohort import Cohort, Columns
from oncosift.data.fetch import fetch
from oncosift.methods import Context
from oncosift.methods.decancer import fit, monte_carlo, panel_size
from oncosift.methods.decancer.elimination import ladder
from oncosift.methods.decancer.monte_carlo import MonteCarlo
from oncosift.methods.decancer.settings import DEcancerSettings
from oncosift.preprocess import DOWNSHIFT
from oncosift.seeds import Seed
from oncosift.spec import load_spec
from oncosift.stats.auc import auc
from oncosift.study.plan import plan
from tests.cohorts import published, simulate

CONFIGS = Path(__file__).parents[2] / "configs" / "decancer"
QUICK = {"splits": 6, "trees": 20, "learners": ["logistic"], "augmentation": ["none"]}


def fitted(cohort, **settings):
    return fit(cohort, DEcancerSettings(**QUICK | settings), Context(Seed(0)))


def splits_of(cohort, **settings):
    return MonteCarlo(cohort, DEcancerSettings(**QUICK | settings), Context(Seed(0)))


def with_values(cohort, values):
    return replace(cohort, table=replace(cohort.table, values=values))


def test_planted_markers_among_a_thousand_noise_columns_are_recovered():
    cohort = simulate(n=600, planted=4, noise=1000, effect=1.0)
    train, test = cohort.take(np.arange(200)), cohort.take(np.arange(200, 600))
    detector = fitted(train, splits=30, trees=100, learners=["forest", "logistic"])
    assert {f"marker{j}" for j in range(4)} <= set(detector.panel)
    assert len(detector.panel) <= 12
    assert auc(test.y, detector.score(test)) > 0.88
    curve = detector.details["panel_curve"]
    assert [point["size"] for point in curve] == ladder(80, 0.15)[::-1]
    assert all(point["splits"] == 30 for point in curve if point["size"] >= len(detector.panel))
    assert curve[0]["splits"] < 30


def test_selecting_among_noise_does_not_flatter_the_search():
    details = fitted(simulate(n=100, planted=0, noise=600), splits=10, augmentation="balanced").details
    assert max(each["auc"] for each in details["panel_curve"] + details["learner_race"]) < 0.66


def test_racing_the_sizes_chooses_what_scoring_them_all_would(monkeypatch):
    splits = splits_of(simulate(planted=6, noise=10, effect=0.8), splits=40)
    raced = panel_size.choose_size(splits, ladder(16, 0.15), "none", "raced")
    monkeypatch.setattr(panel_size, "_smallest_hopeful", lambda *_: 1)
    full = panel_size.choose_size(splits, ladder(16, 0.15), "none", "full")
    assert len(raced.aucs[1]) < len(full.aucs[1]) == 40
    assert (raced.size, raced.panels) == (full.size, full.panels)


@pytest.mark.parametrize("impute", ["median", "downshift"])
def test_a_splits_training_rows_owe_nothing_to_its_validation_rows(impute):
    cohort = simulate(noise=30)
    values = np.where(np.random.default_rng(0).random((120, 33)) < 0.2, np.nan, cohort.table.values)
    train, held = splits_of(with_values(cohort, values), impute=impute, shortlist=8)[0]
    moved = values + 50 * np.isin(cohort.groups, held.groups)[:, None]
    again, _ = splits_of(with_values(cohort, moved), impute=impute, shortlist=8)[0]
    np.testing.assert_array_equal(again.inputs.x, train.inputs.x)
    filled = train.inputs.x[np.isnan(values[np.isin(cohort.groups, train.groups)][:, train.inputs.owner])]
    assert filled.mean() == pytest.approx(DOWNSHIFT if impute == "downshift" else 0, abs=0.1)


def test_a_wide_table_is_filtered_before_a_split_encodes_it():
    cohort = simulate(noise=1100)
    values = np.where(np.random.default_rng(0).random((120, 1103)) < 0.02, np.nan, cohort.table.values)
    train, held = splits_of(with_values(cohort, values), shortlist=8)[0]
    assert train.inputs.owner.tolist() == held.inputs.owner.tolist()
    assert train.inputs.owner[:3].tolist() == [0, 1, 2]
    assert train.inputs.x.shape == (90, 8)


def test_splits_keep_people_together_and_thin_only_the_common_class(monkeypatch):
    monkeypatch.setattr(monte_carlo, "SAMPLES_PER_CLASS", 30)
    once = simulate(n=100, cases=0.2)
    train, held = splits_of(once.take(np.repeat(np.arange(100), 2)))[3]
    assert not set(train.groups) & set(held.groups)
    assert (np.bincount(train.y).tolist(), np.bincount(held.y).tolist()) == ([30, 30], [30, 10])


def test_splits_that_are_not_kept_give_the_same_detector(monkeypatch):
    cohort = simulate(variants=True)
    kept = fitted(cohort, shortlist=9, augmentation="cases")
    monkeypatch.setattr(monte_carlo, "KEPT_BYTES", 0)
    np.testing.assert_equal(fitted(cohort, shortlist=9, augmentation="cases").stored(), kept.stored())


def test_a_cohort_with_plenty_of_both_classes_is_not_augmented():
    detector = fitted(simulate(n=3100, planted=1, noise=0), splits=2, trees=2, augmentation=["cases", "none"])
    assert [each["candidate"] for each in detector.details["augmentation_race"]] == ["none"]


def test_a_margin_or_a_cap_shrinks_the_panel():
    cohort = simulate(n=200, planted=14, noise=2, effect=0.6)
    assert len(fitted(cohort, margin=0.15).panel) < len(fitted(cohort, margin=0.001).panel)
    assert len(fitted(cohort, max_features=2).panel) <= 2


def test_the_pde_variant_keeps_every_feature_and_takes_the_learner_of_the_proteins():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150, 4))
    y = (np.abs(x[:, 0]) > 0.7).astype(int)
    x[:, 2:] = x[:, [2]] * 9 + np.outer(y, [1, -1])  # alone, these would suit a linear model
    cohort = Cohort.of(Columns.of(["p1", "p2", "omega", "age"], x), y)
    detector = fitted(cohort, select=False, learner_from=["p1", "p2"], learners=["logistic", "forest"])
    assert detector.panel == ["p1", "p2", "omega", "age"]
    assert all(each["candidate"].startswith("forest") for each in detector.details["learner_race"])


def test_one_feature_and_a_handful_of_cases_are_enough():
    cohort = simulate(n=30, planted=1, noise=0, effect=4, cases=0.1)
    detector = fit(cohort, DEcancerSettings(splits=2, trees=10), Context(Seed(0)))
    assert auc(cohort.y, detector.score(cohort)) > 0.9


@pytest.mark.parametrize(
    "given", [{"learners": []}, {"augmentation": []}, {"select": False, "max_features": 3}]
)
def test_settings_that_leave_no_choice_are_refused(given):
    with pytest.raises(ValidationError, match=list(given)[-1]):
        DEcancerSettings(**given)


SPECS = {"blume": 66, "blume-by-site": 36, "cancerseek": 12, "cancerseek-by-cancer": 96}


def test_every_spec_loads():
    specs = {path.stem: load_spec(path) for path in CONFIGS.glob("*.yaml")}
    assert set(specs) == set(SPECS)
    assert all(entry.kind == "decancer" for spec in specs.values() for entry in spec.methods.values())


@pytest.mark.parametrize(("name", "tasks"), SPECS.items())
def test_a_spec_plans_its_tasks_on_the_fetched_cohort(name, tasks, tmp_path):
    cohort = name.partition("-")[0]
    fetch(cohort, tmp_path / "cohorts" / cohort, published("cohorts"))
    spec = tmp_path / "configs" / "decancer" / f"{name}.yaml"
    spec.parent.mkdir(parents=True)
    spec.write_bytes((CONFIGS / spec.name).read_bytes())
    assert len(plan(load_spec(spec)).tasks) == tasks
