"""``batch``: sites or plates that hold different shares of cases."""

import numpy as np

from oncosift.audit.alone import NOTABLE_AUC, auc_alone, by_level
from oncosift.audit.chance import ALPHA, level_chance
from oncosift.audit.finding import Declared, Finding
from oncosift.audit.people import People


def batch(people: People, declared: Declared) -> list[Finding]:
    if declared.batch is None:
        return []
    name, values = declared.batch
    code = np.unique(values[people.first], return_inverse=True)[1]
    if level_chance(code, people.y) >= ALPHA or (auc := auc_alone(code, people.y, by_level)) < NOTABLE_AUC:
        return []
    mixed = len(np.intersect1d(code[people.y == 0], code[people.y == 1]))
    advice = (
        f"{mixed:,} of its {code.max() + 1:,} values hold both classes. Set validation.by_batch: true to see "
        "what survives in a batch that the model has not met."
        if mixed
        else "No batch holds both classes, so no analysis of this cohort can tell batch from disease. "
        "Run cases and controls together, or confirm the result on an external cohort that did."
    )
    return [Finding("batch", [name], auc, False, f"{name!r} alone gives AUC {auc:.2f}. {advice}")]
