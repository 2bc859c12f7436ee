"""Gradient boosting: shallow trees on rank bins, each a Newton step on the loss.

n: samples. d: columns. Each node tries a few columns at a few evenly spaced cuts, shifted at random. Few cuts
smooth the sum of the trees, which suits small cohorts; many give the usual greedy booster.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from oncosift.inputs import Inputs, Labelled
from oncosift.learners import Learner, State
from oncosift.learners.classical import one_by_one, prior_odds
from oncosift.learners.compiled import kernel
from oncosift.learners.trees.bins import Bins
from oncosift.learners.trees.nodes import LEAF, Trees
from oncosift.search.space import Integer, Params, Real, Space
from oncosift.seeds import Seed

DEFAULTS: Params = {
    "trees": 300,
    "learning_rate": 0.05,
    "depth": 3,
    "column_share": 0.3,
    "row_share": 0.7,
    "cuts": 4,
    "ridge": 3.0,
}
SPACE: Space = {
    "learning_rate": Real(0.01, 0.2, log=True),
    "depth": Integer(1, 6),
    "column_share": Real(0.1, 0.8, log=True),
    "cuts": Integer(1, 32, log=True),
    "ridge": Real(0.3, 30.0, log=True),
}
# Rows × columns tried × levels: a call then ends within a second, and signals are seen between calls.
WORK_PER_CALL = 200_000_000


class Step(NamedTuple):
    """How one tree grows. ``tried``: columns per node. ``exponential``: AdaBoost's loss, not the log-loss."""

    learning_rate: float
    depth: int
    tried: int
    row_share: float
    cuts: int
    ridge: float
    exponential: bool


@dataclass(frozen=True)
class Boosted:
    """The trees' outputs add up to log odds."""

    trees: Trees
    intercept: float

    def score(self, inputs: Inputs) -> np.ndarray:
        return expit(self.trees.total(inputs.pooled().x) + self.intercept)

    def state(self) -> State:
        return self.trees.state() | {"intercept": self.intercept}

    @classmethod
    def restore(cls, state: State) -> "Boosted":
        return cls(Trees.restore(state), state["intercept"])


def boost(
    x: np.ndarray, y: np.ndarray, params: Params, seed: Seed, exponential: bool = False
) -> tuple[Boosted, np.ndarray]:
    """A booster, and the (d,) loss that each column's cuts gained."""
    settings = {key: float(value) for key, value in {**DEFAULTS, **params}.items()}
    n, d = x.shape
    step = Step(
        settings["learning_rate"],
        int(settings["depth"]),
        int(np.ceil(settings["column_share"] * d)),
        settings["row_share"],
        int(settings["cuts"]),
        settings["ridge"],
        exponential,
    )
    bins, intercept, rng = Bins.of(x), prior_odds(y), seed.rng()
    odds, gains, parts = np.full(n, intercept), np.zeros(d), []
    trees, per_call = int(settings["trees"]), max(1, WORK_PER_CALL // (n * step.tried * step.depth))
    for start in range(0, trees, per_call):
        roots = np.empty(min(per_call, trees - start), np.uint32)
        room = len(roots) * min(2 ** (step.depth + 1), 2 * n)
        nodes = np.empty(room, np.uint32), np.empty(room, np.uint32), np.empty(room, np.float32)
        used = _add_trees(bins.codes, bins.edges, y.astype(float), step, rng, odds, gains, roots, *nodes)
        parts.append(Trees(roots, *(array[:used] for array in nodes)))
    return Boosted(Trees.joined(parts), intercept), gains


@kernel
def _best_cut(
    codes: np.ndarray,
    rows: np.ndarray,
    pulls: np.ndarray,
    whole: complex,
    shift: int,
    step: Step,
    sums: np.ndarray,
) -> tuple[float, int]:
    """The highest gain in one column, and the last code on its left. ``sums`` is room for a histogram."""
    for place in range(step.cuts + 1):
        sums[place] = 0
    for row in rows:
        sums[np.uint32(codes[row] * step.cuts + shift >> 8)] += pulls[row]
    unsplit = whole.real**2 / (whole.imag + step.ridge)
    best, best_place, low = 0.0, 0, 0j
    for place in range(step.cuts):
        low += sums[place]
        high = whole - low
        gain = low.real**2 / (low.imag + step.ridge) + high.real**2 / (high.imag + step.ridge) - unsplit
        if gain > best and min(low.imag, high.imag) > 1e-9:
            best, best_place = gain, place
    return best, (256 * best_place + 255 - shift) // step.cuts


@kernel
def _add_trees(
    codes: np.ndarray,
    edges: np.ndarray,
    y: np.ndarray,
    step: Step,
    rng: np.random.Generator,
    odds: np.ndarray,
    gains: np.ndarray,
    roots: np.ndarray,
    left: np.ndarray,
    column: np.ndarray,
    value: np.ndarray,
) -> int:
    """Grow one tree per root, breadth first. Adds to ``odds`` and ``gains``; returns the number of nodes.

    A row's *pull* holds its negative gradient and its curvature as one complex number, so that one addition
    sums both. It is zero for a row that the tree did not draw.
    """
    d, n = codes.shape
    rows, deck = np.arange(n).astype(np.uint32), np.arange(d)
    pulls, sums = np.empty(n, np.complex128), np.empty(step.cuts + 1, np.complex128)
    queue = np.empty((2 * n, 3), np.int64)  # per node of this tree: start, stop, depth
    used = 0
    for tree in range(len(roots)):
        for row in range(n):
            if rng.random() >= step.row_share:
                pulls[row] = 0
            elif step.exponential:
                weight = np.exp((0.5 - y[row]) * odds[row])
                pulls[row] = complex((y[row] - 0.5) * weight, weight / 4)
            else:
                p = 1 / (1 + np.exp(-odds[row]))
                pulls[row] = complex(y[row] - p, p * (1 - p))
        queue[0, 0], queue[0, 1], queue[0, 2] = 0, n, 0
        roots[tree], done, queued = used, 0, 1
        while done < queued:
            start, stop, depth, here = queue[done, 0], queue[done, 1], queue[done, 2], used + done
            node, whole = rows[start:stop], 0j
            done += 1
            for row in node:
                whole += pulls[row]
            best, best_column, best_cut = 0.0, 0, 0
            for dealt in range(step.tried if depth < step.depth else 0):
                pick = dealt + int(rng.random() * (d - dealt))
                j = deck[pick]
                deck[pick], deck[dealt] = deck[dealt], j
                gain, cut = _best_cut(codes[j], node, pulls, whole, int(rng.random() * 256), step, sums)
                if gain > best:
                    best, best_column, best_cut = gain, j, cut
            if best == 0:
                left[here], column[here] = LEAF, 0
                value[here] = step.learning_rate * whole.real / (whole.imag + step.ridge)
                for row in node:
                    odds[row] += value[here]
                continue

            middle = start
            for place in range(start, stop):
                row = rows[place]
                rows[place], rows[middle] = rows[middle], row
                middle += codes[best_column, row] <= best_cut
            left[here], column[here], value[here] = used + queued, best_column, edges[best_column, best_cut]
            gains[best_column] += best
            queue[queued, 0], queue[queued, 1], queue[queued, 2] = start, middle, depth + 1
            queue[queued + 1, 0], queue[queued + 1, 1], queue[queued + 1, 2] = middle, stop, depth + 1
            queued += 2
        used += queued
    return used


def fit_booster(training: Labelled, params: Params, seed: Seed, exponential: bool = False) -> Boosted:
    return boost(training.inputs.pooled().x, training.y, params, seed, exponential)[0]


LEARNER = Learner(one_by_one(fit_booster), Boosted.restore, DEFAULTS, SPACE)
