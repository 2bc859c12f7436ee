"""Stratified splits that keep a person's samples together. Every level of validation uses these."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from oncosift.seeds import Seed

Split = tuple[np.ndarray, np.ndarray]
"""Positions of the training rows and of the validation rows."""


def joined(names: np.ndarray, links: Iterable[np.ndarray]) -> np.ndarray:
    """``names`` (n,), where all that the rows of a link reach take the first of their names."""
    unique, code = np.unique(names, return_inverse=True)
    pairs = np.array([(code[rows[0]], code[row]) for rows in links for row in rows[1:]], int).reshape(-1, 2)
    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(unique),) * 2)
    component = connected_components(graph, directed=False)[1]
    return unique[np.unique(component, return_index=True)[1]][component][code]


def _deck(
    y: np.ndarray, groups: np.ndarray, strata: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray:
    """Each sample's person's place in a deck sorted by class, stratum and size, and shuffled within those.

    Dealing evenly from that deck balances the classes exactly and the strata as far as counts allow.
    """
    _, first, person, sizes = np.unique(groups, return_index=True, return_inverse=True, return_counts=True)
    stratum = np.zeros(len(first)) if strata is None else np.unique(strata[first], return_inverse=True)[1]
    order = np.lexsort((rng.random(len(first)), sizes, stratum, np.bincount(person, y) / sizes))
    return np.argsort(order)[person]


def assign_folds(
    y: np.ndarray, groups: np.ndarray, folds: int, seed: Seed, strata: np.ndarray | None = None
) -> np.ndarray:
    """Each sample's fold, from 0."""
    return _deck(y, groups, strata, seed.rng()) % folds


def k_fold(
    y: np.ndarray, groups: np.ndarray, folds: int, seed: Seed, strata: np.ndarray | None = None
) -> list[Split]:
    """At most ``folds`` splits: fewer where a class has too few people to be in each."""
    folds = max(2, min(folds, *(len(np.unique(groups[y == label])) for label in (0, 1))))
    fold_of = assign_folds(y, groups, folds, seed, strata)
    return [(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)) for fold in range(folds)]


def hold_out(
    y: np.ndarray, groups: np.ndarray, share: float, seed: Seed, strata: np.ndarray | None = None
) -> Split:
    """Set aside ``share`` of the people, with both classes on both sides wherever each has two people."""
    rng = seed.rng()
    place = _deck(y, groups, strata, rng)
    start = rng.random()
    held = np.floor((place + 1) * share + start) > np.floor(place * share + start)
    for label in (0, 1):
        places = np.unique(place[y == label])
        if len(places) > 1 and len(np.unique(held[y == label])) == 1:
            held ^= place == rng.choice(places)
    return np.flatnonzero(~held), np.flatnonzero(held)
