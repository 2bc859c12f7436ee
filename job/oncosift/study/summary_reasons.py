"""The part of the summary that says what a method's detectors rely on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from oncosift.cohort import Cohort
from oncosift.explain import attention
from oncosift.explain.effects import Carriers
from oncosift.explain.genes import MAPPED, gene_rankings
from oncosift.explain.markers import marker_tests
from oncosift.explain.pathways import Pathways, enrichment
from oncosift.explain.rankings import Folds, feature_ranking
from oncosift.stats.subgroups import Levels
from oncosift.study.summary_models import Results


def interpretation(
    outer: Results, cohort: Cohort, subgroups: Mapping[str, Levels], pathways: Pathways | None
) -> dict[str, Any] | None:
    explained = {task: result for task, result in outer.items() if result.explanation}
    if not explained:
        return None
    explanations = [result.explanation for result in explained.values()]
    seeds = np.array([seed for seed, _ in explained])
    several = len(set(seeds)) > 1
    names = [f"seed {seed}, " * several + f"fold {fold}" for seed, fold in explained]
    tested = sum(len(each.scored.sample) for each in explained.values() if each.scored)
    folds = Folds(seeds, np.array(names), tested / sum(each.training_samples for each in explained.values()))
    importance = feature_ranking([each["importance"] for each in explanations], folds)

    sets = []
    for raw in cohort.sets:
        if read := [at for at, each in enumerate(explanations) if raw.item in each["sets"]]:
            carriers = Carriers.of(cohort, raw)
            own = gene_rankings([explanations[at] for at in read], folds.take(read), carriers, subgroups)
            for ranking in filter(None, (own, own["attention"])):
                telling = [row["genes"][0] for row in ranking["genes"] if row["value"] > 0]
                ranking["enrichment"] = pathways and enrichment(telling, carriers.samples, pathways)
            sets.append(own)
    columns = [row for row in importance["features"] if row["feature"] in cohort.table.position]
    telling = [row["feature"] for row in columns if row["value"] > 0]
    return {
        "importance": importance,
        "markers": marker_tests(cohort, [row["feature"] for row in columns]),
        "enrichment": pathways and enrichment(telling, cohort.table.names, pathways),
        "attention": _scalar_attention(explanations, names),
        "sets": sets,
    }


def _scalar_attention(explanations: Sequence[dict[str, Any]], folds: Sequence[str]) -> dict[str, Any] | None:
    digests = {
        fold: digest
        for fold, each in zip(folds, explanations, strict=True)
        if (digest := each.get("attention", {}).get(attention.SCALARS))
    }
    shares: Counter[str] = Counter()
    for digest in digests.values():
        shares.update(dict(zip(digest["names"], np.mean(digest["heads"], axis=0), strict=True)))
    return attention.joined(digests, [name for name, _ in shares.most_common(MAPPED)]) if digests else None
