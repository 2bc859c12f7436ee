"""Synthetic training samples from a Gaussian kernel density estimate of each class.

n: a class's samples. d: its columns that vary and are not categories. h: the bandwidth, in standard
deviations of the class.
"""

from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from oncosift.inputs import Labelled
from oncosift.seeds import Seed

Mode = Literal["none", "balanced", "cases", "controls"]
MODES: tuple[Mode, ...] = get_args(Mode)
CASE_SHARE = {"balanced": 0.5, "cases": 0.8, "controls": 0.2}
FACTOR = 5

BANDWIDTH_SAMPLES = 300
LEAST_BANDWIDTH = 0.05
STEPS, TOLERANCE = 30, 0.01


def augment(data: Labelled, mode: str, seed: Seed) -> Labelled:
    """``data``, pooled, then synthetic samples up to FACTOR times its size, in the mode's mix of classes.

    A synthetic sample has the categories and the person of the real one that it was drawn around.
    """
    if mode == "none":
        return data
    data = data.pooled()
    total = FACTOR * len(data)
    cases = round(CASE_SHARE[mode] * total)
    sources, blocks = [np.arange(len(data))], [data.inputs.x]
    for label, wanted in enumerate((total - cases, cases)):
        members = np.flatnonzero(data.y == label)
        if 0 < len(members) < wanted:
            rng = (seed / label).rng()
            # Every real sample is a source about equally often.
            source = np.resize(rng.permutation(len(members)), wanted - len(members))
            sources.append(members[source])
            blocks.append(_draw_around(data.take(members), source, rng))
    rows = np.concatenate(sources)
    return Labelled(replace(data.inputs, x=np.vstack(blocks)), data.y[rows], data.groups[rows])


def _draw_around(members: Labelled, source: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One draw from the kernel at each source, shrunk so that no column's variance grows by 1 + h²."""
    x = members.inputs.x
    smooth = ~members.inputs.discrete & (np.ptp(x, axis=0) > 0)
    drawn = x[source]
    if smooth.any():
        mean, spread = x[:, smooth].mean(axis=0), x[:, smooth].std(axis=0)
        z = (x[:, smooth] - mean) / spread
        some = rng.permutation(len(z))[:BANDWIDTH_SAMPLES]
        # Silverman's rate, h ∝ n^(−1/(d + 4)), carries the subsample's bandwidth to the whole class.
        h = bandwidth(z[some], members.groups[some]) * (len(some) / len(z)) ** (1 / (z.shape[1] + 4))
        noise = rng.standard_normal((len(source), z.shape[1]), np.float32)
        drawn[:, smooth] = mean + spread * (z[source] + h * noise) / (1 + h * h) ** 0.5
    return drawn


def bandwidth(z: np.ndarray, groups: np.ndarray) -> float:
    """The h of highest likelihood for ``z`` (n, d), each person left out in turn.

    The fixed point of h² ← Σᵢ Σⱼ wᵢⱼ Sᵢⱼ / (n d), with S the squared distances and wᵢ = softmax(−Sᵢ / 2h²).
    """
    person = np.unique(groups, return_inverse=True)[1]
    if not person.any():
        return LEAST_BANDWIDTH
    other = person[:, None] != person
    norms = np.square(z).sum(axis=1)
    squared = norms[:, None] + norms - 2 * (z @ z.T)
    nearest = squared.min(axis=1, where=other, initial=np.inf, keepdims=True)
    beyond = np.maximum(squared - nearest, 0)
    variance = 1.0
    for _ in range(STEPS):
        # Below e⁻⁶⁰ a weight is nothing, and denormal floats are slow.
        weights = np.exp(-np.minimum(beyond / (2 * variance), 60)) * other
        expected = ((weights * squared).sum(axis=1) / weights.sum(axis=1)).mean()
        previous, variance = variance, max(float(expected) / z.shape[1], LEAST_BANDWIDTH**2)
        if abs(variance - previous) < TOLERANCE * previous:
            break
    return variance**0.5
