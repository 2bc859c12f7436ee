"""What `auto` searches among on a cohort, and the recipes that it tries first."""

from typing import Literal

from oncosift.cohort import Cohort
from oncosift.inputs import Inputs
from oncosift.learners import learner
from oncosift.methods.auto.candidates import Candidates, ladder
from oncosift.methods.auto.settings import AutoSettings
from oncosift.methods.autocancer.settings import AutoCancerSettings
from oncosift.methods.autocancer.space import START, network_space
from oncosift.search.problem import Point
from oncosift.search.space import Params, Space

LAPLACE: Params = {"kernel": "laplace", "relevance": 0.5}
# A learner, its settings and its share of the largest panel. Any prefix is a sound ensemble.
PORTFOLIO: list[tuple[str, Params, float]] = [
    ("svm", LAPLACE, 1),
    ("boosting", {"depth": 4, "cuts": 2, "ridge": 2.0, "column_share": 0.2}, 1),
    ("multiple-instance", {}, 1),
    ("svm", {}, 1),
    ("extra-trees", {}, 1),
    ("logistic", {"penalty": 15.0, "relevance": 1.0}, 1),
    ("svm", {"relevance": 1.0}, 1 / 2),
    ("boosting", {"cuts": 16}, 1 / 2),
    ("svm", LAPLACE, 1 / 4),
    ("logistic", {}, 1 / 4),
    ("svm", LAPLACE, 1 / 8),
    ("logistic", {}, 1 / 16),
    ("mlp", START, 1),
    ("forest", {}, 1),
    ("transformer", START, 1 / 2),
]
FUSION: dict[str, Literal["none", "transformer"]] = {"mlp": "none", "transformer": "transformer"}
# Beyond these, one trial of the transformer costs as much as the rest of the search.
MAX_TOKENS, MAX_SAMPLE_TOKENS = 60_000, 300


def candidates_for(cohort: Cohort, inputs: Inputs, settings: AutoSettings) -> Candidates:
    forced = tuple(sorted({cohort.features.index(name) for name in settings.forced}))
    sizes = ladder(max(len(forced), 1), min(settings.max_features, len(cohort.features)))
    names = settings.learners or _suited(inputs, sizes[-1], settings.trials)
    spaces = {name: _space(name, inputs, sizes[-1]) for name in names}
    return Candidates(spaces, sizes, forced, tuple(dict.fromkeys(settings.augmentations)))


def _suited(inputs: Inputs, most: int, trials: int) -> list[str]:
    """The portfolio's learners, as far as the budget reaches: a small one then imports no torch."""
    tokens = most + inputs.set_rows
    unsuited = {
        "multiple-instance": not inputs.sets,
        "transformer": tokens.sum() > MAX_TOKENS or tokens.max() > MAX_SAMPLE_TOKENS,
    }
    return [name for name, _, _ in PORTFOLIO if not unsuited.get(name)][:trials]


def _space(name: str, inputs: Inputs, most: int) -> Space:
    """The networks are those of `autocancer` on a CPU, whose size and training suit the cohort."""
    if name not in FUSION:
        return learner(name).space
    return network_space(AutoCancerSettings(fusion=FUSION[name], max_features=most), inputs, gpu=False)


def starts(candidates: Candidates) -> list[Point]:
    """The portfolio as far as its learners are allowed, and the defaults of those that it lacks."""
    listed = {name for name, _, _ in PORTFOLIO}
    wanted = [*PORTFOLIO, *((name, {}, 1) for name in candidates.spaces if name not in listed)]
    points = [
        candidates.point(name, params, share * candidates.sizes[-1])
        for name, params, share in wanted
        if name in candidates.spaces
    ]
    return [point for index, point in enumerate(points) if point not in points[:index]]
