"""AutoCancer's network: tokens, a pre-norm transformer encoder and the halving MLP.

The paper's ablation is here too: it replaces the encoder by arithmetic on the modalities' pooled tokens.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import reduce

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import layer_norm, scaled_dot_product_attention

from oncosift.inputs import Inputs
from oncosift.learners.neural.dropout import OFF, Dropout
from oncosift.learners.neural.engine import neural_learner
from oncosift.learners.neural.network import Network, NeuralModel
from oncosift.learners.neural.tokens import Bucket, TokenBatch, counts, vocabulary
from oncosift.learners.neural.weights import Arrays, Layout, Matrix, Tensors, affine, linear
from oncosift.search.space import Choice, Integer, Params, Real

FUSIONS = {"transformer": torch.add, "add": torch.add, "subtract": torch.sub, "dot": torch.mul}
EMBEDDING_SCALE, BRANCH_GAIN = 0.1, 0.05
# Up to this many tokens, plain matrix products beat the fused kernel; beyond it they also fill the memory.
SHORT = 48


class Transformer(Network):
    def __init__(self, params: Params) -> None:
        self.heads, self.head_size = int(params["heads"]), int(params["head_size"])
        self.width = self.heads * self.head_size
        self.fuse = FUSIONS[str(params["fusion"])]
        self.layers = int(params["layers"]) if params["fusion"] == "transformer" else 0
        super().__init__(params, self.width)

    def view(self, inputs: Inputs) -> Inputs:
        return inputs

    def family(self, inputs: Inputs) -> Hashable:
        return len(counts(inputs))

    def layout(self, inputs: Inputs) -> Layout:
        width = self.width
        layout = {"embedding": Matrix(vocabulary(inputs), width, EMBEDDING_SCALE)}
        for layer in range(self.layers):
            layout |= linear(f"qkv{layer}", width, 3 * width)
            layout |= linear(f"mix{layer}", width, width, BRANCH_GAIN)
            layout |= linear(f"widen{layer}", width, 2 * width)
            layout |= linear(f"narrow{layer}", 2 * width, width, BRANCH_GAIN)
        return layout | self.head.layout(width)

    def floats(self, inputs: Inputs) -> np.ndarray:
        per_layer = 16 * self.width + 2 * self.heads * SHORT
        return (counts(inputs).sum(0) + 1) * (8 * self.width + self.layers * per_layer)

    def collate(self, parts: Sequence[Inputs], device: str, dtype: torch.dtype) -> TokenBatch:
        return TokenBatch.of(parts, device, dtype)

    def encode(
        self, weights: Tensors, batch: TokenBatch, dropout: Dropout = OFF, seen: list[Tensor] | None = None
    ) -> Tensor:
        """``seen`` collects each layer's queries, keys and values."""
        members = len(weights["embedding"])
        x = batch.embed(weights["embedding"].flatten(0, 1)).view(members, -1, self.width)
        for layer in range(self.layers):
            qkv = batch.regroup(affine(weights, f"qkv{layer}", _norm(x)).flatten(0, 1))
            if seen is not None:
                seen.append(qkv)
            attended = torch.cat([_attend(*each) for each in self.by_bucket(qkv, batch.buckets)])
            attended = batch.regroup.reverse()(attended).view_as(x)
            x = x + dropout(affine(weights, f"mix{layer}", attended))
            hidden = affine(weights, f"widen{layer}", _norm(x)).relu_()
            x = x + dropout(affine(weights, f"narrow{layer}", hidden))
        pooled = batch.pool(x.flatten(0, 1)).view(members, -1, batch.modalities, self.width)
        return _norm(reduce(self.fuse, pooled.unbind(2)))

    def by_bucket(self, qkv: Tensor, buckets: Sequence[Bucket]) -> Iterator[tuple[Tensor, Tensor | None]]:
        """(slots, 3D) to each bucket's (3, samples, H, length, head size) and mask."""
        pieces = qkv.split([len(bucket.samples) * bucket.length for bucket in buckets])
        for piece, (_, length, mask) in zip(pieces, buckets, strict=True):
            yield piece.view(-1, length, 3, self.heads, self.head_size).permute(2, 0, 3, 1, 4), mask

    def model(self, weights: Arrays) -> NeuralModel:
        return AttentiveModel(self, weights) if self.layers else NeuralModel(self, weights)


class AttentiveModel(NeuralModel):
    network: Transformer

    def attention(self, inputs: Inputs) -> Iterator[np.ndarray]:
        """Per sample, (H, L, L) from query to key, averaged over layers.

        The tokens are the scalar features by ascending owner, then each set's rows in order.
        """
        network = self.network
        lengths = counts(inputs).sum(0)
        for rows, batch in self.batches(inputs, network.floats(inputs) + network.heads * lengths**2):
            seen: list[Tensor] = []
            network.encode(self.tensors, batch, seen=seen)
            maps = {}
            for bucket, *layers in zip(
                batch.buckets, *(network.by_bucket(qkv, batch.buckets) for qkv in seen), strict=True
            ):
                total = reduce(torch.add, (_shares(qkv[0], qkv[1], mask) for qkv, mask in layers))
                maps.update(zip(rows[bucket.samples], total.numpy() / len(layers), strict=True))
            for row, length in zip(rows, lengths[rows], strict=True):
                yield maps[row][:, :length, :length] if length else np.empty((network.heads, 0, 0))


def _norm(x: Tensor) -> Tensor:
    """Without a gain or bias, which the linear layer after it would absorb."""
    return layer_norm(x, x.shape[-1:])


def _shares(query: Tensor, key: Tensor, mask: Tensor | None) -> Tensor:
    """Equation 3's D⁻¹A: (samples, H, length, length)."""
    scores = (query * query.shape[-1] ** -0.5) @ key.mT
    return (scores if mask is None else scores + mask).softmax(-1)


def _attend(qkv: Tensor, mask: Tensor | None) -> Tensor:
    """(3, samples, H, length, head size) to (slots, D)."""
    if qkv.shape[3] <= SHORT:
        query, key, value = qkv.contiguous()
        attended = _shares(query, key, mask) @ value
    else:
        query, key, value = qkv
        attended = scaled_dot_product_attention(query, key, value, mask)
    return attended.transpose(1, 2).flatten(2).flatten(0, 1)


LEARNER = neural_learner(
    Transformer,
    {"fusion": "transformer", "layers": 1, "heads": 2, "head_size": 16, "dropout": 0.1},
    {
        "layers": Integer(1, 2),
        "heads": Choice((2, 4)),
        "head_size": Choice((8, 16)),
        "dropout": Real(0.1, 0.3),
    },
)
