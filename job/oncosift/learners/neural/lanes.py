"""Attention within short samples, for training on a CPU.

Stock kernels call a matrix library for each head of each sample, which costs more than a dozen tokens'
arithmetic. Here each such head is a *lane*, and a *tile* of lanes of similar length is worked on at once:
its arrays are (rows, columns, LANES), so every innermost loop runs on vector registers.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy import float32
from torch import Tensor

from oncosift.learners.compiled import kernel

Array = np.ndarray

LANES = 32


class Tile(NamedTuple):
    """``tokens`` is (length, LANES), -1 past a sample's end; ``heads`` is (LANES,)."""

    tokens: Array
    heads: Array

    def read(self, source: Array) -> Array:
        """From (tokens, parts, H, head size) to (parts, length, head size, LANES)."""
        parts = np.zeros((source.shape[1], len(self.tokens), source.shape[3], LANES), float32)
        _gather(source, self.tokens, self.heads, parts)
        return parts

    def write(self, target: Array, *parts: Array) -> None:
        for part, values in enumerate(parts):
            _scatter(values, self.tokens, self.heads, target, part)


class Lanes:
    """``tokens`` is (samples, longest): each sample's tokens, then -1."""

    def __init__(self, tokens: np.ndarray, heads: int) -> None:
        lengths = (tokens >= 0).sum(1)
        sample = np.repeat(np.argsort(-lengths, kind="stable"), heads)
        lanes = np.pad(tokens[sample], ((0, -len(sample) % LANES), (0, 0)), constant_values=-1)
        head = np.arange(len(lanes)) % heads
        self.heads = heads
        self.tiles = [
            Tile(lanes[at : at + LANES, : lengths[sample[at]]].T.copy(), head[at : at + LANES])
            for at in range(0, len(sample), LANES)
        ]

    def __call__(self, qkv: Tensor) -> Tensor:
        """(tokens, 3D) to (tokens, D)."""
        return _Attention.apply(qkv.view(len(qkv), 3, self.heads, -1), self.tiles).flatten(1)


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, qkv: Tensor, tiles: list[Tile]) -> Tensor:
        attended = qkv.new_zeros(len(qkv), 1, *qkv.shape[2:])
        source, target, ctx.tiles = qkv.detach().numpy(), attended.numpy(), []
        ctx.scale = float32(qkv.shape[3] ** -0.5)
        for tile in tiles:
            query, key, value = tile.read(source)
            shares = _product(query, key, flip_b=True)
            _softmax(shares, tile.tokens, ctx.scale, np.empty((2, LANES), float32))
            tile.write(target, _product(shares, value))
            ctx.tiles.append((tile, query, key, value, shares))
        return attended

    @staticmethod
    def backward(ctx: Any, slope: Tensor) -> tuple[Tensor, None]:
        gradient = slope.new_zeros(len(slope), 3, *slope.shape[2:])
        source, target = slope.contiguous().numpy(), gradient.numpy()
        for tile, query, key, value, shares in ctx.tiles:
            at_output = tile.read(source)[0]
            at_scores = _product(at_output, value, flip_b=True)
            _through_softmax(at_scores, shares, ctx.scale, np.zeros(shares.shape[1:], float32))
            at_query, at_key = _product(at_scores, key), _product(at_scores, query, flip_a=True)
            tile.write(target, at_query, at_key, _product(shares, at_output, flip_a=True))
        return gradient, None


def _product(a: Array, b: Array, flip_a: bool = False, flip_b: bool = False) -> Array:
    """Each lane's matrix product, of the transposes where asked."""
    out = np.zeros((a.shape[flip_a], b.shape[not flip_b], LANES), float32)
    _multiply(a, b, flip_a, flip_b, out)
    return out


# The kernels are small and allocate nothing, which keeps their compilation short.


@kernel
def _gather(source: Array, tokens: Array, heads: Array, parts: Array) -> None:
    for i in range(len(tokens)):
        for lane in range(LANES):
            token, head = tokens[i, lane], heads[lane]
            for part in range(len(parts) if token >= 0 else 0):
                for d in range(source.shape[3]):
                    parts[part, i, d, lane] = source[token, part, head, d]


@kernel
def _scatter(values: Array, tokens: Array, heads: Array, target: Array, part: int) -> None:
    for i in range(len(tokens)):
        for lane in range(LANES):
            token, head = tokens[i, lane], heads[lane]
            for d in range(target.shape[3] if token >= 0 else 0):
                target[token, part, head, d] = values[i, d, lane]


@kernel
def _multiply(a: Array, b: Array, flip_a: bool, flip_b: bool, out: Array) -> None:
    rows, columns, lanes = out.shape
    for i in range(rows):
        for d in range(len(a) if flip_a else a.shape[1]):
            a0, a1 = (d, i) if flip_a else (i, d)
            for j in range(columns):
                b0, b1 = (j, d) if flip_b else (d, j)
                for lane in range(lanes):
                    out[i, j, lane] += a[a0, a1, lane] * b[b0, b1, lane]


@kernel
def _softmax(scores: Array, tokens: Array, scale: float, scratch: Array) -> None:
    """In place, over the keys that exist."""
    length, _, lanes = scores.shape
    top, total = scratch[0], scratch[1]
    for i in range(length):
        for lane in range(lanes):
            top[lane], total[lane] = scores[i, 0, lane], 0
        for j in range(length):
            for lane in range(lanes):
                scores[i, j, lane] -= float32(1e30) if tokens[j, lane] < 0 < j else float32(0)
                top[lane] = max(top[lane], scores[i, j, lane])
        for j in range(length):
            for lane in range(lanes):
                scores[i, j, lane] = _exp(scale * (scores[i, j, lane] - top[lane]))
                total[lane] += scores[i, j, lane]
        for j in range(length):
            for lane in range(lanes):
                scores[i, j, lane] /= total[lane]


@kernel
def _through_softmax(slope: Array, shares: Array, scale: float, means: Array) -> None:
    """In place, from the slope at the shares to the slope at the scores."""
    length, _, lanes = slope.shape
    for i in range(length):
        for j in range(length):
            for lane in range(lanes):
                means[i, lane] += slope[i, j, lane] * shares[i, j, lane]
        for j in range(length):
            for lane in range(lanes):
                slope[i, j, lane] = scale * shares[i, j, lane] * (slope[i, j, lane] - means[i, lane])


@kernel
def _exp(x: float32) -> float32:
    """For x ≤ 0, within 2e-6: Padé's (3, 3) form of e^(x/8), squared thrice. Unlike libm, it vectorises."""
    y = max(x, float32(-24)) * float32(1 / 8)
    even, odd = float32(120) + float32(12) * y * y, y * (float32(60) + y * y)
    root = (even + odd) / (even - odd)
    for _ in range(3):
        root *= root
    return root
