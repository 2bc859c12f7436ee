"""The tables of docs/results.md, from the specs in configs/.

    python benchmarks/results.py [TABLE ...]

First, from the repository's root, `oncosift fetch` each cohort. It runs what is not yet under studies/, but
no final task whose model nothing would test. `oncosift run` on a spec gives the same figures and a report.
"""

import io
import logging
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from oncosift import load_spec, storage
from oncosift.study.plan import plan
from oncosift.study.pool import run_tasks
from oncosift.study.reduce import reduce
from oncosift.study.result import FINAL
from oncosift.study.status import pending

CONFIGS = Path(__file__).parents[1] / "configs"
HARMONISED = "data.censored=harmonise"
METRICS = ("roc_auc", "pr_auc", "accuracy", "precision", "recall")
CANCERS = ("lung", "breast", "colorectum", "esophagus", "liver", "ovary", "pancreas", "stomach")
CONTRASTS = ("free", "other-cancers", "rest")


@cache
def study(name: str, *overrides: str, skip: str | None = None) -> tuple[dict[str, Any], pd.DataFrame]:
    """Each entry's summary, and the predictions with their samples' notes. ``skip`` ends entries' names."""
    planned = plan(load_spec(CONFIGS / f"{name}.yaml", [*overrides, "tracking.uri=off"]))
    tasks = [task for task in pending(planned) if task.fold != FINAL or planned.spec.external]
    run_tasks(planned, [t for t in tasks if not (skip and t.method.endswith(skip))], None, lambda _: None)
    summary = reduce(planned, partial=True)
    sheet = io.BytesIO(storage.read_input(storage.join(planned.spec.output, "predictions.csv")))
    notes = planned.dataset.notes.drop(columns="label", errors="ignore")
    predictions = pd.read_csv(sheet, dtype={"sample": str}).join(notes, "sample")
    return summary["methods"], predictions


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def interval(estimate: dict[str, float], digits: int = 3) -> str:
    return "{value:.{0}f} ({low:.{0}f} to {high:.{0}f})".format(digits, **estimate)


def panel(entry: dict[str, Any]) -> str:
    return f"{entry['panel']['size']['median']:.0f}"


def five_metrics(name: str, block: str = "validation") -> None:
    row(f"{name}, {block}", *METRICS, "panel")
    for method, entry in study(name)[0].items():
        first, *rest = (entry[block]["metrics"][metric] for metric in METRICS)
        row(method, interval(first), *(f"{each['value']:.3f}" for each in rest), panel(entry))


def nsclc() -> None:
    for name in ("autocancer/tables", "comparators/nsclc"):
        for block in ("validation", "external"):
            five_metrics(name, block)


def lucas() -> None:
    five_metrics("autocancer/lucas")
    five_metrics("comparators/lucas")


def pancancer() -> None:
    five_metrics("autocancer/pancancer")
    five_metrics("comparators/pancancer")


def stages() -> None:
    """Sensitivity as the paper has it, at the pooled test scores' own 99% specificity, then as locked."""
    for overrides in ((), (HARMONISED,)):
        entries, predictions = study("decancer/cancerseek", *overrides)
        for method, rows in predictions.groupby("method"):
            cases, metrics = rows[rows["label"] == 1], entries[method]["validation"]["metrics"]
            found = cases["score"] > np.quantile(rows["score"][rows["label"] == 0], 0.99, method="higher")
            by = [found.groupby(cases[column]).mean() for column in ("AJCC Stage", "Tumor type")]
            shares = {"all": found.mean(), **by[0], **by[1]}
            shares |= {f"locked {name}": metrics[name]["value"] for name in ("sensitivity", "specificity")}
            cells = (f"{name} {share:.1%}" for name, share in shares.items())
            row(method, *overrides, interval(metrics["roc_auc"]), *cells, panel(entries[method]))


def cancers() -> None:
    printed = study("decancer/cancerseek-by-cancer")[0]
    harmonised = study("decancer/cancerseek-by-cancer", HARMONISED, skip="PDE")[0]
    row("contrast", "P", "PDE", "P, harmonised")
    for name in (f"{cancer}-vs-{contrast}" for contrast in CONTRASTS for cancer in CANCERS):
        entries = (printed[f"{name}-P"], printed[f"{name}-PDE"], harmonised[f"{name}-P"])
        row(
            name,
            *(f"{interval(each['validation']['metrics']['roc_auc'])}, {panel(each)}" for each in entries),
        )


def blume() -> None:
    for name in ("decancer/blume", "decancer/blume-by-site"):
        for method, entry in study(name)[0].items():
            row(name, method, interval(entry["validation"]["metrics"]["roc_auc"], 2), panel(entry))


TABLES: dict[str, Callable[[], None]] = {
    each.__name__: each for each in (nsclc, lucas, pancancer, stages, cancers, blume)
}


def main(names: Sequence[str]) -> None:
    if not set(names) <= set(TABLES):
        sys.exit(f"{__doc__}\nTables: {', '.join(TABLES)}")
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("oncosift").setLevel(logging.INFO)
    for name in names or TABLES:
        TABLES[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
