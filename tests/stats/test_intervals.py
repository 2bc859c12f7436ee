from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from benchmarks.report_coverage import DESIGNS, coverage
from oncosift.methods.lock import threshold_at
from oncosift.stats import paired
from oncosift.stats.estimates import estimates, evaluate
from oncosift.stats.intervals import predictive_values, rate, support
from oncosift.stats.stability import nogueira
from oncosift.stats.subgroups import Levels, by_subgroup, crossed
from oncosift.stats.tested import PER_ROW, Tested


def five_folds(n=200, seed=0, effect=1.2):
    y, at = np.arange(n) % 2, np.arange(n)
    score = expit(np.random.default_rng(seed).normal(effect * (y - 0.5)))
    return Tested(y, score, (score > 0.7).astype(int), at, at, 0 * at, at // 2 % 5, overlap=0.25)


def fold_aucs(tested):
    return np.array([roc_auc_score(fold.y, fold.score) for fold in tested.folds])


def ends(estimate):
    return pytest.approx((estimate["low"], estimate["high"]))


@pytest.mark.parametrize("hits", [0, 1, 17, 40])
def test_counts_have_clopper_pearson_intervals(hits):
    found = rate(np.arange(40) < hits, np.arange(40), np.zeros(40, int))
    assert ends(found) == proportion_confint(hits, 40, method="beta")
    assert (found["count"], found["of"]) == (hits, 40)


def test_the_headline_is_nadeau_and_bengios_on_the_logit_scale():
    tested = five_folds()
    aucs = fold_aucs(tested)
    margin = (
        stats.t.ppf(0.975, 4)
        * np.sqrt((1 / 5 + 1 / 4) * aucs.var(ddof=1))
        / (aucs.mean() * (1 - aucs.mean()))
    )
    block = estimates(tested, 0.9, 0.01)
    assert block["metrics"]["roc_auc"]["value"] == pytest.approx(aucs.mean())
    assert ends(block["metrics"]["roc_auc"]) == tuple(expit(logit(aucs.mean()) + np.array([-margin, margin])))
    assert block["pooled"]["roc_auc"]["value"] == pytest.approx(roc_auc_score(tested.y, tested.score))


@pytest.mark.parametrize("repeat", ["seed", "sample"])
def test_neither_seeds_nor_repeated_samples_narrow_an_interval(repeat):
    once = five_folds()
    four = once.take(np.tile(np.arange(len(once)), 4))
    four = replace(four, **{repeat: np.arange(800) // (200 if repeat == "seed" else 1)})
    before, after = (estimates(each, 0.9, 0.01) for each in (once, four))
    for section in ("metrics", "pooled"):
        for name, each in before[section].items():
            other = after[section][name]
            assert other["high"] - other["low"] == pytest.approx(each["high"] - each["low"], rel=0.1), name
    assert after["calibration"]["slope"] == pytest.approx(before["calibration"]["slope"])


def test_a_perfect_auc_has_an_exact_bound():
    y = np.arange(50) < 20
    perfect = evaluate(y, 0.1 + 0.8 * y, y, np.arange(50), 0.9)["metrics"]["roc_auc"]
    assert ends(perfect) == proportion_confint(20, 20, method="beta")


def test_the_calibration_line_agrees_with_statsmodels():
    tested = replace(five_folds(), person=np.arange(200) // 4)
    fit = sm.Logit(tested.y, sm.add_constant(logit(tested.score))).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": tested.person, "use_correction": False}
    )
    slope = estimates(tested, 0.9, 0.01)["calibration"]["slope"]
    assert slope["value"] == pytest.approx(fit.params[1])
    assert slope["high"] - slope["value"] == pytest.approx(stats.t.ppf(0.975, 49) * fit.bse[1])


def test_a_paired_difference_is_the_corrected_t_test():
    first, second = five_folds(effect=2), five_folds(seed=1)
    gaps = fold_aucs(first) - fold_aucs(second)
    found = paired.difference(*(paired.by_fold(each, paired.auc_pulls) for each in (first, second)), 0.25)
    t = gaps.mean() / np.sqrt(0.45 * gaps.var(ddof=1))
    assert (found["value"], found["p"]) == pytest.approx((gaps.mean(), 2 * stats.t.sf(abs(t), 4)))


def test_one_test_set_has_delongs_variance():
    tested = replace(five_folds(), score=five_folds().score.round(1))
    wins = (np.sign(tested.score[tested.y == 1, None] - tested.score[tested.y == 0]) + 1) / 2
    pulls = paired.auc_pulls(tested).pulls
    assert pulls @ pulls == pytest.approx(sum(wins.mean(axis=axis).var(ddof=1) / 100 for axis in (0, 1)))


def test_equal_methods_differ_by_nothing_but_not_certainly():
    folds = paired.by_fold(five_folds(), paired.auc_pulls)
    found = paired.difference(folds, folds, 0.25)
    assert found["low"] < found["value"] == 0 < found["high"]
    assert found["p"] == 1


def test_holm_agrees_with_statsmodels():
    rows = [{"p": p} for p in (0.04, 0.001, 0.03, 0.03, 0.6)]
    paired.adjust(rows)
    expected = multipletests([row["p"] for row in rows], method="holm")[1]
    assert [row["p_holm"] for row in rows] == pytest.approx(expected)


def test_predictive_values_follow_bayes():
    rates = [{"value": value, "low": value - 0.01, "high": value + 0.01} for value in (0.7, 0.98)]
    values = predictive_values(*rates, 0.01)
    assert values["ppv"]["value"] == pytest.approx(70 / (70 + 198))
    assert values["npv"]["value"] == pytest.approx(9702 / (9702 + 30))


def test_what_controls_support():
    few = support(49, 0.99)
    assert (few["needed_to_set"], few["needed_to_show"], few["can_set"]) == (99, 299, 0.98)


def test_nogueiras_index():
    assert nogueira(np.ones((5, 3), int), 10, 5)["value"] == 1
    assert nogueira(np.ones((5, 10), int), 10, 5)["value"] is None
    # Two panels of one size give Kuncheva's index: (shared × d − k²) / (k (d − k)).
    assert nogueira(np.array([[1, 1, 1, 0], [0, 1, 1, 1]]), 10, 2)["value"] == pytest.approx(11 / 21)
    chance = nogueira((np.random.default_rng(0).random((20, 100)) < 0.2).astype(int), 100, 20)
    assert chance["low"] < 0 < chance["high"] < 0.1


def test_subgroups_share_one_threshold():
    tested = five_folds()
    frame = pd.DataFrame({name: getattr(tested, name) for name in PER_ROW})
    frame["stage"] = np.where(tested.y, np.array(["10", "2", "1"])[tested.sample % 3], "")
    frame["type"] = np.where(tested.sample < 80, "lung", "liver")
    columns = {name: Levels.of(frame[name], tested.person) for name in ("stage", "type")}
    stages, types = by_subgroup(tested, columns).values()
    assert [each["level"] for each in stages] == ["1", "2", "10", "(missing)"]
    cases = frame[frame.y == 1]
    assert stages[1]["sensitivity"]["count"] == cases.called[cases.stage == "2"].sum()
    for found, rows in ((stages[1], frame[frame.stage.isin(["2", ""])]), (types[1], frame[:80])):
        assert found["roc_auc"]["value"] == pytest.approx(roc_auc_score(rows.y, rows.score))
    (table,) = crossed(tested, columns)
    expected = cases.pivot_table("called", "stage", "type").loc[table["rows"], table["columns"]]
    assert np.allclose([[cell["value"] for cell in row] for row in table["cells"]], expected)


def test_levels_never_name_one_person_each():
    person = np.arange(120) // 6
    assert Levels.of(pd.Series([f"P{each}" for each in person]), person).names == ["(other)", "(missing)"]
    ages = Levels.of(pd.Series([*map(str, range(1, 120)), ""]), np.arange(120))
    assert np.bincount(ages.codes).tolist() == [30, 30, 29, 30, 1]


@pytest.mark.parametrize("design", [DESIGNS["5 folds"], DESIGNS["hold-out"], DESIGNS["3 samples a person"]])
def test_the_auc_interval_covers_the_truth(design):
    assert coverage(design, 60)["roc_auc"] >= 0.9


@pytest.mark.parametrize(("controls", "specificity"), [(45, 0.95), (126, 0.99), (650, 0.99)])
def test_the_threshold_rule_meets_its_specificity(controls, specificity):
    uniform = np.random.default_rng(0).random((1000, controls))
    assert 0 <= np.mean([threshold_at(each, specificity) for each in uniform]) - specificity + 0.001 < 0.01
