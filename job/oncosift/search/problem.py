"""What a search is asked to minimise, how much it may spend, and what it returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from oncosift.search.journal import Record
from oncosift.search.space import Params, Space, Value
from oncosift.seeds import Seed
from oncosift.settings import Settings


class Budget(Settings):
    """The settings of any method that searches."""

    trials: int = Field(100, ge=1, le=10_000, description="How many configurations the search tries.")
    search: Literal["bayesian", "random"] = Field(
        "bayesian", description="`random` is the control: the same space and budget, without the surrogate."
    )
    together: int = Field(
        1,
        ge=1,
        le=64,
        description="Trials proposed and trained at once. Those that differ only in panel share one stack.",
    )
    minutes: float | None = Field(
        None, gt=0, description="Start no trial after this long. The result then depends on the machine."
    )


@dataclass(frozen=True)
class Point:
    """``params`` has the active dimensions; ``features`` are those that the mask keeps, in rising order."""

    params: Params
    features: tuple[int, ...] = ()


@dataclass(frozen=True)
class Mask:
    """One coordinate for each feature of ``order``, in which the likelier to matter come first.

    A panel holds all of ``forced`` and at most ``most`` features. The coordinates of one ``modality``
    (by feature; 0 where not given) share a lengthscale.
    """

    order: Sequence[int]
    most: int
    forced: tuple[int, ...] = ()
    modality: Mapping[int, int] = field(default_factory=dict)


Evaluate = Callable[[Sequence[Point], Sequence[Seed], Sequence[int]], Sequence[Sequence[Record]]]
"""For each point and each part asked for, plain JSON with a ``loss``. It may raise ``TrainingFailed``."""


@dataclass(frozen=True)
class Problem:
    """Minimise the mean loss over the parts, such as inner folds, plus a ``penalty`` that is known.

    ``stages`` lists the parts in groups: a trial that is hopeless after one group skips the rest.
    ``starts`` are tried first, and may leave out dimensions. ``conditions`` says of a dimension which choice
    must have which value for it to be active, as in ``{"svm.c": ("learner", "svm")}``.
    """

    space: Space
    evaluate: Evaluate
    stages: Sequence[Sequence[int]] = ((0,),)
    mask: Mask | None = None
    penalty: Callable[[Point], float] = lambda point: 0.0
    starts: Sequence[Point] = ()
    conditions: Mapping[str, tuple[str, Value]] = field(default_factory=dict)


@dataclass(frozen=True)
class Trial:
    """``parts`` are in the order of the stages. ``loss`` and ``objective`` are None if the trial failed,
    and estimates if it was ``stopped`` as hopeless."""

    point: Point
    parts: Sequence[Record]
    loss: float | None
    objective: float | None
    stopped: bool = False


@dataclass(frozen=True)
class Outcome:
    """``best`` has the trials that ran to the end, by the surrogate's estimate of their objective, which
    discounts a lucky score."""

    trials: Sequence[Trial]
    best: Sequence[Trial]
