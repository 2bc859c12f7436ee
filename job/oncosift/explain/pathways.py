"""Pathway enrichment against what was assayed: a cancer panel is already full of cancer genes."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.stats import false_discovery_control, hypergeom

LEAST_ASSAYED = 3
TOP, TOP_SHARE = 50, 0.25
LISTED = 15

Pathways = Mapping[str, frozenset[str]]


def read_gmt(text: str) -> Pathways:
    """Each line has a name, a description and genes, between tabs. Genes match whatever their case."""
    lines = (line.split("\t") for line in text.splitlines())
    return {each[0]: frozenset(gene.strip().upper() for gene in each[2:]) for each in lines if len(each) > 2}


def enrichment(ranking: Sequence[str], assayed: Collection[str], pathways: Pathways) -> dict[str, Any]:
    """One-sided hypergeometric tests of the top of ``ranking``, with Benjamini and Hochberg's FDR.

    Every pathway with a few assayed genes is tested and counted, whether or not it holds a top gene.
    """
    universe = {name.upper() for name in assayed}
    top = {name.upper(): name for name in ranking[: min(TOP, max(1, int(TOP_SHARE * len(universe))))]}
    members = {name: own for name, genes in pathways.items() if len(own := genes & universe) >= LEAST_ASSAYED}
    hits = [[name for key, name in top.items() if key in genes] for genes in members.values()]
    sizes = [len(genes) for genes in members.values()]
    p = hypergeom.sf(np.array([len(each) - 1 for each in hits]), len(universe), sizes, len(top)).clip(0, 1)
    rows = [
        {"pathway": name, "genes": genes, "assayed": size, "expected": size * len(top) / len(universe)}
        | {"p": float(raw), "q": float(adjusted)}
        for name, genes, size, raw, adjusted in zip(
            members, hits, sizes, p, false_discovery_control(p), strict=True
        )
        if genes
    ]
    rows.sort(key=lambda row: (row["p"], row["pathway"]))
    return {"top": len(top), "assayed": len(universe), "tested": len(members), "pathways": rows[:LISTED]}
