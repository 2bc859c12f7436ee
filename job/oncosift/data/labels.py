"""From a diagnosis column to cases and controls, and from a person's column to people."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np

from oncosift.data.cells import Cells
from oncosift.data.names import fold, listing
from oncosift.data.numerals import is_missing
from oncosift.errors import InputError, suggest
from oncosift.settings import Label

log = logging.getLogger(__name__)

NAMELESS = "sample "
TYPO_LIKENESS = 0.83
TYPO_SHARE = 0.1


def _key(text: str) -> str:
    """Equal for ``Cancer.`` and ``cancer``, and for ``1`` and ``1.0``."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", fold(text).rstrip(".,;:") or text)


def _listed(label: Label) -> set[str]:
    return {_key(value) for value in (*label.positive, *label.negative)}


def diagnoses(column: Cells, label: Label) -> np.ndarray:
    """Each sample's value in comparable form, or "". A word for missing counts if ``label`` lists it."""
    listed = _listed(label)
    texts, position = column.distinct()
    keys = ["" if is_missing(text) and _key(text) not in listed else _key(text) for text in texts]
    return np.array(keys, str)[position]


def classes(values: np.ndarray, label: Label) -> np.ndarray:
    """1 for a case, 0 for a control, and -1 without a diagnosis or where the rule leaves it out."""
    positive = np.isin(values, [_key(value) for value in label.positive])
    negative = np.isin(values, [_key(value) for value in label.negative])
    rest = -1 if label.positive and label.negative else 0 if label.positive else 1
    return np.select([values == "", positive, negative], [-1, 1, 0], rest).astype(np.int8)


def people(persons: Iterable[str], ids: np.ndarray) -> np.ndarray:
    """Each sample's person. A sample without one is a person of its own."""
    pairs = zip(persons, ids, strict=True)
    return np.array([NAMELESS + own if name.casefold() in ("", "none") else name for name, own in pairs], str)


def without_unseen(values: np.ndarray, label: Label, seen: Iterable[str]) -> np.ndarray:
    """New samples' diagnoses, less those that the rule could only guess at, as it would at "pending"."""
    unseen = sorted(set(values.tolist()) - {"", *_listed(label), *map(_key, seen)})
    if unseen:
        log.warning("Scored but left out of the metrics, as training had no such label: %s.", listing(unseen))
    return np.where(np.isin(values, unseen), "", values)


def check_rule(label: Label, values: np.ndarray, external: np.ndarray, path: str) -> None:
    """Refuse a rule that names a value which no sample has, leaves one class, or would misplace a typo."""
    seen = sorted(set(values.tolist()) - {""})
    novel = sorted(set(external.tolist()) - {"", *seen})
    holds = f"column {label.column!r} holds {listing(seen)}"
    for value in (*label.positive, *label.negative):
        if _key(value) not in (*seen, *novel):
            raise InputError(f"{path}: no sample has the label {value!r}; {holds}.{suggest(value, seen)}")
    for y, name in enumerate(("control", "case")):
        if y not in classes(values, label):
            raise InputError(f"{path}: no sample is a {name}; {holds}. Correct 'positive' or 'negative'.")
        if set(novel) - _listed(label) and y not in classes(external, label):
            raise InputError(
                f"The external cohort has no {name}, and labels that {path} lacks: {listing(novel)}. "
                "List them under 'positive' or 'negative'."
            )
    if not (label.positive and label.negative):
        _check_typos(label, Counter([*values.tolist(), *external.tolist()]), path)


def _check_typos(label: Label, counts: Counter[str], path: str) -> None:
    """With one list, a misspelt or annotated copy of its value would silently join the other class."""
    listed = _listed(label)
    for value in sorted(counts.keys() - listed):
        close = get_close_matches(value, listed, 1, TYPO_LIKENESS) if value.isalpha() else []
        misspelt = [m for m in close if not value.endswith(m) and not m.endswith(value)]  # not: abnormal
        annotated = [m for m in sorted(listed) if re.match(rf"\W*{re.escape(m)}\b", value)]
        for meant in (*misspelt, *annotated):
            if len(meant) > 4 and counts[value] <= TYPO_SHARE * counts[meant]:
                raise InputError(
                    f"{path}: the label {value!r} ({counts[value]} samples) looks like a misspelling of "
                    f"{meant!r}. Correct it, or give both 'positive' and 'negative'."
                )
