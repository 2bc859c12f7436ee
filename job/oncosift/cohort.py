"""A cohort as the user measured it: raw values, nothing learnt.

n: samples. A *feature* is one input column, of the sample table or of a set, under the user's own name.
"""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

BELOW, ABOVE = -1, 1
CELLS_HASHED_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Columns:
    """Typed columns over the same rows.

    ``values`` is (rows, columns) float64 with NaN for missing. A column in ``levels`` is categorical and
    holds positions in its sorted levels. ``censored`` is (rows, columns) int8: where it is BELOW or ABOVE
    the value is the printed limit, or NaN if none was printed (``<LOD``).
    """

    names: tuple[str, ...]
    values: np.ndarray
    censored: np.ndarray
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, names: Collection[str], values: np.ndarray, levels: Mapping[str, tuple[str, ...]] | None = None
    ) -> "Columns":
        """Columns without censored cells."""
        return cls(tuple(names), np.asarray(values, float), np.zeros(values.shape, np.int8), levels or {})

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: j for j, name in enumerate(self.names)}

    def take(self, rows: np.ndarray) -> "Columns":
        return replace(self, values=self.values[rows], censored=self.censored[rows])

    def select(self, names: Collection[str]) -> "Columns":
        """Those of ``names`` that are here, in this object's order."""
        wanted = set(names)
        kept = [j for j, name in enumerate(self.names) if name in wanted]
        if len(kept) == len(self.names):
            return self
        levels = {name: levels for name, levels in self.levels.items() if name in wanted}
        return Columns(
            tuple(self.names[j] for j in kept), self.values[:, kept], self.censored[:, kept], levels
        )


def gather(offsets: np.ndarray, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The set rows that belong to ``samples`` (positions or a mask), and their new offsets."""
    starts, sizes = offsets[:-1][samples], np.diff(offsets)[samples]
    taken = np.concatenate([[0], np.cumsum(sizes)])
    return np.arange(taken[-1]) + np.repeat(starts - taken[:-1], sizes), taken


@dataclass(frozen=True)
class SampleSet:
    """Any number of rows per sample, such as variants: sample i owns rows offsets[i]:offsets[i + 1].

    ``item`` names the categorical column that says what a row is, such as its gene.
    """

    columns: Columns
    offsets: np.ndarray
    item: str | None = None

    @property
    def sample_of_row(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def take(self, samples: np.ndarray) -> "SampleSet":
        rows, offsets = gather(self.offsets, samples)
        return SampleSet(self.columns.take(rows), offsets, self.item)


@dataclass(frozen=True)
class Cohort:
    """Samples with their features. Feature names are unique across the table and the sets.

    All of shape (n,): ``ids``, ``groups`` (the person; identical samples share one) and ``strata`` are text;
    ``y`` is 1 for a case, 0 for a control and -1 where unknown. ``source`` gives each feature's file by its
    place in the spec, tables first; a feature that is not in it comes from the first. ``batches``
    numbers each sample's plate or site, where the spec names one.
    """

    ids: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    strata: np.ndarray
    table: Columns
    sets: tuple[SampleSet, ...] = ()
    source: Mapping[str, int] = field(default_factory=dict)
    batches: np.ndarray | None = None

    @classmethod
    def of(cls, table: Columns, y: np.ndarray, sets: tuple[SampleSet, ...] = ()) -> "Cohort":
        """Numbered samples, one per person."""
        ids = np.array([f"s{i:07d}" for i in range(len(y))])
        y = np.asarray(y, np.int8)
        return cls(ids, y, ids, y.astype(str), table, sets)

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def blocks(self) -> tuple[Columns, ...]:
        return (self.table, *(each.columns for each in self.sets))

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(name for block in self.blocks for name in block.names)

    def take(self, rows: np.ndarray) -> "Cohort":
        sets = tuple(each.take(rows) for each in self.sets)
        per_sample = (self.ids[rows], self.y[rows], self.groups[rows], self.strata[rows])
        batches = None if self.batches is None else self.batches[rows]
        return Cohort(*per_sample, self.table.take(rows), sets, self.source, batches)

    def select(self, names: Collection[str]) -> "Cohort":
        """Only these features; a set that is left with no column goes."""
        sets = (replace(each, columns=each.columns.select(names)) for each in self.sets)
        return replace(
            self, table=self.table.select(names), sets=tuple(each for each in sets if each.columns.names)
        )

    def digest(self) -> str:
        """A hash of the content, however its files were laid out."""
        text = [self.ids.tolist(), self.groups.tolist(), self.strata.tolist(), self.y.tolist()]
        text += [[each.item, each.offsets.tolist()] for each in self.sets]
        text += [[block.names, sorted(block.levels.items())] for block in self.blocks]
        text += [[self.source.get(name, 0) for name in self.features]]
        if self.batches is not None and any(np.isnan(b.values[b.censored != 0]).any() for b in self.blocks):
            text += [self.batches.tolist()]  # they place the limits that are not printed
        digest = hashlib.sha256(json.dumps(text).encode())
        for block in self.blocks:
            # NaNs differ in their bits between processors.
            for rows in np.array_split(block.values, 1 + block.values.size // CELLS_HASHED_AT_ONCE):
                digest.update(np.where(np.isnan(rows), np.inf, rows).tobytes())
            digest.update(block.censored.tobytes())
        return digest.hexdigest()
