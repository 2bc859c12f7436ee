"""What a transformer attends to. H: heads. L: a sample's tokens, its scalar features and then its set rows.

A *unit* is a scalar feature, or a gene with all of a sample's rows of it. A token *receives* the mean of its
column in the (L, L) map, so a head's shares sum to 1 in each sample.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from oncosift.cohort import SampleSet
from oncosift.explain.occlusion import NO_GENE, genes_of
from oncosift.inputs import Inputs

# What a task keeps of each kind of unit, the most attended first.
KEPT_UNITS, KEPT_LINKS = 100, 1000
SCALARS = ""

Unit = tuple[str, str]
"""Its kind, which is SCALARS or a set's item column, and its name."""

Received = dict[Unit, np.ndarray]
"""What each of one sample's units receives: (H,)."""


class Attended(NamedTuple):
    """One sample: each token's unit, None for a row that names no gene, and the (H, L, L) maps."""

    tokens: list[Unit | None]
    maps: np.ndarray


def attend(
    member: Any, inputs: Inputs, names: Mapping[int, str], sets: Sequence[SampleSet]
) -> Iterator[Attended]:
    """Each sample as an ensemble's ``member`` sees it. ``sets`` are the raw ones behind ``inputs.sets``.

    The maps of long samples are too large to keep, so whoever needs them twice asks twice.
    """
    features = np.asarray(member.features)
    own = inputs.select(features)
    read = [
        raw for raw, tokens in zip(sets, inputs.sets, strict=True) if np.isin(tokens.owner, features).any()
    ]
    scalars = [(SCALARS, names[feature]) for feature in np.unique(own.owner)]
    rows = [(raw.offsets, _units_of(raw)) for raw in read]
    for sample, maps in enumerate(member.model.attention(own)):
        variants = (unit for offsets, units in rows for unit in units[offsets[sample] : offsets[sample + 1]])
        yield Attended([*scalars, *variants], maps)


def _units_of(raw: SampleSet) -> list[Unit | None]:
    if not raw.item:
        return [None] * len(raw.columns.values)
    codes, genes = genes_of(raw)
    return [None if code == NO_GENE else (raw.item, genes[code]) for code in codes]


def received(sample: Attended) -> Received:
    shares: Received = {}
    for unit, share in zip(sample.tokens, sample.maps.sum(axis=1).T, strict=True):
        if unit:
            shares[unit] = shares.get(unit, 0) + share / len(sample.tokens)
    return shares


def received_by(shares: Sequence[Received], kind: str, carriers: Mapping[str, list[Any]]) -> list[float]:
    """The mean over heads for each of ``carriers``' samples and genes."""
    rows = zip(carriers["sample"], carriers["gene"], strict=True)
    return [round(float(np.mean(shares[sample].get((kind, gene), 0.0))), 5) for sample, gene in rows]


def digest(shares: Sequence[Received], samples: Iterable[Attended]) -> dict[str, Any]:
    """By kind, for its most attended units: each head's share and the links, as means over all samples."""
    heads: dict[str, dict[str, Any]] = defaultdict(lambda: defaultdict(float))
    for each in shares:
        for (kind, name), share in each.items():
            heads[kind][name] += share / len(shares)
    kept = {kind: sorted(own, key=lambda name: -own[name].sum())[:KEPT_UNITS] for kind, own in heads.items()}
    places = {kind: {(kind, name): at for at, name in enumerate(names)} for kind, names in kept.items()}
    links = {kind: np.zeros((len(names), len(names))) for kind, names in kept.items()}
    for sample in samples:
        for kind, place in places.items():
            links[kind] += _given(sample, place) / len(shares)
    kinds = {}
    for kind, names in kept.items():
        cells = links[kind].ravel()
        strongest = np.argsort(-cells, kind="stable")[: min(KEPT_LINKS, np.count_nonzero(cells))]
        kinds[kind] = {
            "names": names,
            "heads": np.array([heads[kind][name] for name in names]).T.round(5).tolist(),
            "cells": strongest.tolist(),
            "links": cells[strongest].round(6).tolist(),
        }
    return kinds


def _given(sample: Attended, place: Mapping[Any, int]) -> np.ndarray:
    """(u, u) for the u units in ``place``: what a unit's average token gives another unit, over all heads."""
    unit = np.array([place.get(each, -1) for each in sample.tokens], int)
    tokens = np.flatnonzero(unit >= 0)
    belongs = unit[tokens, None] == np.arange(len(place))
    between = sample.maps[:, tokens[:, None], tokens].mean(axis=0)
    return (belongs / np.maximum(belongs.sum(axis=0), 1)).T @ between @ belongs


def joined(folds: Mapping[str, Mapping[str, Any]], shown: Sequence[str]) -> dict[str, Any]:
    """Named folds' digests of one kind, for the ``shown`` units.

    Links are averaged. Heads are not: one fold's first head has nothing to do with another's.
    """
    heads, links = [], np.zeros((len(shown), len(shown)))
    for fold, each in folds.items():
        # A unit that the fold did not keep reads the padding.
        at = [each["names"].index(name) if name in each["names"] else -1 for name in shown]
        size = len(each["names"])
        own = np.bincount(each["cells"], each["links"], size**2).reshape(size, size)
        links += np.pad(own, (0, 1))[np.ix_(at, at)] / len(folds)
        for head, shares in enumerate(each["heads"], 1):
            heads.append({"fold": fold, "head": head, "values": [[*shares, None][k] for k in at]})
    return {"names": list(shown), "heads": heads, "links": links.round(6).tolist()}
