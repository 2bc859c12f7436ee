"""AutoCancer's network without fusion: the halving MLP on the table and the pooled sets."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from oncosift.inputs import Inputs
from oncosift.learners.neural.dropout import OFF, Dropout
from oncosift.learners.neural.engine import neural_learner
from oncosift.learners.neural.network import Network
from oncosift.learners.neural.weights import Layout, Tensors, padded
from oncosift.search.space import Choice, Params, Real


class Mlp(Network):
    def __init__(self, params: Params) -> None:
        super().__init__(params, int(params["width"]))

    def layout(self, inputs: Inputs) -> Layout:
        return self.head.layout(inputs.x.shape[1])

    def floats(self, inputs: Inputs) -> np.ndarray:
        return np.full(len(inputs), inputs.x.shape[1] + 2 * sum(self.head.widths) + 1)

    def collate(self, parts: Sequence[Inputs], device: str, dtype: torch.dtype) -> Tensor:
        return torch.from_numpy(padded([part.x for part in parts])).to(device, dtype)

    def encode(self, weights: Tensors, batch: Tensor, dropout: Dropout = OFF) -> Tensor:
        return dropout(batch)


LEARNER = neural_learner(
    Mlp, {"width": 64, "dropout": 0.15}, {"width": Choice((32, 64)), "dropout": Real(0.0, 0.3)}
)
