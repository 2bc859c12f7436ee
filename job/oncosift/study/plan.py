"""A spec and its data as a list of tasks, each keyed by all that decides its result."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from oncosift import storage
from oncosift.audit import identical_samples
from oncosift.cohort import Cohort
from oncosift.data.dataset import Dataset, View, read_dataset
from oncosift.data.new_samples import layout
from oncosift.errors import InputError, suggest
from oncosift.methods import method
from oncosift.spec import Spec, input_slots
from oncosift.splits import joined
from oncosift.study import design
from oncosift.study.result import FINAL

# Raise these like a method's version: for the path that all methods share, and for what a result holds.
SHARED_VERSION = 1
RESULT_VERSION = 1
MAX_TASKS = 100_000
PUBLISHED = ("predictions.csv", "panels.csv", "summary.json", "audit.json", "latest.json", "report.html")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Task:
    """``search_key`` covers the training, and ``key`` also a final task's external cohort and file layout."""

    index: int
    method: str
    seed: int
    fold: str
    specificity: float
    search_key: str
    key: str
    uses_gpu: bool

    @property
    def name(self) -> str:
        return f"{self.method} seed {self.seed} {FINAL if self.fold == FINAL else f'fold {self.fold}'}"

    @property
    def folder(self) -> str:
        return f"tasks/{self.search_key}"


class Study:
    """Reads the data at once and deals the tasks when first asked, so that a bad design is still audited."""

    def __init__(self, spec: Spec) -> None:
        _refuse_overwriting(spec)
        self.spec = spec
        self.store = storage.open_store(spec.output)
        self.views = {
            name: View(each.label, each.features, each.ignore) for name, each in spec.methods.items()
        }
        views = list(dict.fromkeys([View(), *self.views.values()]))
        self.dataset: Dataset = read_dataset(spec.data, spec.external, spec.validation.stratify, views)
        self._cohorts: dict[View, Cohort] = {}
        self._digests: dict[View, str] = {}

    @cached_property
    def duplicates(self) -> list[np.ndarray]:
        """The ids of each set of identical samples, in the data's features or in any method's."""
        ids = self.dataset.design.ids
        cohorts = map(self.dataset.cohort, dict.fromkeys([View(), *self.views.values()]))
        links = [self._rows(cohort.ids[rows]) for cohort in cohorts for rows in identical_samples(cohort)]
        first = joined(np.arange(len(ids)), links)
        return [ids[first == row] for row in np.flatnonzero(np.bincount(first) > 1)]

    @cached_property
    def design(self) -> Cohort:
        """Every labelled sample, identical ones counting as one person."""
        samples = self.dataset.design
        links = (self._rows(ids) for ids in self.duplicates)
        return replace(samples, groups=joined(samples.groups, links))

    @cached_property
    def _row_of(self) -> dict[str, int]:
        return {sample: row for row, sample in enumerate(self.dataset.design.ids.tolist())}

    def _rows(self, ids: np.ndarray) -> np.ndarray:
        return np.array([self._row_of[sample] for sample in ids.tolist()], int)

    def rows(self, name: str) -> np.ndarray:
        """Where a method's samples lie in the design."""
        return self._rows(self.cohort(name).ids)

    def cohort(self, name: str) -> Cohort:
        """What the method called ``name`` models."""
        view = self.views[name]
        if view not in self._cohorts:
            cohort = self.dataset.cohort(view)
            self._cohorts[view] = replace(cohort, groups=self.design.groups[self._rows(cohort.ids)])
        return self._cohorts[view]

    def external(self, name: str) -> Cohort | None:
        return self.dataset.external(self.views[name])

    def data_digest(self, name: str) -> str:
        view = self.views[name]
        if view not in self._digests:
            self._digests[view] = self.cohort(name).digest()
        return self._digests[view]

    def settings(self, name: str) -> dict[str, Any]:
        return self.spec.methods[name].model_dump(mode="json")

    def method_key(self, name: str) -> str:
        """Covers a method's data, settings and algorithm. The data's hash stands for its columns."""
        entry = self.spec.methods[name]
        # Without the defaults, so that a release that adds a setting still finds finished work.
        settings = entry.model_dump(
            mode="json", exclude={"features", "ignore", "label"}, exclude_defaults=True
        )
        versions = (SHARED_VERSION, method(entry.kind).version)
        return digest(self.data_digest(name), settings, self.spec.data.censored, versions)

    @cached_property
    def folds(self) -> dict[int, np.ndarray]:
        used = np.zeros(len(self.design), bool)
        for name in self.views:
            used[self.rows(name)] = True
        return design.outer_folds(self.spec, self.dataset, self.design, used)

    def held_out(self, task: Task) -> np.ndarray:
        """A mask over the task's cohort."""
        return self.folds[task.seed][self.rows(task.method)] == task.fold

    @cached_property
    def tasks(self) -> list[Task]:
        """Methods × seeds × outer folds, then the final tasks."""
        count = len(self.views) * sum(len(design.fold_names(each)) + 1 for each in self.folds.values())
        if count > MAX_TASKS:
            raise InputError(
                f"A study has at most {MAX_TASKS:,} tasks, not {count:,}. Split its methods or seeds."
            )
        every = [task for name in self.views for task in self._tasks_of(name)]
        every.sort(key=lambda task: task.fold == FINAL)
        return [replace(task, index=index) for index, task in enumerate(every)]

    def _tasks_of(self, name: str) -> list[Task]:
        entry, cohort, rows = self.spec.methods[name], self.cohort(name), self.rows(name)
        for feature in entry.named_features():
            if feature not in cohort.features:
                raise InputError(
                    f"methods.{name} names {feature!r}, which is not among its features."
                    f"{suggest(feature, cohort.features)} Correct it, or check `features` and `ignore`."
                )
        folds = {seed: (fold_of[rows], design.fold_names(fold_of)) for seed, fold_of in self.folds.items()}
        controls = min(design.training_controls(name, cohort, *each) for each in folds.values())
        specificity = self.spec.validation.specificity or design.suited_specificity(controls)
        method_key, external = self.method_key(name), self.external(name)
        if external is not None:
            design.refuse_overlap(cohort, external, self.spec.data.group)

        def task(seed: int, fold: str, held: list[int], afterwards: Any = None) -> Task:
            search_key = digest(method_key, specificity, seed, fold, held)
            key = digest(search_key, RESULT_VERSION, afterwards)
            return Task(-1, name, seed, fold, specificity, search_key, key, entry.uses_gpu())

        tasks = [
            task(seed, fold, np.flatnonzero(fold_of == fold).tolist())
            for seed, (fold_of, names) in folds.items()
            for fold in names
        ]
        seeds = self.spec.validation.seeds[: 1 if external is None else None]
        afterwards = [None if external is None else external.digest(), self.layout(name, ())]
        return tasks + [task(seed, FINAL, [], afterwards) for seed in seeds]

    def layout(self, name: str, panel: Sequence[str]) -> dict[str, Any]:
        """How a locked model of this method reads new files."""
        label, cohort = self.views[name].label or self.spec.data.label, self.cohort(name)
        return layout(self.spec.data, cohort, panel, label, self.dataset.notes.loc[cohort.ids, label.column])

    @cached_property
    def gene_sets(self) -> str | None:
        path = self.spec.report.gene_sets
        return storage.read_input(path).decode("utf-8-sig", "replace") if path else None

    @cached_property
    def spec_digest(self) -> str:
        """Covers what the spec asks for, wherever its files lie and its tasks run."""
        plain = self.spec.plain()
        for block, key in input_slots(plain):
            block[key] = ""
        return digest({key: plain[key] for key in plain if key not in ("output", "tracking", "device")})

    @cached_property
    def key(self) -> str:
        notes = [
            each.to_csv() for each in (self.dataset.notes, self.dataset.external_notes) if each is not None
        ]
        return digest(self.spec_digest, [task.key for task in self.tasks], notes, self.gene_sets)

    @property
    def folder(self) -> str:
        return f"studies/{self.key}"


def _refuse_overwriting(spec: Spec) -> None:
    for block, key in input_slots(spec.plain()):
        inside = block[key].removeprefix(storage.join(spec.output, ""))
        if inside.casefold() in PUBLISHED or inside.startswith("figures/"):
            raise InputError(f"{block[key]} is an input, and the results would replace it. Change 'output'.")


def plan(spec: Spec) -> Study:
    """Read the data and deal the tasks. Refuses a design that cannot work."""
    study = Study(spec)
    assert study.key
    return study
