"""Inputs of every shape, and every network, for the engine's tests."""

import numpy as np
import pytest

from oncosift.inputs import Inputs, Labelled, Tokens
from oncosift.learners import learner
from oncosift.seeds import Seed

NETWORKS = [
    pytest.param("mlp", {}, id="mlp"),
    pytest.param("bilstm", {"width": 8}, id="bilstm"),
    pytest.param("transformer", {"layers": 2, "head_size": 4}, id="transformer"),
    pytest.param("transformer", {"fusion": "dot"}, id="dot"),
]


def mixed(n=80, sizes=None, seed=0):
    """Features 0 to 3 are numbers and 4 a category; 5 and 6 belong to one set, and 7 to another."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % 2

    def category(rows):
        return np.eye(3)[rng.integers(0, 3, rows)]

    first, second = rng.poisson(3, n) if sizes is None else sizes, rng.poisson(0.7, n)
    rows = np.column_stack([rng.integers(0, 3, sum(first)), rng.normal(np.repeat(y, first))])
    sets = (
        Tokens(np.float32(rows), np.array([5, 6]), np.array([3, 0]), np.cumsum([0, *first]), 5),
        Tokens(
            np.float32(rng.normal(size=(sum(second), 1))),
            np.array([7]),
            np.array([0]),
            np.cumsum([0, *second]),
            7,
        ),
    )
    x = np.float32(np.column_stack([rng.normal(0.7 * y[:, None], size=(n, 4)), category(n)]))
    return Labelled(Inputs(x, np.array([0, 1, 2, 3, 4, 4, 4]), np.arange(7) > 3, sets), y, np.arange(n))


def unlike_members(data):
    """Training sets that differ in rows, in steps per epoch, in features and in modalities."""
    panels = [range(8), [0, 4, 5, 6, 7], [1, 2, 5, 7], range(1, 8), [0, 1], [5, 6]]
    sizes = [70, 66, 61, 68, 30, 64]
    return [data.take(np.arange(n)).select(np.array(panel)) for n, panel in zip(sizes, panels, strict=True)]


def fit(name, trainings, params, device="cpu", first_seed=0):
    seeds = [Seed(first_seed + k) for k in range(len(trainings))]
    return learner(name).fit(trainings, {**learner(name).defaults, **params}, seeds, device)
