from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError

from oncosift.cohort import Cohort, Columns, SampleSet
from oncosift.learners import TrainingFailed
from oncosift.methods import Context, autocancer
from oncosift.methods.autocancer import fit, objective
from oncosift.methods.autocancer.settings import AutoCancerSettings
from oncosift.methods.autocancer.space import network_space, start
from oncosift.search.problem import Point
from oncosift.search.space import Choice, Integer, Real
from oncosift.seeds import Seed
from oncosift.spec import load_spec
from oncosift.stats.auc import auc
from tests.cohorts import labelled, simulate

QUICK = {"trials": 4, "inner_folds": 3, "copies": 1, "max_features": 8, "fusion": "none"}
CONFIGS = Path(__file__).parents[2] / "configs" / "autocancer"


def trained(cohort, rows=150, context=None, **settings):
    """A detector on the first rows, and its AUC on the rest."""
    train, test = cohort.take(np.arange(rows)), cohort.take(np.arange(rows, len(cohort)))
    detector = fit(train, AutoCancerSettings(**QUICK | settings), context or Context(Seed(0)))
    return detector, auc(test.y, detector.score(test))


def only_categories():
    cohort = simulate(n=400, noise=3)
    codes = np.digitize(cohort.table.values, [0.0, 1.0])
    levels = dict.fromkeys(cohort.table.names, ("a", "b", "c"))
    return replace(cohort, table=Columns.of(cohort.table.names, codes, levels))


def test_finds_planted_markers_in_the_table_and_the_set():
    detector, held_out = trained(simulate(n=400, noise=60, variants=True), fusion="transformer", trials=8)
    assert {"marker0", "marker1", "marker2", "gene"} <= set(detector.panel)
    assert len(detector.panel) <= 8
    assert held_out > 0.9
    assert detector.details["config"]["layers"] >= 1
    curve = detector.details["panel_curve"]
    assert [each["size"] for each in curve] == [1, 2, 4, 8]
    assert curve[0]["auc"] < curve[2]["auc"]


@pytest.mark.parametrize(
    ("cohort", "settings", "least"),
    [
        (lambda: simulate(n=400, planted=1, noise=0), {}, 0.75),
        (lambda: simulate(n=300, noise=5000), {}, 0.85),
        (lambda: simulate(n=800, noise=5, cases=0.05, effect=1.5), {}, 0.85),
        (lambda: simulate(n=400, planted=0, noise=0, variants=True), {"fusion": "transformer"}, 0.7),
        (only_categories, {"fusion": "add"}, 0.8),
        (lambda: simulate(n=400, noise=3, variants=True), {"fusion": "subtract", "together": 2}, 0.85),
        (lambda: simulate(n=400, noise=3, variants=True), {"fusion": "dot", "search": "random"}, 0.8),
    ],
    ids=["one feature", "wide", "rare cases", "only a set", "only categories", "subtract", "dot"],
)
def test_learns_from_any_shape_of_cohort(cohort, settings, least):
    assert trained(cohort(), **settings)[1] > least


def test_noise_does_not_look_like_signal_to_the_search_or_the_threshold():
    cohort = simulate(n=1000, planted=0, noise=1500)
    detector, _ = trained(cohort, 200, Context(Seed(0), specificity=0.9), trials=15)
    assert detector.details["inner_auc"] < 0.68
    controls = cohort.take(200 + np.flatnonzero(cohort.y[200:] == 0))
    assert (detector.score(controls) <= detector.threshold).mean() > 0.8


def test_forced_columns_are_kept_and_count_towards_the_cap():
    detector, _ = trained(simulate(n=200), forced=["noise3", "noise7"], max_features=3)
    assert len(detector.panel) == 3 and {"noise3", "noise7"} < set(detector.panel)


def test_without_selection_the_model_reads_every_feature():
    cohort = simulate(n=200, variants=True)
    detector, _ = trained(cohort, select_features=False, copies=3)
    assert detector.panel == list(cohort.features)
    assert len(detector.ensemble) == 3


def test_the_objective_is_equation_6():
    context = Context(Seed(0))
    trained(simulate(n=200, effect=9), context=context, alpha=0.5, beta=2)
    first = context.journal.records["trial/0"]
    assert first["objective"] == pytest.approx(0.5 * 8 / 15 - 2 * 1.0)


def test_a_mask_overrules_the_ranking_only_where_fresh_splits_agree(monkeypatch):
    # Noise first: the markers are features 0 to 2.
    monkeypatch.setattr(objective, "by_gain", lambda data, seed: np.array([0, 5, 6, 7, 1, 2, 3, 4]))
    cohort, settings = simulate(n=200, noise=5), AutoCancerSettings(**QUICK)
    task = objective.Objective(cohort, labelled(cohort), settings, Context(Seed(0)))
    assert task.confirmed(Point({}, (0, 1, 2))) == {"features": (0, 1, 2)}
    assert task.confirmed(Point({}, (3, 4, 5))) == {"features": (0, 5, 6)}


def test_the_runner_up_is_locked_if_the_winner_diverges(monkeypatch):
    lock, objectives = autocancer.lock, []

    def diverging_once(*arguments):
        objectives.append(arguments[-1]["objective"])
        if len(objectives) == 1:
            raise TrainingFailed("diverged")
        return lock(*arguments)

    monkeypatch.setattr(autocancer, "lock", diverging_once)
    detector, held_out = trained(simulate(n=300))
    assert detector.details["objective"] == objectives[1] != objectives[0]
    assert held_out > 0.8


def test_a_task_resumed_on_a_cpu_keeps_the_space_that_a_gpu_began():
    context = Context(Seed(0))
    context.journal.add({"plan": {"gpu": True}})
    detector, _ = trained(simulate(n=200, noise=1), context=context, fusion="transformer", trials=1)
    assert detector.details["config"]["batch_size"] == 256


def test_the_default_space_shrinks_as_the_work_grows(caplog):
    def layers(rows, gpu=False, **settings):
        variants = SampleSet(Columns.of(["vaf"], np.zeros((200 * rows, 1))), rows * np.arange(201))
        cohort = simulate(n=200, noise=0)
        inputs = labelled(Cohort.of(cohort.table, cohort.y, (variants,))).inputs
        return network_space(AutoCancerSettings(**settings), inputs, gpu)["layers"]

    assert [layers(5), layers(100), layers(100, gpu=True)] == [Integer(1, 2), Integer(1, 1), Integer(1, 3)]
    assert layers(1000, space={"layers": 1}) == Integer(1, 1)
    assert not caplog.records
    assert layers(1000) == Integer(0, 0)
    assert "space.layers" in caplog.text


def test_a_given_space_replaces_the_default_and_holds_the_start():
    given = {"heads": ["6", "4"], "layers": "3", "learning_rate": ["1e-4", "1e-3"], "weight_decay": "0"}
    space = network_space(AutoCancerSettings(space=given), labelled(simulate()).inputs, gpu=False)
    assert [space[name] for name in given] == [
        Choice((4, 6)),
        Integer(3, 3),
        Real(1e-4, 1e-3, True),
        Real(0, 0),
    ]
    assert [start(space)[name] for name in given] == [4, 3, 1e-3, 0]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"space": {"layers": [3, 1]}}, "lowest, highest"),
        ({"space": {"dropout": [0.1, 0.2, 0.3]}}, "lowest, highest"),
        ({"space": {"mlp_dropout": 1}}, "less than 1"),
        ({"space": {"heads": []}}, "at least 1"),
        ({"space": {"layer": 1}}, "Did you mean 'layers'"),
        ({"fusion": "none", "space": {"heads": 2}}, "no effect with fusion: none"),
        ({"forced": ["a", "b"], "max_features": 1}, "raise max_features"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValidationError, match=message):
        AutoCancerSettings(**settings)


def test_the_shipped_specs_load():
    specs = [load_spec(path) for path in CONFIGS.glob("*.yaml")]
    assert len({spec.output for spec in specs}) == len(specs) > 0
    fusions = {each.fusion for spec in specs for each in spec.methods.values() if each.kind == "autocancer"}
    assert fusions == {"transformer", "none", "add", "subtract", "dot"}


def test_a_task_that_began_on_a_gpu_tries_many_panels_on_each_network():
    context = Context(Seed(0))
    context.journal.add({"plan": {"gpu": True}})
    _, held_auc = trained(simulate(n=400, noise=10), context=context, trials=20, fusion="add", gpu_together=8)
    trials = [context.journal.records[f"trial/{number}"] for number in range(4, 20)]
    assert all(trial["params"] == trials[0]["params"] for trial in trials[:8])
    assert len({tuple(trial["features"]) for trial in trials[:8]}) == 8
    assert held_auc > 0.8


def test_the_search_sees_part_of_a_large_cohort_and_the_lock_all_of_it(monkeypatch):
    monkeypatch.setattr("oncosift.subsample.SEARCH_SAMPLES", 60)
    cohort, context = simulate(n=400, noise=3), Context(Seed(0))
    data = labelled(cohort)
    assert len(objective.Objective(cohort, data, AutoCancerSettings(), context).inner.data) == 60
    detector, held_auc = trained(cohort, rows=300)
    assert detector.controls == (cohort.y[:300] == 0).sum()
    assert held_auc > 0.8
