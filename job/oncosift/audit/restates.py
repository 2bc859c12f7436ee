"""``restates-label``: a modelled column that gives the diagnosis away. The one check that stops a study."""

import numpy as np

from oncosift.audit.alone import auc_alone, by_level
from oncosift.audit.chance import ALPHA, rank_shift
from oncosift.audit.finding import Declared, Finding
from oncosift.audit.patterns import FILLED, Pattern, exempt, one_class_patterns, pattern_auc
from oncosift.audit.people import Feature, People, features
from oncosift.audit.plain import Plain
from oncosift.cohort import Cohort

SHARE = 0.4
COPY_DISTANCE = 12
"""Standard deviations between the classes that make a number the label plus noise. AUC 0.9999 is 5."""
TAIL_Z = 3


def restates_label(cohort: Cohort, people: People, declared: Declared, plain: Plain) -> list[Finding]:
    """One finding a column. A column under ``keep`` is still reported, but does not block."""
    skip, tried = exempt(cohort, declared) | plain.without_a_value_in(SHARE), len(cohort.features)
    patterns = one_class_patterns(features(cohort, people, skip), people, SHARE, ALPHA)
    findings = []
    for feature in features(cohort, people, skip):
        telling = [each for each in patterns.get(feature.name, ()) if not _is_markers_tail(each)]
        if telling:
            reason, auc = telling[0].describe(people), pattern_auc(telling, people)
        elif (marks := _copy_of_label(feature, people, tried)) is not None:
            reason = f"{feature.name!r} is the label in other values"
            auc = auc_alone(marks, people.y, by_level)
        else:
            continue
        kept = feature.name in declared.keep
        advice = (
            "It is modelled because data.keep vouches for it; results hold only if it is known at screening."
            if kept
            else "List it under data.ignore, or under data.keep if it is truly known before diagnosis."
        )
        findings.append(Finding("restates-label", [feature.name], auc, not kept, f"{reason}. {advice}"))
    return findings


def _is_markers_tail(pattern: Pattern) -> bool:
    """Whether the value is just the floor or ceiling of a continuous marker, such as zero tumour fraction.

    It is if the rest of its class leans the same way. A filler or a tumour size of 0 has no such company.
    """
    feature = pattern.feature
    if pattern.value == FILLED or feature.in_set or feature.is_coded():
        return False
    rest = feature.measured & ~pattern.rows
    sides = np.unique(np.sign(pattern.value - feature.values[rest]))
    shift, variance = rank_shift(feature.values[rest], feature.y[rest] == pattern.label)
    return len(sides) == 1 and sides[0] * shift > TAIL_Z * np.sqrt(variance)


def _copy_of_label(feature: Feature, people: People, tried: int) -> np.ndarray | None:
    """Each person's value as a code, if the column's values tell the class of everyone who has one."""
    measured = feature.measured
    values, y, person = feature.values[measured], feature.y[measured], feature.person[measured]
    controls, cases = values.compress(y == 0), values.compress(y == 1)
    if min(len(controls), len(cases)) < 2:
        return None
    marks = np.full(len(people.y), -1.0)
    if feature.levels is None and _far_apart(controls, cases):
        marks[person] = y
    elif feature.is_coded() and _recodes(values, y, person, tried):
        marks[person] = np.unique(values, return_inverse=True)[1]
    else:
        return None
    return marks if (np.bincount(people.y[marks >= 0], minlength=2) >= SHARE * people.sizes).all() else None


def _far_apart(controls: np.ndarray, cases: np.ndarray) -> bool:
    if controls.max() >= cases.min() and cases.max() >= controls.min():
        return False
    return abs(cases.mean() - controls.mean()) > COPY_DISTANCE * max(cases.std(), controls.std())


def _recodes(codes: np.ndarray, y: np.ndarray, person: np.ndarray, tried: int) -> bool:
    """Whether no code is in both classes, and not merely because each is rare."""
    if np.isin(codes[y == 0], codes[y == 1]).any():
        return False
    held = np.unique(np.column_stack([codes, person, y]), axis=0)
    carriers, share = np.unique(held[:, 0], return_counts=True)[1], held[:, 2].mean()
    return len(carriers) == 2 or np.prod(share**carriers + (1 - share) ** carriers) * tried < ALPHA
