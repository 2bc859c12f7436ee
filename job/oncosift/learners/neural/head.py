"""The halving MLP that ends every network.

Its gradient is written out: at these sizes autograd's bookkeeping costs more than the arithmetic.
"""

from itertools import pairwise

import torch
from torch import Tensor

from oncosift.learners.neural.dropout import OFF, Dropout
from oncosift.learners.neural.weights import Layout, Tensors, affine, linear

# Narrower layers of rectifiers often die whole.
NARROWEST = 8
HIDDEN_GAIN, OUTPUT_GAIN = 0.3, 0.1


class Head:
    def __init__(self, width: int, layers: int) -> None:
        self.widths = [max(width >> layer, NARROWEST) for layer in range(layers)]
        self.names = [f"head{layer}" for layer in range(layers + 1)]

    def layout(self, inputs: int) -> Layout:
        layout: Layout = {}
        for name, sizes in zip(self.names, pairwise([inputs, *self.widths, 1]), strict=True):
            layout |= linear(name, *sizes, OUTPUT_GAIN if name == self.names[-1] else HIDDEN_GAIN)
        return layout

    def forward(self, weights: Tensors, x: Tensor, dropout: Dropout = OFF) -> tuple[Tensor, list[Tensor]]:
        """(K, B, inputs) to (K, B, 1) logits, and each layer's input."""
        seen = [x]
        for name in self.names[:-1]:
            x = affine(weights, name, x).relu_()
            if dropout.rate:
                x *= dropout.mask(*x.shape[1:])
            seen.append(x)
        return affine(weights, self.names[-1], x), seen

    def backward(
        self, weights: Tensors, seen: list[Tensor], slope: Tensor, dropout: Dropout, gradients: Tensors
    ) -> Tensor:
        """Fill ``gradients`` from the loss's ``slope`` at the logits; return it at the first layer."""
        for name, x in zip(reversed(self.names), reversed(seen), strict=True):
            torch.bmm(x.mT, slope, out=gradients[name])
            torch.sum(slope, 1, keepdim=True, out=gradients[f"{name}.bias"])
            if x is not seen[0]:
                # A unit passes its gradient exactly where it is positive: both active and kept.
                slope = torch.bmm(slope, weights[name].mT * dropout.gain)
                slope = torch.ops.aten.threshold_backward.default(slope, x, 0)
        return slope
