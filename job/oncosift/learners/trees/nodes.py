"""Grown trees as plain arrays, and how samples are sent down them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oncosift.errors import InputError
from oncosift.learners import State
from oncosift.learners.trees.compiled import kernel

LEAF = 0
"""In ``Trees.left``. Node 0 is a root, so it is nobody's child."""

BLOCK = 512
TREE_VISITS_PER_CALL = 20_000_000


@dataclass(frozen=True)
class Trees:
    """Each tree starts at one of ``roots``; the other arrays have one entry per node.

    A sample goes to node ``left`` where ``x[column] <= value``, else to ``left + 1``. At a leaf ``left`` is
    LEAF, ``column`` is 0 and ``value`` is the tree's output. ``value`` is float32 and the rest are uint32.
    """

    roots: np.ndarray
    left: np.ndarray
    column: np.ndarray
    value: np.ndarray

    def __len__(self) -> int:
        return len(self.roots)

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        """All of their trees, in arrays of its own."""
        starts = np.cumsum([0, *(len(part.left) for part in parts[:-1])], dtype=np.uint32)
        placed = list(zip(parts, starts, strict=True))
        return cls(
            np.concatenate([part.roots + start for part, start in placed]),
            np.concatenate([part.left + start * (part.left != LEAF) for part, start in placed]),
            np.concatenate([part.column for part in parts]),
            np.concatenate([part.value for part in parts]),
        )

    def total(self, x: np.ndarray) -> np.ndarray:
        """(n,) float64: the sum of the trees' outputs for each row of ``x``."""
        if self.column.max() >= x.shape[1]:
            raise InputError("The model's trees read a column that its panel lacks. Copy the model again.")
        x, totals = np.ascontiguousarray(x, np.float32), np.zeros(len(x))
        step = max(BLOCK, TREE_VISITS_PER_CALL // len(self))
        for start in range(0, len(x), step):
            rows = slice(start, start + step)
            _descend(self.roots, self.left, self.column, self.value, x[rows], totals[rows])
        return totals

    def state(self) -> dict[str, np.ndarray]:
        return dict(vars(self))

    @classmethod
    def restore(cls, state: State) -> "Trees":
        """Refuses arrays that are not trees, since the compiled scorer checks no bounds."""
        roots, left, column = (np.array(state[key], np.uint32) for key in ("roots", "left", "column"))
        value = np.array(state["value"], np.float32)
        inner = np.flatnonzero(left != LEAF)
        if not (
            left.shape == column.shape == value.shape
            and len(roots) > 0
            and roots.max() < len(left)
            and ((inner < left[inner]) & (left[inner] < len(left) - 1)).all()
        ):
            raise InputError("The model's trees are damaged. Copy the model again.")
        return cls(roots, left, column, value)


@kernel
def _descend(
    roots: np.ndarray,
    left: np.ndarray,
    column: np.ndarray,
    value: np.ndarray,
    x: np.ndarray,
    totals: np.ndarray,
) -> None:
    """A block of samples takes each level together: no branch hangs on a value, and loads overlap."""
    moving, at = np.empty(BLOCK, np.uint32), np.empty(BLOCK, np.uint32)
    for start in range(0, len(x), BLOCK):
        block, sums = x[start : start + BLOCK], totals[start : start + BLOCK]
        for root in roots:
            for i in range(len(block)):
                moving[i], at[i] = i, root
            count = len(block) if left[root] != LEAF else 0
            while count:
                kept = 0
                for k in range(count):
                    sample = moving[k]
                    node = at[sample]
                    node = np.uint32(left[node] + (block[sample, column[node]] > value[node]))
                    at[sample], moving[np.uint32(kept)] = node, sample
                    kept += left[node] != LEAF
                count = kept
            for i in range(len(block)):
                sums[i] += value[at[i]]
