"""``one-class-value``: a value that only one class has, in too few people to stop the study."""

from collections.abc import Collection

import numpy as np

from oncosift.audit.finding import CLASSES, Declared, Finding
from oncosift.audit.patterns import FILLED, Pattern, exempt, one_class_patterns, pattern_auc
from oncosift.audit.people import People, features
from oncosift.cohort import Cohort

SHARE = 0.05
ALPHA = 0.01
"""More than other checks spend: chance puts 16 carriers all among 104 cases of 160 once in 1,500 times."""
SPIKE = 4


def one_class_values(
    cohort: Cohort, people: People, declared: Declared, reported: Collection[str]
) -> list[Finding]:
    """One finding a column, for the columns that are not ``reported`` already."""
    candidates = features(cohort, people, exempt(cohort, declared) | set(reported))
    findings = []
    for name, patterns in one_class_patterns(candidates, people, SHARE, ALPHA).items():
        if telling := [each for each in patterns if _stands_out(each)]:
            message = (
                f"{telling[0].describe(people)}. That may be biology. If the value depends on the diagnosis "
                "or on how one class was handled, list the column under data.ignore."
            )
            findings.append(Finding("one-class-value", [name], pattern_auc(telling, people), False, message))
    return findings


def one_class_sets(cohort: Cohort, people: People) -> list[Finding]:
    """Sets whose file leaves a whole class out, which its item would give away even if it stood alone."""
    findings = []
    candidates = (each for each in features(cohort, people) if each.in_set)
    items = {each.item for each in cohort.sets}
    one_sided = (each for each in candidates if each.name in items and len(np.unique(each.y)) == 1)
    for name, patterns in one_class_patterns(one_sided, people, SHARE, ALPHA).items():
        message = (
            f"The set of {name!r} has rows for {CLASSES[patterns[0].label]} only. Check that both classes "
            "were assayed and filtered alike; if they were not, take the file out of data.sets."
        )
        findings.append(Finding("one-class-value", [name], pattern_auc(patterns, people), False, message))
    return findings


def _stands_out(pattern: Pattern) -> bool:
    """A rounded marker repeats values beyond the other class's range; only a spike among them is a clue."""
    feature = pattern.feature
    if pattern.value == FILLED or feature.is_coded():
        return True
    values, counts = np.unique(feature.values[feature.measured], return_counts=True)
    before, here, after = np.pad(counts, 1)[values.searchsorted(pattern.value) :][:3]
    return here >= SPIKE * max(before, after, np.median(counts))
