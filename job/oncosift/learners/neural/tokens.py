"""A batch of samples as tokens: one for each scalar feature and one for each row of a set.

A member's tokens lie end to end, so no layer works on padding.
A *modality* is the table, where it has columns, or one set. M: their number.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from oncosift.inputs import Inputs
from oncosift.learners.neural.attention import Attend, attention
from oncosift.learners.neural.sparse import SparseMap

# A layer sums many inputs and so moves faster under Adam; without a gain it would drown the tokens.
TOKEN_GAIN = 16.0
# A level such as a gene is 0 in most rows, so it varies far less than a normal score.
LEVEL_GAIN = 3.0


def counts(inputs: Inputs) -> np.ndarray:
    """(M, n): how many tokens each sample has in each modality."""
    table = [np.full(len(inputs), len(np.unique(inputs.owner)))] if len(inputs.owner) else []
    return np.array([*table, *(np.diff(each.offsets) for each in inputs.sets)], int)


class TokenBatch(NamedTuple):
    """``embed`` maps K × words to K × T tokens, and ``pool`` maps those to K × B × M sums."""

    embed: SparseMap
    attend: Attend
    pool: SparseMap
    modalities: int

    @classmethod
    def of(
        cls, parts: Sequence[Inputs], heads: int, head_size: int, device: str, dtype: torch.dtype
    ) -> "TokenBatch":
        sizes = [counts(part) for part in parts]
        members, modalities = len(parts), len(sizes[0])
        samples = max(len(part) for part in parts)
        tokens = max(1, *(int(each.sum()) for each in sizes))
        words = max(len(gains(part)) for part in parts)

        sample_of = np.full(members * tokens, -1)
        embedded, pooled = [], []
        for k, (part, size) in enumerate(zip(parts, sizes, strict=True)):
            token, word, value = _cells(part)
            embedded.append((value * gains(part)[word], k * tokens + token, k * words + word))
            modality, sample = np.divmod(np.repeat(np.arange(size.size), size.ravel()), len(part))
            token = k * tokens + np.arange(len(sample))
            sample_of[token] = k * samples + sample
            # Between a mean, which hides how many variants there are, and a sum, which drowns the table.
            pooled.append((size[modality, sample] ** -0.5, sample_of[token] * modalities + modality, token))

        def joined(cells: Sequence[tuple[np.ndarray, ...]], rows: int, columns: int) -> SparseMap:
            values, row, column = map(np.concatenate, zip(*cells, strict=True))
            return SparseMap.of(values, (row, column), (members * rows, members * columns), device, dtype)

        return cls(
            joined(embedded, tokens, words),
            attention(sample_of, heads, head_size, device, dtype),
            joined(pooled, samples * modalities, tokens),
            modalities,
        )


def gains(inputs: Inputs) -> np.ndarray:
    """The weight in its token of each *word*: an encoded column, or a scalar feature's or a set's bias.

    A set's token is the mean of its features, or a wide set would drown the table.
    """
    table = np.ones(len(inputs.owner) + len(set(inputs.owner)))
    sets = (np.append(np.where(s.discrete, LEVEL_GAIN, 1.0), 1.0) / len(s.owner) for s in inputs.sets)
    return TOKEN_GAIN * np.concatenate([table, *sets])


def _cells(inputs: Inputs) -> tuple[np.ndarray, ...]:
    """The token, word and value of every non-zero input. Tokens go by modality, then by sample."""
    features, feature_of = np.unique(inputs.owner, return_inverse=True)
    x = np.hstack([inputs.x, np.ones((len(inputs), len(features)), inputs.x.dtype)])
    row, word = np.nonzero(x != 0)
    token_of = np.concatenate([feature_of, np.arange(len(features))])
    cells = [(row * len(features) + token_of[word], word, x[row, word])]
    first_token, first_word = len(x) * len(features), x.shape[1]
    for each in inputs.sets:
        encoded, token = each.encoded(), first_token + np.arange(len(each.x))
        rows, bias = encoded.shape
        kept = encoded.data != 0
        cells.append(
            (token.repeat(len(each.owner))[kept], first_word + encoded.indices[kept], encoded.data[kept])
        )
        cells.append((token, np.full(rows, first_word + bias), np.ones(rows, x.dtype)))
        first_token, first_word = first_token + rows, first_word + bias + 1
    return tuple(map(np.concatenate, zip(*cells, strict=True)))
