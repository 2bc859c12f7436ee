"""The cohorts of the AutoCancer and DEcancer papers: their files, and what is derived from them."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

AUTOCANCER = "ElaineLIU-920/AutoCancer/a4c88132ab3e751564907153ffda9ab8457fe77a"
DECANCER = "Oxford-Cancer-Analytics/DEcancer-manuscript/a530741f478602d7e1f4c9a5e80b24df7aa0be56"
TERMS = {
    AUTOCANCER: "Its authors allow research use only and reserve all rights.",
    DECANCER: "Its authors state no licence, so do not redistribute it.",
}


@dataclass(frozen=True)
class Published:
    """``files`` gives each file's SHA-256. Folds are dealt on the ``label`` of the table ``roster``."""

    commit: str
    folder: str
    files: Mapping[str, str]
    roster: str
    id: str
    label: str
    folds: int = 5
    derive: Callable[[Mapping[str, bytes]], dict[str, bytes]] = lambda files: {}


def flatten_nsclc(pickles: Mapping[str, bytes]) -> dict[str, bytes]:
    """The verified pickles as CSV: one-hot vectors become codes, and a gene's name replaces its vector."""
    tables = {}
    for part, split in ("discovery", "train"), ("external", "test"):
        samples, variants = (pd.read_pickle(io.BytesIO(pickles[f"x_{d}_{split}.pkl"])) for d in ("1d", "2d"))
        samples["stage_code"] = samples.pop("stage_label").map(np.argmax)
        variants = variants.drop(columns="Gene")
        for column in variants:
            if np.ndim(variants[column].iloc[0]):
                variants[column] = [f"c{np.argmax(vector)}" for vector in variants[column]]
        for kind, table in ("samples", samples), ("variants", variants):
            tables[f"{part}_{kind}.csv"] = table.to_csv(lineterminator="\n").encode()
    return tables


def beyond_depleted_plasma(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Each nanoparticle's table without the proteins that depleted plasma (DP) also shows."""
    tables = {
        name.partition("-")[0]: pd.read_csv(io.BytesIO(file), dtype=str) for name, file in files.items()
    }
    in_plasma = tables.pop("DP").columns.drop(["spion", "classification", "patients"])
    return {
        f"{name}-beyond-DP.csv": _csv(table.drop(columns=in_plasma, errors="ignore"))
        for name, table in tables.items()
    }


def derive_blume(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Also each person's site, which the id's first three digits give."""
    sites = pd.read_csv(io.BytesIO(files["SP339-imputed_data.csv"]), usecols=["patients"], dtype=str)
    sites["site"] = "site " + sites["patients"].str[:3]
    return beyond_depleted_plasma(files) | {"sites.csv": _csv(sites)}


def _csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False, lineterminator="\n").encode()


COHORTS = {
    "nsclc": Published(
        AUTOCANCER,
        "dataset/NSCLC_cohort",
        {
            "x_1d_test.pkl": "fa542c91a1d6ea3bd7251648785286046c9c459b7d4ee900cb01bae443e3aa51",
            "x_1d_train.pkl": "ffb042ad1bd3dc284182d320b84b7eed7a1a3a82ddafc8fd915fc6c9b5070a28",
            "x_2d_test.pkl": "24fe65bb416ca0b3e65ddc91014f57ab34e1898c53fd22b157e854b08eaaa3ca",
            "x_2d_train.pkl": "a650ccb1bd06b369023a1859971b4ba332bb69703338b42f91bb7287c04b1cab",
        },
        roster="discovery_samples.csv",
        id="patientID",
        derive=flatten_nsclc,
        label="label",
    ),
    "lucas": Published(
        AUTOCANCER,
        "dataset/LUCAS_cohort",
        {
            "frag_mutation_clinic.csv": "50fe70c6bf0b020eed1ed159350802c7f08fd6434a692ea81273967217d8c07c",
        },
        roster="frag_mutation_clinic.csv",
        id="Patient",
        label="Type",
    ),
    "pancancer": Published(
        AUTOCANCER,
        "dataset/pan-cancer_datast",
        {
            "pancancer_dataset.csv": "83b55ba9036a5799e475ee46086beabc6b466781eb449643bb83ae0446bc6303",
        },
        roster="pancancer_dataset.csv",
        id="Patient",
        label="label",
        folds=10,
    ),
    "cancerseek": Published(
        DECANCER,
        "cancerseek_data",
        {
            "table4.csv": "2e0b9e87e0c4dfff489f9eed7444f7c881541bcea9b1d3700dd66fd3d1437979",
            "table5.csv": "662770a05edb39f6a25626ba16b90739bb1d3d4e3a9b1e58cfbe4ea368e8311b",
            "table6.csv": "172fdabb9d0fdf24d4ea99807fadc9e73698521978a80fbe925ce4e6da56dc3b",
        },
        roster="table6.csv",
        id="Sample ID #",
        label="Tumor type",
    ),
    "blume": Published(
        DECANCER,
        "perseus_imputation",
        {
            "DP-imputed_data.csv": "cb493ee023560fd8be949b913b8f29e6669c7c2250337fa381186a6440fe2d7a",
            "SP003-imputed_data.csv": "8aec386dfe695d42d4cef6d8b35420b2adb72666f8bf0430f6df7b17e4ede9be",
            "SP006-imputed_data.csv": "1a94762bc25d3266fd298d2c7531623f34f8c0daccc11da12efad67f64050e86",
            "SP007-imputed_data.csv": "96968cdd738c2cd148fedffa0a2bb8bf4e54a487b29f9cf0e199d46f3b9a6034",
            "SP333-imputed_data.csv": "6bc82768177b7b4b3a2ad565a4e9b898d092f5e5c7f319b7d79b7ae930c5068f",
            "SP339-imputed_data.csv": "8aa1a8259da1895da28f824edbe54474651b2129340971ec11d1a6225cd6a008",
        },
        roster="SP339-imputed_data.csv",
        id="patients",
        derive=derive_blume,
        label="classification",
    ),
}
