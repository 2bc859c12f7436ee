"""The manual says what the product does."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest

from tests.studies import oncosift, samples

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_readmes_commands_run_on_a_table_of_ones_own(tmp_path):
    table = samples(80).rename(columns={"id": "Sample ID", "dx": "Diagnosis"})
    table[:60].to_csv(tmp_path / "samples.csv", index=False)
    table[60:].to_csv(tmp_path / "new_samples.csv", index=False)
    blocks = "".join((ROOT / "README.md").read_text().split("```")[1::2])
    commands = re.findall(r"^oncosift (.+)$", blocks, re.MULTILINE)
    assert {"init", "check", "run", "predict"} <= {command.split()[0] for command in commands}
    for command in commands:
        oncosift(*shlex.split(command), cwd=tmp_path)
    assert pd.read_csv(tmp_path / "scores.csv")["sample"].tolist() == table["Sample ID"][60:].tolist()
    assert (tmp_path / "results/report.html").exists()
    assert (tmp_path / "results/mlflow.db").exists()
    script = oncosift("submit", "slurm", "spec.yaml", "--dry-run", cwd=tmp_path).stdout
    assert "oncosift reduce" in script
    assert "oncosift task" not in script, "finished work is not submitted again"


def test_the_demo_finds_its_planted_markers(tmp_path):
    quick = ["--set", "methods={auto: {trials: 8}}", "--set", "tracking.uri=off"]
    printed = oncosift("demo", *quick, cwd=tmp_path).stdout
    assert "auto found 5 of 5" in printed
    assert "synthetic" in (tmp_path / "oncosift-demo/results/report.html").read_text()


def test_the_spec_page_is_current():
    page = runpy.run_path(str(ROOT / "docs/spec_page.py"))["page"]()
    assert (ROOT / "docs/spec.md").read_text() == page, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)$", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
