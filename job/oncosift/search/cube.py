"""A space of settings as the unit cube, and its initial design. The one module that uses scikit-optimize.

m: points. d: the dimensions that have more than one value.
"""

from collections.abc import Mapping

import numpy as np
import skopt
from skopt.sampler import Lhs

from oncosift.search.space import Choice, Dimension, Integer, Params, Space, Value
from oncosift.seeds import Seed

MIDDLE = 0.5


def _only_value(dimension: Dimension) -> Value | None:
    if isinstance(dimension, Choice):
        return dimension.values[0] if len(dimension.values) == 1 else None
    return dimension.low if dimension.low == dimension.high else None


def _axis(dimension: Dimension) -> skopt.space.Dimension:
    if isinstance(dimension, Choice):
        # Its k-th value owns [k, k + 1): rounding would halve the odds of the first and the last.
        return skopt.space.Real(0, len(dimension.values), transform="normalize")
    kind = skopt.space.Integer if isinstance(dimension, Integer) else skopt.space.Real
    prior = "log-uniform" if dimension.log else "uniform"
    return kind(dimension.low, dimension.high, prior=prior, transform="normalize")


class Cube:
    """Converts between settings and rows of (m, d) in [0, 1]. An inactive dimension sits in the middle."""

    def __init__(self, space: Space, conditions: Mapping[str, tuple[str, Value]]):
        self.conditions = conditions
        self.constants = {name: only for name in space if (only := _only_value(space[name])) is not None}
        self.space = {name: each for name, each in space.items() if name not in self.constants}
        self.axes = [_axis(each) for each in self.space.values()]
        self.levels = np.array(
            [len(e.values) if isinstance(e, Choice) else 0 for e in self.space.values()], int
        )
        self.group = np.repeat(np.arange(len(self.axes)), np.maximum(self.levels, 1))

    def design(self, count: int, seed: Seed) -> np.ndarray:
        """(count, d): a Latin hypercube."""
        if not self.axes:
            return np.empty((count, 0))
        points = Lhs(criterion=None).generate(self.axes, count, random_state=int(seed))
        return skopt.Space(self.axes).transform(points)

    def decode(self, units: np.ndarray) -> list[Params]:
        """Each row's active settings."""
        columns = {}
        for (name, dimension), axis, unit in zip(self.space.items(), self.axes, units.T, strict=True):
            values = np.clip(axis.inverse_transform(unit), axis.low, axis.high).tolist()
            if isinstance(dimension, Choice):
                values = [dimension.values[min(int(k), len(dimension.values) - 1)] for k in values]
            columns[name] = values
        rows = [self.constants | {name: columns[name][i] for name in columns} for i in range(len(units))]
        if not self.conditions:
            return list(rows)
        return [{name: value for name, value in row.items() if self._active(name, row)} for row in rows]

    def encode(self, settings: list[Params]) -> np.ndarray:
        """(m, d). A value outside its range, as a given start's may be, goes to the nearest end."""
        units = np.full((len(settings), len(self.axes)), MIDDLE)
        for j, ((name, dimension), axis) in enumerate(zip(self.space.items(), self.axes, strict=True)):
            rows = [i for i, each in enumerate(settings) if name in each]
            values = [settings[i][name] for i in rows]
            if isinstance(dimension, Choice):
                values = [dimension.values.index(value) + MIDDLE for value in values]
            if rows:
                units[rows, j] = axis.transform(np.clip(np.array(values), axis.low, axis.high))
        return units

    def coordinates(self, units: np.ndarray) -> np.ndarray:
        """(m, len(group)) for the surrogate: a choice's values are all one unit apart."""
        parts = [np.empty((len(units), 0))]
        for unit, levels in zip(units.T, self.levels, strict=True):
            parts.append(
                np.eye(levels)[(unit * levels).astype(int)] / np.sqrt(2) if levels else unit[:, None]
            )
        return np.hstack(parts)

    def nudged(self, units: np.ndarray, movable: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Each row with about two of its ``movable`` (m, d) dimensions changed: numbers a little."""
        odds = np.minimum(2 / np.maximum(movable.sum(axis=1, keepdims=True), 1), 0.6)
        step = rng.choice([0.08, 0.25], (len(units), 1)) * rng.standard_normal(units.shape)
        moved = np.where(self.levels > 0, rng.random(units.shape), np.clip(units + step, 0, 1))
        return np.where(movable & (rng.random(units.shape) < odds), moved, units)

    def _active(self, name: str, row: Params) -> bool:
        return name not in self.conditions or row[self.conditions[name][0]] == self.conditions[name][1]
