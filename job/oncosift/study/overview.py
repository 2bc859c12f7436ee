"""What `check` prints: where every sample went, what each method reads, and what the audit found."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from oncosift.audit import Finding
from oncosift.cohort import Cohort
from oncosift.data.names import listing
from oncosift.study.plan import Study

CLASSES = {1: "case", 0: "control", -1: "left out"}
MOST_FEATURES = 40


def accounting(flow: dict[str, Any]) -> str:
    """One line in which the samples add up."""
    return (
        f"{flow['read']} samples read: {flow['cases']} cases, {flow['controls']} controls, "
        f"{flow['unmatched']} unmatched in a join, {flow['unlabelled']} unlabelled, "
        f"{flow['left_out']} left out by the label rule"
    )


def _flow_lines(flow: dict[str, Any]) -> list[str]:
    lines = [accounting(flow)]
    for file in flow["files"]:
        line = f"  {file['file']}: {file['samples']} samples"
        if file["kind"] == "set":
            line += f", {file['rows']} rows, {file['empty']} samples with none"
        if file["rows_filtered"]:
            line += f", {file['rows_filtered']} rows filtered out"
        if file["unmatched"]:
            line += f", {file['unmatched']} unmatched"
        lines.append(line)
    return lines + [
        f"  {each['value']!r}: {each['samples']} ({CLASSES[each['class']]})" for each in flow["labels"]
    ]


def _feature_line(name: str, cohort: Cohort) -> str:
    categorical = [column for block in cohort.blocks for column in block.levels]
    numbers = [column for block in cohort.blocks for column in block.names if column not in block.levels]
    cells = sum(block.values.size for block in cohort.blocks)
    censored = sum(np.count_nonzero(block.censored) for block in cohort.blocks)
    missing = sum(np.count_nonzero(np.isnan(b.values) & (b.censored == 0)) for b in cohort.blocks)
    return (
        f"{name}: {len(cohort)} samples, {len(cohort.features)} features; "
        f"{missing / cells:.1%} of cells missing, {censored / cells:.1%} censored\n"
        f"  Numbers: {listing(numbers, MOST_FEATURES)}\n  Categories: {listing(categorical, MOST_FEATURES)}"
    )


def describe_data(study: Study) -> str:
    flow = study.dataset.flow
    lines = _flow_lines(flow)
    if study.duplicates:
        lines.append(f"  {sum(len(ids) - 1 for ids in study.duplicates)} samples duplicate another")
    if flow["columns_set_aside"]:
        lines.append(f"  Set aside as ids, dates or notes: {listing(flow['columns_set_aside'])}")
    if "external" in flow:
        lines += ["", "External cohort:", *_flow_lines(flow["external"])]
    return "\n".join([*lines, "", *(_feature_line(name, study.cohort(name)) for name in study.views)])


def describe_findings(findings: Sequence[Finding]) -> str:
    return "\n".join(f"Audit, {each.check}: {each.message}" for each in findings) or "Audit: no findings."
