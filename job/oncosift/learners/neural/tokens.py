"""A batch of samples as tokens: one for each scalar feature and one for each row of a set.

A member's tokens lie end to end, so no layer works on padding. Only attention needs them by sample; for it,
samples of similar length from all members go in one *bucket*, so a long sample slows no other.
A *modality* is the table, where it has columns, or one set. M: their number.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from oncosift.inputs import Inputs
from oncosift.learners.neural.sparse import SparseMap

BUCKET_RATIO = 1.5
# CUDA's attention kernels give each sample a place on a grid axis that ends at 65,535.
BUCKET_SAMPLES = 2**15


def counts(inputs: Inputs) -> np.ndarray:
    """(M, n): how many tokens each sample has in each modality."""
    table = [np.full(len(inputs), len(np.unique(inputs.owner)))] if len(inputs.owner) else []
    return np.array([*table, *(np.diff(each.offsets) for each in inputs.sets)], int)


def vocabulary(inputs: Inputs) -> int:
    """Rows of the embedding: one per encoded column, and a bias per scalar feature and per set."""
    return len(inputs.owner) + len(np.unique(inputs.owner)) + sum(len(s.owner) + 1 for s in inputs.sets)


class Bucket(NamedTuple):
    """``samples`` (numbered k × B + b) padded to one ``length``; ``mask`` is (samples, 1, 1, length)."""

    samples: np.ndarray
    length: int
    mask: Tensor | None


class TokenBatch(NamedTuple):
    """``embed`` maps K × vocabulary rows to K × T tokens; the others map those tokens on.

    ``regroup`` gives the buckets' slots, end to end, and ``pool`` gives K × B × M sums.
    """

    embed: SparseMap
    regroup: SparseMap
    pool: SparseMap
    buckets: list[Bucket]
    modalities: int

    @classmethod
    def of(cls, parts: Sequence[Inputs], device: str, dtype: torch.dtype) -> "TokenBatch":
        sizes = [counts(part) for part in parts]
        members, modalities = len(parts), len(sizes[0])
        samples = max(len(part) for part in parts)
        tokens = max(1, *(int(each.sum()) for each in sizes))
        words = max(vocabulary(part) for part in parts)

        cells, places = [], []
        for k, (part, size) in enumerate(zip(parts, sizes, strict=True)):
            token, word, value = _cells(part)
            cells.append((k * tokens + token, k * words + word, value))
            modality, sample = np.divmod(np.repeat(np.arange(size.size), size.ravel()), len(part))
            token = k * tokens + np.arange(len(sample))
            places.append((token, k * samples + sample, modality, size[modality, sample]))
        row, word, value = map(np.concatenate, zip(*cells, strict=True))
        token, sample, modality, fellows = map(np.concatenate, zip(*places, strict=True))
        buckets, slot = _buckets(sample, device, dtype)
        slots = sum(len(bucket.samples) * bucket.length for bucket in buckets)

        def from_tokens(values: np.ndarray, rows: np.ndarray, count: int) -> SparseMap:
            return SparseMap.of(values, (rows, token), (count, members * tokens), device, dtype)

        return cls(
            SparseMap.of(value, (row, word), (members * tokens, members * words), device, dtype),
            from_tokens(np.ones(len(token)), slot, slots),
            # Between a mean, which hides how many variants there are, and a sum, which drowns the table.
            from_tokens(fellows**-0.5, sample * modalities + modality, members * samples * modalities),
            buckets,
            modalities,
        )


def _cells(inputs: Inputs) -> tuple[np.ndarray, ...]:
    """The token, embedding row and value of every non-zero input. Tokens go by modality, then by sample."""
    features, feature_of = np.unique(inputs.owner, return_inverse=True)
    feature_of = np.concatenate([feature_of, np.arange(len(features))])
    blocks = [(inputs.x, len(features), feature_of)]
    blocks += [(each.x, 1, np.zeros(len(each.owner) + 1, int)) for each in inputs.sets]
    cells, first_token, first_word = [], 0, 0
    for x, per_row, token_of in blocks:
        x = np.hstack([x, np.ones((len(x), per_row), x.dtype)])
        row, column = np.nonzero(x != 0)
        cells.append((first_token + row * per_row + token_of[column], first_word + column, x[row, column]))
        first_token += len(x) * per_row
        first_word += x.shape[1]
    return tuple(map(np.concatenate, zip(*cells, strict=True)))


def _buckets(sample: np.ndarray, device: str, dtype: torch.dtype) -> tuple[list[Bucket], np.ndarray]:
    """The buckets, and each token's slot, from each token's sample."""
    if not len(sample):
        # One idle slot keeps the layers free of a special case.
        return [Bucket(np.zeros(1, int), 1, None)], sample
    lengths = np.bincount(sample)
    filled = np.flatnonzero(lengths)
    grade = np.floor(np.log(lengths[filled] / lengths[filled].min()) / np.log(BUCKET_RATIO))
    grade += (grade.max() + 1) * (np.arange(len(filled)) // BUCKET_SAMPLES)
    buckets, first_slot, slots = [], np.zeros_like(lengths), 0
    for each in np.unique(grade):
        samples = filled[grade == each]
        length = int(lengths[samples].max())
        hidden = np.arange(length) >= lengths[samples, None, None, None]
        mask = torch.from_numpy(np.where(hidden, -np.inf, 0.0)).to(device, dtype) if hidden.any() else None
        buckets.append(Bucket(samples, length, mask))
        first_slot[samples] = slots + length * np.arange(len(samples))
        slots += length * len(samples)
    position = np.argsort(np.argsort(sample, kind="stable")) - (np.cumsum(lengths) - lengths)[sample]
    return buckets, first_slot[sample] + position
