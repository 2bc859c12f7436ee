from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oncosift.audit import identical_samples
from oncosift.cohort import BELOW, Cohort, Columns
from tests.audit.edits import found
from tests.cohorts import simulate

N = 300


def table(values):
    return Cohort.of(
        Columns.of([f"c{j}" for j in range(values.shape[1])], values), np.arange(len(values)) % 2
    )


def groups(cohort):
    return [rows.tolist() for rows in identical_samples(cohort)]


@given(st.lists(st.integers(0, 59), max_size=80), st.booleans())
def test_copies_are_grouped(copied, variants):
    rows = np.array([*range(60), *copied])
    cohort = simulate(60, planted=2, noise=1, variants=variants).take(rows)
    assert groups(cohort) == [np.flatnonzero(rows == row).tolist() for row in sorted(set(copied))]


def test_the_order_of_a_set_does_not_matter_but_its_content_does():
    cohort = simulate(variants=True)
    sample = np.diff(cohort.sets[0].offsets).argmax()
    cohort = cohort.take(np.append(np.arange(120), sample))
    last = cohort.sets[0].columns.values[cohort.sets[0].offsets[-2] :]
    last[:] = last[::-1].copy()
    assert groups(cohort) == groups(cohort.select(["gene", "vaf"])) == [[sample, 120]]
    last[0, 1] += 0.1
    assert not groups(cohort.select(["gene", "vaf"]))
    assert groups(cohort) == [[sample, 120]]  # its fifteen markers still give it away


def test_genotypes_identify_a_sample():
    values = np.random.default_rng(0).binomial(2, 0.3, (N, 400))
    assert groups(table(values[[*range(N), 7]])) == [[7, N]]


@pytest.mark.parametrize("kind", ["sex and age", "missing", "censored", "no mutation", "symptoms"])
def test_people_who_share_little_are_not_joined(kind):
    rng = np.random.default_rng(0)
    blank = np.arange(N)[:, None] < 30
    markers = {
        "sex and age": np.empty((N, 0)),
        "missing": np.where(blank, np.nan, rng.random((N, 50))),
        "censored": np.where(blank, 0.0, rng.random((N, 50))),
        "no mutation": (rng.random((N, 300)) < 0.2) & ~blank,
        "symptoms": (rng.random((N, 1)) < 0.5) ^ (rng.random((N, 60)) < 0.02),
    }[kind]
    cohort = table(np.column_stack([rng.integers(2, size=N), rng.integers(50, 70, N), markers]))
    if kind == "censored":
        cohort.table.censored[:30, 2:] = BELOW
    assert not groups(cohort)


def test_the_finding_counts_and_names_nobody():
    cohort = simulate().take(np.array([*range(120), 3, 3, 9]))
    cohort.y[-1] ^= 1
    cohort = replace(cohort, ids=np.array([f"secret{k}" for k in range(123)]))
    (finding,) = found(cohort, "duplicates")
    assert finding.message.startswith("5 samples")
    assert "groups: 2; with both a case and a control: 1" in finding.message
    assert "secret" not in finding.message
    assert not finding.blocking
