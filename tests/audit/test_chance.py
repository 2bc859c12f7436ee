import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from oncosift.audit.chance import count_chance, level_chance, value_chance


@given(st.integers(1, 300), st.integers(1, 300), st.data())
def test_count_chance_is_the_hypergeometric_mid_p(cases, controls, data):
    total = cases + controls
    drawn = data.draw(st.integers(1, total))
    hits = data.draw(st.integers(max(0, drawn - controls), min(drawn, cases)))
    law = stats.hypergeom(total, cases, drawn)
    beyond = law.sf(hits) if hits * total >= drawn * cases else law.cdf(hits - 1)
    assert count_chance(hits, drawn, cases, total) == pytest.approx(min(1, 2 * beyond + law.pmf(hits)))


def test_numbers_get_mann_and_whitneys_test():
    y = np.arange(80) % 2
    values = np.random.default_rng(0).normal(size=80) + y
    expected = stats.mannwhitneyu(values[y == 1], values[y == 0], use_continuity=False).pvalue
    assert value_chance(values, y, categorical=False) == pytest.approx(expected)


@pytest.mark.parametrize(("levels", "cases"), [(2, 50), (8, 10), (40, 5)])
def test_level_chance_keeps_its_error_rate(levels, cases):
    rng = np.random.default_rng(0)
    chances = np.array(
        [level_chance(rng.integers(levels, size=100), np.arange(100) < cases) for _ in range(1500)]
    )
    assert (chances < 0.01).mean() <= 0.015
