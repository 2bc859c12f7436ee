"""What a transformer attends to. H: heads. L: a sample's tokens, its scalar features and then its set rows.

A *unit* is a scalar feature, or a gene with all of a sample's rows of it. A token *receives* the mean of its
column in the (L, L) map, so a head's shares sum to 1 in each sample.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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


class Attended(NamedTuple):
    """One sample's u units, what each receives, (H, u), and gives each other over all heads, (u, u)."""

    units: list[Unit]
    received: np.ndarray
    given: np.ndarray


def attend(
    member: Any, inputs: Inputs, names: Mapping[int, str], sets: Sequence[SampleSet]
) -> list[Attended]:
    """Each sample as an ensemble's ``member`` sees it. ``sets`` are the raw ones behind ``inputs.sets``."""
    features = np.asarray(member.features)
    own = inputs.select(features)
    read = [
        raw for raw, tokens in zip(sets, inputs.sets, strict=True) if np.isin(tokens.owner, features).any()
    ]
    scalars = [(SCALARS, names[feature]) for feature in np.unique(own.owner)]
    rows = [(raw.offsets, _units_of(raw)) for raw in read]
    samples = []
    for sample, maps in enumerate(member.model.attention(own)):
        tokens = scalars + [
            unit for offsets, units in rows for unit in units[offsets[sample] : offsets[sample + 1]]
        ]
        place = {unit: at for at, unit in enumerate(dict.fromkeys(filter(None, tokens)))}
        belongs = np.array([place.get(unit, -1) for unit in tokens])[:, None] == np.arange(len(place))
        to_units = maps @ belongs.astype(np.float32)
        given = (belongs / belongs.sum(axis=0)).T @ to_units.mean(axis=0)
        samples.append(
            Attended(list(place), to_units.sum(axis=1) / max(len(tokens), 1), given.astype(np.float32))
        )
    return samples


def _units_of(raw: SampleSet) -> list[Any]:
    """Each row's unit, None where it names no gene."""
    if not raw.item:
        return [None] * len(raw.columns.values)
    codes, genes = genes_of(raw)
    return [None if code == NO_GENE else (raw.item, genes[code]) for code in codes]


def received_by(samples: Sequence[Attended], kind: str, carriers: Mapping[str, list[Any]]) -> list[float]:
    """The mean over heads for each of ``carriers``' samples and genes."""
    shares = [dict(zip(each.units, each.received.mean(axis=0).tolist(), strict=True)) for each in samples]
    rows = zip(carriers["sample"], carriers["gene"], strict=True)
    return [round(shares[sample].get((kind, gene), 0.0), 5) for sample, gene in rows]


def digest(samples: Sequence[Attended]) -> dict[str, Any]:
    """By kind, for its most attended units: each head's share and the links, as means over all samples."""
    totals: dict[str, dict[str, Any]] = defaultdict(lambda: defaultdict(float))
    for each in samples:
        for (kind, name), shares in zip(each.units, each.received.T, strict=True):
            totals[kind][name] += shares.astype(float) / len(samples)
    kinds = {}
    for kind, heads in totals.items():
        names = sorted(heads, key=lambda name: -heads[name].sum())[:KEPT_UNITS]
        place = {(kind, name): at for at, name in enumerate(names)}
        links = np.zeros((len(names), len(names)))
        for each in samples:
            here = [at for at, unit in enumerate(each.units) if unit in place]
            there = [place[each.units[at]] for at in here]
            links[np.ix_(there, there)] += each.given[np.ix_(here, here)] / len(samples)
        strongest = np.argsort(-links, axis=None, kind="stable")[: min(KEPT_LINKS, np.count_nonzero(links))]
        kinds[kind] = {
            "names": names,
            "heads": np.array([heads[name] for name in names]).T.round(5).tolist(),
            "cells": strongest.tolist(),
            "links": links.ravel()[strongest].round(6).tolist(),
        }
    return kinds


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
