"""What the engine needs of an architecture, and a trained network as a model."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from oncosift.inputs import Inputs
from oncosift.learners import State
from oncosift.learners.neural.dropout import OFF, Dropout
from oncosift.learners.neural.head import Head
from oncosift.learners.neural.weights import Arrays, Layout, Tensors
from oncosift.search.space import Params

SCORING_FLOATS = 2**22


class Network(ABC):
    """An architecture without its weights. ``width`` is that of the head's first hidden layer."""

    def __init__(self, params: Params, width: int) -> None:
        self.params = params
        self.head = Head(width, int(params["mlp_layers"]))

    def view(self, inputs: Inputs) -> Inputs:
        """The inputs as every other method takes them."""
        return inputs.pooled()

    def family(self, inputs: Inputs) -> Hashable:
        """Members can share a stack where this is equal."""
        return None

    @abstractmethod
    def layout(self, inputs: Inputs) -> Layout:
        """One member's weights, the head's included. Within a family only their rows may differ."""

    @abstractmethod
    def floats(self, inputs: Inputs) -> np.ndarray:
        """(n,): about how many numbers each sample holds in memory during a training step."""

    @abstractmethod
    def collate(self, parts: Sequence[Inputs], device: str, dtype: torch.dtype) -> Any:
        """One batch from each member's samples, on the device."""

    @abstractmethod
    def encode(self, weights: Tensors, batch: Any, dropout: Dropout = OFF) -> Tensor:
        """(K, B, the head's inputs)."""

    def logits(self, weights: Tensors, batch: Any) -> Tensor:
        """(K, B, 1), without dropout."""
        return self.head.forward(weights, self.encode(weights, batch))[0]

    def batches(self, inputs: Inputs, floats: np.ndarray) -> Iterator[tuple[np.ndarray, Any]]:
        """Runs of consecutive samples to score, each of bounded memory."""
        ends = np.flatnonzero(np.diff(np.cumsum(floats) // SCORING_FLOATS)) + 1
        for rows in np.split(np.arange(len(inputs)), ends) if len(inputs) else ():
            yield rows, self.collate([inputs.take(rows)], "cpu", torch.float64)

    def model(self, weights: Arrays) -> "NeuralModel":
        return NeuralModel(self, weights)


@dataclass(frozen=True)
class NeuralModel:
    """Scores in float64 on the CPU, so that neither the batch nor the device shows in a score."""

    network: Network
    weights: Arrays

    def tensors(self) -> Tensors:
        """A stack of one."""
        return {name: torch.from_numpy(array.astype(float))[None] for name, array in self.weights.items()}

    def score(self, inputs: Inputs) -> np.ndarray:
        return score_together([self], inputs)[0]

    def state(self) -> State:
        return {"params": dict(self.network.params), **self.weights}


def score_together(models: Sequence[NeuralModel], inputs: Inputs) -> list[np.ndarray]:
    """Neighbours of one architecture share their batches, which cost about as much to make as to score."""
    scores: list[np.ndarray] = []
    for _, group in groupby(models, lambda model: model.network.params):
        alike = list(group)
        network, tensors = alike[0].network, [model.tensors() for model in alike]
        viewed, logits = network.view(inputs), np.empty((len(alike), len(inputs)))
        for rows, batch in network.batches(viewed, network.floats(viewed)):
            logits[:, rows] = [network.logits(each, batch).numpy().ravel() for each in tensors]
        scores.extend(expit(logits))
    return scores
