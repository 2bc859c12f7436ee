"""Occlusion: how far a sample's log odds fall when its rows of one gene, or of two, are taken away.

A *gene* is any level of a set's item column. A *carrier* is a sample with a row of it.
"""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from oncosift.cohort import SampleSet, gather
from oncosift.explain.importance import Score
from oncosift.inputs import Inputs
from oncosift.stats.metrics import finite_logit

NO_GENE = -1
PAIRED_GENES = 6
# Rows scored over all the copies that lack a gene, and in one call.
ROWS, ROWS_AT_ONCE = 200_000, 10_000


def genes_of(raw: SampleSet) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's gene, as a position in the names that follow."""
    assert raw.item
    codes = raw.columns.values[:, raw.columns.position[raw.item]]
    return np.nan_to_num(codes, nan=NO_GENE).astype(int), raw.columns.levels[raw.item]


def carriers_of(raw: SampleSet) -> csr_array:
    """(samples, genes): whether the sample has a row of the gene."""
    gene, names = genes_of(raw)
    known = gene != NO_GENE
    cells = raw.sample_of_row[known], gene[known]
    return csr_array((known[known], cells), (len(raw.offsets) - 1, len(names)))


def occlusion(score: Score, inputs: Inputs, at: int, raw: SampleSet) -> dict[str, Any]:
    """Columns of rows per carrier of a gene, and per carrier of a pair, for the set ``inputs.sets[at]``.

    A pair points to two of the genes' rows. Its ``synergy`` is what the two genes add together beyond the
    sum of what each adds without the other.
    """
    gene_of_row, names = genes_of(raw)
    sizes = 1 + inputs.set_rows

    def odds(samples: np.ndarray, *absent: np.ndarray) -> np.ndarray:
        batches = np.split(
            np.arange(len(samples)), np.flatnonzero(np.diff(sizes[samples].cumsum() // ROWS_AT_ONCE)) + 1
        )
        scores = [
            score(_without(inputs, at, gene_of_row, samples[batch], [each[batch] for each in absent]))
            for batch in batches
            if len(batch)
        ]
        return finite_logit(np.concatenate([[], *scores]))

    sample, gene = _commonest(carriers_of(raw), sizes)
    intact = odds(np.arange(len(inputs)))
    effect = intact[sample] - odds(sample, gene)
    first, second = _pairs(sample, effect)
    together = intact[sample[first]] - odds(sample[first], gene[first], gene[second])
    return {
        "genes": {
            "sample": sample.tolist(),
            "gene": [names[k] for k in gene],
            "effect": effect.round(4).tolist(),
        },
        "pairs": {
            "first": first.tolist(),
            "second": second.tolist(),
            "synergy": (effect[first] + effect[second] - together).round(4).tolist(),
        },
    }


def _commonest(carriers: csr_array, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample and gene, by sample, for as many of the commonest genes as ``ROWS`` allows."""
    sample, gene = carriers.nonzero()
    order = np.argsort(-np.bincount(gene), kind="stable")
    spent = np.bincount(gene, sizes[sample])[order].cumsum()
    kept = np.isin(gene, order[: max(spent.searchsorted(ROWS, "right"), PAIRED_GENES)])
    return sample[kept], gene[kept]


def _pairs(sample: np.ndarray, effect: np.ndarray) -> np.ndarray:
    """(2, pairs): positions of every two among each sample's most telling genes."""
    pairs: list[tuple[int, int]] = []
    for own in np.split(np.arange(len(sample)), np.flatnonzero(np.diff(sample)) + 1):
        telling = own[np.argsort(-np.abs(effect[own]), kind="stable")[:PAIRED_GENES]]
        pairs += itertools.combinations(np.sort(telling), 2)
    return np.array(pairs, int).reshape(-1, 2).T


def _without(
    inputs: Inputs, at: int, gene_of_row: np.ndarray, samples: np.ndarray, absent: list[np.ndarray]
) -> Inputs:
    """One copy of each of ``samples``, less its rows of the genes that ``absent`` names for that copy."""
    copies = inputs.take(samples)
    rows, offsets = gather(inputs.sets[at].offsets, samples)
    kept = np.ones(len(rows), bool)
    for genes in absent:
        kept &= gene_of_row[rows] != np.repeat(genes, np.diff(offsets))
    sets = list(copies.sets)
    sets[at] = replace(sets[at], x=sets[at].x[kept], offsets=np.concatenate([[0], kept.cumsum()])[offsets])
    return replace(copies, sets=tuple(sets))
