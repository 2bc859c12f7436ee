"""The files that make a locked model's folder an MLflow pyfunc model, from code and so without pickle."""

import platform
from importlib.metadata import version
from typing import TYPE_CHECKING

import pandas as pd
import yaml
from pandas.api.types import is_list_like

from oncosift.errors import InputError

if TYPE_CHECKING:
    from oncosift.study.locked import LockedModel

_CODE = '''"""Lets MLflow load and serve the oncosift model in this folder."""

import mlflow

from oncosift import load_model
from oncosift.study.pyfunc import serve


class LockedModel(mlflow.pyfunc.PythonModel):
    _skip_type_hint_validation = True

    def load_context(self, context):
        self.model = load_model(context.artifacts["model"])

    def predict(self, context, model_input, params=None):
        return serve(self.model, model_input)


mlflow.models.set_model(LockedModel())
'''


def files(model_file: str) -> dict[str, bytes]:
    """Written directly, since importing MLflow would cost every final task two seconds."""
    flavor = {
        "loader_module": "mlflow.pyfunc.loaders.code_model",
        "model_code_path": "serve.py",
        "artifacts": {"model": {"path": model_file, "uri": model_file}},
        "python_version": platform.python_version(),
        "env": {"virtualenv": "python_env.yaml"},
    }
    environment = {"python": platform.python_version(), "dependencies": ["-r requirements.txt"]}
    texts = {
        "MLmodel": yaml.safe_dump(
            {"flavors": {"python_function": flavor}, "mlflow_version": version("mlflow")}
        ),
        "serve.py": _CODE,
        "python_env.yaml": yaml.safe_dump(environment),
        "requirements.txt": "# Install oncosift from its repository first: it is not on PyPI.\nmlflow\n",
    }
    return {name: text.encode() for name, text in texts.items()}


def serve(model: "LockedModel", request: object) -> pd.DataFrame:
    """Score a row per sample. A set's column holds, in each row, the list of that sample's values."""
    table = pd.DataFrame(request).reset_index(drop=True)
    key = model.layout["id"]
    if key not in table:
        table[key] = table.index.astype(str)
    sets = []
    for each in model.detector.preprocessor.sets:
        names = [rule.name for rule in each.rules if rule.name in table]
        if not names:
            sets.append(table[[key]])  # the reader names the absent markers
            continue
        lengths = table[names].map(lambda cell: len(cell) if is_list_like(cell) else -1).to_numpy()
        if (wrong := ((lengths < 0) | (lengths != lengths[:, :1])).any(axis=1)).any():
            raise InputError(
                f"Row {wrong.argmax() + 1}: {', '.join(names)} must hold lists of one length. "
                "Write [] for no variant."
            )
        sets.append(table.loc[lengths[:, 0] > 0, [key, *names]].explode(names))
        table = table.drop(columns=names)
    return model.predict(table, *sets)
