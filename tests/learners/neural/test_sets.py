from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from oncosift.inputs import Inputs, Labelled, Tokens
from oncosift.learners.neural import attention, network, tokens
from oncosift.learners.neural.tokens import TokenBatch
from oncosift.stats.auc import auc
from tests.learners.neural.networks import fit, mixed

DATA = mixed()


@cache
def fitted(fusion="transformer"):
    return fit("transformer", [DATA], {"fusion": fusion, "layers": 2, "epochs": 12})[0]


@given(sizes=st.lists(st.integers(0, 60), min_size=1, max_size=6), seed=st.integers(0, 99))
def test_a_score_ignores_the_order_of_variants_and_the_other_samples(sizes, seed):
    inputs = mixed(len(sizes), np.array(sizes), seed).inputs
    variants, other = inputs.sets
    order = np.lexsort((np.random.default_rng(seed).random(sum(sizes)), np.repeat(range(len(sizes)), sizes)))
    shuffled = replace(inputs, sets=(replace(variants, x=variants.x[order]), other))
    alone = [fitted().score(shuffled.take(np.array([row])))[0] for row in range(len(sizes))]
    np.testing.assert_allclose(alone, fitted().score(inputs), rtol=0, atol=1e-12)


def test_the_last_of_a_thousand_variants_counts():
    inputs = mixed(1, np.array([1000])).inputs
    before = fitted().score(inputs)
    inputs.sets[0].x[-1, 1] += 2
    assert abs(fitted().score(inputs) - before) > 1e-9


def test_one_long_sample_pads_no_other():
    inputs = mixed(100, np.array([1000] + [2] * 99)).inputs
    buckets = TokenBatch.of([inputs], 2, 8, "cpu", torch.float32).attend.buckets
    assert sum(len(each.samples) * each.length for each in buckets) < 1.2 * tokens.counts(inputs).sum()


def test_scores_survive_being_cut_into_runs_and_buckets(monkeypatch):
    whole = fitted().score(DATA.inputs)
    monkeypatch.setattr(network, "SCORING_FLOATS", 200_000)
    monkeypatch.setattr(attention, "BUCKET_SAMPLES", 5)
    np.testing.assert_allclose(fitted().score(DATA.inputs), whole, rtol=0, atol=1e-12)
    assert fitted().score(DATA.inputs.take(np.arange(0))).shape == (0,)


def test_a_sample_may_have_no_token_at_all():
    data = mixed(20, np.arange(20) % 3).select(np.array([5, 6, 7]))
    (model,) = fit("transformer", [data], {"epochs": 5})
    lengths = tokens.counts(data.inputs).sum(0)
    empty = data.inputs.take(np.flatnonzero(lengths == 0))
    assert len(empty)
    np.testing.assert_allclose(model.score(empty), model.score(data.inputs)[lengths == 0], atol=1e-12)
    assert [each.shape for each in model.attention(data.inputs)] == [(2, n, n) for n in lengths]
    assert {each.shape for each in model.attention(empty)} == {(2, 0, 0)}


def test_a_training_set_may_have_no_token_at_all():
    data = mixed(20, np.zeros(20, int)).select(np.array([5]))
    (model,) = fit("transformer", [data], {"epochs": 3})
    assert model.score(data.inputs) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("fusion", ["add", "subtract", "dot"])
def test_each_ablation_learns_without_attention(fusion):
    assert auc(DATA.y, fitted(fusion).score(DATA.inputs)) > 0.7
    assert not hasattr(fitted(fusion), "attention")


def test_the_transformer_learns_a_pair_of_genes_that_say_nothing_singly():
    """Half of each class carries each gene, but only cases carry both."""
    rng, n = np.random.default_rng(0), 600
    y, first = np.arange(n) % 2, rng.random(n) < 0.5
    genes = rng.integers(2, 12, (n, 4))
    genes[first, 0] = 0
    genes[first == y, 1] = 1
    variants = Tokens(
        np.float32(genes.reshape(-1, 1)), np.array([1]), np.array([12]), 4 * np.arange(n + 1), 1
    )
    inputs = Inputs(np.float32(rng.normal(size=(n, 1))), np.array([0]), np.array([False]), (variants,))
    data = Labelled(inputs, y, np.arange(n))
    train, test = data.take(np.arange(300)), data.take(np.arange(300, n))
    for model in fit("transformer", [train] * 3, {"epochs": 30}):
        assert auc(test.y, model.score(test.inputs)) > 0.95
