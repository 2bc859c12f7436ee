"""Dropout that draws nothing while training, and gives a member the same masks in any stack."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from oncosift.seeds import Seed

# A mask starts at one of STARTS places, HOP on from the last, and each row is SHIFT on from the one above.
STARTS, HOP, SHIFT = 8191, 3163, 7


class Dropout:
    """Each member draws one tape of coin flips from its own seed, and every mask is a view of the tapes.

    A cell's place on the tape depends on its row, its column and the number of masks so far: not on padding.
    """

    def __init__(self, rate: float = 0.0, seeds: Sequence[Seed] = (), device: str = "cpu") -> None:
        self.rate, self.gain = rate, 1 / (1 - rate)
        self._seeds, self._device = list(seeds), device
        self._tapes = torch.empty(len(seeds), 0, device=device)
        self._start = 0

    def mask(self, rows: int, columns: int) -> Tensor:
        """(K, rows, columns) of 0 and ``gain``."""
        length = STARTS + SHIFT * rows + columns
        if length > self._tapes.shape[1]:
            # A longer tape begins with the shorter one.
            draws = np.stack([seed.rng().random(2 * length, np.float32) for seed in self._seeds])
            self._tapes = torch.from_numpy((draws >= self.rate) * np.float32(self.gain)).to(self._device)
        self._start = (self._start + HOP) % STARTS
        members, length = self._tapes.shape
        return self._tapes.as_strided((members, rows, columns), (length, SHIFT, 1), self._start)

    def __call__(self, x: Tensor) -> Tensor:
        return x * self.mask(*x.shape[1:]) if self.rate else x

    def keep(self, members: list[int]) -> None:
        self._seeds = [self._seeds[k] for k in members]
        self._tapes = self._tapes[members]


OFF = Dropout()
