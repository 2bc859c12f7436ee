"""Figures of genes, gene pairs and attention."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from oncosift.report.figures.canvas import (
    BLUE,
    GREY,
    INK,
    LINE,
    ORANGE,
    POINTS,
    Plot,
    label,
    name_rows,
    panels,
    width_of,
)
from oncosift.report.figures.markers import ranking

LINKED = 30
NAMED = 5
HEADS = 24
SHADES = 64


def _flat(row: Mapping[str, Any]) -> dict[str, Any]:
    return dict(zip(("gene", "partner"), row["genes"], strict=False)) | {
        k: v for k, v in row.items() if k != "genes"
    }


def occlusion(genes: Sequence[Mapping[str, Any]]) -> Plot:
    caption = "Occlusion: how much of the held-out gap between cases and controls goes with each gene's rows."
    names = [each["genes"][0] for each in genes]
    return ranking([_flat(each) for each in genes], names, "Occlusion score (log odds)", caption)


def against_frequency(ranked: Mapping[str, Any]) -> Plot:
    genes = ranked["genes"] + [each for each in ranked["commonest"] if each not in ranked["genes"]]
    figure, (axes,) = panels(2.9, 2.9, left=0.75, right=0.3, above=0.2)
    carriers, scores = [each["cases"] + each["controls"] for each in genes], [each["value"] for each in genes]
    axes.axhline(0, color=GREY, linewidth=0.7)
    axes.scatter(carriers, scores, 18, BLUE, alpha=0.75, linewidths=0)
    axes.set(
        xlabel="Carriers in the cohort", ylabel="Occlusion score (log odds)", xlim=(0, 1.25 * max(carriers))
    )
    axes.locator_params(nbins=5)
    taken: list[np.ndarray] = []
    for at in dict.fromkeys([*range(len(genes))[:NAMED], *np.argsort(carriers, kind="stable")[::-1][:NAMED]]):
        place = np.array([carriers[at] / max(carriers), scores[at] / (np.ptp([0, *scores]) or 1)])
        if all((np.abs(place - other) > (0.25, 0.045)).any() for other in taken):
            name = label(genes[at]["genes"][0], 14)
            axes.annotate(
                name, (carriers[at], scores[at]), (4, 2), textcoords="offset points", size=POINTS - 1
            )
            taken.append(place)
    caption = "The top genes and the commonest, against plain frequency."
    return Plot(figure, caption, [_flat(each) for each in genes])


def heat_map(links: Mapping[str, Any], measure: str, caption: str) -> Plot:
    names = links["names"]
    data = [
        {"row": row, "column": column, "value": value}
        for row, values in zip(names, links["links"], strict=True)
        for column, value in zip(names, values, strict=True)
    ]
    return Plot(_cells(links["links"], names, names, measure), caption, data)


def heads(attention: Mapping[str, Any]) -> Plot:
    shown = attention["heads"][:HEADS]
    names = [f"{each['fold']}, head {each['head']}" for each in shown]
    figure = _cells([each["values"] for each in shown], names, attention["names"], "Share of attention")
    data = [
        {"fold": each["fold"], "head": each["head"], "name": name, "value": value}
        for each in attention["heads"]
        for name, value in zip(attention["names"], each["values"], strict=True)
    ]
    return Plot(
        figure, "Attention received, per head. Each fold has its own model, so heads are not averaged.", data
    )


def _cells(
    cells: Sequence[Sequence[float | None]], down: Sequence[str], across: Sequence[str], measure: str
) -> Figure:
    values = np.ma.masked_invalid(np.array(cells, float))
    down, across = ([label(name, 24) for name in names] for names in (down, across))
    width, height = LINE * len(across), LINE * len(down)
    margins = {
        "left": width_of(down) + 0.2,
        "below": width_of(across) + 0.2,
        "above": 0.2 + max(0, 1.4 - height),
    }
    figure, (axes,) = panels(width, height, right=1.1, across=1, down=1, **margins)
    reach = float(np.abs(values).filled(0).max()) or 1.0
    signed = bool((values.filled(0) < 0).any())
    colours = mpl.colormaps["PuOr_r" if signed else "Blues"].resampled(SHADES)
    centres = np.arange(len(across) + 1) - 0.5, np.arange(len(down) + 1) - 0.5
    mesh = axes.pcolor(*centres, values, cmap=colours, vmin=-reach * signed, vmax=reach)
    axes.set(
        xticks=[],
        yticks=[],
        xlim=centres[0][[0, -1]],
        ylim=centres[1][[-1, 0]],
        facecolor="#D5D8DC",
    )
    axes.spines[:].set(visible=True, color=GREY)
    name_rows(axes, down)
    for x, name in enumerate(across):
        axes.text(x, len(down) - 0.2, name, rotation=90, ha="center", va="top")
    bar = figure.colorbar(
        mesh, axes.inset_axes((1 + 0.12 / width, 0, 0.1 / width, 1.4 / height)), label=measure
    )
    bar.solids.set_rasterized(False)  # type: ignore[union-attr]
    bar.ax.locator_params(nbins=4)
    return figure


def _spread_out(count: int) -> np.ndarray:
    """Even places from 0 to 1, by golden-ratio steps: the first genes have most links, so keep them apart."""
    return np.argsort(np.argsort(np.arange(count) * 0.618 % 1)) / count


def network(pairs: Sequence[Mapping[str, Any]], measure: str) -> Plot:
    """Genes on a circle. ``pairs`` come best first, and are positive."""
    pairs = pairs[:LINKED]
    links = Counter(gene for each in pairs for gene in each["genes"])
    turns = (0.5 - 2 * _spread_out(len(links))) * np.pi
    angle = dict(zip(links, turns, strict=True))
    place = {gene: (np.cos(turn), np.sin(turn)) for gene, turn in angle.items()}
    margin = width_of([label(gene, 16) for gene in links]) + 0.25
    figure, (axes,) = panels(
        2.7, 2.7, across=1, down=1, **dict.fromkeys(("left", "right", "below", "above"), margin)
    )
    axes.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), xticks=[], yticks=[])
    axes.set_axis_off()
    strength = np.array([each["value"] for each in pairs]) / pairs[0]["value"]
    segments = [[place[gene] for gene in each["genes"]] for each in pairs]
    axes.add_collection(
        LineCollection(segments, linewidths=0.4 + 3.6 * strength, colors=BLUE, alpha=0.25 + 0.6 * strength)
    )
    sizes = [16 + 9 * count for count in links.values()]
    axes.scatter(np.cos(turns), np.sin(turns), s=sizes, c=ORANGE, zorder=3, clip_on=False)
    for gene, (x, y) in place.items():
        turned = np.degrees(angle[gene]) + 180 * (x < 0)
        side = "right" if x < 0 else "left"
        axes.text(
            1.09 * x,
            1.09 * y,
            label(gene, 16),
            rotation=turned,
            rotation_mode="anchor",
            ha=side,
            va="center",
            color=INK,
        )
    caption = f"The top gene pairs by {measure}. A thicker link scores higher; a larger gene has more links."
    return Plot(figure, caption, [_flat(each) for each in pairs])
