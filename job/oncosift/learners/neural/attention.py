"""Attention within each sample of a batch, on any device.

Samples of similar length, from all members, go in one *bucket*, so a long sample pads no other.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from oncosift.learners.neural.sparse import SparseMap

BUCKET_RATIO = 1.5
# CUDA's attention kernels give each sample a place on a grid axis that ends at 65,535.
BUCKET_SAMPLES = 2**15
# A matrix library is quicker than lanes beyond this longest sample, or this mean length × head size.
LANE_LENGTH, LANE_AREA = 64, 320

Attend = Callable[[Tensor], Tensor]
"""From (K × T, 3D) queries, keys and values to (K × T, D)."""


def attention(sample: np.ndarray, heads: int, head_size: int, device: str, dtype: torch.dtype) -> Attend:
    """The quickest way for this batch. ``sample`` is (K × T,): each token's sample, or -1 for padding."""
    token, place, lengths = _places(sample)
    short = 0 < lengths.max(initial=0) <= LANE_LENGTH and lengths[lengths > 0].mean() * head_size <= LANE_AREA
    if short and device == "cpu" and dtype == torch.float32:
        from oncosift.learners.neural.lanes import Lanes

        tokens = np.full((len(lengths), lengths.max()), -1, np.int32)
        tokens[sample[token], place] = token
        return Lanes(tokens[lengths > 0], heads)
    return Buckets(sample, heads, device, dtype)


def _places(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The real tokens by sample, each one's place in its sample, and each sample's length."""
    token = np.argsort(sample, kind="stable")[(sample < 0).sum() :]
    lengths = np.bincount(sample[token])
    return token, np.arange(len(token)) - np.repeat(np.cumsum(lengths) - lengths, lengths), lengths


class Bucket(NamedTuple):
    """``samples`` padded to one ``length``; ``mask`` is (samples, 1, 1, length) of 0 and -inf."""

    samples: np.ndarray
    length: int
    mask: Tensor | None


class Buckets:
    """``regroup`` maps tokens to the buckets' slots, which lie end to end."""

    def __init__(self, sample: np.ndarray, heads: int, device: str, dtype: torch.dtype) -> None:
        token, place, lengths = _places(sample)
        # One idle slot keeps a batch without tokens free of special cases.
        lengths = lengths if len(token) else np.ones(1, int)
        filled = np.flatnonzero(lengths)
        grade = np.floor(np.log(lengths[filled] / lengths[filled].min()) / np.log(BUCKET_RATIO))
        grade += (grade.max() + 1) * (np.arange(len(filled)) // BUCKET_SAMPLES)
        self.heads, self.buckets = heads, []
        first_slot, slots = np.zeros_like(lengths), 0
        for each in np.unique(grade):
            samples = filled[grade == each]
            length = int(lengths[samples].max())
            hidden = np.arange(length) >= lengths[samples, None, None, None]
            mask = (
                torch.from_numpy(np.where(hidden, -np.inf, 0.0)).to(device, dtype) if hidden.any() else None
            )
            self.buckets.append(Bucket(samples, length, mask))
            first_slot[samples] = slots + length * np.arange(len(samples))
            slots += length * len(samples)
        cells = (first_slot[sample[token]] + place, token)
        self.regroup = SparseMap.of(np.ones(len(token)), cells, (slots, len(sample)), device, dtype)

    def __call__(self, qkv: Tensor) -> Tensor:
        attended = [
            scaled_dot_product_attention(*parts, bucket.mask).transpose(1, 2).flatten(2).flatten(0, 1)
            for bucket, parts in self._split(qkv)
        ]
        return self.regroup.reverse()(torch.cat(attended))

    def shares(self, qkv: Tensor) -> Iterator[tuple[int, np.ndarray]]:
        """Each sample with tokens, and Equation 3's D⁻¹A for it: (H, its bucket's length, the same)."""
        for bucket, (query, key, _) in self._split(qkv):
            scores = (query * query.shape[-1] ** -0.5) @ key.mT
            shares = (scores if bucket.mask is None else scores + bucket.mask).softmax(-1)
            yield from zip(bucket.samples, shares.numpy(), strict=True)

    def _split(self, qkv: Tensor) -> Iterator[tuple[Bucket, tuple[Tensor, Tensor, Tensor]]]:
        """Each bucket's queries, keys and values: (samples, H, length, head size)."""
        pieces = self.regroup(qkv).split([len(each.samples) * each.length for each in self.buckets])
        for bucket, piece in zip(self.buckets, pieces, strict=True):
            query, key, value = piece.view(len(bucket.samples), bucket.length, 3, self.heads, -1).unbind(2)
            yield bucket, (query.transpose(1, 2), key.transpose(1, 2), value.transpose(1, 2))
