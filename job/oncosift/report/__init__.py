"""The page and its figures, made from the summary alone so that no patient's row can reach them."""

from typing import Any


def render(summary: dict[str, Any]) -> dict[str, bytes]:
    """``report.html``, and each figure as ``figures/NAME.svg`` with its data as ``figures/NAME.csv``."""
    # Imported here: writing a CSV or a table should not cost matplotlib's start-up.
    from oncosift.report.figures import draw
    from oncosift.report.page import page, rivals, stamps

    entries = {part: rivals(summary, part) for part in ("validation", "external")}
    figures = draw(summary, entries, stamps(summary))
    files = {"report.html": page(summary, entries, figures).encode()}
    for each in figures:
        files |= {f"figures/{each.name}.svg": each.svg, f"figures/{each.name}.csv": each.csv}
    return files
