import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import f_oneway, false_discovery_control
from skrebate import MultiSURF

from oncosift.cohort import Cohort, Columns
from oncosift.methods.filters import discoveries, f_test, multisurf, shortlist
from oncosift.seeds import Seed
from tests.cohorts import labelled, simulate


def test_the_f_test_equals_scipys_and_passes_over_a_constant():
    data = labelled(simulate(n=70, cases=0.3))
    x, y = data.inputs.x, data.y
    np.testing.assert_allclose(f_test(x, y), f_oneway(x[y == 0], x[y == 1]).pvalue, rtol=1e-3)
    assert f_test(np.full((70, 1), 0.7, np.float32), y) == 1


@given(st.integers(0, 10_000), st.floats(0.001, 0.5))
def test_discoveries_equal_scipys(seed, fdr):
    p = np.random.default_rng(seed).random(40) ** (1 + seed % 5)
    np.testing.assert_array_equal(discoveries(p, fdr), false_discovery_control(p) <= fdr)


@pytest.mark.parametrize("binary", [False, True])
def test_multisurf_equals_skrebates(binary):
    cohort = simulate(n=60, noise=25, cases=0.35)
    x = (cohort.table.values > 0).astype(float) if binary else cohort.table.values
    theirs = MultiSURF().fit(x.copy(), cohort.y).feature_importances_
    np.testing.assert_allclose(multisurf(x, cohort.y), theirs, atol=1e-12)


def test_the_shortlist_holds_a_shifted_marker_and_a_pair_that_only_works_together():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 20))
    y = (x[:, 4] * x[:, 9] > 0).astype(int)
    x[:, 15] += 0.6 * y
    data = labelled(Cohort.of(Columns.of([f"c{j}" for j in range(20)], x), y))
    assert shortlist(data, 3, 0.01, Seed(0)).tolist() == [4, 9, 15]


def test_of_a_wide_table_multisurf_sees_only_the_screened_columns(monkeypatch):
    widths = []
    monkeypatch.setattr("oncosift.methods.ranking.SCREENED", 10)
    monkeypatch.setattr(
        "oncosift.methods.filters.multisurf", lambda x, y: widths.append(x.shape[1]) or multisurf(x, y)
    )
    kept = shortlist(labelled(simulate(noise=60)), 15, 0.05, Seed(0))
    assert widths == [10]
    assert len(kept) == 15
    assert kept[:3].tolist() == [0, 1, 2]
