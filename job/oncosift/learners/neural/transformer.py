"""AutoCancer's network: tokens, a pre-norm transformer encoder and the halving MLP.

The paper's ablation is here too: it replaces the encoder by arithmetic on the modalities' pooled tokens.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import layer_norm

from oncosift.inputs import Inputs
from oncosift.learners.neural.dropout import OFF, Dropout
from oncosift.learners.neural.engine import neural_learner
from oncosift.learners.neural.network import Network, NeuralModel
from oncosift.learners.neural.tokens import TokenBatch, counts, gains
from oncosift.learners.neural.weights import Arrays, Layout, Matrix, Tensors
from oncosift.search.space import Choice, Integer, Params, Real

EMBEDDING_SCALE, BRANCH_GAIN = 0.05, 0.05


def _product(a: Tensor, b: Tensor) -> Tensor:
    """Element by element. An empty set pools to zeros, which must not erase the other side."""
    return (a + (a == 0)) * (b + (b == 0))


FUSIONS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "transformer": torch.add,
    "add": torch.add,
    "subtract": torch.sub,
    "dot": _product,
}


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
        layout = {"embedding": Matrix(len(gains(inputs)), width, EMBEDDING_SCALE)}
        for layer in range(self.layers):
            layout |= {
                f"qkv{layer}": Matrix(width, 3 * width, width**-0.5),
                f"mix{layer}": Matrix(width, width, BRANCH_GAIN * width**-0.5),
                f"widen{layer}": Matrix(width, 2 * width, width**-0.5),
                f"narrow{layer}": Matrix(2 * width, width, BRANCH_GAIN * width**-0.5),
            }
        return layout | self.head.layout(width)

    def floats(self, inputs: Inputs) -> np.ndarray:
        return (counts(inputs).sum(0) + 1) * self.width * (8 + 14 * self.layers)

    def collate(self, parts: Sequence[Inputs], device: str, dtype: torch.dtype) -> TokenBatch:
        return TokenBatch.of(parts, self.heads, self.head_size, device, dtype)

    def encode(
        self, weights: Tensors, batch: TokenBatch, dropout: Dropout = OFF, seen: list[Tensor] | None = None
    ) -> Tensor:
        """``seen`` collects each layer's queries, keys and values."""
        members = len(weights["embedding"])

        def pool(tokens: Tensor) -> Tensor:
            return batch.pool(tokens.flatten(0, 1)).unflatten(0, (members, -1))

        x = batch.embed(weights["embedding"].flatten(0, 1)).unflatten(0, (members, -1))
        if not self.layers:
            x = pool(x)
        for layer in range(self.layers):
            qkv = _norm(x).bmm(weights[f"qkv{layer}"]).flatten(0, 1)
            if seen is not None:
                seen.append(qkv)
            x = x + dropout(batch.attend(qkv).view_as(x).bmm(weights[f"mix{layer}"]))
            hidden = _norm(x).bmm(weights[f"widen{layer}"]).relu_()
            if layer == self.layers - 1:
                # All that is left is linear, so it can work on samples rather than on tokens.
                x, hidden = pool(x), pool(hidden)
            x = x + dropout(hidden.bmm(weights[f"narrow{layer}"]))
        return _norm(reduce(self.fuse, x.unflatten(1, (-1, batch.modalities)).unbind(2)))

    def model(self, weights: Arrays) -> NeuralModel:
        return AttentiveModel(self, weights) if self.layers else NeuralModel(self, weights)


class AttentiveModel(NeuralModel):
    network: Transformer

    def attention(self, inputs: Inputs) -> Iterator[np.ndarray]:
        """Per sample, (H, L, L) from query to key, averaged over layers.

        The tokens are the scalar features by ascending owner, then each set's rows in order.
        """
        network, tensors = self.network, self.tensors()
        lengths = counts(inputs).sum(0)
        for rows, batch in network.batches(inputs, network.floats(inputs) + network.heads * lengths**2):
            seen: list[Tensor] = []
            network.encode(tensors, batch, seen=seen)
            totals: dict[int, np.ndarray] = {}
            for qkv in seen:
                for sample, shares in batch.attend.shares(qkv):
                    totals[sample] = totals.get(sample, 0) + shares
            nothing = np.empty((network.heads, 0, 0))
            for sample, length in enumerate(lengths[rows]):
                yield totals.get(sample, nothing)[:, :length, :length] / len(seen)


def _norm(x: Tensor) -> Tensor:
    """Without a gain or bias, which the linear layer after it would absorb."""
    return layer_norm(x, x.shape[-1:])


_TRAINED = neural_learner(
    Transformer,
    {
        "fusion": "transformer",
        "layers": 1,
        "heads": 2,
        "head_size": 16,
        "dropout": 0.1,
        "learning_rate": 0.02,
    },
    {
        "layers": Integer(1, 2),
        "heads": Choice((2, 4)),
        "head_size": Choice((8, 16)),
        "dropout": Real(0.1, 0.3),
    },
)
# The last norm bounds the output.
LEARNER = replace(_TRAINED, reads_sets=True, steady_scale=False)
