"""A constant sparse matrix as a differentiable map: it embeds, regroups and pools tokens."""

from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.sparse import coo_array, csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag


class Rows(NamedTuple):
    """Compressed sparse rows."""

    columns: Tensor
    starts: Tensor
    values: Tensor

    @classmethod
    def of(cls, matrix: csr_array, device: str, dtype: torch.dtype) -> "Rows":
        return cls(
            torch.from_numpy(matrix.indices).to(device, torch.int64),
            torch.from_numpy(matrix.indptr[:-1]).to(device, torch.int64),
            torch.from_numpy(matrix.data).to(device, dtype),
        )

    def times(self, x: Tensor) -> Tensor:
        dense = x.detach().contiguous()
        return embedding_bag(self.columns, dense, self.starts, mode="sum", per_sample_weights=self.values)


class SparseMap(NamedTuple):
    """The transpose is kept too, so the gradient is another gather: no scatter, and no atomics on a GPU."""

    matrix: Rows
    transpose: Rows

    @classmethod
    def of(
        cls,
        values: np.ndarray,
        at: tuple[np.ndarray, np.ndarray],
        shape: tuple[int, int],
        device: str,
        dtype: torch.dtype,
    ) -> "SparseMap":
        matrix = coo_array((values, at), shape).tocsr()
        return cls(Rows.of(matrix, device, dtype), Rows.of(matrix.T.tocsr(), device, dtype))

    def reverse(self) -> "SparseMap":
        return SparseMap(self.transpose, self.matrix)

    def __call__(self, x: Tensor) -> Tensor:
        """(columns, D) to (rows, D)."""
        return _Product.apply(x, self)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, by: SparseMap) -> Tensor:
        ctx.transpose = by.transpose
        return by.matrix.times(x)

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor, None]:
        return ctx.transpose.times(slope), None
