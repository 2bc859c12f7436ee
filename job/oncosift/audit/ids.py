"""``id-pattern``: ids, or a row counter, that betray where or when each class was collected."""

import re

import numpy as np

from oncosift.audit.alone import NOTABLE_AUC, auc_alone, by_level, by_neighbours
from oncosift.audit.chance import beyond_chance, level_chance, value_chance
from oncosift.audit.finding import Declared, Finding
from oncosift.audit.people import People
from oncosift.cohort import Cohort

STRETCHES = 10
MIN_COUNTED = 30
MAX_SPAN = 1.5
"""How many times the number of samples a counter may span, where rows were left out."""


def id_pattern(cohort: Cohort, people: People, declared: Declared) -> list[Finding]:
    y = people.y
    letters, prefix, digits, suffix = np.array([_parts(text) for text in cohort.ids[people.first]]).T
    number = np.unique(np.strings.zfill(digits, np.strings.str_len(digits).max()), return_inverse=True)[1]
    stretch = np.sort(number).searchsorted(number) * STRETCHES // len(y)
    levels = {"leading letters": letters, "prefix": prefix, "suffix": suffix}
    if (np.strings.rstrip(prefix, " -_.") == letters).all():
        del levels["leading letters"]
    chances = {part: level_chance(text, y) for part, text in levels.items() if len(set(text)) > 1}
    chances["running number"] = 2 * min(level_chance(stretch, y), value_chance(number, y, categorical=False))
    aucs = {
        part: auc_alone(levels[part], y, by_level) if part in levels else auc_alone(number, y, by_neighbours)
        for part in beyond_chance(chances)
    }
    if max(aucs.values(), default=0) < NOTABLE_AUC:
        return []
    parts = ", ".join(f"{part} {aucs[part]:.2f}" for part in sorted(aucs, key=aucs.__getitem__, reverse=True))
    message = (
        f"The ids in {declared.id_column!r} alone tell the classes apart (AUC: {parts}). Ids are never "
        "modelled, but if they reflect a site or a date, the markers may too. Put that in a column and name "
        "it under data.batch."
    )
    return [Finding("id-pattern", [declared.id_column], max(aucs.values()), False, message)]


def row_counters(cohort: Cohort, people: People) -> list[Finding]:
    """Modelled columns that number the samples: all different, whole, and with few numbers skipped."""
    table, findings = cohort.table, []
    head = table.values[:MIN_COUNTED]
    for j in np.flatnonzero((head == np.rint(head)).all(axis=0)) if len(cohort) >= MIN_COUNTED else ():
        name, values = table.names[j], table.values[:, j].copy()
        if name in table.levels or (values != np.rint(values)).any():
            continue
        if np.ptp(values) < MAX_SPAN * len(values) and len(np.unique(values)) == len(values):
            auc = auc_alone(values[people.first], people.y, by_neighbours)
            message = (
                f"{name!r} numbers the rows and measures nothing; alone it gives AUC {auc:.2f}. "
                "List it under data.ignore."
            )
            findings.append(Finding("id-pattern", [name], auc, False, message))
    return findings


def _parts(text: str) -> tuple[str, str, str, str]:
    """An id's leading letters, then what lies before, in and after its longest run of digits."""
    runs = list(re.finditer(r"[0-9]+", text))
    start, end = max(reversed(runs), key=lambda run: len(run[0])).span() if runs else (len(text), len(text))
    return re.split(r"[\W\d_]", text)[0], text[:start], text[start:end], text[end:]
