import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from oncosift.learners.neural.attention import Buckets, attention
from oncosift.learners.neural.lanes import Lanes


def one_by_one(qkv, sample, heads):
    attended = torch.zeros(len(qkv), qkv.shape[1] // 3, dtype=qkv.dtype)
    for each in set(sample) - {-1}:
        query, key, value = qkv[sample == each].unflatten(1, (3, heads, -1)).permute(1, 2, 0, 3)
        shares = (query @ key.mT / query.shape[-1] ** 0.5).softmax(-1)
        attended[sample == each] = (shares @ value).transpose(0, 1).flatten(1)
    return attended


@given(
    lengths=st.lists(st.integers(0, 20), min_size=1, max_size=30).filter(any),
    heads=st.sampled_from([1, 2, 6]),
    head_size=st.sampled_from([1, 6, 16]),
    spread=st.sampled_from([0.3, 4.0]),
)
def test_lanes_and_buckets_attend_as_equation_3_does(lengths, heads, head_size, spread):
    rng = np.random.default_rng(0)
    sample = rng.permutation([*np.repeat(range(len(lengths)), lengths), -1, -1])
    qkv = torch.tensor(rng.normal(0, spread, (len(sample), 3 * heads * head_size)), requires_grad=True)
    slope = torch.tensor(rng.normal(size=(len(sample), heads * head_size)))

    def with_gradient(attended):
        return attended.double(), torch.autograd.grad((attended * slope).sum(), qkv)

    lanes = attention(sample, heads, head_size, "cpu", torch.float32)
    assert isinstance(lanes, Lanes)
    expected = with_gradient(one_by_one(qkv, sample, heads))
    for attend in (lanes, Buckets(sample, heads, "cpu", torch.float32)):
        torch.testing.assert_close(with_gradient(attend(qkv.float())), expected, atol=2e-4, rtol=2e-4)
