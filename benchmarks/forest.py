"""The forest beside scikit-learn's and MultiSURF beside skrebate's, in CPU seconds on one core.

    python benchmarks/forest.py cohorts/blume/spec.yaml cohorts/cancerseek/spec.yaml

Each cohort is split and filtered as in one of DEcancer's Monte Carlo splits. A forest's time covers binning,
growing 100 trees, the importances and scoring the validation rows.
"""

import argparse
import time

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from skrebate import MultiSURF
from threadpoolctl import threadpool_limits

from oncosift.inputs import Labelled
from oncosift.learners.forest import fit_forest
from oncosift.methods.filters import MULTISURF_SAMPLES, multisurf, shortlist
from oncosift.preprocess import Preprocessor
from oncosift.seeds import Seed
from oncosift.spec import load_spec
from oncosift.splits import hold_out
from oncosift.stats.auc import auc
from oncosift.study.plan import plan

TREES, SEEDS, SCORED = 100, 30, 100_000


def our_forest(train: Labelled, held: Labelled, seed: int) -> list[float]:
    forest, importance = fit_forest(train, Seed(seed), {"trees": TREES})
    return [auc(held.y, forest.score(held.inputs)), *importance]


def their_forest(train: Labelled, held: Labelled, seed: int) -> list[float]:
    forest = RandomForestClassifier(TREES, random_state=seed).fit(train.inputs.x, train.y)
    return [auc(held.y, forest.predict_proba(held.inputs.x)[:, 1]), *forest.feature_importances_]


def timed(work, *arguments):
    started = time.process_time()
    result = work(*arguments)
    return time.process_time() - started, result


def compare_forests(train: Labelled, held: Labelled) -> None:
    seconds, results = [], []
    for forest in our_forest, their_forest:
        times, rows = zip(*(timed(forest, train, held, seed) for seed in range(SEEDS)), strict=True)
        seconds.append(np.median(times))
        results.append(np.array(rows))
    ours, theirs = (rows.mean(axis=0) for rows in results)
    spread = results[1].std(axis=0, ddof=1)
    gaps = (np.abs(ours - theirs) / np.maximum(spread, 1e-12))[1:]
    print(f"  forest on {train.inputs.x.shape}: {speeds(*seconds)}")
    print(f"  AUC {ours[0]:.4f} against {theirs[0]:.4f} ± {spread[0]:.4f} (SD over {SEEDS} seeds)")
    print(f"  importances differ by a median {np.median(gaps):.2f} of its SDs, at most {gaps.max():.2f}")

    many = held.inputs.take(np.arange(SCORED) % len(held))
    forest, _ = fit_forest(train, Seed(0), {"trees": TREES})
    peer = RandomForestClassifier(TREES, random_state=0).fit(train.inputs.x, train.y)
    print(
        f"  scoring {SCORED:,}: {speeds(timed(forest.score, many)[0], timed(peer.predict_proba, many.x)[0])}"
    )


def compare_multisurf(data: Labelled) -> None:
    # skrebate would take a constant column for a category.
    x, y = data.inputs.x[:, np.ptp(data.inputs.x, axis=0) > 0].astype(float), data.y
    our_time, ours = timed(multisurf, x, y)
    their_time, theirs = timed(MultiSURF(categorical_threshold=1).fit, x, y)
    gap = np.abs(ours - theirs.feature_importances_).max()
    print(f"  MultiSURF on {x.shape}: {speeds(our_time, their_time)}; scores differ by at most {gap:.0e}")


def speeds(ours: float, theirs: float) -> str:
    return f"{1000 * ours:.1f} ms against {1000 * theirs:.0f} ms, {theirs / ours:.1f}×"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("specs", nargs="+")
    for path in parser.parse_args().specs:
        spec = load_spec(path)
        cohort = plan(spec).cohort(next(iter(spec.methods)))
        data = Preprocessor.fit(cohort, spec.data.censored).labelled(cohort, Seed(0)).pooled()
        train, held = (data.take(rows) for rows in hold_out(data.y, data.groups, 0.4, Seed(0)))
        features = shortlist(train, 80, 0.05, Seed(0))
        print(spec.name)
        compare_forests(train.select(features), held.select(features))
        compare_multisurf(train.take(np.sort(Seed(0).rng().permutation(len(train))[:MULTISURF_SAMPLES])))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
