"""The shortcuts that the five published cohorts are known to hold."""

import contextlib
import json
from dataclasses import replace

import numpy as np
import pytest

from oncosift.cohort import BELOW, Columns
from oncosift.data.fetch import fetch
from oncosift.errors import InputError
from oncosift.spec import load_spec
from oncosift.study.plan import Study
from oncosift.study.screen import screen
from tests.audit.limits import forest_auc
from tests.cohorts import published

UNPROMPTED = ("data.ignore=[]", "data.subgroups=[]", "data.demographics=[]", "data.features=['*']")


def study(name, folder, *overrides):
    return Study(load_spec(fetch(name, folder, published(f"cohorts/{name}")), overrides))


def findings(name, folder, *overrides):
    """Those of audit.json, which is written whether or not the study is stopped."""
    with contextlib.suppress(InputError):
        screen(study(name, folder, *overrides))
    return json.loads((folder / "results" / "audit.json").read_text())["findings"]


@pytest.mark.parametrize(
    ("name", "blocked", "reported"),
    [
        (
            "nsclc",
            {"Histology label", "has_matched_tumor", "stage_code"},
            {("one-class-value", "tumor_adjudicated"), ("drift", "Plasma DNA input (ng)")},
        ),
        ("lucas", {"Stage"}, set()),
        ("pancancer", {"cancer_type_label"}, set()),
        ("blume", set(), {("id-pattern", "patients")}),
        (
            "cancerseek",
            {"AJCC Stage"},
            {
                ("printed-limits", "HE4 (pg/ml)"),
                ("near-label", "CancerSEEK Test Result"),
                ("near-label", "CancerSEEK Logistic Regression Score"),
            },
        ),
    ],
)
def test_shortcuts_are_found_unprompted_and_block_no_more_once_set_aside(name, blocked, reported, tmp_path):
    found = findings(name, tmp_path, *UNPROMPTED)
    assert {column for each in found if each["blocking"] for column in each["columns"]} == blocked
    assert {(each["check"], column) for each in found for column in each["columns"]} >= reported
    assert not any(each["blocking"] for each in findings(name, tmp_path))


@pytest.mark.parametrize(
    ("name", "check", "auc"), [("cancerseek", "printed-limits", 0.993), ("blume", "id-pattern", 0.98)]
)
def test_the_auc_of_a_shortcut(name, check, auc, tmp_path):
    (finding,) = [each for each in findings(name, tmp_path) if each["check"] == check]
    assert finding["auc"] == pytest.approx(auc, abs=0.01)


def test_nsclcs_dna_input_turns_round_externally(tmp_path):
    (finding,) = [each for each in findings("nsclc", tmp_path) if "opposite" in each["message"]]
    assert finding["columns"] == ["Plasma DNA input (ng)"]


def test_harmonising_takes_the_limits_share_out_of_cancerseeks_auc(tmp_path):
    cohort = study("cancerseek", tmp_path).cohort("auto")
    values, flags = cohort.table.values, cohort.table.censored
    highest = np.where(flags == BELOW, values, -np.inf).max(axis=0)
    floored = replace(cohort, table=Columns.of(cohort.table.names, np.maximum(values, highest)))
    assert forest_auc(cohort, "as-printed") > 0.99
    # Flooring at the highest limit also flattens the markers that have a few odd ones, which costs a little.
    assert 0 < forest_auc(cohort, "harmonise") - forest_auc(floored, "harmonise") < 0.015
