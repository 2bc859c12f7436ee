"""One whole task of each method, at its defaults, on simulated cohorts of growing size.

    python benchmarks/scale.py FOLDER [--methods auto,decancer] [--shapes 200x50,200x50+100]

A shape is samples x features, then + the mean number of variants a person, then ! if one person has 1,000.
A third of the people are cases, and five features and one gene tell them apart. FOLDER keeps the cohorts.
"""

import argparse
import re
import tempfile
from pathlib import Path

import costs
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

SHAPES = (
    "100x10,200x50,2000x50,20000x50,200x2000,200x20000,2000x2000,200x50+10,200x50+10!,200x50+100,200x50+1000"
)
MARKERS, GENES, LONG_SET = 5, 500, 1000
SPEC = """\
name: scale
output: results
data:
  id: id
  label: {column: label, positive: [1]}
  tables: [{path: samples.csv}]
"""


def write_cohort(folder: Path, shape: str) -> None:
    samples, features, variants, long = re.fullmatch(r"(\d+)x(\d+)(?:\+(\d+)(!?))?", shape).groups()
    n, rng = int(samples), np.random.default_rng(0)
    ids = np.array([f"P{number:06d}" for number in rng.permutation(n)])
    y = (rng.random(n) < 1 / 3).astype(int)
    x = rng.standard_normal((int(features), n), np.float32)
    x[:MARKERS] += 0.8 * y
    x = np.where(rng.random(x.shape, np.float32) < 0.01, np.nan, np.exp(x).round(3))
    folder.mkdir(parents=True)
    columns = {f"marker_{j}": pa.array(values, from_pandas=True) for j, values in enumerate(x)}
    csv.write_csv(pa.table({"id": ids, "label": y} | columns), folder / "samples.csv")
    if variants:
        sizes = rng.integers(0, 2 * int(variants) + 1, n).clip(max=LONG_SET)
        sizes[0] = LONG_SET if long else sizes[0]
        person = np.repeat(np.arange(n), sizes)
        first = np.r_[True, np.diff(person) > 0]
        driver = first & (rng.random(len(person)) < 0.05 + 0.4 * y[person])
        rows = {
            "id": ids[person],
            "gene": np.char.add("G", np.where(driver, 0, rng.integers(1, GENES, len(person))).astype(str)),
            "fraction": rng.beta(1.5, 150, len(person)).round(5),
            "depth": rng.integers(2000, 9000, len(person)),
        }
        pd.DataFrame(rows).to_csv(folder / "variants.csv", index=False)
    (folder / "spec.yaml").write_text(SPEC + "  sets: [{path: variants.csv, item: gene}]\n" * bool(variants))


def task(spec: Path, method: str) -> str:
    with tempfile.TemporaryDirectory() as output:
        settings = ("--set", f"methods={{{method}: {{}}}}", "--set", f"output={output}")
        cost, _ = costs.python("-m", "oncosift", "task", spec, "--index", 0, *settings)
    return f"{cost.cpu_seconds:.0f} s, {cost.peak_mb / 1024:.1f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", default="auto,autocancer,decancer")
    parser.add_argument("--shapes", default=SHAPES)
    options = parser.parse_args()
    methods = options.methods.split(",")
    print("| Shape |", " | ".join(methods), "|\n" + "|---" * (1 + len(methods)) + "|")
    for shape in options.shapes.split(","):
        spec = options.folder / shape / "spec.yaml"
        if not spec.exists():
            write_cohort(spec.parent, shape)
        print(f"| {shape} |", " | ".join(task(spec, method) for method in methods), "|", flush=True)


if __name__ == "__main__":
    main()
