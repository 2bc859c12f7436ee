"""The figures' common look, and how one becomes SVG. Lengths are in inches."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from oncosift.report.words import printable

# Okabe and Ito's palette. Lines and points also differ in shape, so nothing rests on colour alone.
BLUE, ORANGE, GREY, INK = "#0072B2", "#D55E00", "#8A8F98", "#1B1F24"
COLOURS = (BLUE, ORANGE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
DASHES: tuple[Any, ...] = (
    "-",
    (0, (5, 1.5)),
    (0, (1, 1)),
    (0, (5, 1, 1, 1)),
    (0, (2.5, 2.5)),
    (0, (8, 1, 1, 1, 1, 1)),
)
MARKERS = "osD^vP"
POINTS, LINE = 8.5, 0.19
LONGEST_LABEL = 36

STYLE: dict[Any, Any] = {
    "font.size": POINTS,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "oncosift",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.titlesize": POINTS,
    "axes.titley": 1.0,
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
}


@dataclass(frozen=True)
class Plot:
    """A drawing, what it shows, and its data in long form."""

    figure: Figure
    caption: str
    data: Sequence[dict[str, Any]]


@contextmanager
def styled() -> Iterator[None]:
    """Our look, whatever the user's own matplotlib settings."""
    with mpl.rc_context(mpl.rcParamsDefault | STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # text stays text, set in the reader's fonts
        yield


def label(text: str, longest: int = LONGEST_LABEL) -> str:
    """Long names lose their middle: they tend to differ at one end. A figure's data has them whole."""
    text = printable(text)
    return text if len(text) <= longest else f"{text[: longest - 11]}…{text[-10:]}"


def width_of(labels: Sequence[str]) -> float:
    font = FontProperties(size=POINTS)
    longest = sorted(labels, key=len)[-5:]
    return (
        max((text_to_path.get_text_width_height_descent(each, font, False)[0] for each in longest), default=0)
        / 72
    )


def panels(
    width: float,
    height: float,
    *,
    across: int = 1,
    down: int = 1,
    left: float = 0.6,
    right: float = 0.15,
    below: float = 0.5,
    above: float = 0.3,
    gap: float = 0.55,
) -> tuple[Figure, list[Axes]]:
    """Axes of this size inside these margins. A layout engine would draw everything twice."""
    size = left + across * (width + gap) - gap + right, below + down * (height + gap) - gap + above
    figure = Figure(size)
    corners = [
        (left + i * (width + gap), below + j * (height + gap))
        for j in reversed(range(down))
        for i in range(across)
    ]
    return figure, [
        figure.add_axes((x / size[0], y / size[1], width / size[0], height / size[1])) for x, y in corners
    ]


def rows(names: Sequence[str], width: float, **margins: Any) -> tuple[Figure, list[Axes]]:
    """Axes with one named row each, from the top; row i lies at y = i."""
    figure, axes = panels(width, LINE * (len(names) + 0.4), left=width_of(names) + 0.25, **margins)
    for each in axes:
        each.set(ylim=(len(names) - 0.3, -0.7), yticks=[])
        each.spines["left"].set_visible(False)
        each.locator_params("x", nbins=5)
        each.grid(axis="x", color="#E6E8EB", linewidth=0.6)
        each.set_axisbelow(True)
    name_rows(axes[0], names)
    return figure, axes


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """As text, which draws several times faster than ticks."""
    beside = mpl.transforms.offset_copy(
        axes.get_yaxis_transform(), axes.get_figure(root=True), -5, 0, "points"
    )
    for y, name in enumerate(names):
        axes.text(0, y, name, transform=beside, ha="right", va="center")


def whiskers(axes: Axes, estimates: Sequence[Any], colours: Sequence[str] | str = BLUE) -> None:
    """A point and its interval in each row; a row may be None."""
    value, low, high = (
        np.array([each and each[end] for each in estimates], float) for end in ("value", "low", "high")
    )
    axes.hlines(np.arange(len(value)), low, high, colors=colours, linewidth=1.3, clip_on=False)
    axes.scatter(value, np.arange(len(value)), 20, colours, zorder=3, clip_on=False)


def svg(figure: Figure, stamp: str) -> bytes:
    """The same bytes for the same drawing. ``stamp`` goes in the corner, so that it travels with the file."""
    if stamp:
        top = 1 - 0.03 / figure.get_figheight()
        figure.text(0.99, top, stamp, ha="right", va="top", color=ORANGE, size=POINTS - 2)
    out = io.BytesIO()
    figure.savefig(out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format")))
    drawing = out.getvalue()
    # The prolog and the groups' numbered ids would clash once several figures share a page.
    return re.sub(rb'<g id="[^"]*"', b"<g", drawing[drawing.index(b"<svg") :])
