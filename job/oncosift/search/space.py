"""The ranges that a search may choose a setting from."""

from collections.abc import Mapping
from dataclasses import dataclass

Value = int | float | str | bool
Params = Mapping[str, Value]


@dataclass(frozen=True)
class Real:
    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Integer:
    low: int
    high: int
    log: bool = False


@dataclass(frozen=True)
class Choice:
    values: tuple[Value, ...]


Dimension = Real | Integer | Choice
Space = Mapping[str, Dimension]


def nearest(dimension: Dimension, value: float) -> Value:
    """The value of a numeric dimension that is closest to ``value``."""
    if isinstance(dimension, Choice):
        return min(dimension.values, key=lambda each: abs(float(each) - value))
    inside = min(max(value, dimension.low), dimension.high)
    return round(inside) if isinstance(dimension, Integer) else float(inside)
