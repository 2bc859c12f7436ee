from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oncosift.cohort import Cohort, Columns
from oncosift.methods.autocancer.objective import performance
from oncosift.methods.ranking import by_association, by_gain
from oncosift.methods.recipe import CrossValidation, Panel, Recipe, Training, builder
from oncosift.seeds import Seed
from oncosift.splits import k_fold
from oncosift.stats.auc import auc
from tests.cohorts import labelled, simulate


def validation(cohort, ranker=by_association):
    data = labelled(cohort)
    return CrossValidation(data, k_fold(data.y, data.groups, 5, Seed(1)), ranker, Seed(2), "cpu")


@pytest.mark.parametrize("ranker", [by_association, by_gain])
@pytest.mark.parametrize("noise", [12, 1500])
def test_a_ranking_has_each_feature_once_and_the_planted_ones_first(ranker, noise):
    cohort = simulate(n=200, noise=noise, variants=True)
    names = [cohort.features[feature] for feature in ranker(labelled(cohort), Seed(0))]
    assert sorted(names) == sorted(cohort.features)
    assert set(names[:4]) == {"marker0", "marker1", "marker2", "gene"}


def test_gain_finds_a_marker_that_deviates_both_ways_in_a_wide_table():
    rng = np.random.default_rng(0)
    y, values = np.arange(200) % 2, rng.normal(size=(200, 3000))
    values[y == 1, 2500] *= 4
    cohort = Cohort.of(Columns.of([f"c{j}" for j in range(3000)], values), y)
    assert by_gain(labelled(cohort), Seed(0))[0] == 2500


@pytest.mark.parametrize(
    ("panel", "features"),
    [
        (Panel(), [0, 1, 2, 3, 4]),
        (Panel(2), [3, 4]),
        (Panel(2, forced=(0,)), [0, 4]),
        (Panel(2, forced=(4,), skipped=(0,)), [2, 4]),
        (Panel(1, forced=(1, 0)), [0, 1]),
        (Panel(9, skipped=(2,)), [0, 1, 3, 4]),
    ],
)
def test_panel_rule(panel, features):
    training = Training(labelled(simulate(noise=2)), lambda data, seed: data.inputs.features[::-1], Seed(0))
    assert panel.of(training).tolist() == features


@given(st.permutations(range(15)), st.lists(st.integers(0, 14), min_size=1, unique=True), st.integers(0, 3))
def test_any_panel_has_a_rule(ranking, features, forced):
    training = Training(None, lambda data, seed: np.array(ranking), Seed(0))
    rule = Panel.like(features, training.ranking, tuple(features[:forced]))
    assert rule.of(training).tolist() == sorted(features)


def test_each_split_ranks_once_and_only_its_own_rows():
    ranked = []
    folds = validation(
        simulate(), lambda data, seed: ranked.append(data.groups) or by_association(data, seed)
    )
    for size in (2, 3, 4):
        folds.scores(Recipe("logistic", panel=Panel(size)), Seed(size))
    assert len(ranked) == 5
    assert not any(
        set(seen) & set(folds.data.groups[held]) for seen, held in zip(ranked, folds.held, strict=True)
    )


def test_choosing_among_thousands_of_noise_columns_does_not_flatter_the_scores():
    folds = validation(simulate(n=400, planted=0, noise=2000))

    def mean_auc(panel):
        scores = folds.scores(Recipe("logistic", panel=panel), Seed(0))
        return np.mean([auc(folds.labels(k), each) for k, each in enumerate(scores)])

    chosen_on_all_rows = tuple(by_association(folds.data, Seed(0))[:20])
    assert mean_auc(Panel(20)) < 0.6 < 0.7 < mean_auc(Panel(20, forced=chosen_on_all_rows))


def test_scores_do_not_depend_on_what_else_is_asked_for():
    folds = validation(simulate(variants=True))
    first = Recipe("forest", {"trees": 10}, Panel(3), copies=2)
    recipes = [first, replace(first, panel=Panel(5)), Recipe("logistic")]
    seeds = [Seed(k) for k in range(3)]
    for recipe, seed, together in zip(
        recipes, seeds, folds.scores_together(recipes, seeds, [1, 3]), strict=True
    ):
        alone = folds.scores(recipe, seed)
        np.testing.assert_array_equal(np.concatenate(together), np.concatenate([alone[1], alone[3]]))


def test_members_that_do_not_fit_in_memory_together_train_in_turn(monkeypatch):
    folds, forests = validation(simulate()), Recipe("forest", {"trees": 5}, Panel(3), copies=3)
    at_once = folds.scores(forests, Seed(0))
    monkeypatch.setattr("oncosift.methods.recipe.LOT_BYTES", 2000)
    np.testing.assert_array_equal(np.concatenate(folds.scores(forests, Seed(0))), np.concatenate(at_once))


def test_a_build_joins_its_recipes_with_their_weights():
    data = labelled(simulate())
    recipes = [Recipe("forest", {"trees": 5}, Panel(3), copies=2), Recipe("logistic", {}, Panel(3), weight=3)]
    for ensemble in builder(recipes, by_association, "cpu")(
        [data, data.take(np.arange(90))], [Seed(0), Seed(1)]
    ):
        assert [(each.learner, each.weight) for each in ensemble] == [("forest", 0.5)] * 2 + [("logistic", 3)]
        assert all(each.features == [0, 1, 2] for each in ensemble)


def test_performance_gives_nothing_for_calling_everyone_a_control():
    y = np.arange(100) < 5
    assert performance(y, np.zeros(100)) == 0.5
    assert performance(y, np.where(y, 0.4, 0.1)) == 0.75
    assert performance(y, np.where(y, 0.9, 0.1)) == 1
