import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from oncosift.inputs import LOWEST, NO_LEVEL, Inputs, Tokens

sets = given(
    sizes=st.lists(st.integers(0, 6), min_size=1, max_size=5),
    levels=st.lists(st.integers(0, 4), min_size=1, max_size=4),
)


def tokens_of(sizes, levels):
    """A set, and its rows with one 0/1 column per level."""
    rng, rows = np.random.default_rng(0), sum(sizes)
    x = np.float32([rng.integers(NO_LEVEL, k, rows) if k else rng.normal(size=rows) for k in levels]).T
    wide = np.hstack([x[:, [j]] == np.arange(k) if k else x[:, [j]] for j, k in enumerate(levels)])
    return Tokens(x, np.arange(len(levels)), np.array(levels), np.cumsum([0, *sizes]), 0), wide


@sets
def test_a_set_encodes_and_pools_as_its_rows_spelt_out(sizes, levels):
    tokens, wide = tokens_of(sizes, levels)
    np.testing.assert_array_equal(tokens.encoded().toarray(), wide)
    for found, rows in zip(tokens.pooled().x, np.split(wide, tokens.offsets[1:-1]), strict=True):
        numbers = rows[:, ~tokens.discrete]
        if len(rows):
            expected = [rows.max(0), numbers.mean(0), numbers.min(0)]
        else:
            expected = [np.where(tokens.discrete, 0, LOWEST), numbers.sum(0), numbers.sum(0) - LOWEST]
        np.testing.assert_allclose(found, np.hstack([*expected, np.log1p(len(rows)) - 1]), atol=1e-6)


@sets
def test_pooling_commutes_with_taking_and_selecting(sizes, levels):
    none = np.empty(0, int)
    inputs = Inputs(np.empty((len(sizes), 0), np.float32), none, none > 0, (tokens_of(sizes, levels)[0],))
    rows, features = np.arange(len(sizes))[::-2], np.arange(len(levels))[::-2]
    before, after = inputs.pooled().take(rows).select(features), inputs.take(rows).select(features).pooled()
    np.testing.assert_array_equal(before.x, after.x)
    np.testing.assert_array_equal(before.owner, after.owner)
