"""The kernel that grows random forests and extra trees by Gini impurity.

n: samples. d: columns. An *entry* packs one training row into 64 bits: its position, how often it was drawn
as a case, and how often it was drawn at all. One addition of entries therefore sums both counts, and a
*tally* is such a sum. A node is a run of entries.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from oncosift.learners.compiled import kernel
from oncosift.learners.trees.bins import Bins
from oncosift.learners.trees.nodes import LEAF, Trees
from oncosift.seeds import Seed

BITS = 21
MOST_ROWS = (1 << BITS) - 1
# Rows × columns tried × trees: a call then ends within a second or so, and signals are seen between calls.
WORK_PER_CALL = 4_000_000


class Growth(NamedTuple):
    """``tried``: columns per node. ``extra``: each offers a random cut, not its best."""

    tried: int
    min_leaf: int
    max_depth: int
    extra: bool
    bootstrap: bool = False


def grow(bins: Bins, y: np.ndarray, trees: int, growth: Growth, seed: Seed) -> tuple[Trees, np.ndarray]:
    """Trees whose leaves hold their share of cases, and each column's (d,) Gini importance."""
    d, n = bins.codes.shape
    assert n <= MOST_ROWS
    streams = seed.rng().integers(0, 2**64, trees, np.uint64)
    step = min(trees, max(1, WORK_PER_CALL // (n * growth.tried)))
    room = 2 * n * step
    left, column, value = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.float32)
    labels, importance, parts = y.astype(np.int64), np.zeros(d), []
    for start in range(0, trees, step):
        batch = streams[start : start + step]
        roots = np.empty(len(batch), np.uint32)
        used = _grow(bins.codes, bins.edges, labels, growth, batch, roots, left, column, value, importance)
        parts.append(Trees(roots, left[:used].copy(), column[:used].copy(), value[:used].copy()))
    return Trees.joined(parts), importance / (importance.sum() or 1.0)


@kernel
def _draw(stream: np.uint64, below: int) -> tuple[np.uint64, int]:
    """The stream's next state and a number in [0, below): the top bits of Knuth's MMIX generator."""
    stream = stream * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return stream, np.int64((stream >> np.uint64(32)) * np.uint64(below) >> np.uint64(32))  # type: ignore[return-value]


@kernel
def _row(entry: int) -> np.uint32:
    return np.uint32(entry >> 2 * BITS)


@kernel
def _gain(part: int, whole: int, min_leaf: int) -> float:
    """Half the fall in size × Gini impurity, times the node's size; negative where a side is too small."""
    size, cases = whole & MOST_ROWS, whole >> BITS & MOST_ROWS
    part_size, part_cases = part & MOST_ROWS, part >> BITS & MOST_ROWS
    excess = float(part_cases * size - cases * part_size)
    gain = excess * excess / (part_size * (size - part_size))
    return gain if (part_size >= min_leaf) & (size - part_size >= min_leaf) else -1.0


@kernel
def _best_cut(
    codes: np.ndarray, node: np.ndarray, whole: int, shift: int, min_leaf: int, tallies: np.ndarray
) -> tuple[float, int]:
    """The highest gain, and the last code on its left. ``tallies`` is all zeros before and after.

    Codes are read in fours, so that one word says which are present and a small node costs little. Each tree
    groups them at its own ``shift``, which gives the forest their full resolution.
    """
    present = 0
    for entry in node:
        four = np.uint8(codes[_row(entry)] + shift >> 2)
        tallies[four] += entry
        present |= 1 << int(four)
    best, best_four, part = -1.0, 0, 0
    while present:
        lowest = trailing_zeros(present)
        present &= present - 1
        part += tallies[np.uint8(lowest)]
        tallies[np.uint8(lowest)] = 0
        gain = _gain(part, whole, min_leaf)
        best_four = lowest if gain > best else best_four
        best = gain if gain > best else best
    return best, 4 * best_four + 3 - shift


@kernel
def _random_cut(
    codes: np.ndarray, node: np.ndarray, whole: int, stream: np.uint64, min_leaf: int
) -> tuple[float, int]:
    """The gain of a cut drawn evenly between the node's lowest and highest codes, and that cut."""
    low, high = 255, 0
    for entry in node:
        code = codes[_row(entry)]
        low, high = code if code < low else low, code if code > high else high
    cut, part = low + _draw(stream, high - low)[1], 0
    for entry in node:
        part += entry * (codes[_row(entry)] <= cut)
    return _gain(part, whole, min_leaf), cut


@kernel
def _partition(codes: np.ndarray, node: np.ndarray, cut: int) -> tuple[int, int, int]:
    """Move the entries up to ``cut`` to the front: their number, their tally and the middle of the gap."""
    count, part, below, above = 0, 0, 0, 255
    for place in range(len(node)):
        entry = node[place]
        code = codes[_row(entry)]
        goes_left = int(code <= cut)
        node[place] = node[np.uint32(count)]
        node[np.uint32(count)] = entry
        count += goes_left
        part += entry & -goes_left
        low, high = code & -goes_left, code | 255 & -goes_left
        below, above = low if low > below else below, high if high < above else above
    return count, part, (below + above - 1) >> 1


@kernel
def _enter(
    y: np.ndarray, bootstrap: bool, stream: np.uint64, entries: np.ndarray
) -> tuple[np.uint64, int, int]:
    """Fill ``entries`` with one tree's rows: the stream after, the number of entries and their tally."""
    n = len(y)
    for row in range(n):
        entries[row] = 0 if bootstrap else 1
    for _ in range(n if bootstrap else 0):
        stream, row = _draw(stream, n)
        entries[np.uint32(row)] += 1
    count, whole = 0, 0
    for row in range(n):
        drawn = entries[row]
        tally = drawn * y[row] << BITS | drawn
        entries[np.uint32(count)] = row << 2 * BITS | tally
        count += drawn > 0
        whole += tally
    return stream, count, whole


@kernel
def _grow(
    codes: np.ndarray,
    edges: np.ndarray,
    y: np.ndarray,
    growth: Growth,
    streams: np.ndarray,
    roots: np.ndarray,
    left: np.ndarray,
    column: np.ndarray,
    value: np.ndarray,
    importance: np.ndarray,
) -> int:
    """One tree per stream, breadth first. Adds to ``importance``, and returns the number of nodes."""
    d, n = codes.shape
    entries, tallies, deck = np.empty(n, np.int64), np.empty(64, np.int64), np.empty(d, np.int64)
    queue = np.empty((2 * n, 4), np.int64)  # per node of this tree: start, stop, tally, depth
    gains = np.empty(d)
    for four in range(64):
        tallies[four] = 0
    used = 0
    for tree in range(len(streams)):
        for j in range(d):
            deck[j], gains[j] = j, 0.0
        stream, stop, whole = _enter(y, growth.bootstrap, streams[tree], entries)
        stream, shift = _draw(stream, 4)
        queue[0, 0], queue[0, 1], queue[0, 2], queue[0, 3] = 0, stop, whole, 0
        roots[tree], done, queued, tree_gain = used, 0, 1, 0.0
        while done < queued:
            start, stop, whole, depth = queue[done, 0], queue[done, 1], queue[done, 2], queue[done, 3]
            size, cases, here = whole & MOST_ROWS, whole >> BITS & MOST_ROWS, used + done
            left[here], column[here], value[here] = LEAF, 0, cases / size
            done += 1
            if cases == 0 or cases == size or size < 2 * growth.min_leaf or depth == growth.max_depth:
                continue

            node, best, best_column, best_cut = entries[start:stop], -1.0, 0, 0
            for dealt in range(d):
                # As in scikit-learn, more columns are tried while none so far can be cut.
                if dealt >= growth.tried and best >= 0:
                    break
                stream, pick = _draw(stream, d - dealt)
                j = deck[dealt + pick]
                deck[dealt + pick], deck[dealt] = deck[dealt], j
                if growth.extra:
                    gain, cut = _random_cut(codes[j], node, whole, stream, growth.min_leaf)
                    stream = _draw(stream, d)[0]
                else:
                    gain, cut = _best_cut(codes[j], node, whole, shift, growth.min_leaf, tallies)
                if gain > best:
                    best, best_column, best_cut = gain, j, cut
            if best < 0:
                continue

            count, part, middle = _partition(codes[best_column], node, best_cut)
            left[here], column[here] = used + queued, best_column
            value[here] = edges[best_column, best_cut if growth.extra else middle]
            gains[best_column] += best / size
            tree_gain += best / size
            queue[queued, 0], queue[queued, 1], queue[queued, 2] = start, start + count, part
            queue[queued + 1, 0], queue[queued + 1, 1], queue[queued + 1, 2] = (
                start + count,
                stop,
                whole - part,
            )
            queue[queued, 3] = queue[queued + 1, 3] = depth + 1
            queued += 2
        used += queued
        for j in range(d if tree_gain > 0 else 0):
            importance[j] += gains[j] / tree_gain
    return used
