"""Simulated cohorts, and the way to the published ones."""

import os
from pathlib import Path

import numpy as np
import pytest

from oncosift.cohort import Cohort, Columns, SampleSet
from oncosift.preprocess import Preprocessor
from oncosift.seeds import Seed


def published(relative):
    """A path under ONCOSIFT_TEST_DATA, the folder that holds cohorts/, formats/ and genesets/."""
    root = os.environ.get("ONCOSIFT_TEST_DATA")
    if not root or not Path(root, relative).exists():
        pytest.skip(f"{relative} is not ours to distribute; set ONCOSIFT_TEST_DATA to a folder that holds it")
    return Path(root, relative).resolve()


def simulate(n=120, planted=3, noise=12, effect=1.2, cases=0.5, variants=False, seed=0):
    """Columns marker0… are shifted in cases and noise0… are not. With variants, gene G00 marks cases."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) < round(cases * n)).astype(int)
    values = rng.normal(size=(n, planted + noise))
    values[:, :planted] += effect * y[:, None]
    names = [f"marker{j}" for j in range(planted)] + [f"noise{j}" for j in range(noise)]
    sets = ()
    if variants:
        sizes = rng.poisson(2.5, n)
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        genes = rng.integers(1, 12, offsets[-1])
        genes[offsets[:-1][(sizes > 0) & (rng.random(n) < np.where(y == 1, 0.6, 0.05))]] = 0
        rows = np.column_stack([genes, rng.random(len(genes))])
        levels = {"gene": tuple(f"G{k:02d}" for k in range(12))}
        sets = (SampleSet(Columns.of(["gene", "vaf"], rows, levels), offsets, "gene"),)
    return Cohort.of(Columns.of(names, values), y, sets)


def labelled(cohort):
    return Preprocessor.fit(cohort).labelled(cohort, Seed(0))
