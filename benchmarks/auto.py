"""auto against AutoGluon on the five published cohorts' fixed folds, one after the other on 2 cores.

    python benchmarks/auto.py COHORTS_DIR OUT_DIR --peer-python PYTHON_WITH_AUTOGLUON

COHORTS_DIR holds one folder per cohort, as `oncosift fetch` writes them. auto's time is the whole of
`oncosift run`: beside the 30 outer folds it has the audit, five final models, MLflow and the reports.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

COHORTS = ("lucas", "pancancer", "blume", "nsclc", "cancerseek")
CORES = 2
ONCOSIFT = [sys.executable, "-m", "oncosift"]


def peer(python: str, cohorts: Path, result: Path) -> Path:
    script = Path(__file__).with_name("autogluon_peer.py")
    result.write_bytes(subprocess.run([python, script, cohorts], check=True, stdout=subprocess.PIPE).stdout)
    return result


def ours(name: str, cohorts: Path, folder: Path) -> dict[str, float]:
    subprocess.run(
        [*ONCOSIFT, "fetch", name, "--from", cohorts, "--out", folder], check=True, stdout=sys.stderr
    )
    start = time.perf_counter()
    subprocess.run([*ONCOSIFT, "run", folder / "spec.yaml"], check=True, stdout=sys.stderr)
    seconds = time.perf_counter() - start

    predictions = pd.read_csv(folder / "results/predictions.csv", dtype={"fold": str})
    aucs = predictions.groupby("fold").apply(lambda fold: roc_auc_score(fold["label"], fold["score"]))
    sizes = pd.read_csv(folder / "results/panels.csv", dtype={"fold": str})["fold"].value_counts()
    return {
        "auc": aucs.drop("external", errors="ignore").mean(),
        "external_auc": aucs.get("external"),
        "mean_panel": sizes.mean(),
        "largest_panel": sizes.max(),
        "seconds": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cohorts", type=Path)
    parser.add_argument("out", type=Path, help="a new folder: a finished study would not run again")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--peer-python", help="the interpreter of an environment that has AutoGluon")
    source.add_argument("--peer-result", type=Path, help="the autogluon.json of an earlier run")
    arguments = parser.parse_args()
    if any((arguments.out / name).exists() for name in COHORTS):
        parser.error(f"{arguments.out} holds an earlier run. Name a new folder.")
    arguments.out.mkdir(parents=True, exist_ok=True)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])

    table = pd.DataFrame({name: ours(name, arguments.cohorts, arguments.out / name) for name in COHORTS})
    table = table.T.astype(float)
    table.to_csv(arguments.out / "auto.csv")
    result = arguments.peer_result or peer(
        arguments.peer_python, arguments.cohorts, arguments.out / "autogluon.json"
    )
    theirs = pd.DataFrame(json.loads(result.read_text())["cohorts"]).T
    table = table.assign(autogluon_auc=theirs["auc"], autogluon_seconds=theirs["seconds"])
    print(table.round(3).to_string())
    print(f"Mean AUC: {table['auc'].mean():.4f}, AutoGluon {table['autogluon_auc'].mean():.4f}")
    print(f"Worst cohort against AutoGluon: {(table['auc'] - table['autogluon_auc']).min():+.4f}")
    print(f"Seconds: {table['seconds'].sum():.0f}, AutoGluon {table['autogluon_seconds'].sum():.0f}")


if __name__ == "__main__":
    main()
