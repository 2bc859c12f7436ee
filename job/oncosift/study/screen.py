"""The audit, as a study applies it to each of its methods."""

import json
import logging
from collections.abc import Callable, Iterable
from dataclasses import asdict, replace

from oncosift.audit import Declared, Finding, audit, blocking_findings
from oncosift.errors import InputError
from oncosift.study.plan import Study
from oncosift.study.records import readable_json

log = logging.getLogger(__name__)

AUDIT = "audit.json"


def _declared(study: Study, name: str) -> Declared:
    data, dataset = study.spec.data, study.dataset
    batch = None
    if data.batch:
        batch = (data.batch, dataset.notes.loc[study.cohort(name).ids, data.batch].fillna("").to_numpy(str))
    return Declared(dataset.keep, dataset.demographics.take(study.rows(name)), batch, data.censored, data.id)


def _findings(study: Study) -> list[Finding]:
    """The blocking rule for every method's columns; the rest once per label, on its widest method."""
    widest_first = sorted(study.views, key=lambda name: -len(study.cohort(name).features))
    labels = {name: view.label or study.spec.data.label for name, view in study.views.items()}
    found: dict[object, Finding] = {}
    seen: set[object] = set()
    for name in widest_first:
        label, cohort = labels[name], study.cohort(name)
        if label not in seen:
            findings = audit(cohort, _declared(study, name), study.external(name))
        elif study.views[name] not in seen:
            findings = blocking_findings(cohort, _declared(study, name))
        else:
            continue
        seen |= {label, study.views[name]}
        for each in findings:
            if label != study.spec.data.label:
                each = replace(each, message=f"With the label of methods.{name}: {each.message}")
            found.setdefault(
                (each.check, tuple(each.columns), each.auc is None, each.blocking or label), each
            )
    return list(found.values())


def _refuse_blocking(study: Study, findings: Iterable[Finding]) -> None:
    lines = [f"{study.dataset.origin(each.columns[0])}: {each.message}" for each in findings if each.blocking]
    if lines:
        raise InputError("\n".join(["The audit stopped the study.", *lines]))


def screen_task(study: Study, name: str) -> None:
    """The cheap blocking rule, for a task that may have started without an audit."""
    _refuse_blocking(study, blocking_findings(study.cohort(name), _declared(study, name)))


def screen(study: Study, show: Callable[[list[Finding]], None] | None = None) -> list[Finding]:
    """Audit the data, write audit.json, ``show`` the findings, and refuse a study that one blocks."""
    findings = _findings(study)
    content = readable_json({"findings": [asdict(each) for each in findings]})
    study.store.write(AUDIT, content)
    if show:
        show(findings)
    for ids in study.duplicates:
        log.warning("Identical samples, kept in one fold: %s", ", ".join(ids))
    _refuse_blocking(study, findings)
    study.store.write(f"{study.folder}/{AUDIT}", content)
    return findings


def screened(study: Study) -> list[Finding]:
    """This study's findings, audited now unless they are stored."""
    try:
        stored = json.loads(study.store.read(f"{study.folder}/{AUDIT}") or b"")
        return [Finding(**each) for each in stored["findings"]]
    except (ValueError, KeyError, TypeError):
        return screen(study)
