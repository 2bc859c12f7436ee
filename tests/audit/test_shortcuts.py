"""The checks that report and never block."""

from dataclasses import replace

import numpy as np
import pytest

from oncosift.audit import Declared, audit
from oncosift.cohort import BELOW, Cohort, Columns
from tests.audit.clean import clean_study
from tests.audit.edits import found, share_of, with_column, with_variant_column
from tests.audit.limits import DESIGNS, censored_noise
from tests.cohorts import simulate

N = 200
COHORT = simulate(N, variants=True)
CASE = COHORT.y == 1
NOISE = np.random.default_rng(1).normal(size=N)


def only(cohort, check, **given):
    (finding,) = found(cohort, **given)
    assert (finding.check, finding.blocking) == (check, False)
    return finding


def test_at_most_five_of_a_hundred_clean_cohorts_raise_a_finding():
    assert sum(bool(audit(*clean_study(seed))) for seed in range(100)) <= 5


@pytest.mark.parametrize("n", [2, 3, 5, 10])
def test_a_tiny_cohort_is_audited(n):
    cohort = simulate(n, variants=True)
    declared = Declared(demographics=cohort.table, batch=("site", cohort.ids))
    assert not [each for each in audit(cohort, declared, cohort.take(np.array([0]))) if not each.blocking]


def test_a_value_of_one_class():
    finding = only(with_column(COHORT, share_of(CASE, 0.2)), "one-class-value")
    assert finding.auc == pytest.approx(0.6)
    assert "'x' is 1 in 20 of 100 cases and no control" in finding.message


def test_gaps_filled_with_a_class_mean_stand_out_but_a_rounded_markers_tail_does_not():
    only(with_column(COHORT, np.where(share_of(CASE, 0.2), 0.123, NOISE)), "one-class-value")
    assert not found(with_column(COHORT, np.round(2 * NOISE + 10 * CASE)))


def test_a_label_with_a_few_errors():
    assert only(with_column(COHORT, CASE ^ (np.arange(N) % 33 == 0)), "near-label").auc > 0.95


def test_an_earlier_tests_score_and_verdict():
    score = NOISE + 2 * CASE
    cohort = with_column(with_column(COHORT, score, "score"), score > 1, "verdict", ["no", "yes"])
    assert only(cohort, "near-label").columns == ["verdict", "score"]


@pytest.mark.parametrize("design", DESIGNS)
def test_printed_limits(design):
    assert only(censored_noise(design), "printed-limits").auc > (0.75 if "80:20" in design else 0.9)


def test_limits_that_are_not_printed():
    finding = only(censored_noise("by class", printed=False), "printed-limits", censored="as-printed")
    assert "Set it to harmonise" in finding.message


@pytest.mark.parametrize("limits", ["one", "by plate", "not printed"])
def test_a_true_marker_is_censored_more_in_controls_and_that_is_no_finding(limits):
    cohort = simulate(2000, effect=2)
    limit = np.random.default_rng(0).choice([-1, 0, 1], (2000, 1)) if limits == "by plate" else 0.5
    below = cohort.table.values < limit
    values = np.where(below, np.nan if limits == "not printed" else limit, cohort.table.values)
    assert not found(
        replace(cohort, table=Columns(cohort.table.names, values, BELOW * below.astype(np.int8)))
    )


def test_missingness_in_one_column_among_many():
    cohort = simulate(N, noise=500)
    rng = np.random.default_rng(0)
    cohort.table.values[rng.random(cohort.table.values.shape) < 0.1] = np.nan
    cohort.table.values[(cohort.y == 1) & (rng.random(N) < 0.6), 7] = np.nan
    finding = only(cohort, "missingness")
    assert finding.columns == ["noise4"]
    assert finding.auc == pytest.approx(0.77, abs=0.07)


def test_missingness_spread_thinly():
    cohort = simulate(N, noise=500)
    cohort.table.values[np.random.default_rng(0).random((N, 503)) < 0.1 + 0.03 * cohort.y[:, None]] = np.nan
    assert only(cohort, "missingness").auc > 0.85


def test_missingness_in_a_set():
    in_case = CASE[COHORT.sets[0].sample_of_row]
    draws = np.random.default_rng(0).random((2, len(in_case)))
    cohort = with_variant_column(COHORT, np.where(draws[0] < 0.1 + 0.6 * in_case, np.nan, draws[1]))
    assert only(cohort, "missingness").columns == ["x"]


def test_batches_that_lean():
    finding = only(COHORT, "batch", batch=("site", (NOISE + CASE > 0.5).astype(str)))
    assert finding.columns == ["site"]
    assert finding.auc == pytest.approx(0.69, abs=0.07)
    assert "by_batch" in finding.message


@pytest.mark.parametrize("plates", [1, 20])
def test_batches_of_one_class(plates):
    finding = only(COHORT, "batch", batch=("plate", (2 * (np.arange(N) % plates) + CASE).astype(str)))
    assert finding.auc > 0.95
    assert "tell batch from disease" in finding.message


NUMBERS = np.random.default_rng(0).permutation(N)
PLACE = np.argsort(np.argsort(CASE, kind="stable"))


@pytest.mark.parametrize(
    ("ids", "part"),
    [
        ([f"{'CA' if case else 'HC'}{k}" for case, k in zip(CASE, NUMBERS, strict=True)], "prefix"),
        ([f"00{k % 3 + 3 * case}-{k:04d}" for case, k in zip(CASE, NUMBERS, strict=True)], "prefix"),
        ([f"P{k}-{'T' if case else 'N'}" for case, k in zip(CASE, NUMBERS, strict=True)], "suffix"),
        ([f"S{k}" for k in PLACE], "running number"),
        ([str((k + N // 4) % N) for k in PLACE], "running number"),
    ],
)
def test_ids(ids, part):
    finding = only(replace(COHORT, ids=np.array(ids)), "id-pattern", id_column="sample")
    assert finding.columns == ["sample"]
    assert finding.auc > 0.97
    assert f"(AUC: {part}" in finding.message


def test_a_row_counter():
    finding = only(with_column(COHORT, PLACE), "id-pattern")
    assert finding.columns == ["x"]
    assert finding.auc > 0.97


def test_demographics():
    people = Columns.of(
        ["age", "sex"], np.column_stack([60 + 8 * (NOISE + CASE), NUMBERS % 2]), {"sex": "FM"}
    )
    finding = only(COHORT, "demographics", demographics=people)
    assert finding.columns == ["age"]
    assert finding.auc == pytest.approx(0.76, abs=0.07)


@pytest.mark.parametrize("labelled", [True, False])
def test_drift_in_a_table_and_a_set(labelled):
    external = simulate(100, variants=True, seed=1)
    external.table.values[:, 4] += 2
    external.table.values[:60, 5] = np.nan
    external.sets[0].columns.values[:, 1] *= 100
    finding = only(COHORT, "drift", external=external if labelled else replace(external, y=np.full(100, -1)))
    assert sorted(finding.columns) == ["noise1", "noise2", "vaf"]
    assert finding.auc > 0.9


def test_a_marker_that_turns_round():
    external = simulate(100, variants=True, seed=1)
    external.table.values[:, 0] = 1.2 - external.table.values[:, 0]
    (finding,) = [each for each in found(COHORT, "drift", external) if "opposite" in each.message]
    assert finding.columns == ["marker0"]


def test_another_prevalence_or_coding_of_levels_is_no_drift():
    def draw(cases, seed, levels):
        cohort = simulate(600, effect=2, cases=cases, seed=seed)
        return with_column(cohort, np.full(600, levels.index("b")), levels=levels)

    assert not found(draw(0.7, 0, ["a", "b"]), external=draw(0.1, 1, ["b", "c"]))


def test_the_order_of_columns_does_not_change_a_finding():
    cohort = censored_noise("by plate")
    table = cohort.table
    turned = Cohort.of(Columns(table.names[::-1], table.values[:, ::-1], table.censored[:, ::-1]), cohort.y)
    assert found(turned) == found(cohort)
