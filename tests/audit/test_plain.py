"""Passing over the plain columns changes no finding."""

from dataclasses import replace

import numpy as np
import pytest

from oncosift.audit import Declared, audit
from oncosift.audit.people import People
from oncosift.audit.plain import Plain
from oncosift.cohort import Cohort, Columns


@pytest.mark.parametrize("seed", range(8))
def test_findings_are_those_of_looking_at_every_column(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(20, 100)) * 2
    y = np.arange(n) // 2 % 2
    values = rng.normal(size=(n, 40)).round(int(rng.integers(1, 5)))
    for j in range(0, 16):  # a filler or a gap in more and more of the cases
        values[(y == 1) & (rng.random(n) < (j // 2 + 1) / 8), j] = (9.5, np.nan)[j % 2]
    values[:, 16] += 50 * y
    values[(y == 0) | (rng.random(n) < 0.3), 17] = np.nan
    cohort = Cohort.of(Columns.of([f"m{j}" for j in range(40)], values), y)
    if seed % 2:
        cohort = replace(cohort, groups=(np.arange(n) // 2).astype(str))
    assert len(Plain.of(cohort, People.of(cohort)).without_a_value_in(0.4)) > 20
    findings = audit(cohort, Declared())
    monkeypatch.setattr(Plain, "of", lambda cohort, people: Plain({}, 0))
    assert findings == audit(cohort, Declared())
    assert any(each.blocking for each in findings)
