"""The recipes that a search may try, as a space of settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oncosift.learners import learner
from oncosift.methods.recipe import Panel, Recipe
from oncosift.search.problem import Point
from oncosift.search.space import Choice, Dimension, Integer, Params, Space, Value, nearest


def ladder(least: int, most: int) -> list[int]:
    """Panel sizes from ``least`` to ``most``, about √2 apart: 1, 2, 3, 4, 6, 8, 12, 16, 24, 32."""
    rungs = {base << power for base in (1, 3) for power in range(most.bit_length())}
    return sorted({least, most} | {size for size in rungs if least < size < most})


@dataclass(frozen=True)
class Candidates:
    """A point names a learner, a rung among the rising ``sizes``, an augmentation and the learner's settings.

    ``spaces`` has each learner's own space. Its settings become the dimensions ``learner.setting``.
    """

    spaces: Mapping[str, Space]
    sizes: Sequence[int]
    forced: tuple[int, ...] = ()
    augmentations: Sequence[str] = ("none",)

    @property
    def space(self) -> Space:
        shared: dict[str, Dimension] = {
            "learner": Choice(tuple(self.spaces)),
            "rung": Integer(0, len(self.sizes) - 1),
            "augmentation": Choice(tuple(self.augmentations)),
        }
        return shared | {f"{name}.{key}": own[key] for name, own in self.spaces.items() for key in own}

    @property
    def conditions(self) -> dict[str, tuple[str, Value]]:
        return {f"{name}.{key}": ("learner", name) for name, own in self.spaces.items() for key in own}

    def point(self, name: str, params: Params, size: float) -> Point:
        """The nearest to the learner's defaults with ``params``, on the largest panel within ``size``."""
        rung = max(0, sum(each <= size for each in self.sizes) - 1)
        wanted = {**learner(name).defaults, **params}
        own = {f"{name}.{key}": _within(each, wanted[key]) for key, each in self.spaces[name].items()}
        return Point({"learner": name, "rung": rung, "augmentation": self.augmentations[0], **own})

    def size(self, point: Point) -> int:
        return self.sizes[int(point.params["rung"])]

    def recipe(self, point: Point) -> Recipe:
        name = str(point.params["learner"])
        params = {key: point.params[f"{name}.{key}"] for key in self.spaces[name]}
        return Recipe(name, params, Panel(self.size(point), self.forced), str(point.params["augmentation"]))


def _within(dimension: Dimension, value: Value) -> Value:
    if isinstance(value, str):
        assert isinstance(dimension, Choice)
        return value if value in dimension.values else dimension.values[0]
    return nearest(dimension, value)
