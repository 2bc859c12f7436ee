"""Figures of the features that a method relies on."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from oncosift.report.figures.canvas import BLUE, GREY, INK, ORANGE, Plot, label, panels, rows, whiskers
from oncosift.report.words import p_value

SHOWN = 20
VIOLINS, VIOLINS_ACROSS = 8, 4
CLASSES = {"controls": BLUE, "cases": ORANGE}


def ranking(data: Sequence[dict[str, Any]], names: Sequence[str], measure: str, caption: str) -> Plot:
    figure, (axes,) = rows([label(name, 30) for name in names[:SHOWN]], 2.6, right=0.3)
    axes.axvline(0, color=GREY, linewidth=0.7)
    whiskers(axes, data[:SHOWN])
    axes.set(xlabel=measure)
    return Plot(figure, caption, data)


def importance(ranked: Mapping[str, Any]) -> Plot:
    caption = "Permutation importance on held-out samples: the mean over folds, with its 95% interval."
    names = [each["feature"] for each in ranked["features"]]
    return ranking(ranked["features"], names, "Fall in ROC-AUC when shuffled", caption)


def violins(tests: Sequence[Mapping[str, Any]]) -> Plot:
    tests = tests[:VIOLINS]
    across = min(len(tests), VIOLINS_ACROSS)
    figure, axes = panels(
        1.25,
        1.3,
        across=across,
        down=math.ceil(len(tests) / across),
        left=0.7,
        right=0.3,
        below=0.3,
        above=0.55,
        gap=0.75,
    )
    data = []
    for each, test in zip(axes, tests, strict=False):
        _violin(each, test)
        data += [
            {"feature": test["feature"], "class": name, "value": value, "density": density}
            for name in CLASSES
            for value, density in zip(test["grid"], test[name]["density"], strict=True)
        ]
    for unused in axes[len(tests) :]:
        unused.remove()
    caption = (
        "The leading numeric markers over the central 96% of values, with medians and quartiles. "
        "q is the Mann-Whitney test's false discovery rate among all numeric columns."
    )
    return Plot(figure, caption, data)


def _violin(axes: Axes, test: Mapping[str, Any]) -> None:
    scale = np.log10 if test["log"] else np.asarray
    grid = scale(test["grid"])
    for x, (name, colour) in enumerate(CLASSES.items()):
        half = 0.45 * np.array(test[name]["density"]) / (max(test[name]["density"]) or 1)
        low, median, high = scale(test[name]["quartiles"])
        axes.fill_betweenx(grid, x - half, x + half, color=colour, alpha=0.6, linewidth=0)
        axes.plot([x] * 3, [low, median, high], "o-", color=INK, markevery=[1], markerfacecolor="white")
    axes.set_xticks([0, 1], list(CLASSES))
    axes.tick_params("x", length=0)
    ticks = _ticks(test["grid"][0], test["grid"][-1], test["log"])
    axes.set_yticks(scale(ticks), [f"{each:z.6g}" for each in ticks])
    axes.set_title(f"{label(test['feature'], 24)}\nq {p_value(test['q'])}{', log scale' * test['log']}")


def _ticks(low: float, high: float, log: bool) -> np.ndarray:
    """A few round values within the range."""
    decades = LogLocator(subs=(1, 3) if high < 300 * low else (1,), numticks=8)
    ticks = (decades if log and high > 10 * low else MaxNLocator(4)).tick_values(low, high)
    return np.array([each for each in ticks if low <= each <= high])


def enrichment(result: Mapping[str, Any]) -> Plot:
    pathways = result["pathways"]
    figure, (axes,) = rows([label(each["pathway"], 60) for each in pathways], 2.4)
    evidence = [-math.log10(max(each["q"], 1e-99)) for each in pathways]
    axes.axvline(-math.log10(0.05), color=GREY, linewidth=0.7)
    axes.scatter(evidence, range(len(pathways)), 20, BLUE, clip_on=False, zorder=3)
    axes.set(xlabel="−log₁₀ q", xlim=(0, max(2, 1.1 * max(evidence))))
    caption = (
        f"Pathways among the top {result['top']} of {result['assayed']} assayed. The line marks q = 0.05."
    )
    return Plot(figure, caption, [each | {"genes": " ".join(each["genes"])} for each in pathways])
