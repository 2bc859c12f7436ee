"""Results as plain text for a terminal or a log."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from oncosift.report.words import METRIC_NAMES, NOTHING, counts, interval, level, number, printable, shortfall

WIDTH = 110
AT_HALF = ("accuracy", "precision", "recall", "f1")


def table(summary: Mapping[str, Any]) -> str:
    """Each method's headline, and directly below it what the audit says could explain it instead."""
    methods = summary["methods"]
    blocks = {
        name + suffix: (method, method[part])
        for name, method in methods.items()
        for part, suffix in (("validation", ""), ("external", " (external)"))
        if method[part]
    }
    headline = [
        ["Method", "ROC-AUC (95% CI)", "Sensitivity (95% CI)", "Specificity (95% CI)", "Target", "Panel"]
    ]
    others = [["Method", "PR-AUC", "Accuracy", "Precision", "Recall", "F1", "Yardsticks' ROC-AUC"]]
    for name, (method, block) in blocks.items():
        metrics, panel = block["metrics"], method["panel"]
        rates = [interval(metrics[each], ".1%") for each in ("sensitivity", "specificity")]
        size = len(panel["locked"]) if panel["locked"] else NOTHING
        target = level(block["target_specificity"])
        headline.append(
            [name, interval(metrics["roc_auc"]), *rates, target, f"{size} of {panel['features']}"]
        )
        yardsticks = ", ".join(f"{k} {number(v['roc_auc']['value'])}" for k, v in block["yardsticks"].items())
        others.append([name, *(number(metrics[each]["value"]) for each in ("pr_auc", *AT_HALF)), yardsticks])

    lines = [f"PARTIAL: {len(summary['missing'])} tasks have no result."] if summary["partial"] else []
    lines += _aligned(headline)
    notes = [f"Audit, {each['check']}: {each['message']}" for each in summary["audit"]] or [
        "Audit: no findings."
    ]
    notes += dict.fromkeys(filter(None, (shortfall(each["threshold"]) for each in methods.values())))
    notes += [f"{name}: no held-out result yet." for name, each in methods.items() if not each["validation"]]
    lines += [
        "",
        *(line for note in notes for line in textwrap.wrap(note, WIDTH, subsequent_indent="  ")),
        "",
    ]
    lines += _aligned(others)
    lines += [
        "Sensitivity and specificity are at the locked threshold; accuracy to F1 at 0.5. Research use only."
    ]
    return "\n".join(map(printable, lines))


def metric_lines(block: Mapping[str, Any]) -> str:
    """One test set's metrics with their intervals."""
    rows = [[f"{block['cases']:,} cases, {block['controls']:,} controls", "Value (95% CI)", ""]]
    for key, name in METRIC_NAMES.items():
        each = block["metrics"][key]
        rows.append([name, interval(each), counts(each) if each.get("of") else ""])
    return "\n".join(_aligned(rows))


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
