"""Grown trees as plain arrays, and how samples are sent down them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oncosift.errors import InputError
from oncosift.learners import State
from oncosift.learners.compiled import kernel

LEAF = 0
"""In ``Trees.left``. Node 0 is a root, so it is nobody's child."""

BLOCK = 4096  # samples scored at once, few enough to stay in the processor's cache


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
        totals = np.zeros(len(x))
        for start in range(0, len(x), BLOCK):
            columns = np.ascontiguousarray(x[start : start + BLOCK].T, np.float32)
            _descend(self.roots, self.left, self.column, self.value, columns, totals[start : start + BLOCK])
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
    columns: np.ndarray,
    totals: np.ndarray,
) -> None:
    """``columns`` is (d, n). Each node parts its samples in one pass that has no branch."""
    n = len(totals)
    samples = np.empty(n, np.uint32)
    waiting = np.empty((n + 1, 3), np.int64)  # node, start, stop: disjoint runs of samples, none empty
    for root in roots:
        for sample in range(n):
            samples[sample] = sample
        waiting[0, 0], waiting[0, 1], waiting[0, 2], top = root, 0, n, 1
        while top:
            top -= 1
            node, start, stop = waiting[top, 0], waiting[top, 1], waiting[top, 2]
            here, level = samples[start:stop], value[node]
            if left[node] == LEAF:
                for reached in here:
                    totals[reached] += level
                continue
            values, count = columns[column[node]], 0
            for place in range(len(here)):
                moved = here[place]
                here[place], here[np.uint32(count)] = here[np.uint32(count)], moved
                count += values[moved] <= level
            waiting[top, 0], waiting[top, 1], waiting[top, 2] = left[node], start, start + count
            top += count > 0
            waiting[top, 0], waiting[top, 1], waiting[top, 2] = left[node] + 1, start + count, stop
            top += count < len(here)
