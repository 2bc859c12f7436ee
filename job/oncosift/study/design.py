"""The outer folds that every method shares, and whether they can work."""

from collections.abc import Sequence

import numpy as np

from oncosift.audit.duplicates import identifying_columns
from oncosift.cohort import Cohort
from oncosift.data.dataset import Dataset, read_folds
from oncosift.data.labels import NAMELESS
from oncosift.errors import InputError
from oncosift.seeds import Seed
from oncosift.spec import Spec
from oncosift.splits import assign_folds, hold_out, joined
from oncosift.study.reference import fingerprints
from oncosift.study.result import EXTERNAL, FINAL

DEFAULT_FOLDS = 5
# Fewer leave none for the inner folds and early stopping below them.
MIN_TRAINING_PEOPLE = 4
SPECIFICITIES = (0.99, 0.98, 0.95, 0.9, 0.8)
NEVER_HELD_OUT = ""


def outer_folds(spec: Spec, dataset: Dataset, design: Cohort, used: np.ndarray) -> dict[int, np.ndarray]:
    """For each seed, the name of each design sample's fold. ``used`` marks those that some method reads."""
    validation = spec.validation
    if validation.folds_file:
        return dict.fromkeys(validation.seeds, _given(validation.folds_file, design, used))
    if validation.by_batch:
        assert spec.data.batch
        batches = dataset.notes.loc[design.ids, spec.data.batch].fillna("").to_numpy(str)
        return dict.fromkeys(validation.seeds, _by_batch(spec.data.batch, batches, design, used))

    def drawn(seed: Seed) -> np.ndarray:
        if validation.holdout:
            _, held = hold_out(design.y, design.groups, validation.holdout, seed, design.strata)
            return np.where(np.isin(np.arange(len(design)), held), "0", NEVER_HELD_OUT)
        count = validation.folds or DEFAULT_FOLDS
        return assign_folds(design.y, design.groups, count, seed, design.strata).astype(str)

    return {seed: drawn(Seed(seed) / "outer") for seed in validation.seeds}


def fold_names(fold_of: np.ndarray) -> list[str]:
    names = set(fold_of.tolist()) - {NEVER_HELD_OUT}
    return sorted(names, key=lambda name: (0, int(name), name) if name.isdecimal() else (1, 0, name))


def _given(path: str, design: Cohort, used: np.ndarray) -> np.ndarray:
    given = read_folds(path)
    fold_of = np.where(used, [given.get(sample, NEVER_HELD_OUT) for sample in design.ids], NEVER_HELD_OUT)
    absent = design.ids[used & (fold_of == NEVER_HELD_OUT)]
    if len(absent):
        raise InputError(f"{path}: {len(absent)} samples have no fold (first: {str(absent[0])!r}). Add them.")
    first_of: dict[str, int] = {}
    for row in np.flatnonzero(used).tolist():
        other = first_of.setdefault(design.groups[row], row)
        if fold_of[other] != fold_of[row]:
            raise InputError(
                f"{path}: {str(design.ids[other])!r} and {str(design.ids[row])!r} are one person or "
                f"identical, but lie in folds {fold_of[other]} and {fold_of[row]}. Give them one."
            )
    return _unreserved(fold_of, path)


def _by_batch(column: str, batches: np.ndarray, design: Cohort, used: np.ndarray) -> np.ndarray:
    """A fold per batch. Batches that share a person go together; one of a single class joins a small fold."""
    if (unknown := design.ids[used & (batches == "")]).size:
        raise InputError(
            f"validation.by_batch: {len(unknown)} samples have no {column!r} (first: {str(unknown[0])!r}). "
            "Fill it in, or leave them out."
        )
    by_person = np.flatnonzero(used)[np.argsort(design.groups[used], kind="stable")]
    people = np.split(by_person, np.unique(design.groups[by_person], return_index=True)[1][1:])
    fold_of = np.where(used, joined(batches, people), NEVER_HELD_OUT)
    names = fold_names(fold_of)
    mixed = [name for name in names if {0, 1} <= set(design.y[fold_of == name].tolist())]
    if len(mixed) < 2:
        raise InputError(
            f"validation.by_batch: this design cannot tell batch from disease. Of {len(names)} values of "
            f"{column!r} (counting those that share a person as one), {len(mixed)} hold both cases and "
            "controls, and two are needed. A model could pass any other validation by recognising the "
            "batch. Assay cases and controls together, or use validation.folds and read the audit's AUC."
        )
    for name in (name for name in names if name not in mixed):
        fold_of[fold_of == name] = min(mixed, key=lambda fold: (fold_of == fold).sum())
    return _unreserved(fold_of, f"data.batch ({column!r})")


def _unreserved(fold_of: np.ndarray, origin: str) -> np.ndarray:
    if taken := {FINAL, EXTERNAL} & set(fold_of.tolist()):
        raise InputError(f"{origin}: a fold cannot be called {min(taken)!r}, which results use. Rename it.")
    return fold_of


def training_controls(method: str, cohort: Cohort, fold_of: np.ndarray, folds: Sequence[str]) -> int:
    """The fewest control people in any training fold. Refuses a design that cannot be fitted or scored."""
    person = np.unique(cohort.groups, return_inverse=True)[1]
    fewest = len(cohort)
    for label, word in ((1, "cases"), (0, "controls")):
        own = cohort.y == label
        total = len(np.unique(person[own]))
        for fold in folds:
            held = len(np.unique(person[own & (fold_of == fold)]))
            if total - held < MIN_TRAINING_PEOPLE:
                raise InputError(
                    f"methods.{method}: too few {word}. Of {total}, fold {fold} leaves {total - held} to "
                    f"train on, and {MIN_TRAINING_PEOPLE} people are needed. Check the label and the folds."
                )
            if not held:
                raise InputError(
                    f"methods.{method}: fold {fold} holds none of the {total} {word}, so it has no AUC. "
                    "Lower validation.folds, or give every fold both classes."
                )
            if label == 0:
                fewest = min(fewest, total - held)
    return fewest


def refuse_overlap(training: Cohort, external: Cohort, group: str | None) -> None:
    """Two hospitals may well use the same sample ids, so an id counts only with its values."""
    columns = identifying_columns(training)
    marks = {
        "the very values": lambda cohort: fingerprints(cohort, columns),
        "the id and values": lambda cohort: _marked(cohort.ids, fingerprints(cohort, columns, least=1)),
    }
    if group:
        marks[f"the {group!r}"] = lambda each: np.where(each.groups == NAMELESS + each.ids, "", each.groups)
    for what, mark in marks.items():
        theirs = mark(external)
        if (shared := external.ids[np.isin(theirs, mark(training)) & (theirs != "")]).size:
            raise InputError(
                f"external: {len(shared)} samples have {what} of a training sample "
                f"(first: {str(shared[0])!r}), which would flatter the result. Remove them from one cohort, "
                "or rename them if they are other people."
            )


def _marked(ids: np.ndarray, prints: np.ndarray) -> np.ndarray:
    return np.where(prints == "", "", prints + ids)


def suited_specificity(controls: int) -> float:
    """The highest usual level at which this many controls can set a threshold."""
    return next(level for level in SPECIFICITIES if controls >= round(level / (1 - level)))
