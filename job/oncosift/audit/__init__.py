"""The audit: what, other than disease, tells a cohort's cases from its controls.

Each check is one module that returns its findings; docs/audit.md gives the rules.
"""

import numpy as np

from oncosift.audit.batch import batch
from oncosift.audit.demographics import demographics
from oncosift.audit.drift import drift
from oncosift.audit.duplicates import duplicates, identical_samples
from oncosift.audit.finding import Declared, Finding
from oncosift.audit.ids import id_pattern, row_counters
from oncosift.audit.limits import printed_limits
from oncosift.audit.missingness import missingness
from oncosift.audit.one_class import one_class_sets, one_class_values
from oncosift.audit.people import People
from oncosift.audit.plain import Plain
from oncosift.audit.restates import restates_label
from oncosift.audit.verdicts import near_label
from oncosift.cohort import Cohort

__all__ = ["Declared", "Finding", "audit", "blocking_findings", "identical_samples"]


def blocking_findings(cohort: Cohort, declared: Declared) -> list[Finding]:
    """Those of ``audit``'s findings that stop a study, at a cost that every task can pay."""
    cohort, declared = _labelled(cohort, declared)
    people = People.of(cohort)
    restated = restates_label(cohort, people, declared, Plain.of(cohort, people))
    return [each for each in restated if each.blocking]


def audit(cohort: Cohort, declared: Declared, external: Cohort | None = None) -> list[Finding]:
    """Every finding, the blocking ones first. The same cohort always gives the same list."""
    cohort, declared = _labelled(cohort, declared)
    people = People.of(cohort)
    plain = Plain.of(cohort, people)
    restated = restates_label(cohort, people, declared, plain)
    reported = {name for each in restated for name in each.columns}
    findings = [
        *restated,
        *duplicates(cohort),
        *near_label(cohort, people, {*reported, *declared.demographic_names, *plain.repeats}),
        *one_class_values(cohort, people, declared, reported, plain),
        *one_class_sets(cohort, people),
        *printed_limits(cohort, people, declared),
        *missingness(cohort, people, reported),
        *batch(people, declared),
        *id_pattern(cohort, people, declared),
        *row_counters(cohort, people),
        *demographics(people, declared),
        *(drift(cohort, people, external) if external else ()),
    ]
    return sorted(findings, key=lambda each: not each.blocking)


def _labelled(cohort: Cohort, declared: Declared) -> tuple[Cohort, Declared]:
    rows = np.flatnonzero(cohort.y >= 0)
    if len(rows) == len(cohort):
        return cohort, declared
    return cohort.take(rows), declared.take(rows)
