"""The training cohort's features, demanded of other samples: an external cohort's, or a new patient's."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from oncosift.cohort import Cohort
from oncosift.data.columns import Types, reordered
from oncosift.data.join import Joined, in_canonical_order
from oncosift.data.names import Names, listing
from oncosift.errors import InputError, suggest


@dataclass(frozen=True)
class Schema:
    """The types of the table's columns and of each set's, each set's item, and each feature's file."""

    table: Types
    sets: Sequence[Types]
    items: Sequence[str | None]
    source: Mapping[str, int]

    @classmethod
    def of(cls, cohort: Cohort, features: Collection[str]) -> "Schema":
        wanted = set(features)
        table, *sets = (
            {name: block.levels.get(name) for name in block.names if name in wanted}
            for block in cohort.blocks
        )
        items = [each.item for each, types in zip(cohort.sets, sets, strict=True) if types]
        source = {name: cohort.source.get(name, 0) for name in cohort.features if name in wanted}
        return cls(table, [types for types in sets if types], items, source)

    def fill(self, cohort: Cohort, joined: Joined) -> Cohort:
        """``cohort`` with these features, read from ``joined``."""
        ids = cohort.ids.astype(object)
        table = joined.table(_locate(self.table, joined.scalars), ids, self.table)
        sets = []
        for types, item in zip(self.sets, self.items, strict=True):
            if not joined.sets:
                raise InputError(
                    f"The model needs {listing(types)} from a set, and no such file was given. "
                    "Add it after the tables."
                )
            held = [Names(filter(None, frame.names), frame.path) for frame in joined.sets]
            best = max(range(len(held)), key=lambda k: len(held[k].exact(types)))
            rows = joined.sample_set(len(joined.tables) + best, _locate(types, held[best]), ids, types)
            sets.append(in_canonical_order(replace(rows, item=item)))
        table = reordered(table, list(self.table))
        return replace(cohort, table=table, sets=tuple(sets), source=self.source)


def _locate(wanted: Collection[str], names: Names) -> dict[str, str]:
    found = {name: own for name in wanted if (own := names.find(name))}
    if absent := [name for name in wanted if name not in found]:
        hint = suggest(absent[0], set(names.all) - set(found.values()))
        raise InputError(
            f"{names.place}: the model needs {listing(absent, 40)}, and no column has "
            f"{'that name' if len(absent) == 1 else 'those names'}.{hint} Add or rename the columns."
        )
    return found
