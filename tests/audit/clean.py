"""Cohorts with real markers and every awkward trait of real data, but no shortcut."""

import numpy as np

from oncosift.audit import Declared
from oncosift.cohort import ABOVE, BELOW, Cohort, Columns, SampleSet


def clean_study(seed):
    """A cohort, what is declared of it, and an external cohort from the same population."""
    rng = np.random.default_rng([seed, 0])
    n, share = int(np.exp(rng.uniform(np.log(60), np.log(900)))), rng.uniform(0.12, 0.8)
    cohort, plates = _draw(seed, n, share, np.random.default_rng([seed, 2]))
    external, _ = _draw(seed, n // 2, rng.uniform(0.25, 0.7), np.random.default_rng([seed, 3]))
    declared = Declared(demographics=cohort.table.select(["age", "sex"]), batch=("plate", plates.astype(str)))
    return cohort, declared, external


def _draw(seed, people, share, rng):
    design = np.random.default_rng([seed, 1])
    y = rng.permutation(np.arange(people) < share * people).astype(np.int8)
    person = np.repeat(np.arange(people), rng.integers(1, design.choice([2, 2, 4]), people))
    plate_count = design.integers(2, 12)
    plates = rng.integers(plate_count, size=people)[person]
    width = design.integers(12, 120)
    effects = np.pad(design.uniform(-2.5, 2.5, 8), (0, width - 8))
    level = rng.normal(size=(people, width)) + 0.5 * rng.normal(size=(people, 1)) + effects * y[:, None]
    values = np.exp(level[person] + 0.1 * rng.normal(size=(len(person), width)))
    values[:, 6::7] = values[:, 6::7].round(1)
    flags = np.zeros(values.shape, np.int8)
    for j in range(0, width, 3):
        side = design.choice([BELOW, ABOVE])
        limit = np.exp(side * design.uniform(0, 1.5, plate_count))[plates]
        beyond = side * values[:, j] > side * limit
        values[beyond, j], flags[beyond, j] = limit[beyond], side
    empty = (rng.random((people, width)) < design.choice([0, 0.02, 0.3], width))[person]
    values[empty], flags[empty] = np.nan, 0

    def codes(count):
        return rng.choice(count, people, p=design.dirichlet(np.ones(count)))

    others = {
        "age": rng.normal(62, 9, people).round(),
        "sex": codes(2),
        "race": codes(6),
        "postcode": codes(40),
        "count": rng.poisson(1.5, people),
        "zero-inflated": rng.exponential(size=people) * (rng.random(people) < 0.2 + 0.4 * y),
        **{f"flag{j}": rng.random(people) < design.uniform(0.02, 0.5) for j in range(design.integers(20))},
    }
    levels = {name: _levels(count) for name, count in {"sex": 2, "race": 6, "postcode": 40}.items()}
    table = Columns(
        (*(f"p{j}" for j in range(width)), *others),
        np.hstack([values, np.column_stack(list(others.values()))[person]]),
        np.pad(flags, [(0, 0), (0, len(others))]),
        levels,
    )
    sets = (_variants(y[person], design, rng),) if design.random() < 0.5 else ()
    form = design.choice(["S{:05d}", "{:x}", "LAB-{}-A"])
    ids = np.array([form.format(number) for number in rng.choice(10**5, len(person), replace=False)])
    return Cohort(ids, y[person], person.astype(str), y[person].astype(str), table, sets), plates


def _variants(y, design, rng):
    """Cases have more variants, and they alone have the first gene."""
    sizes = rng.poisson(1 + design.uniform(0, 12) * y)
    in_case = np.repeat(y, sizes)
    rows = len(in_case)
    vaf = np.where(rng.random(rows) < 0.1, np.nan, rng.beta(1 + in_case, 30))
    values = np.column_stack(
        [rng.integers(1 - in_case, 15), rng.integers(22, size=rows), rng.random(rows) < 0.1, vaf]
    )
    levels = {"gene": _levels(15), "chromosome": _levels(22)}
    columns = Columns.of(["gene", "chromosome", "hotspot", "vaf"], values, levels)
    return SampleSet(columns, np.concatenate([[0], sizes.cumsum()]), "gene")


def _levels(count):
    return tuple(f"L{k:02d}" for k in range(count))
