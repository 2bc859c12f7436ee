"""What each column is for: which ones an entry under ``methods`` models, and which are kept as text."""

from collections.abc import Sequence
from dataclasses import dataclass

from oncosift.data.join import Joined
from oncosift.data.names import Names, fold, listing
from oncosift.data.settings import Data
from oncosift.errors import InputError
from oncosift.settings import Label


@dataclass(frozen=True)
class View:
    """An entry's overrides of the ``data`` block. Its ``ignore`` adds to the block's.

    A column that its ``features`` name outright is modelled even if the block ignores it.
    """

    label: Label | None = None
    features: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()


def role_columns(data: Data, views: Sequence[View]) -> list[str]:
    """The columns that are never modelled: the id, every label, the person and the batch."""
    labels = [view.label.column for view in views if view.label]
    return [name for name in (data.id, data.label.column, *labels, data.group, data.batch) if name]


def modelled(joined: Joined, data: Data, view: View, roles: Sequence[str]) -> tuple[set[str], set[str]]:
    """The view's features, and those among them that only a glob chose."""
    names = joined.names
    own = view.features is not None
    patterns = data.features if view.features is None else view.features
    key = "a method's 'features'" if own else "data.features"
    chosen, named = set(names.match(patterns, key)), set(names.exact(patterns))
    ids = {file.id for file in (*data.tables, *data.sets)} | {data.id}

    def ignored(patterns: Sequence[str], key: str) -> set[str]:
        return set(names.match([each for each in patterns if each not in ids], key, spare_globs=True))

    never, reserved = ignored(data.ignore, "data.ignore"), set(names.exact(roles))
    if named & reserved:
        raise InputError(
            f"{key} names {listing(sorted(named & reserved))}, but a label, person or batch is never "
            "modelled. Remove it there."
        )
    if own:
        never -= named
    on_request = {*joined.scalars.match(data.subgroups), *(n for t in joined.tables for n in t.remarks)}
    features = chosen - reserved - never - ignored(view.ignore, "a method's 'ignore'") - (on_request - named)
    return features, features - named


def noted_columns(
    joined: Joined, data: Data, rules: Sequence[Label], stratify: Sequence[str]
) -> dict[str, str]:
    """The file's name for each column that is kept as text, by that name and by the spec's."""
    if any(fold(rule.column) == fold(data.id) for rule in rules):
        raise InputError(f"{data.id!r} is both the id and the label. Name the diagnosis in label.column.")
    named = {rule.column: "label.column" for rule in rules}
    if data.group and fold(data.group) != fold(data.id):
        named[data.group] = "data.group"
    if data.batch:
        named[data.batch] = "data.batch"
    noted = {name: joined.scalars.require(name, key) for name, key in named.items()}
    lists = {
        "data.subgroups": data.subgroups,
        "data.demographics": data.demographics,
        "validation.stratify": stratify,
    }
    found = [name for key, patterns in lists.items() for name in joined.scalars.match(patterns, key)]
    return noted | {name: name for name in (*noted.values(), *found)}


def item_columns(joined: Joined, data: Data) -> dict[int, str]:
    """Each set's item column, by the set's place among the files."""
    return {
        file: Names(filter(None, frame.names), frame.path).require(each.prefix + each.item, "'item'")
        for file, (each, frame) in enumerate(zip(data.sets, joined.sets, strict=True), len(joined.tables))
        if each.item
    }
