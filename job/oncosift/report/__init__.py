"""The page and its figures, made from the summary alone so that no patient's row can reach them."""

from typing import Any


def render(summary: dict[str, Any]) -> dict[str, bytes]:
    """``report.html``, and each figure as ``figures/NAME.svg`` with its data as ``figures/NAME.csv``."""
    return {"report.html": b""}
