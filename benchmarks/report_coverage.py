"""How often the intervals hold the truth, and what specificity a locked threshold really has.

    python benchmarks/report_coverage.py intervals|thresholds [cohorts]

Markers are normal, and three of them are shifted in cases. The truth is how the model fitted on the whole
cohort does on new people: in closed form for a linear detector, and on 20,000 of them for a real method.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtr

from oncosift.cohort import Cohort, Columns
from oncosift.methods import Context, method
from oncosift.methods.lock import threshold_at
from oncosift.seeds import Seed
from oncosift.splits import hold_out, k_fold
from oncosift.stats.estimates import estimates
from oncosift.stats.metrics import point_metrics
from oncosift.stats.tested import Tested

MARKERS, PLANTED = 20, 3
NEW_PEOPLE = 20_000
LIKENESS = 0.8  # the correlation between one person's samples
CHECKED = ("roc_auc", "sensitivity", "specificity")


@dataclass(frozen=True)
class Design:
    people: int = 150
    cases: float = 0.5
    effect: float = 0.8
    folds: int = 5  # 1 is a 20% hold-out
    seeds: int = 1
    samples: int = 1
    specificity: float = 0.95


DESIGNS = {
    "5 folds": Design(),
    "no signal": Design(effect=0),
    "AUC near 1": Design(effect=2),
    "60 people": Design(people=60, specificity=0.9),
    "600 people, 10% cases": Design(people=600, cases=0.1, specificity=0.99),
    "10 folds, 3 seeds": Design(folds=10, seeds=3),
    "3 samples a person": Design(people=100, samples=3),
    "hold-out": Design(folds=1),
    "hold-out, AUC near 1": Design(folds=1, effect=2),
}
METHODS = {
    "logistic": ("baseline", {"learner": "logistic", "trials": 3}),
    "forest": ("baseline", {"learner": "forest", "trials": 1}),
    "auto": ("auto", {"trials": 4}),
    "decancer": ("decancer", {"splits": 4, "learners": ["logistic"], "augmentation": ["none"]}),
}

Scorer = Callable[[Cohort], np.ndarray]
Fit = Callable[[Cohort, Design, Seed], tuple[Scorer, float, Callable[[], dict[str, float]]]]
"""Gives a scorer, its threshold, and a way to its true metrics."""


def draw(design: Design, seed: Seed) -> Cohort:
    rng = seed.rng()
    person = np.arange(design.people).repeat(design.samples)
    y = (person < design.cases * design.people).astype(int)
    own, noise = rng.normal(size=(design.people, MARKERS))[person], rng.normal(size=(len(y), MARKERS))
    x = np.sqrt(LIKENESS) * own + np.sqrt(1 - LIKENESS) * noise
    x[:, :PLANTED] += design.effect * (y[:, None] - 0.5)
    return replace(Cohort.of(Columns.of([f"m{j}" for j in range(MARKERS)], x), y), groups=person)


def linear(cohort: Cohort, design: Design, seed: Seed):
    """The difference of the class means, with a threshold from out-of-fold controls."""
    x, y = cohort.table.values, cohort.y

    def direction(rows: np.ndarray) -> np.ndarray:
        gap = x[rows][y[rows] == 1].mean(axis=0) - x[rows][y[rows] == 0].mean(axis=0)
        return gap / np.linalg.norm(gap)

    inner = np.empty(len(y))
    for train, held in k_fold(y, cohort.groups, 5, seed):
        inner[held] = x[held] @ direction(train)
    cut = threshold_at(inner[y == 0][:: design.samples], design.specificity)
    weights = direction(np.arange(len(y)))
    half = design.effect * weights[:PLANTED].sum() / 2
    truth = dict(zip(CHECKED, ndtr([half * np.sqrt(2), half - cut, half + cut]), strict=True))
    return lambda new: expit(new.table.values @ weights), expit(cut), lambda: truth


def real(kind: str, settings: dict) -> Fit:
    def fit(cohort: Cohort, design: Design, seed: Seed):
        chosen = method(kind)
        detector = chosen.fit(
            cohort, chosen.settings(kind=kind, **settings), Context(seed, design.specificity)
        )

        def truth() -> dict[str, float]:
            new = draw(replace(design, people=NEW_PEOPLE, samples=1, cases=0.5), seed / "new")
            scores = detector.score(new)
            return point_metrics(new.y, scores, scores > detector.threshold)

        return detector.score, detector.threshold, truth

    return fit


def validate(cohort: Cohort, design: Design, fit: Fit, seed: Seed) -> Tested:
    parts = []
    for repeat in range(design.seeds):
        arguments = cohort.y, cohort.groups
        splits = [hold_out(*arguments, 0.2, seed / repeat)]
        if design.folds > 1:
            splits = k_fold(*arguments, design.folds, seed / repeat)
        for fold, (train, held) in enumerate(splits):
            score, threshold, _ = fit(cohort.take(train), design, seed / repeat / fold)
            scores = score(cohort.take(held))
            columns = cohort.y[held], scores, scores > threshold, held, cohort.groups[held], repeat, fold
            parts.append(np.broadcast_arrays(*columns))
    return Tested(*map(np.concatenate, zip(*parts, strict=True)), overlap=len(held) / len(train))


def coverage(design: Design, repeats: int, fit: Fit = linear) -> dict[str, float]:
    """The share of cohorts whose intervals hold the truth, and the AUC intervals' mean width."""
    rows = []
    for seed in (Seed("coverage") / repeat for repeat in range(repeats)):
        cohort = draw(design, seed)
        block = estimates(validate(cohort, design, fit, seed), design.specificity, 0.01)
        found, truth = block["metrics"], fit(cohort, design, seed / "final")[2]()
        pairs = [(found[name], truth[name]) for name in CHECKED] + [
            (block["pooled"]["roc_auc"], truth["roc_auc"])
        ]
        width = found["roc_auc"]["high"] - found["roc_auc"]["low"]
        rows.append([*(each["low"] <= true <= each["high"] for each, true in pairs), width, truth["roc_auc"]])
    names = (*CHECKED, "pooled_auc", "auc_width", "true_auc")
    return dict(zip(names, np.mean(rows, axis=0).round(3).tolist(), strict=True))


def achieved(design: Design, repeats: int, fit: Fit) -> str:
    """The locked threshold's true specificity: its mean over cohorts, and that mean's standard error."""
    seeds = (Seed("threshold") / repeat for repeat in range(repeats))
    values = [fit(draw(design, seed), design, seed)[2]()["specificity"] for seed in seeds]
    return f"{np.mean(values):.2%} ± {np.std(values, ddof=1) / np.sqrt(repeats):.2%}"


def intervals(repeats: int = 200) -> None:
    for name, design in DESIGNS.items():
        print(f"linear, {name}: {coverage(design, repeats)}", flush=True)
    for name in ("logistic", "forest"):
        print(f"{name}, 5 folds: {coverage(Design(), repeats // 4, real(*METHODS[name]))}", flush=True)


def thresholds(repeats: int = 200) -> None:
    for name, each in METHODS.items():
        cohorts = repeats if each[0] == "baseline" else repeats // 4
        for design in (Design(people=200), Design(people=400, specificity=0.99)):
            found = achieved(design, cohorts, real(*each))
            print(f"{name}, {design.people // 2} controls, {design.specificity:.0%}: {found}", flush=True)


if __name__ == "__main__":
    {"intervals": intervals, "thresholds": thresholds}[sys.argv[1]](*map(int, sys.argv[2:]))
