"""A study's samples, read once, and the cohort that each of its methods sees."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from oncosift.cohort import Cohort, Columns
from oncosift.data import labels
from oncosift.data.aside import paperwork
from oncosift.data.cells import Cells
from oncosift.data.columns import Types, as_text
from oncosift.data.folds import read_folds
from oncosift.data.join import Joined, in_canonical_order, join_files
from oncosift.data.names import Names, fold
from oncosift.data.schema import Schema
from oncosift.data.settings import Data, Files
from oncosift.data.views import View, item_columns, modelled, noted_columns, role_columns
from oncosift.errors import InputError
from oncosift.settings import Label

__all__ = ["Dataset", "View", "read_dataset", "read_folds"]


@dataclass(frozen=True)
class _Samples:
    """One cohort with the features of all views, its diagnoses under each label rule, and its notes."""

    cohort: Cohort
    diagnoses: Mapping[Label, np.ndarray]
    notes: pd.DataFrame

    def view(self, label: Label, features: Collection[str], keep_unlabelled: bool) -> Cohort:
        y = labels.classes(self.diagnoses[label], label)
        cohort = replace(self.cohort, y=y).select(features)
        kept = (y >= 0) | (keep_unlabelled & (self.diagnoses[label] == ""))
        if not kept.all():
            cohort = cohort.take(np.flatnonzero(kept))
        sets = (replace(each, item=each.item if each.item in features else None) for each in cohort.sets)
        source = {name: cohort.source[name] for name in cohort.features}
        return replace(cohort, sets=tuple(map(in_canonical_order, sets)), source=source)


@dataclass(frozen=True)
class Dataset:
    """``design`` is every labelled sample that all tables have, by id, with no features.

    ``demographics`` is aligned with it. ``flow`` accounts for every sample that was read. The notes are
    text, "" where missing, under the file's names for the columns and also under the spec's.
    """

    design: Cohort
    demographics: Columns
    subgroups: tuple[str, ...]
    keep: tuple[str, ...]
    flow: dict[str, Any]
    _label: Label
    _features: Mapping[View, Collection[str]]
    _training: _Samples
    _external: _Samples | None
    _origins: Mapping[str, str]

    @property
    def notes(self) -> pd.DataFrame:
        return self._training.notes

    @property
    def external_notes(self) -> pd.DataFrame | None:
        return self._external.notes if self._external else None

    def cohort(self, view: View) -> Cohort:
        return self._training.view(*self._resolve(view), keep_unlabelled=False)

    def external(self, view: View) -> Cohort | None:
        return self._external.view(*self._resolve(view), keep_unlabelled=True) if self._external else None

    def origin(self, column: str) -> str:
        return self._origins[column]

    def _resolve(self, view: View) -> tuple[Label, Collection[str]]:
        return view.label or self._label, self._features[replace(view, label=None)]


def read_dataset(
    data: Data, external: Files | None = None, stratify: Sequence[str] = (), views: Sequence[View] = (View(),)
) -> Dataset:
    """Only the columns that one of ``views`` models have to be readable."""
    return dataset_of(join_files(data, data.id, role_columns(data, views)), data, external, stratify, views)


def dataset_of(
    joined: Joined,
    data: Data,
    external: Files | None = None,
    stratify: Sequence[str] = (),
    views: Sequence[View] = (View(),),
) -> Dataset:
    """From ``data``'s files, already read."""
    roles = role_columns(data, views)
    rules = list(dict.fromkeys([data.label, *(view.label for view in views if view.label)]))
    noted = noted_columns(joined, data, rules, stratify)
    everyone = np.sort(joined.ids)
    for rule in rules:
        joined.check_copies(noted[rule.column], everyone)
    labelled = labels.diagnoses(joined.column(noted[data.label.column], everyone), data.label) != ""
    ids = everyone[labelled]

    chosen = {view: modelled(joined, data, view, roles) for view in views}
    features = set().union(*(names for names, _ in chosen.values()))
    joined.check_distinct(features)
    items = item_columns(joined, data)
    types: Types = dict.fromkeys(
        [*joined.names.match(data.categorical, "data.categorical"), *items.values()], ()
    )
    training = _samples(joined, ids, rules, noted, data.group, stratify)
    cohort = _with_features(training.cohort, joined, ids, features, types, items)
    if data.batch:
        cohort = replace(cohort, batches=pd.factorize(training.notes[data.batch])[0])
    aside = set(paperwork(cohort.table))
    for each in cohort.sets:
        aside |= paperwork(each.columns, one_row_each=False).keys() - {each.item}
    resolved = {
        replace(view, label=None): names - (aside & by_glob) for view, (names, by_glob) in chosen.items()
    }
    if not all(resolved.values()):
        raise InputError(f"{joined.names.place}: no column is left to model. Check 'features' and 'ignore'.")
    used = set().union(*resolved.values())
    training = replace(training, cohort=cohort)

    headerless = [f"column {j} (no header)" for frame in joined.frames for j in frame.headerless]
    flow = _flow(joined, training, data.label) | {"columns_set_aside": sorted(features - used) + headerless}
    outside = None
    if external:
        other = join_files(external, data.id, roles)
        outside = _samples(other, np.sort(other.ids), rules, noted, data.group, stratify)
        outside = replace(outside, cohort=Schema.of(cohort, used).fill(outside.cohort, other))
        flow["external"] = _flow(other, outside, data.label)
    for rule in rules:
        abroad = outside.diagnoses[rule] if outside else np.array([], str)
        path = joined.frames[joined.file_of(noted[rule.column])].path
        labels.check_rule(rule, training.diagnoses[rule], abroad, path)

    return Dataset(
        design=cohort.select(()),
        demographics=joined.table({n: n for n in joined.scalars.match(data.demographics)}, ids, types),
        subgroups=tuple(joined.scalars.match(data.subgroups)),
        keep=tuple(joined.names.match(data.keep, "data.keep", spare_globs=True)),
        flow=flow,
        _label=data.label,
        _features=resolved,
        _training=training,
        _external=outside,
        _origins={name: joined.frames[joined.file_of(name)].path for name in joined.names.all},
    )


def _samples(
    joined: Joined,
    ids: np.ndarray,
    rules: Sequence[Label],
    noted: Mapping[str, str],
    group: str | None,
    stratify: Sequence[str],
) -> _Samples:
    """Without features. A column that the files lack, as an external cohort's may, is blank."""
    blank = Cells.empty(len(ids), 1, joined.tables[0].cells.vocabulary)[:, 0]
    found = {name: joined.scalars.find(own) for name, own in noted.items()}
    cells = {name: joined.column(own, ids) if own else blank for name, own in found.items()}
    notes = pd.DataFrame(
        {name: as_text(column) for name, column in cells.items()}, pd.Index(ids, str), dtype=str
    )
    diagnoses = {rule: labels.diagnoses(cells[rule.column], rule) for rule in rules}
    groups = labels.people(notes[group], ids) if group in notes else ids
    first_rules: dict[str, Label] = {}
    for rule in rules:
        first_rules.setdefault(rule.column, rule)
    layers = [
        *(diagnoses[rule] for rule in first_rules.values()),
        *(map(fold, notes[name]) for name in Names(noted.values()).match(stratify)),
    ]
    strata = np.array(["|".join(values) for values in zip(*layers, strict=True)], str)
    y = labels.classes(diagnoses[rules[0]], rules[0])
    nothing = Columns.of((), np.empty((len(ids), 0)))
    return _Samples(Cohort(ids.astype(str), y, groups.astype(str), strata, nothing), diagnoses, notes)


def _with_features(
    cohort: Cohort,
    joined: Joined,
    ids: np.ndarray,
    features: Collection[str],
    types: Types,
    items: Mapping[int, str],
) -> Cohort:
    source = {name: joined.file_of(name) for name in sorted(features)}
    names = {name: name for name in source}
    sets = [
        replace(joined.sample_set(file, names, ids, types), item=items.get(file))
        for file in sorted(set(source.values()))
        if file >= len(joined.tables)
    ]
    return replace(cohort, table=joined.table(names, ids, types), sets=tuple(sets), source=source)


def _flow(joined: Joined, samples: _Samples, label: Label) -> dict[str, Any]:
    """read = unmatched + unlabelled + left_out + cases + controls."""
    cohort, values = samples.cohort, samples.diagnoses[label]
    labelled = values != ""
    shown = np.where(samples.notes[label.column] == "", values, samples.notes[label.column])
    counts = Counter(zip(shown[labelled].tolist(), cohort.y[labelled].tolist(), strict=True))
    return joined.account(cohort.ids) | {
        "unlabelled": len(joined.ids) - int(labelled.sum()),
        "left_out": int(np.sum(labelled & (cohort.y < 0))),
        "cases": int(np.sum(cohort.y == 1)),
        "controls": int(np.sum(cohort.y == 0)),
        "people": len(set(cohort.groups[cohort.y >= 0])),
        "labels": [{"value": v, "class": y, "samples": n} for (v, y), n in sorted(counts.items())],
    }
