"""A synthetic cohort with planted markers in two tables and a mutation set."""

import io
from pathlib import Path

import numpy as np
import pandas as pd

from oncosift import storage
from oncosift.seeds import Seed
from oncosift.spec import Spec
from oncosift.study.result import FINAL

PEOPLE, PROTEINS, FRAGMENTS, GENES = 300, 30, 20, 40
# Each planted marker's shift in an average case, in standard deviations.
SHIFTS = {"protein_07": 1.0, "protein_19": -0.9, "fragment_04": 0.9, "fragment_13": -0.9}
DRIVER = "GENE_01"
PLANTED = (*SHIFTS, "gene")
STAGES = {"I": 0.75, "II": 1.0, "III": 1.25}

SPEC = f"""\
# A SYNTHETIC cohort: no row is a real person. Planted markers: {", ".join(SHIFTS)},
# and mutations of {DRIVER} in the column gene. Everything else is noise.
name: synthetic demo
output: results
data:
  id: sample
  label: {{column: diagnosis, positive: [cancer]}}
  tables:
    - path: synthetic_proteins.csv
    - path: synthetic_fragments.csv
  sets:
    - {{path: synthetic_variants.csv, item: gene}}
  subgroups: [stage]
  demographics: [age, sex]
validation:
  folds: 3
  stratify: [stage]
methods:
  auto: {{}}
  autocancer: {{trials: 30}}
"""


def synthetic_tables() -> dict[str, pd.DataFrame]:
    rng = (Seed(0) / "demo").rng()
    ids = np.array([f"SYN{number:04d}" for number in range(1, PEOPLE + 1)])
    case = rng.permutation(PEOPLE) < 0.45 * PEOPLE
    stage = np.where(case, rng.choice(list(STAGES), PEOPLE), "")
    burden = np.array([STAGES.get(each, 0.0) for each in stage])

    def markers(kind: str, count: int) -> pd.DataFrame:
        names = [f"{kind}_{number:02d}" for number in range(1, count + 1)]
        shared = 0.3 * rng.normal(size=(PEOPLE, 1))
        shifts = np.outer(burden, [SHIFTS.get(name, 0.0) for name in names])
        return pd.DataFrame(shared + rng.normal(size=(PEOPLE, count)) + shifts, columns=names)

    people = pd.DataFrame({"sample": ids, "diagnosis": np.where(case, "cancer", "healthy"), "stage": stage})
    people = people.assign(age=rng.integers(45, 80, PEOPLE), sex=rng.choice(["female", "male"], PEOPLE))
    proteins = np.exp(3 + 0.6 * markers("protein", PROTEINS)).round(2)
    proteins = proteins.mask(rng.random(proteins.shape) < 0.01)
    fragments = (0.2 + 0.02 * markers("fragment", FRAGMENTS)).round(5)

    passengers = np.repeat(ids, rng.poisson(2.0, PEOPLE))
    carriers = ids[rng.random(PEOPLE) < np.where(case, 0.55 * burden, 0.04)]
    genes = [f"GENE_{number:02d}" for number in rng.integers(2, GENES + 1, len(passengers))]
    variants = pd.DataFrame({"sample": [*passengers, *carriers], "gene": genes + [DRIVER] * len(carriers)})
    variants["allele_fraction"] = rng.beta(1.5, 150, len(variants)).round(5)
    variants["depth"] = rng.integers(2000, 9000, len(variants))
    return {
        "synthetic_proteins.csv": people.join(proteins),
        "synthetic_fragments.csv": people[["sample"]].join(fragments),
        "synthetic_variants.csv": variants.sort_values("sample", kind="stable"),
    }


def write_demo(folder: Path) -> Path:
    """Write the files that are not there yet, so that a user's edits stay, and return the spec's path."""
    files = {name: table.to_csv(index=False) for name, table in synthetic_tables().items()} | {
        "spec.yaml": SPEC
    }
    store = storage.open_store(str(folder))
    for name, text in files.items():
        if store.read(name) is None:
            store.write(name, text.encode())
    return folder / "spec.yaml"


def recovery(spec: Spec) -> str:
    """How many of the planted markers each locked model reads."""
    panels = pd.read_csv(io.BytesIO(storage.read_input(storage.join(spec.output, "panels.csv"))), dtype=str)
    lines = [f"This cohort is synthetic. Planted markers: {', '.join(PLANTED)} ({DRIVER})."]
    for name, rows in panels[panels["fold"] == FINAL].groupby("method", sort=False):
        panel = set(rows["feature"])
        missed = [marker for marker in PLANTED if marker not in panel]
        found = f"{len(PLANTED) - len(missed)} of {len(PLANTED)}"
        lines.append(
            f"{name} found {found} in a panel of {len(panel)}"
            + f"; missed {', '.join(missed)}" * bool(missed)
        )
    return "\n".join(lines)
