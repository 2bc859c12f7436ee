"""Scores new samples with a locked model, and says how far the scores can be trusted."""

from typing import Any

import numpy as np
import pandas as pd

from oncosift.cohort import Cohort
from oncosift.report.console import metric_lines
from oncosift.stats.estimates import evaluate
from oncosift.study.locked import LockedModel


def appraise(model: LockedModel, cohort: Cohort, calls: pd.DataFrame) -> dict[str, Any]:
    """Drift, overlap with the training samples and, where both classes are labelled, the metrics.

    Samples with a training sample's very values are left out of the metrics, unless that leaves no test.
    """
    detector, reference = model.detector, model.reference
    seen = reference.same_values(cohort)
    fresh = np.where(seen, -1, cohort.y)
    independent = {0, 1} <= set(fresh.tolist())
    y = fresh if independent else cohort.y
    metrics = None
    if {0, 1} <= set(y.tolist()):
        scores, called = calls["score"].to_numpy(), calls["called"].to_numpy()
        metrics = evaluate(y, scores, called, cohort.groups, detector.specificity)
    return {
        "samples": len(cohort),
        "called": int(calls["called"].sum()),
        "threshold": detector.threshold,
        "specificity": detector.specificity,
        "drift": reference.drift(detector.preprocessor, cohort),
        "overlap": {"same_values": int(seen.sum()), "same_id": int(reference.same_id(cohort).sum())},
        "validation": metrics,
        "independent": independent,
    }


def describe(appraisal: dict[str, Any]) -> str:
    lines = [
        f"Scored {appraisal['samples']} samples and called {appraisal['called']}: those above "
        f"{appraisal['threshold']:.4g}, locked for {appraisal['specificity']:.1%} specificity. "
        "Research use only."
    ]
    lines += [f"Drift: {name!r}: {how}." for name, how in appraisal["drift"].items()]
    overlap = appraisal["overlap"]
    if overlap["same_values"]:
        lines.append(f"Overlap: {overlap['same_values']} samples have the very values of a training sample.")
    if overlap["same_id"]:
        lines.append(f"Overlap: {overlap['same_id']} samples have the id of a training sample.")
    if appraisal["validation"]:
        if not appraisal["independent"]:
            title = "Metrics on training samples, which flatter the model and are not a validation:"
        elif overlap["same_values"]:
            title = "External validation, without the samples that have training values:"
        else:
            title = "External validation" + ", if those ids are other people" * bool(overlap["same_id"]) + ":"
        lines += ["", title, metric_lines(appraisal["validation"])]
    return "\n".join(lines)
