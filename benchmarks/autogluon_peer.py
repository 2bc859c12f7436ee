"""AutoGluon on the five published cohorts' fixed folds, with every feature.

It runs in an environment of its own and does not import oncosift:

    python autogluon_peer.py COHORTS_DIR > autogluon.json

Default preset without the fastai model, 5-fold bagging, at most 60 s an outer fold, 2 cores.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from autogluon.tabular import TabularPredictor, __version__
from sklearn.metrics import roc_auc_score


def lucas(root: Path) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(root / "lucas/frag_mutation_clinic.csv", index_col="Patient").iloc[:, 1:]
    return table.drop(columns=["id", "Type", "Stage"]), table["Type"] == "cancer"


def pancancer(root: Path) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(root / "pancancer/pancancer_dataset.csv", index_col="Patient")
    return table.drop(columns=["cancer_type_label", "label"]), table["label"] == 1


def blume(root: Path) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(root / "blume/SP339-imputed_data.csv", index_col="patients")
    return table.drop(columns=["spion", "classification"]), table["classification"] == "Early"


def nsclc(root: Path) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(root / "nsclc/discovery_samples.csv", index_col="patientID")
    variants = pd.read_csv(root / "nsclc/discovery_variants.csv", index_col="patientID")
    variants = variants.drop(columns=["gene", "has_matched_tumor", "tumor_adjudicated"])
    pooled = pd.get_dummies(variants, dtype=float).groupby(level=0).agg(["mean", "max"])
    pooled.columns = [" ".join(pair) for pair in pooled.columns]
    features = table.drop(columns=["split_info", "Histology label", "label", "stage_code"])
    return features.join(pooled).fillna(0), table["label"] == 1


def cancerseek(root: Path) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(root / "cancerseek/table6.csv", index_col="Sample ID #", dtype=str)
    cells = table.iloc[:, 3:42]
    values = cells.replace(r"[*,]", "", regex=True).astype(float)
    stars = cells.apply(lambda column: column.str.count(r"\*"))
    floor, ceiling = values.where(stars == 1).max(), values.where(stars == 2).min()
    harmonised = values.clip(floor.fillna(-np.inf), ceiling.fillna(np.inf), axis=1)
    return harmonised, table["Tumor type"] != "Normal"


def fold_auc(features: pd.DataFrame, label: pd.Series, test: np.ndarray) -> float:
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor("is_case", eval_metric="roc_auc", path=folder, verbosity=0)
        predictor.fit(
            features[~test].assign(is_case=label[~test].astype(int)),
            num_bag_folds=5,
            time_limit=60,
            num_cpus=2,
            excluded_model_types=["FASTAI"],
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )
        return float(roc_auc_score(label[test], predictor.predict_proba(features[test])[1]))


def main(root: Path) -> None:
    cohorts = {}
    for read in (lucas, pancancer, blume, nsclc, cancerseek):
        features, label = read(root)
        folds = pd.read_csv(root / read.__name__ / "folds.csv", index_col="sample")["fold"]
        fold_of = folds[features.index].to_numpy()
        wall, cpu = time.perf_counter(), time.process_time()
        aucs = [fold_auc(features, label, fold_of == fold) for fold in np.unique(fold_of)]
        cohorts[read.__name__] = {
            "auc": float(np.mean(aucs)),
            "folds": len(aucs),
            "seconds": time.perf_counter() - wall,
            "cpu_seconds": time.process_time() - cpu,
        }
        print(read.__name__, cohorts[read.__name__], file=sys.stderr, flush=True)
    json.dump({"version": __version__, "cohorts": cohorts}, sys.stdout, indent=1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
