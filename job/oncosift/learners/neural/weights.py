"""A network's weights: named matrices, declared by shape and stacked in one flat buffer."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

Arrays = dict[str, np.ndarray]
"""One member's weights, each (rows, columns)."""

Tensors = Mapping[str, Tensor]
"""A stack's weights, each (K, rows, columns)."""


class Matrix(NamedTuple):
    """``scale`` is the standard deviation of the first values."""

    rows: int
    columns: int
    scale: float = 0.0


Layout = dict[str, Matrix]


def linear(name: str, inputs: int, outputs: int, gain: float = 1.0) -> Layout:
    return {name: Matrix(inputs, outputs, gain / max(inputs, 1) ** 0.5), f"{name}.bias": Matrix(1, outputs)}


def affine(weights: Tensors, name: str, x: Tensor) -> Tensor:
    """Apply a ``linear`` layer: (K, rows, inputs) to (K, rows, outputs)."""
    return torch.baddbmm(weights[f"{name}.bias"], x, weights[name])


def initial(layout: Layout, rng: np.random.Generator) -> Arrays:
    return {
        name: rng.standard_normal((rows, columns), np.float32) * np.float32(scale)
        for name, (rows, columns, scale) in layout.items()
    }


def padded(matrices: Sequence[np.ndarray]) -> np.ndarray:
    """(K, most rows, most columns) float32."""
    rows, columns = map(max, zip(*(matrix.shape for matrix in matrices), strict=True))
    out = np.zeros((len(matrices), rows, columns), np.float32)
    for place, matrix in zip(out, matrices, strict=True):
        place[: len(matrix), : matrix.shape[1]] = matrix
    return out


class Buffer(dict[str, Tensor]):
    """A copy of ``tensors`` as views of one vector, ``flat``, so that one kernel updates them all."""

    def __init__(self, tensors: Tensors) -> None:
        self.flat = torch.cat([tensor.flatten() for tensor in tensors.values()])
        pieces = self.flat.split([tensor.numel() for tensor in tensors.values()])
        for (name, tensor), piece in zip(tensors.items(), pieces, strict=True):
            self[name] = piece.view(tensor.shape)
