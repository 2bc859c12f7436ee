"""Getting a published cohort, verified, with its folds and spec."""

import hashlib
import http.client
import io
import logging
import urllib.error
import urllib.request
from importlib import resources
from pathlib import Path

import pandas as pd

from oncosift import storage
from oncosift.data.published import COHORTS, TERMS, Published
from oncosift.errors import InputError, ServiceError, suggest

log = logging.getLogger(__name__)

HOST = "https://raw.githubusercontent.com"
FOLD_SEED = 2027


def fetch(name: str, out: Path, source: Path | None = None) -> Path:
    """Write the cohort's files, folds and spec into ``out``, from ``source`` or the web. Returns the spec."""
    if name not in COHORTS:
        raise InputError(
            f"Unknown cohort {name!r}.{suggest(name, COHORTS)} Choose from: {', '.join(COHORTS)}."
        )
    cohort = COHORTS[name]
    files = {}
    for file in cohort.files:
        files[file] = _verified(name, file, out, source)
        storage.write_output(str(out / file), files[file])
    derived = cohort.derive(files)
    derived["folds.csv"] = _folds(cohort, (files | derived)[cohort.roster])
    derived["spec.yaml"] = resources.files(__package__).joinpath("specs", f"{name}.yaml").read_bytes()
    for file, content in derived.items():
        if not (out / file).exists():
            storage.write_output(str(out / file), content)
        elif (out / file).read_bytes() != content:
            log.warning("Kept your %s. Delete it and fetch again for the original.", out / file)
    log.info("Fetched %s. %s", name, TERMS[cohort.commit])
    return out / "spec.yaml"


def _verified(name: str, file: str, out: Path, source: Path | None) -> bytes:
    cohort = COHORTS[name]
    if (out / file).is_file():
        origin, fix = str(out / file), "Move it away and fetch again."
    elif source:
        folders = [name, ".", f"cohorts/{name}", cohort.folder]
        found = [path for folder in folders if (path := source / folder / file).is_file()]
        if not found:
            raise InputError(
                f"{source} does not hold {file}. Give --from the cohort's folder, its parent, or a checkout "
                f"of github.com/{cohort.commit.rpartition('/')[0]}."
            )
        origin, fix = str(found[0]), f"Take it from commit {cohort.commit.rpartition('/')[2]}."
    else:
        origin, fix = f"{HOST}/{cohort.commit}/{cohort.folder}/{file}", "Use --from with a checkout."
    content = _download(origin) if origin.startswith(HOST) else storage.read_input(origin)
    if hashlib.sha256(content).hexdigest() != cohort.files[file]:
        raise InputError(
            f"{origin} is not the published file: its SHA-256 differs, so it was not opened. {fix}"
        )
    return content


def _download(url: str) -> bytes:
    log.info("Downloading %s", url)
    try:
        with urllib.request.urlopen(url, timeout=30) as response:
            return response.read()
    except (OSError, http.client.HTTPException) as error:
        gone = isinstance(error, urllib.error.HTTPError) and error.code in (404, 410)
        raise (InputError if gone else ServiceError)(
            f"Could not download {url} ({error}). Without the network, give --from a folder that holds it."
        ) from None


def _folds(cohort: Published, roster: bytes) -> bytes:
    from sklearn.model_selection import StratifiedKFold  # takes a second to import

    table = pd.read_csv(io.BytesIO(roster), usecols=[cohort.id, cohort.label], dtype=str)
    folds = pd.DataFrame({"sample": table[cohort.id], "fold": 0})
    splitter = StratifiedKFold(cohort.folds, shuffle=True, random_state=FOLD_SEED)
    for fold, (_, held_out) in enumerate(splitter.split(table, table[cohort.label])):
        folds.loc[held_out, "fold"] = fold
    return folds.to_csv(index=False, lineterminator="\n").encode()
