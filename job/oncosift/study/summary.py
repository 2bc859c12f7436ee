"""The study's results as plain JSON: all that ``summary.json`` and the report say. No row is one person's."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from oncosift.cohort import Cohort
from oncosift.explain.pathways import read_gmt
from oncosift.stats import paired
from oncosift.stats.estimates import estimates
from oncosift.stats.subgroups import Levels, by_subgroup, crossed, describe
from oncosift.stats.tested import Tested
from oncosift.study.result import FINAL, MethodResults, Scored
from oncosift.study.summary_models import Results, fold_rows, panel, search, threshold
from oncosift.study.summary_reasons import interpretation

PAIRED = {"roc_auc": paired.auc_pulls, "sensitivity": paired.sensitivity_pulls}
MOST_RIVALS = 20  # every two methods would grow as their square


@dataclass(frozen=True)
class Evidence:
    """One method's scores on one cohort, with its yardsticks' scores on the same rows."""

    cohort: Cohort
    tested: Tested
    yardsticks: dict[str, np.ndarray]
    specificity: float

    @cached_property
    def pulls(self) -> dict[str, paired.ByFold]:
        return {name: paired.by_fold(self.tested, measure) for name, measure in PAIRED.items()}


def summarise(
    methods: Sequence[MethodResults], subgroups: Sequence[str], prevalence: float, gene_sets: str | None
) -> dict[str, Any]:
    """``gene_sets`` is the text of a GMT file. A method may lack any of its tasks."""
    pathways = read_gmt(gene_sets) if gene_sets else None
    tasks = sorted({task for method in methods for task in method.results})
    summaries: dict[str, Any] = {}
    by_method: dict[str, dict[str, Evidence]] = {"validation": {}, "external": {}}
    for method in methods:
        summary = summaries[method.name] = {"kind": method.settings.get("kind"), "tasks": len(method.results)}
        outer = {task: result for task, result in method.results.items() if task[1] != FINAL}
        final = {task: result for task, result in method.results.items() if task[1] == FINAL}
        columns = _levels(method.notes, method.cohort, subgroups)
        for part, cohort, results, levels in (
            ("validation", method.cohort, outer, columns),
            ("external", method.external, final, _levels(method.external_notes, method.external, subgroups)),
        ):
            summary[part] = None
            if cohort is not None and (evidence := _evidence(cohort, results, tasks)):
                by_method[part][method.name] = evidence
                summary[part] = _block(evidence, levels, prevalence)
        summary |= {
            "folds": fold_rows(method.results),
            "threshold": threshold(outer, final),
            "panel": panel(outer, final, len(method.cohort.features)),
            "search": search(outer or final),
            "interpretation": interpretation(outer, method.cohort, columns, pathways),
        }
    first = methods[0]
    cohorts = {"discovery": (first.cohort, first.notes), "external": (first.external, first.external_notes)}
    return {
        "prevalence": prevalence,
        "cohort": {name: _described(*each) for name, each in cohorts.items()},
        "methods": summaries,
        "comparisons": [row for part, each in by_method.items() for row in _comparisons(part, each)],
    }


def _levels(notes: pd.DataFrame | None, cohort: Cohort | None, columns: Sequence[str]) -> dict[str, Levels]:
    if notes is None or cohort is None:
        return {}
    own = notes[[name for name in columns if name in notes]].reindex(cohort.ids)
    return {name: Levels.of(own[name], cohort.groups) for name in own}


def _described(cohort: Cohort | None, notes: pd.DataFrame | None) -> dict[str, Any] | None:
    if cohort is None or notes is None:
        return None
    counts = {
        "samples": len(cohort),
        "people": len(np.unique(cohort.groups)),
        "features": len(cohort.features),
    }
    # The notes may hold one column under two spellings, and the column that names the person.
    own = notes.reindex(cohort.ids)
    distinct = {tuple(own[name]): name for name in own}.values()
    columns = [name for name in distinct if (own[name] == cohort.groups).mean() < 0.5]
    return counts | describe(cohort.y, _levels(notes, cohort, columns))


def _evidence(cohort: Cohort, results: Results, tasks: Sequence[tuple[int, str]]) -> Evidence | None:
    """None where no labelled sample was scored. Seeds and folds are numbered alike for every method."""
    scored = {task: result.scored for task, result in sorted(results.items()) if result.scored}
    if not scored:
        return None
    seeds, folds = (sorted(set(each)) for each in zip(*tasks, strict=True))
    sizes = [len(each.sample) for each in scored.values()]

    def column(name: str) -> list[Any]:
        return [cell for each in scored.values() for cell in getattr(each, name)]

    sample = pd.Index(cohort.ids).get_indexer(column("sample"))
    y = np.array([-1 if label is None else label for label in column("label")])
    tested = Tested(
        y=y,
        score=np.array(column("score")),
        called=np.array(column("called")),
        sample=sample,
        person=np.unique(cohort.groups, return_inverse=True)[1][sample],
        seed=np.repeat([seeds.index(seed) for seed, _ in scored], sizes),
        fold=np.repeat([folds.index(fold) for _, fold in scored], sizes),
        overlap=sum(sizes) / sum(results[task].training_samples for task in scored),
    ).take(y >= 0)
    yardsticks = {name: scores[y >= 0] for name, scores in _yardsticks(list(scored.values())).items()}
    return Evidence(cohort, tested, yardsticks, results[min(scored)].specificity) if len(tested) else None


def _yardsticks(scored: Sequence[Scored]) -> dict[str, np.ndarray]:
    counts = Counter(name for each in scored for name in each.yardsticks)
    everywhere = [name for name, count in counts.items() if count == len(scored)]
    return {name: np.concatenate([each.yardsticks[name] for each in scored]) for name in everywhere}


def _block(evidence: Evidence, subgroups: Mapping[str, Levels], prevalence: float) -> dict[str, Any]:
    tested, yardsticks = evidence.tested, {}
    for name, scores in evidence.yardsticks.items():
        folds = paired.by_fold(replace(tested, score=scores), paired.auc_pulls)
        yardsticks[name] = {
            "roc_auc": paired.mean_over(folds, tested.overlap),
            "difference": paired.difference(folds, evidence.pulls["roc_auc"], tested.overlap),
        }
    return estimates(tested, evidence.specificity, prevalence) | {
        "subgroups": by_subgroup(tested, subgroups),
        "crossed": crossed(tested, subgroups),
        "yardsticks": yardsticks,
    }


def _comparisons(part: str, by_method: Mapping[str, Evidence]) -> list[dict[str, Any]]:
    """``method`` minus each earlier one, ``against``, that answers the same question on the same samples."""
    rows: list[dict[str, Any]] = []
    rivals: dict[tuple[Any, ...], list[str]] = {}
    for method, own in by_method.items():
        question = tuple(tuple(each.tolist()) for each in (own.cohort.y, own.cohort.ids, own.cohort.groups))
        earlier = rivals.setdefault(question, [])
        for against in earlier[:MOST_RIVALS]:
            gaps = {
                name: paired.difference(own.pulls[name], by_method[against].pulls[name], own.tested.overlap)
                for name in PAIRED
            }
            if gaps["roc_auc"]:
                rows.append({"cohort": part, "method": method, "against": against, **gaps})
        earlier.append(method)
    for name in PAIRED:
        paired.adjust([row[name] for row in rows])
    return rows
