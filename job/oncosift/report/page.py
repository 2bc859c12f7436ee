"""``report.html``: one file, with no script and nothing fetched."""

from collections.abc import Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from oncosift.explain.importance import LEAST_FEATURES
from oncosift.report import words
from oncosift.report.figures import OVERLAID, Drawn

DEMO = "synthetic demo"
"""How the demo's name begins. The word alone would also brand a study of synthetic lethality."""


def page(summary: Mapping[str, Any], rivals: Mapping[str, Sequence[Any]], figures: Sequence[Drawn]) -> str:
    """The headline is the spec's first method with a result. Picking the best would flatter it."""
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (
        words.number,
        words.ends,
        words.interval,
        words.counts,
        words.level,
        words.p_value,
        words.plural,
        words.shortfall,
    )
    templates.filters |= {each.__name__: each for each in filters}
    scored = {
        name: each for name, each in summary["methods"].items() if each["validation"] or each["external"]
    }
    context: dict[str, Any] = {
        "study": summary,
        "scored": scored,
        "headline": next(iter(scored), None),
        "rivals": rivals,
        "stamps": stamps(summary),
        "least_features": LEAST_FEATURES,
        "many": len(summary["methods"]) > OVERLAID,
        "figures_at": lambda *place: [each for each in figures if each.place == place],
    }
    templates.globals |= context
    return templates.get_template("report.html").render()


def stamps(summary: Mapping[str, Any]) -> list[str]:
    """What nobody should miss, on the page or on a figure that has left it."""
    return ["Partial study"] * summary["partial"] + ["Synthetic data"] * summary["name"].startswith(DEMO)


def rivals(summary: Mapping[str, Any], part: str) -> list[dict[str, Any]]:
    """Each method against the first that answers the same question, then the first method's yardsticks."""
    blocks = {name: each[part] for name, each in summary["methods"].items() if each[part]}
    first = {each["method"]: each for each in reversed(summary["comparisons"]) if each["cohort"] == part}
    entries = []
    for name, block in blocks.items():
        paired = first.get(name, {})
        entries.append(
            {"name": name, "roc_auc": block["metrics"]["roc_auc"], "yardstick": False}
            | {
                "against": paired.get("against"),
                "gap": paired.get("roc_auc"),
                "sensitivity": paired.get("sensitivity"),
            }
        )
    for name, block in list(blocks.items())[:1]:
        entries += [
            {"name": yardstick, "roc_auc": each["roc_auc"], "yardstick": True}
            | {"against": name, "gap": each["difference"], "sensitivity": None}
            for yardstick, each in block["yardsticks"].items()
        ]
    return [each for each in entries if each["roc_auc"]["value"] is not None]
