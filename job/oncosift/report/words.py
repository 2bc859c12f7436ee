"""Numbers and names as a reader sees them, alike on the page, in figures and on a terminal."""

from collections.abc import Mapping
from typing import Any

NOTHING = "–"
METRIC_NAMES = {
    "roc_auc": "ROC-AUC",
    "pr_auc": "PR-AUC",
    "sensitivity": "Sensitivity at the locked threshold",
    "specificity": "Specificity at the locked threshold",
    "accuracy": "Accuracy at 0.5",
    "precision": "Precision at 0.5",
    "recall": "Recall at 0.5",
    "f1": "F1 at 0.5",
    "brier": "Brier score",
}


def number(value: float | None, style: str = ".3f") -> str:
    return NOTHING if value is None else format(value, f"+z{style[1:]}" if style[0] == "+" else f"z{style}")


def ends(estimate: Mapping[str, Any] | None, style: str = ".3f") -> str:
    if not estimate or any(estimate[key] is None for key in ("value", "low", "high")):
        return ""
    return f"{number(estimate['low'], style)} to {number(estimate['high'], style)}"


def interval(estimate: Mapping[str, Any] | None, style: str = ".3f") -> str:
    """Such as ``0.912 (0.861 to 0.945)``."""
    value, between = number(estimate["value"] if estimate else None, style), ends(estimate, style)
    return f"{value} ({between})" if between else value


def counts(rate: Mapping[str, Any]) -> str:
    """Such as ``41/58``; a mean over seeds may be fractional."""
    return "/".join(f"{rate[key]:,.1f}".removesuffix(".0") for key in ("count", "of"))


def level(share: float) -> str:
    """A setting such as a specificity, with no more digits than it has."""
    return f"{100 * share:.6g}%"


def p_value(p: float | None) -> str:
    return NOTHING if p is None else "<1e-99" if p < 1e-99 else f"{p:.1e}" if p < 0.001 else f"{p:.3f}"


def plural(count: float, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortfall(threshold: Mapping[str, Any] | None) -> str:
    """What to say where the controls are too few for the specificity asked; else nothing."""
    if not threshold or threshold["controls"] >= threshold["needed_to_set"]:
        return ""
    return (
        f"Too few controls for {level(threshold['specificity'])} specificity: a threshold was locked on "
        f"{threshold['controls']:,}, and {threshold['needed_to_set']:,} are needed. It sits at the highest "
        f"control's score, which gives about {threshold['can_set']:.1%}."
    )


def printable(text: str) -> str:
    """A name may hold line breaks or control codes, which a terminal obeys and XML forbids."""
    return "".join(each if each.isprintable() else " " for each in text)
