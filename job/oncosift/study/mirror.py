"""What a study shows in MLflow: a parent run per method and a child run per task, with no patient's row."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

from oncosift import storage
from oncosift.stats.metrics import point_metrics
from oncosift.study.plan import Study, Task, digest
from oncosift.study.result import FINAL, Result
from oncosift.study.status import Status, survey
from oncosift.tracking import Mirror, Run

log = logging.getLogger(__name__)

OFF = "off"
# The report covers every method, so a copy with each would grow as their square.
RUNS_WITH_REPORT = 6


class StudyMirror:
    """``sole_writer`` allows the default SQLite file, which the jobs on a cluster must not share."""

    def __init__(self, study: Study, sole_writer: bool) -> None:
        self._study = study
        self._mirror: Mirror | None = None
        self._uri = study.spec.tracking.given_uri()
        self._artifacts = None
        self._parent = cache(partial(_parent, study))
        local = not study.spec.output.startswith(storage.S3)
        if not self._uri and sole_writer:
            if local:
                self._uri = f"sqlite:///{Path(study.spec.output, 'mlflow.db')}"
            else:
                log.info("No MLflow runs: with an s3:// output, set tracking.uri or MLFLOW_TRACKING_URI.")
        if local and self._uri.startswith("sqlite:"):
            self._artifacts = Path(study.spec.output, "mlartifacts").as_uri()

    def __enter__(self) -> Self:
        if self._uri not in ("", OFF):
            self._mirror = Mirror(self._uri, self._study.spec.name, self._artifacts)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._mirror:
            self._mirror.close(wait=kind is None)

    def task_done(self, task: Task) -> None:
        if self._mirror:
            self.tasks_done(survey(self._study, [task], results=True))

    def tasks_done(self, done: Sequence[Status]) -> None:
        if not self._mirror:
            return
        for name in dict.fromkeys(each.task.method for each in done):
            parent = self._parent(name)
            own = [each for each in done if each.task.method == name]
            self._mirror.add_children(
                parent, [self._child(parent, s.task, s.result) for s in own if s.result]
            )

    def study_done(self, summary: dict[str, Any], report: str) -> None:
        if not self._mirror:
            return
        folder = storage.join(self._study.spec.output, self._study.folder + "/partial" * summary["partial"])
        for place, (name, results) in enumerate(summary["methods"].items()):
            tags = {
                "partial": str(summary["partial"]).lower(),
                "results": folder,
                "model": f"{folder}/models/{name}",
                "audit": ", ".join(sorted({each["check"] for each in summary["audit"]})) or "no findings",
            }
            texts = {"report.html": report} if place < RUNS_WITH_REPORT else {}
            self._mirror.finish(
                replace(self._parent(name), tags=tags, metrics=_aggregates(results), texts=texts)
            )

    def _child(self, parent: Run, task: Task, result: Result) -> Run:
        params = parent.params | {"seed": task.seed, "fold": task.fold, "specificity": task.specificity}
        params |= {"best": result.details.get("config", {}), "panel": result.panel}
        metrics = {"panel_size": len(result.panel), "threshold": result.threshold, "seconds": result.seconds}
        if scored := result.scored:
            prefix = "external_" if task.fold == FINAL else ""
            measured = point_metrics(scored.label, scored.score, scored.called)
            metrics |= {prefix + name: value for name, value in measured.items()}
        best = accumulate((math.inf if each is None else each for each in result.curve), min)
        curves = {
            "objective": result.curve,
            "best_objective": [each if each < math.inf else None for each in best],
        }
        tags = {"device": result.device, "results": storage.join(self._study.spec.output, task.folder)}
        return Run(digest(parent.identity, task.search_key), task.name, params, tags, metrics, curves)


def _parent(study: Study, name: str) -> Run:
    """Adding a seed keeps the parent; any other change makes a new one."""
    validation = study.spec.validation.model_dump(exclude={"seeds", "folds_file"})
    params = {"method": name, **study.settings(name), "censored": study.spec.data.censored}
    params |= {"validation": validation, "data_hash": study.data_digest(name)[:20]}
    given = study.folds[study.spec.validation.seeds[0]].tolist() if study.spec.validation.folds_file else None
    external = study.external(name)
    identity = digest(params, study.method_key(name), given, external and external.digest())
    return Run(identity, name, params)


def _aggregates(results: dict[str, Any]) -> dict[str, float]:
    """A method's metrics with their intervals, under the names that its child runs use."""
    metrics = {}
    for prefix, block in (("", results["validation"]), ("external_", results["external"])):
        for name, estimate in block["metrics"].items() if block else ():
            for part, suffix in (("value", ""), ("low", "_low"), ("high", "_high")):
                if estimate[part] is not None:
                    metrics[prefix + name + suffix] = estimate[part]
    return metrics
