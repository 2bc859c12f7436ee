"""The locked model: a folder of JSON and plain arrays that scores new samples."""

import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from oncosift import storage
from oncosift.cohort import Cohort
from oncosift.data.new_samples import read_new_samples, samples_from_frames
from oncosift.errors import InputError
from oncosift.methods.detector import Detector
from oncosift.study import pyfunc
from oncosift.study.latest import shown
from oncosift.study.records import checksum, readable_json
from oncosift.study.reference import Reference

FORMAT = 1
MODEL, ARRAYS = "model.json", "arrays.npz"
NAMED_MODELS = 3


@dataclass(frozen=True)
class LockedModel:
    """``layout`` says how the training files were laid out, and which panel column came from which."""

    detector: Detector
    layout: dict[str, Any]
    reference: Reference

    @classmethod
    def of(cls, detector: Detector, layout: dict[str, Any], training: Cohort) -> "LockedModel":
        return cls(detector, layout, Reference.of(detector.preprocessor, training))

    @property
    def panel(self) -> list[str]:
        return self.detector.panel

    def read(self, files: Sequence[Any]) -> Cohort:
        return read_new_samples(self.layout, [str(file) for file in files])

    def predict(self, table: pd.DataFrame, *sets: pd.DataFrame) -> pd.DataFrame:
        """``sample, score, called`` for a table with a row per sample, and the panel's sets if it has any."""
        return self.calls(samples_from_frames(self.layout, table, sets))

    def calls(self, cohort: Cohort) -> pd.DataFrame:
        scores = self.detector.score(cohort)
        called = (scores > self.detector.threshold).astype(int)
        return pd.DataFrame({"sample": cohort.ids, "score": scores, "called": called})

    def files(self) -> dict[str, bytes]:
        detector, arrays = self.detector.stored()
        packed = io.BytesIO()
        np.savez_compressed(packed, allow_pickle=False, **arrays)
        stored = {
            "format": FORMAT,
            "written_by": f"oncosift {version('oncosift')}",
            "panel": self.panel,
            "detector": detector,
            "layout": self.layout,
            "reference": asdict(self.reference),
            "arrays_sha256": checksum(packed.getvalue()),
        }
        return {MODEL: readable_json(stored), ARRAYS: packed.getvalue(), **pyfunc.files(MODEL)}


def load_model(location: Any) -> LockedModel:
    """Open a local or ``s3://`` folder such as ``OUTPUT/models/auto``."""
    folder = str(location).removesuffix(f"/{MODEL}")
    store = storage.open_store(folder)
    content = store.read(MODEL)
    if content is None:
        models = [name.removesuffix(f"/{MODEL}") for name in shown(store) if name.endswith(f"/{MODEL}")]
        choice = " or ".join(storage.join(folder, name) for name in models[:NAMED_MODELS])
        advice = f"Name {choice}" if choice else "Name a study's models/METHOD folder"
        raise InputError(f"{folder} holds no {MODEL}. {advice}.")
    again = "Copy the folder again, or run `oncosift reduce` on its study."
    try:
        stored = json.loads(content)
        if stored["format"] > FORMAT:
            raise InputError(
                f"{folder} has model format {stored['format']}; this release reads {FORMAT}. Upgrade it."
            )
        packed = store.read(ARRAYS) or b""
        if checksum(packed) != stored["arrays_sha256"]:
            raise InputError(f"{folder}: {ARRAYS} is absent, damaged or from another model. {again}")
        detector = Detector.restore(stored["detector"], dict(np.load(io.BytesIO(packed), allow_pickle=False)))
        return LockedModel(detector, stored["layout"], Reference(**stored["reference"]))
    except InputError:
        raise
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: {MODEL} is damaged ({error!r}). {again}") from None
