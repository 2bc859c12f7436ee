"""Figures of how well the methods do. ``blocks`` are estimates on one cohort, by method."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from oncosift.report.figures.canvas import (
    BLUE,
    COLOURS,
    DASHES,
    GREY,
    LINE,
    MARKERS,
    ORANGE,
    Plot,
    label,
    panels,
    rows,
    whiskers,
)
from oncosift.report.words import counts, interval, number

ByMethod = Mapping[str, Mapping[str, Any]]

SIDE = 2.7
UNIT = (-0.02, 1.02)
CHANCE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "zorder": 1}


def _square(methods: int, left: float = 0.65, **settings: Any) -> tuple[Figure, Axes]:
    figure, (axes,) = panels(SIDE, SIDE, left=left, right=0.25, below=0.6 + LINE * methods, above=0.2)
    axes.set(**settings)
    return figure, axes


def _line(at: int) -> dict[str, Any]:
    return {"color": COLOURS[at], "linestyle": DASHES[at]}


def _legend(figure: Figure, lines: Sequence[Any], names: Sequence[str]) -> None:
    figure.legend(lines, names, loc="lower left", handlelength=2.8, labelspacing=0.45)


def _curve_data(blocks: ByMethod, curve: str) -> list[dict[str, Any]]:
    return [
        {"method": name, **dict(zip(block["curves"][curve], point, strict=True))}
        for name, block in blocks.items()
        for point in zip(*block["curves"][curve].values(), strict=True)
    ]


def roc(blocks: ByMethod) -> Plot:
    figure, axes = _square(len(blocks), xlim=UNIT, ylim=UNIT, xlabel="1 − specificity", ylabel="Sensitivity")
    axes.plot([0, 1], [0, 1], **CHANCE)
    lines = []
    for at, block in enumerate(blocks.values()):
        curve, metrics = block["curves"]["roc"], block["metrics"]
        lines += axes.plot([0, *curve["false_positive_rate"]], [0, *curve["sensitivity"]], **_line(at))
        locked = 1 - metrics["specificity"]["value"], metrics["sensitivity"]["value"]
        axes.plot(*locked, MARKERS[at], color=COLOURS[at], markeredgecolor="white", markersize=7, zorder=4)
    names = [
        f"{label(name, 28)}, AUC {number(each['pooled']['roc_auc']['value'])}"
        for name, each in blocks.items()
    ]
    _legend(figure, lines, names)
    caption = "ROC curve of the pooled test scores, with its AUC. A point marks the locked threshold."
    return Plot(figure, caption, _curve_data(blocks, "roc"))


def precision_recall(blocks: ByMethod) -> Plot:
    figure, axes = _square(len(blocks), xlim=UNIT, ylim=UNIT, xlabel="Recall", ylabel="Precision")
    lines = []
    for at, block in enumerate(blocks.values()):
        axes.axhline(block["cases"] / block["samples"], **CHANCE)
        lines += axes.plot(block["curves"]["pr"]["recall"], block["curves"]["pr"]["precision"], **_line(at))
    names = [
        f"{label(name, 28)}, AUC {number(each['pooled']['pr_auc']['value'])}" for name, each in blocks.items()
    ]
    _legend(figure, lines, names)
    caption = "Precision and recall of the pooled test scores. The grey line is this cohort's share of cases."
    return Plot(figure, caption, _curve_data(blocks, "pr"))


def calibration(blocks: ByMethod) -> Plot:
    figure, axes = _square(len(blocks), xlim=UNIT, ylim=UNIT, xlabel="Mean score", ylabel="Share of cases")
    axes.plot([0, 1], [0, 1], **CHANCE)
    lines, data = [], []
    for at, (name, block) in enumerate(blocks.items()):
        bins = block["calibration"]["bins"]
        score, share, low, high = ([each[key] for each in bins] for key in ("score", "value", "low", "high"))
        axes.vlines(score, low, high, color=COLOURS[at], linewidth=0.8, alpha=0.5)
        lines += axes.plot(score, share, marker=MARKERS[at], linewidth=1, **_line(at))
        data += [{"method": name, **each} for each in bins]
    _legend(figure, lines, [label(name) for name in blocks])
    return Plot(figure, "Calibration in bins of about equal size, with exact 95% intervals.", data)


def comparison(entries: Sequence[Mapping[str, Any]]) -> Plot:
    """``entries`` are those of ``page.rivals``."""
    figure, (aucs, gaps) = rows([label(each["name"]) for each in entries], 2.9, across=2, gap=0.4)
    colours = [GREY if each["yardstick"] else BLUE for each in entries]
    whiskers(aucs, [each["roc_auc"] for each in entries], colours)
    aucs.set(xlabel="ROC-AUC", xlim=(min(0.5, aucs.get_xlim()[0]), 1))
    gaps.axvline(0, **CHANCE)
    whiskers(gaps, [each["gap"] for each in entries], colours)
    references = {each["against"] for each in entries if each["gap"]}
    gaps.set(
        xlabel=f"Difference from {label(min(references), 24) if len(references) == 1 else 'its reference'}"
    )
    data = [
        {"name": each["name"], **each["roc_auc"], "against": each["against"]}
        | {f"difference_{key}": value for key, value in (each["gap"] or {}).items()}
        for each in entries
    ]
    return Plot(figure, "Mean ROC-AUC and paired differences, with 95% intervals. Yardsticks are grey.", data)


def subgroups(block: Mapping[str, Any]) -> Plot:
    overall = block["counted"]["sensitivity"]
    data = [{"column": "", "level": "All cases", **overall}] + [
        {"column": column, "level": each["level"], **each["sensitivity"]}
        for column, levels in block["subgroups"].items()
        for each in levels
        if each["cases"]
    ]
    names = [": ".join(label(each[key], 24) for key in ("column", "level") if each[key]) for each in data]
    figure, (axes,) = rows(names, 3.2, right=2.7)
    axes.axvline(overall["value"], **CHANCE)
    whiskers(axes, data, [ORANGE] + [BLUE] * (len(data) - 1))
    for y, each in enumerate(data):
        axes.text(1.05, y, counts(each), va="center")
        axes.text(1.82, y, interval(each, ".0%"), va="center", ha="right")
    axes.set(xlim=(0, 1), xlabel="Sensitivity at the locked threshold")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return Plot(
        figure, "Sensitivity by subgroup at the one locked threshold, with exact 95% intervals.", data
    )


def panel_size(searches: ByMethod) -> Plot:
    figure, axes, data = _bands(
        searches, "panel_curve", "size", xlabel="Features in the panel", ylabel="Inner ROC-AUC"
    )
    sizes = [each["size"] for each in data]
    if min(sizes) > 0 and max(sizes) > 16 * min(sizes):
        ticks = np.unique(np.rint(np.geomspace(min(sizes), max(sizes), 6)).astype(int))
        axes.set_xscale("log")
        axes.set_xticks(ticks, map(str, ticks))
        axes.xaxis.set_minor_locator(NullLocator())
    return Plot(figure, "AUC against panel size inside the training folds: mean and range over tasks.", data)


def convergence(searches: ByMethod) -> Plot:
    figure, _, data = _bands(
        searches, "convergence", "trial", xlabel="Trial", ylabel="Objective still to gain"
    )
    return Plot(figure, "The best objective so far, less the search's last: mean and range over tasks.", data)


def _bands(
    searches: ByMethod, curve: str, across: str, **settings: Any
) -> tuple[Figure, Axes, list[dict[str, Any]]]:
    figure, axes = _square(len(searches), 0.9, **settings)
    lines, data = [], []
    for at, (name, search) in enumerate(searches.items()):
        x, mean, least, most = (
            [each[key] for each in search[curve]] for key in (across, "mean", "least", "most")
        )
        axes.fill_between(x, least, most, color=COLOURS[at], alpha=0.12, linewidth=0)
        lines += axes.plot(x, mean, marker=MARKERS[at] if len(x) < 20 else "", markersize=3, **_line(at))
        data += [{"method": name, **each} for each in search[curve]]
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.locator_params("y", nbins=5, steps=[1, 2, 5, 10])
    _legend(figure, lines, [label(name) for name in searches])
    return figure, axes, data
