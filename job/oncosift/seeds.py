"""Random streams named by a path, so that none depends on call order, worker count or the clock."""

import hashlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Seed:
    """``Seed(0) / "trial" / 7`` names one stream; sibling paths are independent."""

    path: int | str

    def __truediv__(self, step: int | str) -> "Seed":
        return Seed(f"{self.path}/{step}")

    def __int__(self) -> int:
        """31 bits, which every library accepts."""
        return self._entropy() >> 33

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self._entropy())

    def _entropy(self) -> int:
        return int.from_bytes(hashlib.sha256(str(self.path).encode()).digest()[:8])
