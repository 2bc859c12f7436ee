"""Guessing how a user's files fit together: the id, the diagnosis and each file's shape."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
from pydantic import ValidationError

from oncosift.data.columns import categories
from oncosift.data.grid import read_grid
from oncosift.data.names import fold, listing
from oncosift.data.numerals import Kind
from oncosift.data.settings import Data, File, SetTable, Table
from oncosift.errors import InputError
from oncosift.settings import Label

# Each list of patterns runs from the surest sign to the weakest.
ID_NAMES = (
    r"sample ?(id|barcode|name)|^sample$",
    r"^id$|^(patient|subject|participant)",
    r"\bid\b|id$|sample|barcode",
    "^$",
)
LABEL_NAMES = (
    r"^(label|diagnosis|dx|class|y|target)$",
    r"label|diagnos|class|disease|condition|cancer|case|phenotype|outcome",
    r"group|status|type",
)
CONTROL_VALUES = (
    r"^(healthy|normal|control|ctrl|benign|no(n|t)?[- ]?cancer|cancer[- ]free|hc$)",
    r"^(0|no?|false|neg(ative)?)$",
)
FEATURE_NAMES = (r"^(assay|feature|marker|analyte)$", r"^(protein|gene)|hugo|symbol", r"assay|marker|name")
VALUE_NAMES = (r"^(npx|value)$", r"value|conc|intens|abund|result|level|express")
ITEM_NAMES = (r"^gene$|hugo", r"gene|symbol")
MAX_DIAGNOSES = 30
MAX_STRAYS, STRAY_SHARE = 10, 0.1
SAYS_HIGH_OR_LOW = re.compile(
    r"[<>≤≥]|satur|range|limit|detect|\b(high|low|above|below|over(flow)?|under|pos|neg)(itive|ative)?\b"
    r"|\b(trace|elevated|raised|normal|absent|u?lo[dq]|lloq)\b"
)
MAX_ID_COLUMNS = 60
"""An id is looked for among this many first columns, and among all that hold words."""


@dataclass(frozen=True)
class Hints:
    """What the user told ``init``."""

    id_column: str | None = None
    label: str | None = None
    sheet: str | None = None
    encoding: str = "utf-8"


def sureness(text: str, patterns: Sequence[str]) -> int:
    """0 where no pattern matches, and more for an earlier one."""
    words = fold(text).replace("_", " ")
    return next((len(patterns) - k for k, each in enumerate(patterns) if re.search(each, words)), 0)


class _Source:
    def __init__(self, path: str, hints: Hints) -> None:
        try:
            self.file = File(path=path, sheet=hints.sheet, encoding=hints.encoding)
        except ValidationError as error:
            raise InputError(f"--encoding: {error.errors()[0]['ctx']['error']}") from None
        self.grid = read_grid(self.file, None)
        if not len(self.grid.rows):
            raise InputError(f"{path} has a header and no rows. Give a table of samples.")

    @cached_property
    def texts(self) -> dict[str, pd.Series]:
        """The columns that may name things."""
        wordy = self.grid.cells.is_word.mean(axis=0) > 0.5
        columns = [(j, name) for j, name in enumerate(self.grid.header) if wordy[j] or j < MAX_ID_COLUMNS]
        cells = {name: self.grid.cells[:, j] for j, name in columns[::-1]}
        kept = {n: c for n, c in cells.items() if not (c.values[~c.is_word & c.filled] % 1).any()}
        return {name: pd.Series(column.text(), dtype=object) for name, column in reversed(kept.items())}

    @cached_property
    def strays(self) -> list[str]:
        """A few words, such as "haemolysed", that occur only as rare cells in columns of numbers."""
        cells = self.grid.cells
        words = cells.holding(Kind.WORD)
        numeric = words.sum(axis=0) <= STRAY_SHARE * (cells.filled & ~cells.is_word).sum(axis=0)
        among_numbers, among_words = (
            [cells.vocabulary.words[int(code)] for code in np.unique(cells.values[words & columns])]
            for columns in (numeric, ~numeric)
        )
        levels = set(map(fold, among_words))  # `missing` would empty them too, whatever their case
        strays = sorted(
            text
            for text in among_numbers
            if re.fullmatch(r"\D{4,}", text)  # not chromosome X
            and fold(text) not in levels
            and not SAYS_HIGH_OR_LOW.search(fold(text))
        )
        return strays if len(strays) <= MAX_STRAYS else []

    def settings(self, **keys: object) -> dict[str, object]:
        return self.file.model_dump(exclude_defaults=True) | {"missing": self.strays} | keys


def guess_data(paths: Sequence[str], hints: Hints) -> Data:
    """The files, the id and the label. The file with the diagnosis comes first."""
    sources = [_Source(path, hints) for path in paths]
    labels = [(*each, source) for source in sources for each in _labels(source, hints.label)]
    if not labels:
        named = f"{hints.label!r} with at least two values" if hints.label else "that looks like a diagnosis"
        raise InputError(
            f"{listing(paths)}: no column {named}. Add the sample sheet, or name the column with --label."
        )
    _, label, roster = max(labels, key=lambda each: each[0] + 2 * bool(_unique_columns(each[2])))
    others = [source for source in sources if source is not roster]
    id_column = _id_column(roster, others, hints.id_column)
    ids = set(roster.grid.cells[:, roster.grid.position(id_column, "--id")].text())
    files = [_long(roster, id_column) or Table.model_validate(roster.settings())]
    shaped: list[File] = [*files, *(_shaped(source, id_column, ids) for source in others)]
    taken = {id_column, label.column, *roster.grid.header}
    for k, source in enumerate(others, 1):
        names, file = set(source.grid.header) - {id_column, label.column, shaped[k].id, ""}, shaped[k]
        repeats = len(names & taken) > (0 if isinstance(file, SetTable) else 0.25 * len(names) + 5)
        if repeats and getattr(file, "shape", "samples-in-rows") == "samples-in-rows":
            shaped[k] = file.model_copy(update={"prefix": PurePosixPath(file.path).name.split(".")[0] + ": "})
        taken |= names
    tables = tuple(file for file in shaped if isinstance(file, Table))
    sets = tuple(file for file in shaped if isinstance(file, SetTable))
    return Data(id=id_column, label=label, tables=tables, sets=sets)


def _labels(source: _Source, given: str | None) -> list[tuple[float, Label]]:
    """Each column that could be the diagnosis, with how likely it is."""
    grid, found = source.grid, []
    names = grid.names.exact([given]) if given else [n for n in grid.header if sureness(n, LABEL_NAMES)]
    for name in filter(None, names if given else dict.fromkeys([*names, *source.texts])):
        column = grid.cells[:, grid.header.index(name)]
        if not given and len(pd.unique(column.values)) > 4 * MAX_DIAGNOSES:  # whatever their spellings
            continue
        levels, codes = categories(column)
        if len(levels) < 2 or (len(levels) > min(MAX_DIAGNOSES, len(codes) / 2) and not given):
            continue
        sure = [sureness(level, CONTROL_VALUES) for level in levels]
        controls = [level for level, each in zip(levels, sure, strict=True) if each == max(sure)]
        if not max(sure) or len(controls) == len(levels):
            controls = [levels[np.bincount(codes[~np.isnan(codes)].astype(int)).argmax()]]
        score = sureness(name, LABEL_NAMES) + max(sure) ** 2 + 0.5 * (len(levels) == 2)
        if given or score > 0.5:
            found.append((score, Label(column=name, negative=tuple(controls))))
    return found


def _unique_columns(source: _Source) -> list[str]:
    return [name for name, texts in source.texts.items() if texts.is_unique and (texts != "").all()]


def _id_column(roster: _Source, others: Sequence[_Source], given: str | None) -> str:
    if given is not None:
        return roster.grid.names.require(given, "--id")

    def merit(name: str) -> tuple[int, int, bool]:
        ids = set(roster.texts[name])
        linked = sum(
            bool(_linking_column(other, "", ids) is not None or _lead(other, ids) is not None)
            for other in others
        )
        return linked, sureness(name, ID_NAMES), not all(sample.isdigit() for sample in ids)

    named = [name for name in roster.texts if name and sureness(name, ID_NAMES)]
    repeated = [name for name in named if _long(roster, name)]
    candidates = repeated or _unique_columns(roster) or named
    if not candidates:
        raise InputError(f"{roster.file.path}: no column names each sample once. Add one, or give --id.")
    return max(candidates, key=merit)


def _linking_column(source: _Source, id_column: str, ids: set[str]) -> str | None:
    """The column that holds the samples' ids. Small numbers match by chance, so a name counts as well."""
    merits = {}
    for name, texts in source.texts.items():
        distinct = set(texts.to_numpy())
        shared = len(ids & distinct)
        plausible = (
            fold(name) == fold(id_column) or sureness(name, ID_NAMES) or not all(map(str.isdigit, distinct))
        )
        if plausible and 2 * shared > min(len(ids), len(distinct)):
            merits[name] = (fold(name) == fold(id_column), shared)
    return max(merits, key=merits.__getitem__, default=None)


def _lead(source: _Source, ids: set[str]) -> str | None:
    """What stands before the ids in the header of a file whose columns are samples."""
    heads = [(name[:k], name[k:]) for name in source.grid.header for k in (0, name.rfind(" ") + 1)]
    leads = pd.Series([lead for lead, sample in dict.fromkeys(heads) if sample in ids]).value_counts()
    usual = leads.index[2 * leads > min(len(ids), 4)]
    return max(usual, key=lambda lead: sureness(lead, ("lfq", *VALUE_NAMES)), default=None)


def _shaped(source: _Source, id_column: str, ids: set[str]) -> File:
    own = _linking_column(source, id_column, ids)
    if own is None:
        if (lead := _lead(source, ids)) is None:
            raise InputError(
                f"{source.file.path} has none of the ids in {id_column!r} ({listing(sorted(ids), 3)}). "
                "Leave it out, or name the column that links the files with --id."
            )
        samples = [f"{lead}*"] if lead else []
        feature = next(iter(_unique_columns(source)), None)
        return Table.model_validate(
            source.settings(shape="features-in-rows", feature=feature, samples=samples)
        )
    keys = {} if own == id_column else {"id": own}
    if source.texts[own].is_unique and not any(sureness(name, ITEM_NAMES[:1]) for name in source.texts):
        return Table.model_validate(source.settings(**keys))
    item = max(source.texts, key=lambda name: sureness(name, ITEM_NAMES))
    rows = SetTable.model_validate(source.settings(item=item if sureness(item, ITEM_NAMES) else None))
    return (_long(source, own) or rows).model_copy(update=keys)


def _long(source: _Source, id_column: str) -> Table | None:
    """Where nearly every sample has each feature once."""
    ids = source.texts.get(id_column)
    if ids is None or ids.is_unique:
        return None
    features = [
        name
        for name, texts in source.texts.items()
        if len(ids) > 0.8 * ids.nunique() * texts.nunique()
        and pd.MultiIndex.from_arrays([ids, texts]).is_unique
    ]
    cells = source.grid.cells
    numeric = (cells.filled & ~cells.is_word).mean(axis=0) > 0.3
    values = [
        n
        for n, yes in zip(source.grid.header, numeric, strict=True)
        if yes and n not in (id_column, *features)
    ]
    if not features or not values or (len(values) > 1 and not any(sureness(n, VALUE_NAMES) for n in values)):
        return None
    feature = max(features, key=lambda name: sureness(name, FEATURE_NAMES))
    value = max(values, key=lambda name: sureness(name, VALUE_NAMES))
    return Table.model_validate(source.settings(shape="long", feature=feature, value=value))
