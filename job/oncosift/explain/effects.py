"""The folds' rows about single carriers, gathered so that any group of samples can be averaged.

m: folds. k: genes, or gene pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from oncosift.cohort import Cohort, SampleSet
from oncosift.explain.occlusion import carriers_of, genes_of

# What only one person carries is that person's data, and no finding.
LEAST_CARRIERS = 2
MOST_RANKED = 5000  # the commonest genes, and as many pairs

Table = dict[str, np.ndarray]


@dataclass(frozen=True)
class Carriers:
    """Who carries each gene in the whole cohort, by their place in it. ``person`` is (n,)."""

    item: str
    cohort: Cohort
    person: np.ndarray
    samples: dict[str, np.ndarray]

    @classmethod
    def of(cls, cohort: Cohort, raw: SampleSet) -> "Carriers":
        by_gene = carriers_of(raw).tocsc()
        own = zip(genes_of(raw)[1], np.split(by_gene.indices, by_gene.indptr[1:-1]), strict=False)
        samples = {gene: rows for gene, rows in own if len(rows)}
        return cls(raw.item or "", cohort, np.unique(cohort.groups, return_inverse=True)[1], samples)

    def with_all(self, genes: Sequence[str]) -> np.ndarray:
        return reduce(partial(np.intersect1d, assume_unique=True), (self.samples[gene] for gene in genes))

    def counts(self, genes: Sequence[str]) -> dict[str, int]:
        y = self.cohort.y[self.with_all(genes)]
        return {"cases": int((y == 1).sum()), "controls": int((y == 0).sum())}

    def are_several(self, genes: Sequence[str]) -> bool:
        return len(np.unique(self.person[self.with_all(genes)])) >= LEAST_CARRIERS


@dataclass(frozen=True)
class Effects:
    """``rows`` has fold, sample (its place in the cohort), key (its place in ``names``) and measures.

    ``examined`` has the fold and sample of everybody explained, carrier or not.
    """

    names: list[tuple[str, ...]]
    rows: Table
    examined: Table
    carriers: Carriers

    def sizes(self, among: np.ndarray) -> np.ndarray:
        """(m,): how many of the samples masked by ``among`` each fold examined."""
        return np.bincount(self.examined["fold"], among[self.examined["sample"]])

    def mean(self, measure: str, among: np.ndarray) -> np.ndarray:
        """(m, k): each fold's mean over the masked samples, a non-carrier's being 0."""
        sizes, keys = self.sizes(among), len(self.names)
        values = np.nan_to_num(self.rows[measure]) * among[self.rows["sample"]]
        totals = np.bincount(self.rows["fold"] * keys + self.rows["key"], values, len(sizes) * keys)
        return totals.reshape(len(sizes), keys) / np.maximum(sizes, 1)[:, None]

    def gap(self, measure: str) -> np.ndarray:
        """(m, k): cases' mean less controls'."""
        y = self.carriers.cohort.y
        return self.mean(measure, y == 1) - self.mean(measure, y == 0)

    def per_carrier(self, measure: str) -> np.ndarray:
        known = np.isfinite(self.rows[measure])
        totals, counts = (
            np.bincount(self.rows["key"][known], values, len(self.names))
            for values in (self.rows[measure][known], None)
        )
        return totals / np.maximum(counts, 1)

    def several(self, among: np.ndarray) -> np.ndarray:
        """(k,): whether enough of the masked people carry it."""
        person, rows = self.carriers.person, among[self.rows["sample"]]
        keys = np.unique((self.rows["key"] * len(person) + person[self.rows["sample"]])[rows]) // len(person)
        return np.bincount(keys, minlength=len(self.names)) >= LEAST_CARRIERS


def gather_effects(explanations: Sequence[dict[str, Any]], carriers: Carriers) -> tuple[Effects, Effects]:
    """Of genes, and of pairs. A pair's effect is the lesser of its genes', so both must count."""
    ids, names = pd.Index(carriers.cohort.ids), list(carriers.samples)
    code = {name: at for at, name in enumerate(names)}
    examined, genes, pairs = [], [], []
    for fold, explanation in enumerate(explanations):
        samples, own = ids.get_indexer(explanation["samples"]), explanation["sets"][carriers.item]
        sample, effect = samples[np.array(own["genes"]["sample"], int)], np.array(own["genes"]["effect"])
        gene = np.array([code[name] for name in own["genes"]["gene"]], int)
        attention = np.array(own["genes"].get("attention", np.full(len(gene), np.nan)))
        first, second = (np.array(own["pairs"][end], int) for end in ("first", "second"))
        examined.append({"fold": np.full(len(samples), fold), "sample": samples})
        genes.append(
            {
                "fold": np.full(len(gene), fold),
                "sample": sample,
                "key": gene,
                "effect": effect,
                "attention": attention,
            }
        )
        pairs.append(
            {
                "fold": np.full(len(first), fold),
                "sample": sample[first],
                "key": gene[first] * len(names) + gene[second],
                "effect": np.minimum(effect[first], effect[second]),
                "synergy": np.array(own["pairs"]["synergy"]),
            }
        )

    def effects(parts: list[Table], width: int) -> Effects:
        rows = _joined(parts)
        keys, counts = np.unique(rows["key"], return_counts=True)
        kept = np.isin(rows["key"], keys[np.argsort(-counts, kind="stable")[:MOST_RANKED]])
        rows = {name: column[kept] for name, column in rows.items()}
        keys, rows["key"] = np.unique(rows["key"], return_inverse=True)
        named = [tuple(names[at] for at in divmod(key, len(names))[-width:]) for key in keys.tolist()]
        return Effects(named, rows, _joined(examined), carriers)

    return effects(genes, 1), effects(pairs, 2)


def _joined(parts: list[Table]) -> Table:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
