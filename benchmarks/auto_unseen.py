"""auto's defaults on cohorts that they were not chosen on, beside the yardsticks and a plain forest.

    python benchmarks/auto_unseen.py COHORTS_DIR [NAME ...]

COHORTS_DIR holds blume/, as `oncosift fetch blume` writes it. Real cohorts get five folds. Simulated ones get
three training sets, each scored on 2,000 new people.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from oncosift.cohort import Cohort, Columns, SampleSet
from oncosift.methods import Context, auto
from oncosift.methods.yardsticks import yardsticks
from oncosift.preprocess import Preprocessor
from oncosift.seeds import Seed
from oncosift.splits import k_fold
from oncosift.stats.auc import auc

Splits = Iterator[tuple[Cohort, Cohort]]
SEED, DRAWS, NEW_PEOPLE = Seed("unseen"), 3, 2000


def folds(features: pd.DataFrame, is_case: pd.Series) -> Splits:
    cohort = Cohort.of(Columns.of(features.columns, features.to_numpy()), is_case.to_numpy())
    for train, test in k_fold(cohort.y, cohort.groups, 5, SEED):
        yield cohort.take(train), cohort.take(test)


def blume(root: Path, preparation: str) -> Splits:
    table = pd.read_csv(root / f"blume/{preparation}-imputed_data.csv", index_col="patients")
    return folds(table.drop(columns=["spion", "classification"]), table["classification"] != "Healthy")


def breast_cancer() -> Splits:
    features, is_benign = load_breast_cancer(return_X_y=True, as_frame=True)
    return folds(features, is_benign == 0)


def drawn(simulate: Callable[[int, np.random.Generator], Cohort], n: int) -> Splits:
    for draw in range(DRAWS):
        cohort = simulate(n + NEW_PEOPLE, (SEED / draw).rng())
        yield cohort.take(np.arange(n)), cohort.take(np.arange(n, len(cohort)))


def numbered(values: np.ndarray) -> Columns:
    return Columns.of([f"x{j}" for j in range(values.shape[1])], values)


def shifted(n: int, rng: np.random.Generator, features: int, cases: float) -> Cohort:
    """Log-normal markers, of which four are raised in cases."""
    y = rng.random(n) < cases
    logs = rng.normal(size=(n, features))
    logs[:, :4] += np.outer(y, [1.2, 1.0, 0.8, 0.6])
    return Cohort.of(numbered(np.exp(logs)), y)


def pair(n: int, rng: np.random.Generator, rule: np.ufunc, as_variants: bool) -> Cohort:
    """Of 100 genes, two decide the label by ``rule``, with 5% of labels wrong. Fifty proteins are noise."""
    mutated = rng.random((n, 100)) < np.r_[0.5, 0.5, rng.uniform(0.02, 0.3, 98)]
    y = rule(mutated[:, 0], mutated[:, 1]) ^ (rng.random(n) < 0.05)
    proteins = rng.normal(size=(n, 50))
    if not as_variants:
        return Cohort.of(numbered(np.hstack([mutated, proteins])), y)
    genes = np.nonzero(mutated)[1]
    levels = {"gene": tuple(f"G{k:02d}" for k in range(100))}
    rows = Columns.of(["gene", "vaf"], np.column_stack([genes, rng.random(len(genes))]), levels)
    offsets = np.r_[0, mutated.sum(axis=1).cumsum()]
    return Cohort.of(numbered(proteins), y, (SampleSet(rows, offsets, "gene"),))


def forest(train: Cohort, test: Cohort) -> np.ndarray:
    preprocessor = Preprocessor.fit(train)
    x, new = (preprocessor.transform(each).pooled().x for each in (train, test))
    return RandomForestClassifier(300, random_state=0).fit(x, train.y).predict_proba(new)[:, 1]


def measure(train: Cohort, test: Cohort) -> dict[str, float]:
    start = time.process_time()
    detector = auto.fit(train, auto.AutoSettings(), Context(SEED))
    cost = {"panel": len(detector.panel), "cpu_seconds": time.process_time() - start}
    scores = {"auto": detector.score(test), "forest": forest(train, test)} | yardsticks(
        train, test, Context(SEED)
    )
    return {name: auc(test.y, each) for name, each in scores.items()} | cost


def main(root: Path, names: list[str]) -> None:
    cohorts = {
        f"blume-{each}": partial(blume, root, each) for each in ("DP", "SP003", "SP006", "SP007", "SP333")
    }
    cohorts |= {
        "breast-cancer": breast_cancer,
        "8-features": partial(drawn, partial(shifted, features=8, cases=0.5), 200),
        "5%-cases": partial(drawn, partial(shifted, features=200, cases=0.05), 600),
    }
    for word, rule in {"both": np.logical_and, "either-alone": np.logical_xor}.items():
        for shape in ("variants", "columns"):
            simulate = partial(pair, rule=rule, as_variants=shape == "variants")
            cohorts[f"pair-{word}-{shape}"] = partial(drawn, simulate, 300)
    means = {}
    for name in names or cohorts:
        means[name] = pd.DataFrame([measure(*split) for split in cohorts[name]()]).mean()
        print(name, means[name].round(3).to_dict(), file=sys.stderr, flush=True)
    print(pd.DataFrame(means).T.round(3).to_string())


if __name__ == "__main__":
    with threadpool_limits(1):
        main(Path(sys.argv[1]), sys.argv[2:])
