"""``near-label``: a column that is almost the diagnosis, or the verdict of an earlier test with its score."""

from collections.abc import Collection

import numpy as np

from oncosift.audit.alone import auc_alone, by_level
from oncosift.audit.chance import beyond_chance, level_chance
from oncosift.audit.finding import Finding, listed
from oncosift.audit.people import Feature, People, features
from oncosift.cohort import Cohort
from oncosift.stats.auc import auc

NEAR_COPY_AUC = 0.95
VERDICT_AUC = 0.75
MAX_VERDICTS = 20


def near_label(cohort: Cohort, people: People, skip: Collection[str]) -> list[Finding]:
    """Looks at the table's columns of few values, which a handful of errors keeps from ``restates-label``."""
    chances, coded = {}, {}
    for feature in features(cohort, people, skip):
        if not feature.in_set and feature.is_coded() and not feature.censored.any():
            chances[feature.name] = level_chance(feature.values[people.first], people.y)
            coded[feature.name] = cohort.table.values[:, cohort.table.position[feature.name]]
    findings = []
    for name in beyond_chance(chances)[:MAX_VERDICTS]:
        alone = auc_alone(coded[name][people.first], people.y, by_level)
        if alone >= VERDICT_AUC and (scores := _scores_behind(coded[name], cohort, people)):
            message = (
                f"{name!r} is a cut-off on {listed(scores)} and alone gives AUC {alone:.2f}. If they are the "
                "verdict and score of a test that was fitted to these samples, list them under data.ignore."
            )
            findings.append(Finding("near-label", [name, *scores], alone, False, message))
        elif alone >= NEAR_COPY_AUC:
            message = (
                f"{name!r} has few values, yet alone gives AUC {alone:.2f}. If it records the diagnosis or "
                "follows from it, list it under data.ignore."
            )
            findings.append(Finding("near-label", [name], alone, False, message))
    return findings


def _scores_behind(verdict: np.ndarray, cohort: Cohort, people: People) -> list[str]:
    """The continuous columns of which a two-valued column is a threshold, but for rounding."""
    values = np.unique(verdict[~np.isnan(verdict)])
    if len(values) != 2:
        return []

    def decides(score: Feature) -> bool:
        known = score.measured & ~np.isnan(verdict)
        if known.mean() < 0.5 or score.is_coded():
            return False
        return abs(auc(verdict[known] == values[1], score.values[known]) - 0.5) > 0.4999

    numbers = (each for each in features(cohort, people) if not each.in_set and each.levels is None)
    return [each.name for each in numbers if decides(each)]
