"""A bidirectional LSTM over a sample's columns, one of the AutoCancer paper's comparators.

Sets are pooled first, since their rows have no order. S: steps in the sequence. U: units in each direction.
"""

import math
from collections.abc import Hashable, Sequence

import numpy as np
import torch
from torch import Tensor

from oncosift.inputs import Inputs
from oncosift.learners.neural.dropout import OFF, Dropout
from oncosift.learners.neural.engine import neural_learner
from oncosift.learners.neural.network import Network
from oncosift.learners.neural.weights import Layout, Matrix, Tensors, padded
from oncosift.search.space import Choice, Params

# A wider panel is read a run of columns at a step, so the sequence stays short enough to learn.
MOST_STEPS = 8
FORGET_BIAS = 1.0


def _sequence(inputs: Inputs) -> tuple[int, int]:
    """The number of steps, and of columns read at each."""
    run = math.ceil(inputs.x.shape[1] / MOST_STEPS)
    return math.ceil(inputs.x.shape[1] / run), run


class BiLstm(Network):
    """Each column has its own input weights, because columns are different markers and not times."""

    def __init__(self, params: Params) -> None:
        self.units = int(params["width"])
        super().__init__(params, self.units)

    def family(self, inputs: Inputs) -> Hashable:
        return _sequence(inputs)

    def layout(self, inputs: Inputs) -> Layout:
        (steps, run), units = _sequence(inputs), self.units
        return {
            "input": Matrix(steps * run, 2 * 4 * units, 0.3 / run**0.5),
            "input.bias": Matrix(1, 2 * 4 * units),
            "recurrent": Matrix(2 * units, 4 * units, 0.5 / units**0.5),
            **self.head.layout(2 * units),
        }

    def floats(self, inputs: Inputs) -> np.ndarray:
        return np.full(len(inputs), inputs.x.shape[1] + 48 * self.units * _sequence(inputs)[0])

    def collate(self, parts: Sequence[Inputs], device: str, dtype: torch.dtype) -> Tensor:
        """(K, B, S, columns at a step)."""
        steps, run = _sequence(parts[0])
        x = padded([np.pad(part.x, ((0, 0), (0, steps * run - part.x.shape[1]))) for part in parts])
        return torch.from_numpy(x).to(device, dtype).unflatten(2, (steps, run))

    def encode(self, weights: Tensors, batch: Tensor, dropout: Dropout = OFF) -> Tensor:
        """Each direction's mean state. The two directions run at once, as 2K members."""
        members, samples, steps, run = batch.shape
        x = dropout(batch.flatten(2)).view_as(batch).transpose(1, 2)
        driven = x @ weights["input"].unflatten(1, (steps, run)) + weights["input.bias"][:, None]
        ahead, behind = (each.unbind(1) for each in driven.chunk(2, -1))
        recurrent = weights["recurrent"].view(2 * members, self.units, -1)
        state = cell = total = batch.new_zeros(2 * members, samples, self.units)
        for drives in zip(ahead, reversed(behind), strict=True):
            gates = torch.baddbmm(torch.stack(drives, 1).flatten(0, 1), state, recurrent)
            admit, forget, candidate, emit = gates.unflatten(2, (4, -1)).permute(2, 0, 1, 3).contiguous()
            cell = (forget + FORGET_BIAS).sigmoid() * cell + admit.sigmoid() * candidate.tanh()
            state = emit.sigmoid() * cell.tanh()
            total = total + state
        return (total / steps).unflatten(0, (members, 2)).transpose(1, 2).flatten(2)


LEARNER = neural_learner(BiLstm, {"width": 16, "dropout": 0.1}, {"width": Choice((8, 16, 32))})
