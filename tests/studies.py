"""Small studies on disk, and ways to run them."""

import subprocess
import sys
import time

import numpy as np
import pandas as pd
import yaml

from oncosift.spec import load_spec
from oncosift.study.plan import plan
from oncosift.study.task import run_task

CHEAP = {"kind": "baseline", "learner": "logistic", "trials": 3}
COMMAND = [sys.executable, "-m", "oncosift"]


def samples(n=60, seed=0, prefix="P"):
    rng = np.random.default_rng(seed)
    case = rng.permutation(n) < n // 2
    table = pd.DataFrame(
        {"id": [f"{prefix}{k:04d}" for k in range(n)], "dx": np.where(case, "cancer", "healthy")}
    )
    for j in range(6):
        table[f"m{j}"] = (rng.normal(size=n) + 1.5 * case * (j < 3)).round(4)
    return table


def variants(table, seed=0):
    rng = np.random.default_rng(seed)
    ids = np.repeat(table["id"].to_numpy(), rng.poisson(2, len(table)))
    genes = rng.choice(["TP53", "KRAS", "EGFR", "ALK"], len(ids))
    return pd.DataFrame({"id": ids, "gene": genes, "vaf": rng.random(len(ids)).round(4)})


def write_study(folder, table=None, sets=None, data=None, **changes):
    """The path of a three-fold study of one cheap method, without MLflow."""
    folder.mkdir(parents=True, exist_ok=True)
    (samples() if table is None else table).to_csv(folder / "samples.csv", index=False)
    block = {
        "id": "id",
        "label": {"column": "dx", "positive": ["cancer"]},
        "tables": [{"path": "samples.csv"}],
    }
    if sets is not None:
        sets.to_csv(folder / "variants.csv", index=False)
        block["sets"] = [{"path": "variants.csv", "item": "gene"}]
    spec = {"name": "test", "output": "out", "data": block | (data or {}), "validation": {"folds": 3}}
    spec |= {"methods": {"cheap": CHEAP}, "tracking": {"uri": "off"}} | changes
    (folder / "spec.yaml").write_text(yaml.safe_dump(spec, sort_keys=False))
    return folder / "spec.yaml"


def planned(path, *overrides):
    return plan(load_spec(path, overrides))


def finish(study, tasks=None):
    """Run tasks in this process."""
    for task in study.tasks if tasks is None else tasks:
        run_task(study, task, lambda *_: None)
    return study


def oncosift(*arguments, code=0, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == code, done.stderr
    assert code == 1 or "Traceback" not in done.stderr
    return done


def until(condition):
    for _ in range(30_000):
        if condition():
            return
        time.sleep(0.005)
    raise AssertionError("it never happened")
