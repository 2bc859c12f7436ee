"""Permutation importance: how far the held-out AUC falls when one feature is shuffled between samples."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from oncosift.cohort import SampleSet
from oncosift.inputs import Inputs, Tokens
from oncosift.seeds import Seed
from oncosift.stats.auc import auc

Score = Callable[[Inputs], np.ndarray]

MOST_FEATURES, LEAST_FEATURES = 100, 40
MOST_REPEATS = 5
# What all the shuffled copies together may hold.
ROWS, CELLS = 30_000, 40_000_000


def importance(
    score: Score,
    inputs: Inputs,
    y: np.ndarray,
    names: Mapping[int, str],
    sets: Sequence[SampleSet],
    seed: Seed,
) -> dict[str, float]:
    """By feature, and for each set as a whole. Of a wide panel, those that follow the score most closely."""
    scores = score(inputs)
    blocks: list[Inputs | Tokens] = [inputs, *inputs.sets]
    rows, cells = sum(len(each.x) for each in blocks), sum(each.x.size for each in blocks)
    copies = max(LEAST_FEATURES, min(ROWS // rows, CELLS // max(cells, 1)))
    features = _closest_first(inputs, scores)[: min(copies, MOST_FEATURES)]
    repeats = int(np.clip(copies // max(len(features), 1), 1, MOST_REPEATS))
    stacked = inputs.take(np.tile(np.arange(len(inputs)), repeats))
    intact = auc(y, scores)

    def fall(changed: Inputs) -> float:
        return round(
            intact - float(np.mean([auc(y, each) for each in score(changed).reshape(repeats, -1)])), 6
        )

    falls = {names[each]: fall(_shuffled(stacked, each, seed / names[each])) for each in features}
    for at, raw in enumerate(sets):
        swapped = list(stacked.sets)
        swapped[at] = swapped[at].take((seed / "set" / at).rng().permutation(len(stacked)))
        falls[f"{raw.item or raw.columns.names[0]} (whole set)"] = fall(replace(stacked, sets=tuple(swapped)))
    return falls


def _closest_first(inputs: Inputs, scores: np.ndarray) -> list[int]:
    pooled = inputs.pooled()
    closeness = np.abs((scores - scores.mean()) @ pooled.x) / (pooled.x.std(axis=0) + 1e-6)
    return list(dict.fromkeys(pooled.owner[np.argsort(-closeness, kind="stable")].tolist()))


def _shuffled(inputs: Inputs, feature: int, seed: Seed) -> Inputs:
    """A category's columns move together. A set's column is shuffled between all rows."""

    def shuffle(block: Inputs | Tokens) -> np.ndarray:
        columns = np.flatnonzero(block.owner == feature)
        if not len(columns):
            return block.x
        x = block.x.copy()
        x[:, columns] = seed.rng().permutation(x[:, columns])
        return x

    return replace(
        inputs, x=shuffle(inputs), sets=tuple(replace(each, x=shuffle(each)) for each in inputs.sets)
    )
