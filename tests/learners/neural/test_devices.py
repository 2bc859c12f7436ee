import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from oncosift.learners import TrainingFailed, learner
from oncosift.learners.neural.member import Member
from oncosift.learners.neural.stack import Stack
from oncosift.seeds import Seed
from tests.learners.neural.networks import NETWORKS, fit, mixed, unlike_members

DATA = mixed()


class Devices(TorchDispatchMode):
    """Notes the operations that read a tensor on the CPU, which ``meta`` alone would often let pass."""

    def __init__(self):
        super().__init__()
        self.calls, self.strays = 0, set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        self.calls += 1
        if any(isinstance(each, torch.Tensor) and each.is_cpu for each in tree_leaves((args, kwargs))):
            self.strays.add(str(operation))
        return operation(*args, **kwargs or {})


@pytest.mark.parametrize(("name", "params"), NETWORKS)
def test_an_epoch_stays_on_its_device(name, params):
    """Nothing can be read from ``meta``, so this also shows that an epoch never waits for the device."""
    network = learner(name).restore({"params": {**learner(name).defaults, **params}}).network
    stack = Stack(
        network, [Member.of(network, DATA.take(np.arange(40 + k)), Seed(k)) for k in (0, 1)], "meta"
    )
    stack.epoch()
    with Devices() as devices:
        stack.epoch()
    assert devices.calls > 20
    assert not devices.strays


@pytest.mark.parametrize(("name", "params"), NETWORKS)
@pytest.mark.parametrize("device", ["cpu:0", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_another_device_trains_as_the_cpu_does(name, params, device):
    """``cpu:0`` goes a GPU's way: stock attention, large stacks, rare checks and no restacking."""
    params = params | {"batch_size": 32, "epochs": 8, "patience": 2}
    trainings = unlike_members(DATA)
    ours, theirs = (fit(name, trainings, params, each) for each in ("cpu", device))
    for training, expected, found in zip(trainings, ours, theirs, strict=True):
        np.testing.assert_allclose(found.score(training.inputs), expected.score(training.inputs), atol=5e-3)


@pytest.mark.gpu
@pytest.mark.parametrize("head_size", [2, 6, 16])
def test_cuda_takes_empty_and_long_sets(head_size):
    data = mixed(40, np.array([1000, 0, 0, 65] + [1] * 36)).select(np.array([5, 6]))
    params = {"head_size": head_size, "epochs": 5}
    (expected,), (found,) = (fit("transformer", [data], params, each) for each in ("cpu", "cuda"))
    np.testing.assert_allclose(found.score(data.inputs), expected.score(data.inputs), atol=5e-3)


@pytest.mark.gpu
def test_divergence_on_cuda_is_a_failed_training():
    with pytest.raises(TrainingFailed, match="diverged"):
        fit("transformer", [DATA], {"learning_rate": 1e12}, "cuda")
