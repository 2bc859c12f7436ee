"""Columns as one-byte ranks, with the real thresholds that lie between them.

n: samples. d: columns.
"""

from dataclasses import dataclass

import numpy as np

from oncosift.learners.compiled import kernel

# Three short of 256, so that a code still fits a byte after a forest has shifted it by up to 3.
CODES = 253


@dataclass(frozen=True)
class Bins:
    """``codes`` is (d, n) uint8 and ``edges`` is (d, CODES) float32.

    ``codes[j, i] <= c`` exactly where ``x[i, j] <= edges[j, c]``. A code is a value's mid-rank, scaled, so
    tied values share one and some codes go unused. An edge lies halfway between two training values.
    """

    codes: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray) -> "Bins":
        columns = np.ascontiguousarray(x.T, np.float32)
        bins = cls(np.empty(columns.shape, np.uint8), np.empty((len(columns), CODES), np.float32))
        for start in range(0, len(columns), 256):  # a block's sort order stays small
            block = slice(start, start + 256)
            _rank(columns[block], np.argsort(columns[block]), bins.codes[block], bins.edges[block])
        return bins


@kernel
def _rank(columns: np.ndarray, order: np.ndarray, codes: np.ndarray, edges: np.ndarray) -> None:
    d, n = columns.shape
    scale = CODES / (2 * n)
    for j in range(d):
        start, edge, below = 0, 0, np.float32(-np.inf)
        while start < n:
            value, stop = columns[j, order[j, start]], start + 1
            while stop < n and columns[j, order[j, stop]] == value:
                stop += 1
            code = int((start + stop) * scale)
            for place in range(start, stop):
                codes[j, order[j, place]] = code
            halfway = np.float32(0.5 * below + 0.5 * value)
            while edge < code:
                # Between neighbouring floats, halfway may round up to the higher one.
                edges[j, edge] = halfway if halfway < value else below
                edge += 1
            start, below = stop, value
        for unused in range(edge, CODES):
            edges[j, unused] = np.inf
