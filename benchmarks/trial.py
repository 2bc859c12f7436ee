"""Time a trial, five inner folds of one network, in the engine and in a plain PyTorch loop.

    python benchmarks/trial.py [--device cuda] [COHORTS_DIR]

COHORTS_DIR holds pancancer/ and nsclc/ from ``oncosift fetch``; without it, cohorts of their shapes are
simulated. Both sides train the same architecture for the same epochs, with early stopping out of reach.
On CUDA the engine trains as many trials at once as a search does there. The benchmark then also checks the
scores against the CPU's and gives the share of the time that kernels ran.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import plain_torch
import torch

from oncosift.cohort import Cohort, Columns, SampleSet
from oncosift.data.dataset import View, read_dataset
from oncosift.inputs import Labelled
from oncosift.learners import learner
from oncosift.methods.autocancer.settings import AutoCancerSettings
from oncosift.preprocess import Preprocessor
from oncosift.search.space import Params
from oncosift.seeds import Seed
from oncosift.spec import load_spec
from oncosift.splits import k_fold
from oncosift.stats.auc import auc

EPOCHS, FOLDS = 30, 5
CASES: list[tuple[str, str, Params]] = [
    ("pancancer", "mlp", {}),
    ("nsclc", "transformer", {"head_size": 8}),
    ("nsclc", "transformer", {}),
    ("nsclc", "transformer", {"heads": 4, "layers": 2}),
]
# Rounding differs between devices, and training amplifies it.
CHECKED_EPOCHS, TOLERANCE = 5, 5e-3


def simulated(name: str) -> Cohort:
    rng = np.random.default_rng(0)
    n, columns = (423, 44) if name == "pancancer" else (160, 9)
    y = np.arange(n) % 2
    values = rng.normal(y[:, None] * np.linspace(0, 0.6, columns))
    table = Columns.of([f"x{j}" for j in range(columns)], values)
    if name == "pancancer":
        return Cohort.of(table, y)
    offsets = np.cumsum([0, *rng.geometric(0.2, n) - 1])
    rows = np.column_stack([rng.integers(0, 200, offsets[-1]), rng.normal(size=(offsets[-1], 34))])
    genes = {"gene": tuple(f"G{k:03d}" for k in range(200))}
    variants = Columns.of(["gene", *(f"v{j}" for j in range(34))], rows, genes)
    return Cohort.of(table, y, (SampleSet(variants, offsets, "gene"),))


def outer_training_set(name: str, folder: Path | None) -> Labelled:
    if folder:
        cohort = read_dataset(load_spec(str(folder / name / "spec.yaml")).data).cohort(View())
    else:
        cohort = simulated(name)
    train, _ = k_fold(cohort.y, cohort.groups, 10 if name == "pancancer" else 5, Seed("outer"))[0]
    cohort = cohort.take(train)
    return Preprocessor.fit(cohort).labelled(cohort, Seed("draws"))


def trials(fit: Callable, data: Labelled, count: int, params: Params, device: str) -> np.ndarray:
    """(count, n) out-of-fold scores. They reach the host, so the device has finished when this returns."""
    splits = k_fold(data.y, data.groups, FOLDS, Seed("inner")) * count
    seeds = [Seed(k) for k in range(len(splits))]
    models = fit([data.take(train) for train, _ in splits], params, seeds, device)
    scores = np.empty((count, len(data)))
    for k, (model, (_, held)) in enumerate(zip(models, splits, strict=True)):
        scores[k // FOLDS, held] = model.score(data.inputs.take(held))
    return scores


def timed(run: Callable[[], np.ndarray], repeats: int, device: str) -> tuple[float, np.ndarray]:
    """The quickest run's seconds, and the scores. On a CPU they are CPU seconds, which load disturbs less."""
    clock = time.process_time if device == "cpu" else time.perf_counter
    seconds = []
    for _ in range(repeats):
        start = clock()
        scores = run()
        seconds.append(clock() - start)
    return min(seconds), scores


def kernel_seconds(run: Callable[[], np.ndarray]) -> float:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        run()
    return sum(event.self_device_time_total for event in profile.key_averages()) / 1e6


def compare(name: str, data: Labelled, params: Params, options: argparse.Namespace) -> None:
    device, seconds = options.device, {}
    engine, plain = learner(name).fit, partial(plain_torch.fit, name)
    together = options.together or (AutoCancerSettings().gpu_together if device == "cuda" else 1)
    for side, fit, count in (("engine", engine, together), ("plain", plain, 1)):
        # Imports and kernel loading are paid once a task, not once a trial.
        trials(fit, data, count, {**params, "epochs": 1}, device)
        run = partial(trials, fit, data, count, params, device)
        whole, scores = timed(run, options.repeats, device)
        seconds[side] = whole / count
        line = f"  {side:6} {seconds[side]:7.3f} s {1 / seconds[side]:6.2f} trials/s"
        busy = f"  card busy {kernel_seconds(run) / whole:.0%}" if device == "cuda" else ""
        print(f"{line}  inner AUC {auc(data.y, scores[0]):.3f}{busy}")
    print(f"  {seconds['plain'] / seconds['engine']:.1f}x", flush=True)
    if device == "cuda":
        short = partial(trials, engine, data, 1, {**params, "epochs": CHECKED_EPOCHS})
        gap = np.abs(short("cuda") - short("cpu")).max()
        print(f"  scores differ from the CPU's by at most {gap:.1e}")
        if gap > TOLERANCE:
            raise SystemExit(f"CUDA and the CPU disagree by more than {TOLERANCE}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cohorts", type=Path, nargs="?")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--together", type=int, help="trials that the engine trains at once")
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    if options.device == "cuda" and not torch.cuda.is_available():
        parser.error(f"torch {torch.__version__} finds no CUDA GPU here.")
    torch.set_num_threads(1)
    print(torch.cuda.get_device_name() if options.device == "cuda" else "one CPU core", f"{EPOCHS} epochs")
    for cohort, name, changes in CASES:
        print(cohort if options.cohorts else f"simulated {cohort}", name, changes or "defaults")
        params = {**learner(name).defaults, **changes, "epochs": EPOCHS, "patience": EPOCHS}
        compare(name, outer_training_set(cohort, options.cohorts), params, options)


if __name__ == "__main__":
    main()
