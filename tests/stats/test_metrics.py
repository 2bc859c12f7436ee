import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu
from sklearn import metrics as sk

from oncosift.stats.auc import auc
from oncosift.stats.estimates import evaluate
from oncosift.stats.metrics import point_metrics, weighted_metrics


@st.composite
def tied_scores(draw):
    rows = draw(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 8)), max_size=60))
    y, eighths = np.array([(0, draw(st.integers(0, 8))), (1, draw(st.integers(0, 8))), *rows]).T
    return y, eighths / 8


@given(tied_scores())
def test_metrics_agree_with_scikit_learn_and_scipy_under_ties(sample):
    y, score = sample
    called, half = score > 0.7, score > 0.5
    assert point_metrics(y, score, called) == pytest.approx(
        {
            "roc_auc": sk.roc_auc_score(y, score),
            "pr_auc": sk.average_precision_score(y, score),
            "accuracy": sk.accuracy_score(y, half),
            "precision": sk.precision_score(y, half, zero_division=0),
            "recall": sk.recall_score(y, half),
            "f1": sk.f1_score(y, half),
            "brier": sk.brier_score_loss(y, score),
            "sensitivity": sk.recall_score(y, called),
            "specificity": sk.recall_score(y, called, pos_label=0),
        }
    )
    cases, controls = score[y == 1], score[y == 0]
    assert auc(y, score) * len(cases) * len(controls) == pytest.approx(mannwhitneyu(cases, controls)[0])


@given(tied_scores(), st.sampled_from([0.5, 0.8, 0.9, 0.99]))
def test_points_read_off_the_roc_are_on_scikit_learns_curve(sample, specificity):
    y, score = sample
    fpr, tpr, _ = sk.roc_curve(y, score, drop_intermediate=False)
    ours = {k: v[0] for k, v in weighted_metrics(y, score, np.ones((1, len(y))), specificity).items()}
    assert ours["sensitivity_at_specificity"] == pytest.approx(tpr[fpr <= 1 - specificity + 1e-9].max())
    distance = np.hypot(1 - ours["top_left_sensitivity"], 1 - ours["top_left_specificity"])
    assert distance == pytest.approx(np.hypot(1 - tpr, fpr).min())


@given(tied_scores())
def test_a_weight_is_that_many_copies(sample):
    y, score = sample
    copies = np.concatenate([[1, 2], np.arange(len(y) - 2) % 3])
    weighted = weighted_metrics(y, score, copies[None].astype(float), 0.8)
    repeated = weighted_metrics(y.repeat(copies), score.repeat(copies), np.ones((1, copies.sum())), 0.8)
    assert all(weighted[name] == pytest.approx(repeated[name]) for name in weighted)


@given(tied_scores())
def test_every_interval_holds_its_value_and_has_width(sample):
    y, score = sample
    block = evaluate(y, score, score > 0.6, np.arange(len(y)) // 2, 0.9)
    json.dumps(block, allow_nan=False)
    for section in ("metrics", "pooled", "read_off"):
        for name, each in block[section].items():
            if each["value"] is not None:
                assert 0 <= each["low"] <= each["value"] <= each["high"] <= 1, name
                assert each["low"] < each["high"], name


@pytest.mark.parametrize("label", [0, 1])
def test_one_class_gives_only_what_it_can(label):
    y, score = np.array([label] * 9 + [-1]), np.linspace(0, 1, 10)
    block = evaluate(y, score, score > 0.5, np.arange(10), 0.9)
    json.dumps(block, allow_nan=False)
    assert block["samples"] == 9
    assert block["metrics"]["roc_auc"]["value"] is None
    assert block["metrics"]["sensitivity" if label else "specificity"]["of"] == 9
    assert "roc_auc" not in point_metrics(y, score, score > 0.5)
