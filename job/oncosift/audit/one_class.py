"""``one-class-value``: a value that only one class has, in too few people to stop the study."""

from collections.abc import Collection

import numpy as np

from oncosift.audit.chance import has_few_values
from oncosift.audit.finding import CLASSES, Declared, Finding
from oncosift.audit.patterns import Pattern, exempt, one_class_patterns, pattern_auc
from oncosift.audit.people import Feature, People, features
from oncosift.audit.plain import Plain
from oncosift.cohort import Cohort

SHARE = 0.05
ALPHA = 0.005
"""More than other checks spend: chance puts 16 carriers all among 104 cases of 160 once in 1,500 times."""


def one_class_values(
    cohort: Cohort, people: People, declared: Declared, reported: Collection[str], plain: Plain
) -> list[Finding]:
    """One finding a column, for the columns that are not ``reported`` already."""
    skip = exempt(cohort, declared) | set(reported) | plain.without_a_value_in(SHARE)
    found: dict[str, list[Pattern]] = {}
    # Flags are the usual suspects, so they do not share their allowance with columns of many values.
    for flags in (True, False):
        family = (each for each in features(cohort, people, skip) if _is_flag(each) == flags)
        found |= one_class_patterns(family, people, SHARE, ALPHA, spikes_only=True)
    findings = []
    for name, patterns in found.items():
        message = (
            f"{patterns[0].describe(people)}. That may be biology. If the value depends on the diagnosis "
            "or on how one class was handled, list the column under data.ignore."
        )
        findings.append(Finding("one-class-value", [name], pattern_auc(patterns, people), False, message))
    return findings


def one_class_sets(cohort: Cohort, people: People) -> list[Finding]:
    """Sets whose file leaves a whole class out, which its item would give away even if it stood alone."""
    findings = []
    items = features(cohort.select([each.item for each in cohort.sets if each.item]), people)
    one_sided = (each for each in items if len(np.unique(each.y)) == 1)
    for name, patterns in one_class_patterns(one_sided, people, SHARE, ALPHA).items():
        message = (
            f"The set of {name!r} has rows for {CLASSES[patterns[0].label]} only. Check that both classes "
            "were assayed and filtered alike; if they were not, take the file out of data.sets."
        )
        findings.append(Finding("one-class-value", [name], pattern_auc(patterns, people), False, message))
    return findings


def _is_flag(feature: Feature) -> bool:
    return has_few_values(feature.values[feature.measured], 2)
