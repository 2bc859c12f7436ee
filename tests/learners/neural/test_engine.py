import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from oncosift.learners import TrainingFailed, learner
from oncosift.learners.neural import member
from oncosift.learners.neural.dropout import Dropout
from oncosift.learners.neural.member import Member
from oncosift.learners.neural.mlp import Mlp
from oncosift.learners.neural.stack import Stack
from oncosift.learners.neural.transformer import Transformer
from oncosift.seeds import Seed
from tests.learners.neural.networks import NETWORKS, fit, mixed, unlike_members

DATA = mixed()
MLP = Mlp(learner("mlp").defaults)


@pytest.mark.parametrize(("name", "params"), NETWORKS)
def test_a_stack_equals_its_members_trained_alone(name, params, monkeypatch):
    restacked, keep = [], Stack.keep
    monkeypatch.setattr(Stack, "keep", lambda stack, kept: (restacked.append(kept), keep(stack, kept)))
    params = params | {"batch_size": 32, "epochs": 12, "patience": 1, "learning_rate": 0.03}
    noise = replace(DATA, y=np.random.default_rng(0).permutation(DATA.y))
    trainings = [*unlike_members(DATA), noise.take(np.arange(70))]
    for k, (training, stacked) in enumerate(zip(trainings, fit(name, trainings, params), strict=True)):
        (alone,) = fit(name, [training], params, first_seed=k)
        np.testing.assert_allclose(stacked.score(training.inputs), alone.score(training.inputs), atol=1e-4)
    assert restacked, "no member finished before the others"


def test_members_that_finish_but_stay_in_a_large_stack_change_no_more():
    params = {"patience": 1, "learning_rate": 0.03}
    for k, stacked in enumerate(fit("mlp", [DATA] * 200, params)[:8]):
        (alone,) = fit("mlp", [DATA], params, first_seed=k)
        np.testing.assert_allclose(stacked.score(DATA.inputs), alone.score(DATA.inputs), atol=1e-4)


def test_the_best_epoch_is_kept_and_not_the_last():
    noise = replace(DATA, y=np.random.default_rng(0).permutation(DATA.y))
    params = {"patience": 1000, "weight_decay": 0.0}
    early, late = (fit("mlp", [noise], params | {"epochs": epochs})[0] for epochs in (60, 120))
    np.testing.assert_array_equal(early.score(DATA.inputs), late.score(DATA.inputs))


def test_a_person_either_teaches_or_stops():
    people = np.arange(len(DATA)) % 20
    x = np.float32(np.column_stack([people, DATA.inputs.x[:, 1:]]))
    plan = Member.of(MLP, replace(DATA, inputs=replace(DATA.inputs, x=x), groups=people), Seed(0))
    learn, stop = (
        np.concatenate([part.inputs.x[:, 0] for part in parts]) for parts in (plan.learning, plan.stopping)
    )
    assert len(learn) + len(stop) == len(DATA)
    assert len(stop) and not set(learn) & set(stop)


def test_classes_weigh_the_same():
    plan = Member.of(MLP, replace(DATA, y=(np.arange(len(DATA)) < 12).astype(int)), Seed(0))
    for parts in (plan.learning, plan.stopping):
        y, weight = np.vstack([part.targets for part in parts]).T
        assert weight[y == 1].sum() == pytest.approx(weight[y == 0].sum())


@pytest.mark.parametrize(("name", "params"), NETWORKS)
def test_one_case_and_one_control_are_enough(name, params):
    pair = DATA.take(np.arange(2))
    control, case = fit(name, [pair], params | {"epochs": 15})[0].score(pair.inputs)
    assert case > control


def test_long_sets_go_in_smaller_batches():
    data = mixed(60, np.full(60, 2000))
    network = Transformer(learner("transformer").defaults)
    batches = Member.of(network, data, Seed(0)).learning
    assert len(batches) > 1
    assert max(network.floats(part.inputs).sum() for part in batches) < 1.1 * member.BATCH_FLOATS


def test_dropout_keeps_the_mean_and_differs_by_member_and_by_step():
    dropout = Dropout(0.25, [Seed(0), Seed(1)])
    masks = torch.stack([dropout.mask(50, 30) for _ in range(40)])
    assert (masks == 0).float().mean() == pytest.approx(0.25, abs=0.02)
    assert masks.mean() == pytest.approx(1, abs=0.03)
    assert len(masks.reshape(-1, 50 * 30).unique(dim=0)) == 80


@pytest.mark.parametrize(("name", "params"), NETWORKS)
def test_divergence_is_a_failed_training(name, params):
    with pytest.raises(TrainingFailed, match="diverged"):
        fit(name, [DATA], params | {"learning_rate": 1e12})


def test_running_out_of_memory_is_a_failed_training(monkeypatch):
    monkeypatch.setattr(Stack, "epoch", lambda stack: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(TrainingFailed, match="memory"):
        fit("mlp", [DATA], {})


def test_training_imports_no_compiler():
    script = (
        "import sys; from tests.learners.neural.networks import fit, mixed;"
        "fit('transformer', [mixed()], {'epochs': 1});"
        "print([name for name in ('torch._dynamo', 'sympy') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
