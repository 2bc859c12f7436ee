"""Candidates are scored on the same splits, a round at a time, and one that falls behind gets no more.

The splits overlap, so the tests here only ration the work: their levels are no evidence about the cohort.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np
from scipy.special import stdtrit

from oncosift.search.journal import Journal

Name = TypeVar("Name")

FIRST_ROUND, ROUND = 5, 10
CONFIDENCE = 0.99
# After s splits at most FIELD / s candidates go on, and at least FINALISTS may.
FIELD, FINALISTS = 60, 2
# A candidate that could mend no more than this share of the leader's 1 − AUC is not worth following.
WORTHWHILE = 0.02


def rounds(splits: int) -> list[range]:
    ends = sorted({0, min(FIRST_ROUND, splits), *range(ROUND, splits, ROUND), splits})
    return [range(start, stop) for start, stop in pairwise(ends)]


def shortfall(aucs: Sequence[float], best: Sequence[float], confidence: float) -> tuple[float, float]:
    """One-sided lower and upper bounds on the mean of ``best`` − ``aucs``, paired by split."""
    gaps = np.subtract(best, aucs)
    reach = stdtrit(len(gaps) - 1, confidence) * gaps.std(ddof=1) / math.sqrt(len(gaps))
    return gaps.mean() - reach, gaps.mean() + reach


def leader(aucs: Mapping[Name, Sequence[float]]) -> Name:
    """The highest mean among those with the most splits; of equals, the first."""
    return max(aucs, key=lambda name: (len(aucs[name]), np.mean(aucs[name])))


def comparable_means(aucs: Mapping[Name, Sequence[float]]) -> dict[Name, float]:
    """Each mean AUC. One that left early is the leader's mean, less its gap on the splits that both had."""
    best = np.array(aucs[leader(aucs)])
    return {
        name: float(np.clip(best.mean() + np.mean(own) - best[: len(own)].mean(), 0, best.mean()))
        for name, own in aucs.items()
    }


def record_trials(journal: Journal, stage: str, aucs: Mapping[Name, Sequence[float]]) -> None:
    """Put each candidate on the convergence curve, with 1 − AUC as its objective."""
    for name, mean in comparable_means(aucs).items():
        journal.step(f"{stage}/trial/{name}", partial(dict, objective=1 - mean, splits=len(aucs[name])))


def race(
    names: Sequence[str],
    score: Callable[[str, range], list[float]],
    splits: int,
    journal: Journal,
    stage: str,
) -> dict[str, list[float]]:
    """Each candidate's AUCs on the splits that it lasted. The race ends early once one is left."""
    aucs: dict[str, list[float]] = {name: [] for name in names}

    def scored(names: Sequence[str], batch: range) -> dict[str, dict[str, list[float]]]:
        return {"aucs": {name: score(name, batch) for name in names}}

    running = list(names)
    for batch in rounds(splits):
        record = journal.step(f"{stage}/splits/{batch.start}", partial(scored, running, batch))
        for name in running:
            aucs[name] += record["aucs"][name]
        first, *rest = sorted(running, key=lambda name: -np.mean(aucs[name]))
        enough = WORTHWHILE * (1 - np.mean(aucs[first]))
        hopeful = [name for name in rest if -shortfall(aucs[name], aucs[first], CONFIDENCE)[0] > enough]
        kept = [first, *hopeful][: max(FINALISTS, FIELD // batch.stop)]
        running = [name for name in running if name in kept]
        if len(running) == 1:
            break
    record_trials(journal, stage, aucs)
    return aucs
