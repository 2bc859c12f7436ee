"""Turns the tasks' results into the study's files."""

import json
import logging
import platform
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import pandas as pd

from oncosift.errors import IncompleteError
from oncosift.report import render
from oncosift.report.sheets import csv_bytes
from oncosift.study.latest import SUMMARY, show
from oncosift.study.mirror import StudyMirror
from oncosift.study.plan import Study
from oncosift.study.records import read_model, readable_json
from oncosift.study.result import EXTERNAL, FINAL, MethodResults
from oncosift.study.screen import AUDIT, screened
from oncosift.study.status import Status, describe, survey, tally
from oncosift.study.summary import summarise

log = logging.getLogger(__name__)

FORMAT = 1
LISTED_TASKS = 20
POLL_SECONDS = (1, 15)
LIBRARIES = ("oncosift", "numba", "numpy", "pandas", "scikit-learn", "scikit-optimize", "scipy", "torch")


def wait_for(study: Study, deadline: float) -> None:
    """Return when every task is done, one has failed for good, or ``deadline`` seconds have passed."""
    end, pause, said = time.monotonic() + deadline, POLL_SECONDS[0], ""
    tasks = study.tasks
    while unfinished := [each for each in survey(study, tasks) if each.state != "done"]:
        if any(each.hopeless for each in unfinished):
            return log.warning("Giving up: a task has failed.")
        if time.monotonic() >= end:
            return log.warning("Giving up: the deadline of %g s has passed.", deadline)
        if said != (said := tally(unfinished)):
            log.info("Waiting for %s", said)
        tasks = [each.task for each in unfinished]
        time.sleep(max(0.0, min(pause, end - time.monotonic())))
        pause = min(pause + 1, POLL_SECONDS[1])
    return None


def reduce(study: Study, partial: bool = False, mirror: StudyMirror | None = None) -> dict[str, Any]:
    """Write the study's files and return its summary. Without ``partial``, every task must be done."""
    statuses = survey(study, results=True)
    done = [each for each in statuses if each.result]
    missing = [each for each in statuses if not each.result]
    if missing and not (partial and done):
        listed = describe(missing[:LISTED_TASKS]) + "\n`status` lists the rest." * (
            len(missing) > LISTED_TASKS
        )
        raise IncompleteError(
            f"The study is incomplete. {tally(statuses)}. Missing:\n{listed}\n"
            "Run or submit it again to do only these, or summarise what is done with `reduce --partial`."
        )
    with nullcontext(mirror) if mirror else StudyMirror(study, sole_writer=True) as mirror:
        mirror.tasks_done(done)
        summary = _summary(study, done, missing)
        sheets = {"predictions.csv": _predictions(done), "panels.csv": _panels(done)}
        files = {
            name: csv_bytes(each.assign(partial=1) if missing else each) for name, each in sheets.items()
        }
        files |= _models(study, done) | render(summary)
        files |= {
            AUDIT: readable_json({"findings": summary["audit"]}),
            SUMMARY: readable_json(summary),
        }
        show(study.store, f"{study.folder}/partial" if missing else study.folder, files)
        mirror.study_done(summary, files["report.html"].decode())
    return summary


def _summary(study: Study, done: Sequence[Status], missing: Sequence[Status]) -> dict[str, Any]:
    spec, dataset = study.spec, study.dataset
    methods = [
        MethodResults(
            name,
            study.settings(name),
            study.cohort(name),
            study.external(name),
            dataset.notes,
            dataset.external_notes,
            {(s.task.seed, s.task.fold): s.result for s in done if s.task.method == name and s.result},
        )
        for name in spec.methods
    ]
    summary = {
        "format": FORMAT,
        "name": spec.name,
        "study": study.key,
        "partial": bool(missing),
        "missing": [each.task.name for each in missing],
        **summarise(methods, dataset.subgroups, spec.report.prevalence, study.gene_sets),
        "audit": [asdict(each) for each in screened(study)],
        "flow": dataset.flow,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
        "hashes": {
            "spec": study.spec_digest,
            "data": {name: study.data_digest(name) for name in spec.methods},
        },
        "spec": spec.plain() | {"tracking": {"uri": None}},  # a URI may hold a password
    }
    return json.loads(json.dumps(summary))


def _predictions(done: Sequence[Status]) -> pd.DataFrame:
    rows = []
    for each in done:
        if each.result and (scored := each.result.scored):
            task = (each.task.method, each.task.seed, EXTERNAL if each.task.fold == FINAL else each.task.fold)
            rows += [
                task + row
                for row in zip(scored.sample, scored.label, scored.score, scored.called, strict=True)
            ]
    columns = ["method", "seed", "fold", "sample", "label", "score", "called"]
    return pd.DataFrame(rows, columns=columns).astype({"label": "Int8"})


def _panels(done: Sequence[Status]) -> pd.DataFrame:
    rows = [
        (each.task.method, each.task.seed, each.task.fold, feature)
        for each in done
        if each.result
        for feature in each.result.panel
    ]
    return pd.DataFrame(rows, columns=["method", "seed", "fold", "feature"])


def _models(study: Study, done: Sequence[Status]) -> dict[str, bytes]:
    """Each method's locked model is its first seed's."""
    files: dict[str, bytes] = {}
    for each in done:
        if each.result and (each.task.seed, each.task.fold) == (study.spec.validation.seeds[0], FINAL):
            model = read_model(study.store, each.task, each.result) or {}
            files |= {f"models/{each.task.method}/{name}": content for name, content in model.items()}
    return files
