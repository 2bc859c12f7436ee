"""The engine's fast paths against stock ``torch.nn`` modules that hold the same weights."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits

from benchmarks.plain_torch import PlainMlp, PlainTransformer, Samples
from oncosift.learners import learner
from oncosift.learners.neural import stack as stacking
from oncosift.learners.neural.bilstm import FORGET_BIAS, BiLstm
from oncosift.learners.neural.dropout import Dropout
from oncosift.learners.neural.head import Head
from oncosift.learners.neural.member import Member
from oncosift.learners.neural.mlp import Mlp
from oncosift.learners.neural.tokens import gains
from oncosift.learners.neural.transformer import Transformer
from oncosift.learners.neural.weights import initial
from oncosift.seeds import Seed
from tests.learners.neural.networks import mixed

DATA = mixed(40)
NO_DROPOUT = {"dropout": 0.0, "mlp_dropout": 0.0}
TRANSFORMER = Transformer({**learner("transformer").defaults, **NO_DROPOUT, "layers": 2, "head_size": 4})
GAINS = torch.from_numpy(gains(DATA.inputs)).float()[:, None]


def random_weights(layout):
    return initial({name: each._replace(scale=0.4) for name, each in layout.items()}, Seed(0).rng())


def stock_layout(weights, inputs):
    """A member's weights, or their gradients, under the plain modules' names."""
    named = {}
    for layer in range(3):
        named[f"head.{3 * layer}.weight"] = weights[f"head{layer}"].T
        named[f"head.{3 * layer}.bias"] = weights[f"head{layer}.bias"][0]
    if "embedding" in weights:
        sizes = [len(inputs.owner), 5, *(size for each in inputs.sets for size in (len(each.discrete), 1))]
        named["columns"], named["features"], *sets = weights["embedding"].split(sizes)
        for k in range(len(inputs.sets)):
            named |= {f"sets.{k}.weight": sets[2 * k].T, f"sets.{k}.bias": sets[2 * k + 1][0]}
        places = {"qkv": "self_attn.in_proj_", "mix": "self_attn.out_proj."}
        for ours, theirs in (places | {"widen": "linear1.", "narrow": "linear2."}).items():
            named |= {f"encoder.layers.{k}.{theirs}weight": weights[f"{ours}{k}"].T for k in range(2)}
    return named


def plain_twin(network, weights, inputs):
    module = (PlainMlp if isinstance(network, Mlp) else PlainTransformer)(inputs, network.params)
    tensors = {name: torch.as_tensor(array) for name, array in weights.items()}
    if "embedding" in tensors:
        tensors["embedding"] = GAINS * tensors["embedding"]
    module.load_state_dict(stock_layout(tensors, inputs) | dict(module.named_buffers()))
    return module


def plain_logits(module, inputs):
    return module(*Samples(inputs, "cpu").batch(np.arange(len(inputs))))


def plain_loss(module, part):
    y, weight = torch.from_numpy(part.targets).float().T
    return binary_cross_entropy_with_logits(plain_logits(module, part.inputs), y, weight, reduction="sum")


def test_the_transformer_scores_as_stock_modules_do():
    weights = random_weights(TRANSFORMER.layout(DATA.inputs))
    expected = plain_logits(plain_twin(TRANSFORMER, weights, DATA.inputs), DATA.inputs).sigmoid().detach()
    assert expected.std() > 0.01
    np.testing.assert_allclose(TRANSFORMER.model(weights).score(DATA.inputs), expected, atol=1e-5)


def test_attention_is_that_of_stock_modules():
    weights = random_weights(TRANSFORMER.layout(DATA.inputs))
    module, seen = plain_twin(TRANSFORMER, weights, DATA.inputs), []
    for layer in module.encoder.layers:
        layer.self_attn.register_forward_hook(
            lambda own, args, _: seen.append(own.forward(*args, average_attn_weights=False)[1][0].detach())
        )
    for row, found in zip(range(len(DATA)), TRANSFORMER.model(weights).attention(DATA.inputs), strict=True):
        plain_logits(module, DATA.inputs.take(np.array([row])))
        np.testing.assert_allclose(found, (seen[-2] + seen[-1]) / 2, atol=1e-5)


def test_the_transformers_gradients_are_autograds():
    member = Member.of(TRANSFORMER, DATA, Seed(0))
    stack = stacking.Stack(TRANSFORMER, [member], "cpu")
    weights = random_weights(member.layout)
    for name, array in weights.items():
        stack.weights[name].copy_(torch.from_numpy(array))
    module = plain_twin(TRANSFORMER, weights, DATA.inputs)
    plain_loss(module, *member.learning).backward()
    stack.epoch()
    found = {name: each[0] for name, each in stack.gradients.items()}
    found["embedding"] = found["embedding"] / GAINS
    for name, gradient in stock_layout(found, DATA.inputs).items():
        torch.testing.assert_close(gradient, module.get_parameter(name).grad, atol=1e-5, rtol=1e-3)


def test_the_mlp_trains_as_under_stock_adamw():
    network = Mlp({**learner("mlp").defaults, **NO_DROPOUT, "batch_size": 16})
    member, inputs = Member.of(network, DATA, Seed(0)), DATA.inputs.pooled()
    stack = stacking.Stack(network, [member], "cpu")
    module = plain_twin(network, stack.result(0), inputs)
    optimiser = torch.optim.AdamW(
        module.parameters(),
        network.params["learning_rate"],
        eps=stacking.EPSILON,
        weight_decay=network.params["weight_decay"],
    )
    for _ in range(5):
        stack.epoch()
        for part in member.learning:
            optimiser.zero_grad()
            plain_loss(module, part).backward()
            optimiser.step()
    for name, found in stock_layout({name: each[0] for name, each in stack.weights.items()}, inputs).items():
        torch.testing.assert_close(found, module.get_parameter(name), atol=1e-5, rtol=1e-3)


def test_the_heads_gradient_follows_its_dropout():
    head, x = Head(16, 2), torch.from_numpy(DATA.inputs.x)[None]
    leaves = {k: torch.tensor(v[None], requires_grad=True) for k, v in random_weights(head.layout(7)).items()}
    hidden, dropout = x, Dropout(0.3, [Seed(0)])
    for name in head.names[:-1]:
        hidden = dropout((hidden @ leaves[name] + leaves[f"{name}.bias"]).relu())
    (hidden @ leaves["head2"] + leaves["head2.bias"]).square().sum().backward()

    gradients, dropout = {k: torch.empty_like(v) for k, v in leaves.items()}, Dropout(0.3, [Seed(0)])
    with torch.no_grad():
        logits, seen = head.forward(leaves, x, dropout)
        head.backward(leaves, seen, 2 * logits, dropout, gradients)
    torch.testing.assert_close(gradients, {k: v.grad for k, v in leaves.items()}, atol=1e-4, rtol=1e-4)


def test_the_bilstm_encodes_as_a_stock_lstm_does():
    units, inputs = 3, DATA.inputs.select(np.arange(5))
    network = BiLstm({**learner("bilstm").defaults, "width": units})
    weights = {k: torch.from_numpy(v) for k, v in random_weights(network.layout(inputs)).items()}
    stock = nn.LSTM(7, units, batch_first=True, bidirectional=True)
    named = {}
    for way, suffix in enumerate(("l0", "l0_reverse")):
        named[f"weight_ih_{suffix}"] = weights["input"].chunk(2, 1)[way].T
        named[f"weight_hh_{suffix}"] = weights["recurrent"].chunk(2, 0)[way].T
        named[f"bias_ih_{suffix}"] = weights["input.bias"][0].chunk(2)[way]
        named[f"bias_hh_{suffix}"] = torch.tensor([0, FORGET_BIAS, 0, 0]).repeat_interleave(units)
    stock.load_state_dict(named)
    expected = stock(torch.diag_embed(torch.from_numpy(inputs.x)))[0].mean(1)
    batch = network.collate([inputs], "cpu", torch.float32)
    found = network.encode({name: each[None] for name, each in weights.items()}, batch)[0]
    assert found.numpy() == pytest.approx(expected.detach().numpy(), abs=1e-5)
