"""Feature masks as rows of booleans: drawing them, moving them, and placing them for the surrogate.

m: masks. p: the features that a proposal may use, forced ones first and then in the mask's order.
"""

from collections.abc import Sequence

import numpy as np

from oncosift.search.problem import Mask

# Of a wide table, proposals reach this many times the largest panel down the order.
REACH, LEAST_REACH = 4, 128
# The place in the order at which a feature is half as likely to matter as the first.
HALF_PLACE = 8


class Masks:
    """``given`` are features that must have a coordinate however late in the order they come."""

    def __init__(self, mask: Mask, given: Sequence[int] = ()):
        reached = mask.order[: max(REACH * mask.most, LEAST_REACH)]
        self.features = np.array(list(dict.fromkeys([*mask.forced, *reached, *given])), int)
        self.place = {feature: j for j, feature in enumerate(self.features.tolist())}
        self.forced = len(mask.forced)
        self.most = min(mask.most, len(self.features))
        self.least = min(max(self.forced, 1), self.most)
        self.weight = 1 / (1 + np.arange(len(self.features)) / HALF_PLACE)
        modality = np.unique([mask.modality.get(f, 0) for f in self.place], return_inverse=True)[1]
        # The panel's size comes first, in a group of its own.
        self.group = np.r_[0, modality + 1].astype(int)

    def encode(self, panels: Sequence[Sequence[int]]) -> np.ndarray:
        masks = np.zeros((len(panels), len(self.features)), bool)
        for row, panel in zip(masks, panels, strict=True):
            row[[self.place[feature] for feature in panel]] = True
        return masks

    def decode(self, masks: np.ndarray) -> list[tuple[int, ...]]:
        return [tuple(sorted(self.features[row].tolist())) for row in masks]

    def coordinates(self, masks: np.ndarray) -> np.ndarray:
        """(m, 1 + p): the log size, then the mask, in which an early feature counts for more."""
        size = np.log1p(masks.sum(axis=1, keepdims=True)) / np.log(self.most + 2)
        return np.hstack([2 * size, masks * np.sqrt(self.weight / HALF_PLACE)])

    def drawn(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Panels of log-uniform size, each from the head of the order after a slight or thorough shuffle."""
        sizes = np.exp(rng.uniform(np.log(self.least), np.log(self.most + 1), count))
        shuffle = rng.choice([0.0, 0.1, 0.5], (count, 1)) * rng.standard_normal((count, len(self.features)))
        return self._largest(np.log(self.weight) + shuffle, sizes.astype(int))

    def moved(self, masks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each mask after drops and adds: one of either, a swap, or a step in size."""
        sizes = masks.sum(axis=1)
        step = np.ceil(sizes * rng.uniform(0.1, 0.5, len(masks))).astype(int)
        move = rng.integers(5, size=len(masks))
        drops, adds = np.choose(move, [1, 0, 1, step, 0]), np.choose(move, [0, 1, 1, 0, step])
        # A step in size follows the order; a single move may pick any feature.
        merit = np.log(self.weight) + (move < 3)[:, None] * rng.logistic(size=masks.shape)
        kept = self._largest(np.where(masks, merit, -np.inf), np.maximum(sizes - drops, self.forced))
        merit = np.where(kept, np.inf, np.where(masks, -np.inf, merit))
        return self._largest(merit, np.clip(sizes - drops + adds, self.least, self.most))

    def _largest(self, merit: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """In each row, the forced features and those of most merit, ``sizes`` in all."""
        merit[:, : self.forced] = np.inf
        masks = np.empty(merit.shape, bool)
        chosen = np.arange(merit.shape[1]) < sizes[:, None]
        np.put_along_axis(masks, np.argsort(-merit, axis=1), chosen, axis=1)
        return masks
