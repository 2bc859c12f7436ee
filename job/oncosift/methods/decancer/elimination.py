"""Recursive elimination of features by a forest's Gini importance."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from oncosift.inputs import Labelled
from oncosift.learners.forest import Forest, fit_forest
from oncosift.methods.augment import augment
from oncosift.seeds import Seed


class Rung(NamedTuple):
    """A panel's features, the most important first, and the forest that was grown on them."""

    features: np.ndarray
    forest: Forest


def ladder(features: int, step: float, through: int | None = None) -> list[int]:
    """Panel sizes from ``features`` down to 1, falling by the share ``step``, with ``through`` among them."""
    sizes = [features]
    while sizes[-1] > 1:
        sizes.append(max(1, min(sizes[-1] - 1, round(sizes[-1] * (1 - step)))))
    return sorted({*sizes, min(through or features, features)}, reverse=True)


def eliminate(data: Labelled, sizes: Sequence[int], mode: str, trees: int, seed: Seed) -> Iterator[Rung]:
    """One rung per size, each on the best features of the rung above. ``sizes`` starts at all of them."""
    data = augment(data, mode, seed / "augment")
    features = data.inputs.features
    for size in sizes:
        data = data.select(features[:size])
        forest, importance = fit_forest(data, seed / "forest" / size, {"trees": trees})
        features = data.inputs.features[np.argsort(-importance, kind="stable")]
        yield Rung(features, forest)
