"""Which figures a summary gets, and where on the page each belongs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from oncosift.report.figures import genes, markers, performance
from oncosift.report.figures.canvas import COLOURS, Plot, styled, svg
from oncosift.report.sheets import csv_bytes

PARTS = {"validation": "", "external": "-external"}
ILLUSTRATED = 2
"""Methods that get figures of their own. The others have the same numbers in tables."""
OVERLAID = 2 * len(COLOURS)
"""Methods whose curves are on the page. The others' are only in ``figures/``."""

Placed = Iterator[tuple[tuple[Any, ...], str, Plot]]
"""A place on the page, a file name and a plot."""


@dataclass(frozen=True)
class Drawn:
    place: tuple[Any, ...]
    name: str
    caption: str
    svg: bytes
    csv: bytes


def draw(
    summary: Mapping[str, Any], rivals: Mapping[str, Sequence[Any]], stamps: Sequence[str]
) -> list[Drawn]:
    drawn = []
    with styled():
        for place, name, plot in _plots(summary["methods"], rivals):
            stamp = " · ".join([*stamps, *["External cohort"] * (place[0] == "external")])
            drawn.append(
                Drawn(place, name, plot.caption, svg(plot.figure, stamp), csv_bytes(pd.DataFrame(plot.data)))
            )
    return drawn


def _plots(methods: Mapping[str, Any], rivals: Mapping[str, Sequence[Any]]) -> Placed:
    for part, suffix in PARTS.items():
        blocks = {name: each[part] for name, each in methods.items() if each[part] and each[part]["curves"]}
        yield from _overlaid((part, "curves"), f"roc{suffix}", performance.roc, blocks)
        yield from _overlaid((part, "curves"), f"pr{suffix}", performance.precision_recall, blocks)
        yield from _overlaid((part, "calibration"), f"calibration{suffix}", performance.calibration, blocks)
        if len(rivals[part]) > 1:
            yield (part, "comparison"), f"comparison{suffix}", performance.comparison(rivals[part])
    for name, curve, plot in (
        ("panel-size", "panel_curve", performance.panel_size),
        ("convergence", "convergence", performance.convergence),
    ):
        searches = {
            method: each["search"] for method, each in methods.items() if len(each["search"][curve]) > 1
        }
        yield from _overlaid(("search",), name, plot, searches)
    for method in _illustrated(methods):
        for place, name, drawing in _own(methods[method]):
            yield (*place, method), f"{name}-{method}", drawing


def _overlaid(
    place: tuple[str, ...], name: str, plot: Callable[[Any], Plot], methods: Mapping[str, Any]
) -> Placed:
    """As many figures as it takes to give every method a line that can be told apart."""
    entries = list(methods.items())
    for page, start in enumerate(range(0, len(entries), len(COLOURS)), 1):
        drawing = plot(dict(entries[start : start + len(COLOURS)]))
        yield place if start < OVERLAID else (*place, "file"), f"{name}-{page}" if start else name, drawing


def _illustrated(methods: Mapping[str, Any]) -> list[str]:
    """The first method, and then those with attention before the rest."""

    def attends(name: str) -> bool:
        reasons = methods[name]["interpretation"]
        return bool(reasons) and any(each["attention"] for each in (reasons, *reasons["sets"]))

    names = [name for name, each in methods.items() if each["validation"]]
    return [*names[:1], *sorted(names[1:], key=lambda name: not attends(name))][:ILLUSTRATED]


def _own(method: Mapping[str, Any]) -> Placed:
    if method["validation"]["subgroups"] and method["validation"]["cases"]:
        yield ("validation", "subgroups"), "subgroups", performance.subgroups(method["validation"])
    if not (reasons := method["interpretation"]):
        return
    yield ("importance",), "importance", markers.importance(reasons["importance"])
    if reasons["markers"]:
        yield ("markers",), "violins", markers.violins(reasons["markers"])
    if reasons["attention"]:
        yield ("heads",), "feature-heads", genes.heads(reasons["attention"])
    if reasons["enrichment"] and reasons["enrichment"]["pathways"]:
        yield ("enrichment", None), "feature-pathways", markers.enrichment(reasons["enrichment"])
    for at, each in enumerate(reasons["sets"]):
        for place, name, plot in _of_set(each):
            yield (*place, at), f"set{at + 1}-{name}" if at else name, plot


def _of_set(ranked: Mapping[str, Any]) -> Placed:
    if ranked["genes"]:
        yield ("genes",), "genes", genes.occlusion(ranked["genes"])
        yield ("genes",), "gene-frequency", genes.against_frequency(ranked)
    if pairs := [each for each in ranked["pairs"] if each["value"] > 0]:
        caption = "Occlusion scores among the genes of the top pairs. Grey: fewer than two carriers."
        yield ("pairs",), "pair-map", genes.heat_map(ranked["map"], "Pair score", caption)
        yield ("pairs",), "pair-network", genes.network(pairs, "occlusion")
    if (attention := ranked["attention"]) and attention["names"]:
        caption = "Attention from each row's gene to each column's. Grey: fewer than two carriers."
        yield ("attention",), "attention-map", genes.heat_map(attention, "Mean attention", caption)
        if pairs := [each for each in attention["pairs"] if each["value"] > 0]:
            yield ("attention",), "attention-network", genes.network(pairs, "attention")
        yield ("attention",), "attention-heads", genes.heads(attention)
    if ranked["enrichment"] and ranked["enrichment"]["pathways"]:
        yield ("enrichment",), "pathways", markers.enrichment(ranked["enrichment"])
