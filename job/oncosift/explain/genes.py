"""Rankings of genes and gene pairs over all folds, overall and per subgroup, shared and specific.

The *occlusion score* is the mean effect in cases less that in controls: how much of the gap in log odds
between the classes goes with the gene. A passenger that both classes carry scores about 0, however common.
The *attention score* is the paper's: what a gene receives over all samples, which favours common genes.
"""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from oncosift.explain import attention
from oncosift.explain.effects import Carriers, Effects, gather_effects
from oncosift.explain.rankings import LISTED, Folds, ranked
from oncosift.stats.stability import rank_agreement
from oncosift.stats.subgroups import LEAST_PEOPLE, Levels

PER_SUBGROUP = 20
MAPPED = 20
COMMONEST = 10


def gene_rankings(
    explanations: Sequence[dict[str, Any]], folds: Folds, carriers: Carriers, subgroups: Mapping[str, Levels]
) -> dict[str, Any]:
    """``explanations`` are those of the folds whose detector read the set."""
    genes, pairs = gather_effects(explanations, carriers)
    y = carriers.cohort.y
    pair_scores = pairs.gap("effect")
    top = _ranking(genes, "effect", genes.gap("effect"), folds)
    synergy = dict(zip(pairs.names, pairs.gap("synergy").mean(axis=0).tolist(), strict=True))
    top_pairs = _ranking(pairs, "effect", pair_scores, folds)
    digests = {
        str(fold): digest
        for fold, each in zip(folds.name, explanations, strict=True)
        if (digest := each.get("attention", {}).get(carriers.item))
    }
    return {
        "item": carriers.item,
        "folds": len(explanations),
        "assayed": len(carriers.samples),
        "examined": len(genes.names),
        **top,
        "pairs": [row | {"synergy": synergy[tuple(row["genes"])]} for row in top_pairs["genes"]],
        "pair_agreement": top_pairs["agreement"],
        "map": _pair_map(top_pairs["genes"], pairs, pair_scores.mean(axis=0)),
        "subgroups": {
            column: {
                name: _by_level(each, "effect", levels, each.mean("effect", y == 0).mean(axis=0))
                for name, each in (("genes", genes), ("pairs", pairs))
            }
            for column, levels in subgroups.items()
        },
        "attention": _attended(genes, digests, folds, subgroups) if digests else None,
    }


def _ranking(effects: Effects, measure: str, scores: np.ndarray, folds: Folds) -> dict[str, Any]:
    """By (m, k) ``scores``, with how far the folds agree and how far plain frequency would give the same."""
    carriers = effects.carriers
    several = effects.several(carriers.cohort.y >= 0)
    frequency = np.bincount(effects.rows["key"], minlength=len(effects.names))
    per_carrier = effects.per_carrier(measure)
    commonest = np.argsort(-frequency, kind="stable")[:COMMONEST].tolist()
    rows = [
        {"genes": list(effects.names[key]), **row, **carriers.counts(effects.names[key])}
        | {
            "per_carrier": float(per_carrier[key]),
            "frequency_rank": int((frequency > frequency[key]).sum()) + 1,
        }
        for key, row in ranked(scores, folds, several, commonest).items()
    ]
    return {
        "genes": rows[:LISTED],
        "commonest": sorted(rows, key=lambda row: row["frequency_rank"])[:COMMONEST],
        "agreement": rank_agreement(scores[:, several]),
        "against_frequency": rank_agreement(np.array([scores.mean(axis=0), frequency])[:, several]),
    }


def _attended(
    genes: Effects, digests: Mapping[str, Any], folds: Folds, subgroups: Mapping[str, Levels]
) -> dict[str, Any]:
    carriers = genes.carriers
    attending = [at for at, name in enumerate(folds.name) if name in digests]
    scores = genes.mean("attention", carriers.cohort.y >= 0)[attending]
    top = _ranking(genes, "attention", scores, folds.take(attending))
    names = [row["genes"][0] for row in top["genes"][:MAPPED]]
    joined = attention.joined(digests, names)
    links, pairs = joined["links"], []
    for a, b in itertools.combinations(range(len(names)), 2):
        if carriers.are_several(pair := [names[a], names[b]]):
            pairs.append({"genes": pair, "value": (links[a][b] + links[b][a]) / 2, **carriers.counts(pair)})
        else:
            links[a][b] = links[b][a] = None
    pairs.sort(key=lambda row: -row["value"])
    levels = {
        column: {"genes": _by_level(genes, "attention", each, 0.0)} for column, each in subgroups.items()
    }
    return top | joined | {"pairs": pairs[:LISTED], "subgroups": levels}


def _by_level(effects: Effects, measure: str, levels: Levels, baseline: np.ndarray | float) -> dict[str, Any]:
    """The mean in each level's cases, less ``baseline``. A name is specific where only one level lists it."""
    y, person = effects.carriers.cohort.y, effects.carriers.person
    tops = {}
    for code in np.unique(levels.codes[y == 1]):
        cases = (levels.codes == code) & (y == 1)
        sizes = effects.sizes(cases)
        if len(np.unique(person[cases])) >= LEAST_PEOPLE and sizes.any():
            score = np.average(effects.mean(measure, cases), axis=0, weights=sizes) - baseline
            listed = np.flatnonzero(effects.several(cases) & (score > 0))
            best = listed[np.argsort(-score[listed], kind="stable")[:PER_SUBGROUP]]
            tops[levels.names[code]] = {effects.names[key]: float(score[key]) for key in best}
    lists = Counter(name for top in tops.values() for name in top)
    return {
        "shared": [list(name) for name, count in lists.items() if count == len(tops) > 1],
        "levels": {
            level: [
                {"genes": list(name), "value": value, "specific": lists[name] == 1}
                for name, value in top.items()
            ]
            for level, top in tops.items()
        },
    }


def _pair_map(top: Sequence[Mapping[str, Any]], pairs: Effects, scores: np.ndarray) -> dict[str, Any]:
    """The (k,) ``scores`` among the genes of the ``top`` pairs, None where too few people carry both."""
    genes = list(dict.fromkeys(gene for row in top for gene in row["genes"]))[:MAPPED]
    several = np.flatnonzero(pairs.several(pairs.carriers.cohort.y >= 0))
    known = {frozenset(pairs.names[key]): round(float(scores[key]), 6) for key in several}
    return {"names": genes, "links": [[known.get(frozenset((a, b))) for b in genes] for a in genes]}
