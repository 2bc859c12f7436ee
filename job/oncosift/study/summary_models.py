"""The part of the summary about the detectors themselves: thresholds, panels and searches."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from oncosift.stats.intervals import support
from oncosift.stats.metrics import point_metrics
from oncosift.stats.stability import nogueira
from oncosift.study.result import EXTERNAL, FINAL, Result

Results = Mapping[tuple[int, str], Result]
"""By seed and fold, in the study's order."""

LISTED_FEATURES = 200


def fold_rows(results: Results) -> list[dict[str, Any]]:
    """Each test set's own values."""
    rows = []
    for (seed, fold), result in results.items():
        if scored := result.scored:
            task = {"seed": seed, "fold": EXTERNAL if fold == FINAL else fold, "samples": len(scored.sample)}
            task |= {"panel_size": len(result.panel), "threshold": result.threshold}
            rows.append(task | point_metrics(scored.label, scored.score, scored.called))
    return rows


def threshold(outer: Results, final: Results) -> dict[str, Any] | None:
    """The locked model's threshold, and what the fewest controls behind any threshold can support."""
    everything = [*outer.values(), *final.values()]
    if not everything:
        return None
    specificity = everything[0].specificity
    return {
        "value": next((each.threshold for each in final.values()), None),
        "specificity": specificity,
        **support(min(each.controls for each in everything), specificity),
    }


def panel(outer: Results, final: Results, features: int) -> dict[str, Any]:
    """The locked model's panel, and how often the outer folds chose each feature."""
    panels = [set(each.panel) for each in outer.values()]
    counts = Counter(name for each in outer.values() for name in each.panel)
    locked = next((each.panel for each in final.values()), None)
    chosen = np.array([[name in each for name in counts] for each in panels], int).reshape(
        len(panels), len(counts)
    )
    sizes = [len(each) for each in panels]
    commonest = sorted({*counts, *(locked or ())}, key=lambda name: (-counts[name], name))[:LISTED_FEATURES]
    return {
        "features": features,
        "locked": locked,
        "config": next((each.details.get("config") for each in final.values()), None),
        "size": {"median": float(np.median(sizes)), "least": min(sizes), "most": max(sizes)}
        if sizes
        else None,
        "stability": nogueira(chosen, features, max(Counter(seed for seed, _ in outer).values(), default=0)),
        "frequency": {name: counts[name] / len(panels) for name in commonest} if panels else {},
    }


def search(results: Results) -> dict[str, Any]:
    """Means over tasks. Both curves are inner scores: they guided the search, and estimate nothing.

    Objectives differ in scale between methods, so convergence is how far the best so far is from the last.
    """
    curves = [np.array(each.curve, float) for each in results.values()]
    longest = max(map(len, curves), default=0)
    best = np.array(
        [np.fmin.accumulate(np.pad(each, (0, longest - len(each)), "edge")) for each in curves if len(each)]
    )
    by_size = defaultdict(list)
    for result in results.values():
        for point in result.details.get("panel_curve") or ():
            by_size[point["size"]].append(point["auc"])
    return {
        "trials": sum(map(len, curves)),
        "failed": int(sum(np.isnan(each).sum() for each in curves)),
        "convergence": [
            {"trial": trial, **_band(values)}
            for trial, values in enumerate((best - best[..., -1:]).T, 1)
            if np.isfinite(values).all()
        ],
        "panel_curve": [{"size": size, **_band(np.array(by_size[size]))} for size in sorted(by_size)],
    }


def _band(values: np.ndarray) -> dict[str, float]:
    return {"mean": float(values.mean()), "least": float(values.min()), "most": float(values.max())}
