"""One member's part in training: which of its rows it learns from, in which batches, and which stop it."""

import math
from dataclasses import dataclass

import numpy as np

from oncosift.inputs import Inputs, Labelled
from oncosift.learners.neural.network import Network
from oncosift.learners.neural.weights import Layout
from oncosift.seeds import Seed
from oncosift.splits import hold_out

STOPPING_SHARE = 0.15
# 200 MB of float32: samples with long sets go in smaller batches than were asked for.
BATCH_FLOATS = 50_000_000


@dataclass(frozen=True)
class Part:
    """A member's share of one batch. ``targets`` is (samples, 2): the label, and its weight in the loss."""

    inputs: Inputs
    targets: np.ndarray


@dataclass(frozen=True)
class Member:
    """``floats`` is about how many numbers it touches in a step."""

    seed: Seed
    layout: Layout
    learning: list[Part]
    stopping: list[Part]
    floats: int

    @classmethod
    def of(cls, network: Network, training: Labelled, seed: Seed) -> "Member":
        inputs, y = network.view(training.inputs), training.y
        floats = network.floats(inputs)
        rng = (seed / "batches").rng()

        def deal(rows: np.ndarray, batch_size: int) -> list[Part]:
            """Batches alike in classes and in size. They last the whole training, so stay on the device."""
            count = math.ceil(max(len(rows) / batch_size, floats[rows].sum() / BATCH_FLOATS))
            count = min(count, len(rows))
            # Each class weighs half, and an average batch weighs one.
            weights = count / (2 * np.maximum(np.bincount(y[rows], minlength=2), 1))
            targets = np.column_stack([y, weights[y]])
            deck = rows[np.lexsort((rng.random(len(rows)), floats[rows], y[rows]))]
            return [Part(inputs.take(deck[k::count]), targets[deck[k::count]]) for k in range(count)]

        learn, stop = hold_out(y, training.groups, STOPPING_SHARE, seed / "stopping")
        if len(set(y[learn])) < 2 or len(set(y[stop])) < 2:
            # A class of one person has nobody to spare.
            learn = stop = np.arange(len(y))
        learning = deal(learn, int(network.params["batch_size"]))
        layout = network.layout(inputs)
        # Weights, their average, its best epoch, gradients and Adam's two moments.
        held = 6 * sum(rows * columns for rows, columns, _ in layout.values())
        return cls(seed, layout, learning, deal(stop, len(y)), held + floats[learn].sum() // len(learning))
