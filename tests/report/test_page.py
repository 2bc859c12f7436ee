import copy
import csv
import io
import json
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from sklearn.metrics import roc_auc_score

from oncosift.report import render
from oncosift.report.console import table
from oncosift.report.page import page as page_of
from oncosift.report.words import interval
from oncosift.study.reduce import reduce
from tests.studies import CHEAP, finish, planned, samples, variants, write_study

MARKUP, MATH, FORMULA = "<img src=x>&amp;", r"$\frac$ _a$", "=1+1"
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """A finished study whose columns, levels and genes have awkward names."""
    folder = tmp_path_factory.mktemp("study")
    people = samples(90, prefix="SAMPLE").rename(columns={"m0": MARKUP, "m1": MATH, "m2": FORMULA})
    people["stage"] = np.where(people["dx"] == "cancer", np.resize([MARKUP, FORMULA], 90), "")
    people["type"] = np.resize(["lung", "liver", MATH], 90)
    people["person"] = [f"PERSON{k // 2}{dx}" for k, dx in enumerate(people["dx"])]
    genes = variants(people).replace({"gene": {"TP53": MARKUP, "KRAS": MATH, "EGFR": FORMULA}})
    (folder / "sets.gmt").write_text("\t".join([MARKUP, "", MARKUP, MATH, FORMULA, "ALK"]))
    network = {"trials": 1, "copies": 1, "inner_folds": 2, "select_features": False}
    path = write_study(
        folder,
        people,
        genes,
        {"subgroups": ["stage", "type"], "group": "person"},
        name=f"synthetic demo {MARKUP}",
        methods={"autocancer": network, "cheap": CHEAP},
        validation={"folds": 3, "specificity": 0.99},
        external={"tables": [{"path": "samples2.csv"}], "sets": [{"path": "variants2.csv", "item": "gene"}]},
        report={"gene_sets": "sets.gmt"},
    )
    outside = samples(40, 1, "SAMPLEX").set_axis(people.columns[:8], axis=1)
    outside.to_csv(folder / "samples2.csv", index=False)
    variants(outside).to_csv(folder / "variants2.csv", index=False)
    reduce(finish(planned(path)))
    return folder / "out"


@pytest.fixture(scope="module")
def summary(out):
    return json.loads((out / "summary.json").read_text(), parse_constant=pytest.fail)


def test_the_summary_is_that_of_the_predictions(out, summary):
    rows = pd.read_csv(out / "predictions.csv", dtype={"fold": str})
    aucs = (
        rows.groupby(["method", "fold"]).apply(lambda each: roc_auc_score(each.label, each.score)).unstack()
    )
    held_out = aucs.drop(columns="external").mean(axis=1)
    for name, method in summary["methods"].items():
        assert method["validation"]["metrics"]["roc_auc"]["value"] == pytest.approx(held_out[name])
        assert method["external"]["metrics"]["roc_auc"]["value"] == pytest.approx(aucs["external"][name])
        cases = rows[(rows.method == name) & (rows.fold != "external") & (rows.label == 1)]
        assert method["validation"]["metrics"]["sensitivity"]["count"] == cases.called.sum()
    gap = summary["comparisons"][0]["roc_auc"]["value"]
    assert gap == pytest.approx(held_out["cheap"] - held_out["autocancer"])


def test_the_first_screen_answers_in_a_browser(out, summary):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        page, requests, complaints = browser.new_page(viewport={"width": 1280, "height": 800}), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((out / "report.html").as_uri())

        assert (requests, complaints) == ([page.url], [])
        assert page.locator("img, script").count() == 0
        assert page.inner_text("h1") == summary["name"]
        assert "Research use only" in page.inner_text("header")
        answer = page.inner_text("#answer")
        auc = summary["methods"]["autocancer"]["validation"]["metrics"]["roc_auc"]
        expected = (
            *(f"{each:.3f}" for each in auc.values()),
            MARKUP,
            MATH,
            FORMULA,
            "Too few controls for 99%",
        )
        assert all(each in answer for each in expected)
        for part in (".cards", ".chips", "#audit h3"):
            box = page.locator(part).bounding_box()
            assert box["y"] + box["height"] < 800
        assert page.locator("figure svg").count() == len(list(out.glob("figures/*.svg")))
        assert page.evaluate("document.documentElement.scrollWidth") <= 1280
        clipped = """[...document.querySelectorAll('svg text')].filter(text => {
            const [own, all] = [text, text.closest('svg')].map(each => each.getBoundingClientRect());
            const beyond = Math.max(all.left - own.left, own.right - all.right, own.bottom - all.bottom);
            return own.width && beyond > 2;
        }).map(text => text.textContent)"""
        assert page.evaluate(clipped) == []


@pytest.mark.parametrize("name", ["importance", "violins", "genes", "attention-map", "attention-heads"])
def test_names_stay_text_in_a_figure_and_its_data(out, name):
    drawing = ElementTree.parse(out / f"figures/{name}-autocancer.svg")
    assert {MARKUP, MATH, FORMULA, "Synthetic data"} <= set(drawing.getroot().itertext())
    text = (out / f"figures/{name}-autocancer.csv").read_text()
    assert {MARKUP, MATH, f"'{FORMULA}"} <= {cell for row in csv.reader(io.StringIO(text)) for cell in row}


def test_no_sample_or_person_is_named(out):
    for path in (out / "report.html", *out.glob("figures/*")):
        assert "SAMPLE" not in path.read_text() and "PERSON" not in path.read_text(), path


def test_the_same_summary_gives_the_same_bytes(out, summary):
    assert all((out / name).read_bytes() == content for name, content in render(summary).items())


def test_many_methods_keep_every_figure_but_not_all_on_the_page(summary):
    names = ["cheap", *(f"cheap{k}" for k in range(12))]
    spec = summary["spec"] | {"methods": dict.fromkeys(names, summary["spec"]["methods"]["cheap"])}
    cheap = summary["methods"]["cheap"] | {"external": None, "interpretation": None}
    files = render(
        summary
        | {
            "name": "synthetic lethality",
            "methods": dict.fromkeys(names, cheap),
            "spec": spec,
            "comparisons": [],
        }
    )
    page = files["report.html"].decode()
    assert files["figures/roc-2.svg"].decode() in page
    assert files["figures/roc-3.svg"].decode() not in page and "roc-3" in page
    assert "Synthetic data" not in page


def test_the_page_says_when_some_genes_were_not_examined(summary):
    cheap = copy.deepcopy(summary["methods"]["cheap"])
    cheap["interpretation"]["sets"][0] |= {"assayed": 5000, "examined": 1200}
    text = page_of(
        summary | {"methods": summary["methods"] | {"cheap": cheap}}, {"validation": [], "external": []}, []
    )
    assert text.count("could be examined") == text.count("Of its 5,000 values, 1,200 could be examined") == 1


def test_a_method_is_compared_with_the_first_that_share_its_question(tmp_path, monkeypatch):
    monkeypatch.setattr("oncosift.study.summary.MOST_RIVALS", 1)
    monkeypatch.setattr("oncosift.study.reduce.render", lambda summary: {"report.html": b""})
    flipped = CHEAP | {"label": {"column": "dx", "positive": ["healthy"]}}
    methods = {"a": CHEAP, "x": flipped, "b": CHEAP, "y": flipped, "c": CHEAP}
    summary = reduce(finish(planned(write_study(tmp_path, methods=methods))))
    assert [row["method"] + row["against"] for row in summary["comparisons"]] == ["ba", "yx", "ca"]


def test_the_terminal_has_the_audit_beside_the_headline(summary):
    finding = {
        "check": "batch",
        "columns": [],
        "auc": 0.9,
        "blocking": False,
        "message": "Plates \x1b[2J differ.",
    }
    lines = table(summary | {"audit": [finding]}).splitlines()
    assert interval(summary["methods"]["autocancer"]["validation"]["metrics"]["roc_auc"]) in lines[1]
    assert lines[6] == "Audit, batch: Plates  [2J differ."


@pytest.mark.parametrize(
    ("validation", "done"),
    [
        ({"folds": 3}, slice(1)),
        ({"folds": 3}, slice(-1, None)),
        ({"holdout": 0.3, "seeds": [1, 2]}, slice(3)),
    ],
    ids=["one fold", "a final task", "hold-outs"],
)
def test_a_partial_study_says_so_everywhere(tmp_path, validation, done):
    study = planned(write_study(tmp_path, validation=validation, methods={"a": CHEAP, "b": CHEAP}))
    summary = reduce(finish(study, study.tasks[done]), partial=True)
    json.dumps(summary, allow_nan=False)
    assert table(summary).startswith("PARTIAL")
    for path in (tmp_path / "out/report.html", *tmp_path.glob("out/figures/*.svg")):
        assert "Partial study" in path.read_text()
