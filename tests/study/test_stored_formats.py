"""What a released version stored still opens."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from oncosift import load_model
from oncosift.study import locked
from oncosift.study.reduce import reduce
from tests.studies import planned

FIXTURES = Path(__file__).parent.parent / "fixtures"

pytestmark = pytest.mark.parametrize("folder", [f"format-{n}" for n in range(1, locked.FORMAT + 1)])


def test_a_stored_model_gives_the_scores_that_it_gave(folder):
    model = load_model(FIXTURES / folder / "model")
    calls = model.calls(model.read([FIXTURES / folder / name for name in ("samples.csv", "variants.csv")]))
    expected = pd.read_csv(FIXTURES / folder / "expected_scores.csv")
    pd.testing.assert_frame_equal(calls, expected, rtol=0, atol=1e-7)


def test_a_stored_study_reduces_without_running_again(folder, tmp_path):
    copy = shutil.copytree(FIXTURES / folder, tmp_path / "study")
    reduce(planned(copy / "spec.yaml"))
    expected = pd.read_csv(copy / "expected_predictions.csv")
    pd.testing.assert_frame_equal(pd.read_csv(copy / "out/predictions.csv"), expected)
    assert "m0" in load_model(copy / "out/models/marker").panel
