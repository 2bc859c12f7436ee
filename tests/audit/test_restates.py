from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer

from oncosift.audit import Declared, blocking_findings
from oncosift.cohort import BELOW, Cohort, Columns
from tests.audit.edits import found, share_of, with_column, with_variant_column
from tests.cohorts import simulate

N = 200
COHORT = simulate(N, variants=True)
CASE = COHORT.y == 1
RNG = np.random.default_rng(0)
NOISE, STAGE = RNG.normal(size=N), RNG.integers(1, 5, N)


def blocked(cohort, **declared):
    return [name for each in blocking_findings(cohort, Declared(**declared)) for name in each.columns]


RESTATEMENTS = {
    "copy": CASE,
    "inverted and recoded": np.where(CASE, -3.5, 7),
    "copy with jitter": CASE + 0.02 * NOISE,
    "copy with gaps": np.where(NOISE > 0.5, np.nan, CASE),
    "stage, 0 for controls": STAGE * CASE,
    "stage, empty for controls": np.where(CASE, STAGE, np.nan),
    "four codes a class": STAGE + 4 * CASE,
    "tumour size": np.exp(NOISE) * CASE,
    "measured in half the cases": np.where(share_of(CASE, 0.5), NOISE, np.nan),
    "flag in 40% of cases": share_of(CASE, 0.4),
    "filler in half the controls": np.where(share_of(~CASE, 0.5), -999, NOISE),
}
MARKERS = {
    "separates perfectly": NOISE + 7 * CASE,
    "skewed": np.exp(NOISE + 8 * CASE),
    "rounded": np.round(3 * NOISE + 12 * CASE),
    "zero in all controls and some cases": np.exp(NOISE) * share_of(CASE, 0.8),
    "floored in most controls": np.maximum(NOISE + 5 * CASE, 0.5),
    "flag in 39% of cases": share_of(CASE, 0.39),
    "flag in most cases and one control": share_of(CASE, 0.7) | share_of(~CASE, 0.01),
    "constant": np.ones(N),
    "empty": np.full(N, np.nan),
}


@pytest.mark.parametrize("kind", RESTATEMENTS)
def test_a_restatement_blocks(kind):
    (finding,) = blocking_findings(with_column(COHORT, RESTATEMENTS[kind]), Declared())
    assert (finding.check, finding.columns) == ("restates-label", ["x"])
    assert finding.auc >= 0.69
    assert "data.ignore" in finding.message


@pytest.mark.parametrize("kind", MARKERS)
def test_a_marker_does_not_block(kind):
    assert not blocked(with_column(COHORT, MARKERS[kind]))


def test_many_diagnoses_block_but_one_name_a_person_does_not():
    names = [f"d{k:03d}" for k in range(N)]
    assert blocked(with_column(COHORT, np.arange(N) % 12 + 12 * CASE, levels=names)) == ["x"]
    assert not blocked(with_column(COHORT, np.arange(N), levels=names))


@pytest.mark.parametrize("limit", [0.5, np.nan])
def test_censored_cells_do_not_block(limit):
    assert not blocked(with_column(COHORT, np.where(CASE, np.exp(NOISE), limit), censored=BELOW * ~CASE))


def test_every_column_is_listed_and_keep_lifts_the_block():
    cohort = with_column(with_column(COHORT, CASE, "a"), STAGE * CASE, "b")
    assert blocked(cohort) == ["a", "b"]
    assert blocked(cohort, keep=["a"]) == ["b"]
    assert [(f.columns, f.blocking) for f in found(cohort, keep=["a"])] == [(["b"], True), (["a"], False)]


def test_declared_sex_is_reported_but_does_not_block():
    cohort = with_column(COHORT, ~CASE & (NOISE > -0.3), "sex", ["F", "M"])
    assert blocked(cohort) == ["sex"]
    assert [f.check for f in found(cohort, demographics=cohort.table.select(["sex"]))] == ["demographics"]


@pytest.mark.parametrize(("share", "check"), [(0.6, "restates-label"), (0.2, "one-class-value")])
def test_a_variant_column_counts_people(share, check):
    flagged = share_of(CASE, share)[COHORT.sets[0].sample_of_row]
    assert [(f.check, f.columns) for f in found(with_variant_column(COHORT, flagged))] == [(check, ["x"])]


def test_a_gene_of_cases_alone_is_no_finding():
    cohort = simulate(N, variants=True)
    genes = cohort.sets[0].columns.values[:, 0]
    genes[(genes == 0) & ~CASE[cohort.sets[0].sample_of_row]] = 1
    assert not found(cohort)


def test_a_variant_file_of_cases_alone():
    (variants,) = COHORT.sets
    offsets = np.concatenate([[0], np.cumsum(np.diff(variants.offsets) * CASE)])
    cohort = replace(COHORT, sets=(replace(variants.take(CASE), offsets=offsets),))
    assert [(f.columns, f.blocking) for f in found(cohort)] == [(["vaf"], True), (["gene"], False)]


def test_chance_explains_a_few_people_however_often_they_are_sampled():
    small = with_column(simulate(12, noise=0), share_of(simulate(12, noise=0).y == 1, 0.5))
    assert not blocked(small)
    assert not blocked(small.take(np.repeat(np.arange(12), 20)))


def test_unlabelled_samples_are_left_out():
    cohort = replace(with_column(COHORT, CASE), y=np.where(NOISE > 1, -1, COHORT.y).astype(np.int8))
    assert [f.columns for f in found(cohort, batch=("site", STAGE.astype(str)))] == [["x"]]


def test_breast_cancer_data_do_not_block():
    data = load_breast_cancer()
    assert not blocked(Cohort.of(Columns.of(data.feature_names.tolist(), data.data), 1 - data.target))


@given(st.integers(10, 150), st.floats(0.2, 0.8), st.floats(-1e6, 1e6), st.floats(1e-3, 1e3), st.booleans())
def test_any_affine_copy_blocks(n, cases, offset, scale, inverted):
    cohort = simulate(n, cases=cases)
    assert blocked(with_column(cohort, offset + scale * (cohort.y ^ inverted))) == ["x"]
