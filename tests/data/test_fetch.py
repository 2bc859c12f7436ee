"""``oncosift fetch``, from folders and from a server on this machine."""

import functools
import http.server
import pickle
import shutil
import threading
from pathlib import Path

import pytest
from click.testing import CliRunner

from oncosift.cli import oncosift
from oncosift.data import fetch as fetching
from oncosift.data.dataset import View, read_dataset, read_folds
from oncosift.data.fetch import fetch
from oncosift.data.published import COHORTS
from oncosift.errors import InputError, ServiceError
from oncosift.spec import load_spec
from tests.cohorts import published

SIZES = {
    "nsclc": (160, 104, 44),
    "lucas": (287, 129, 524),
    "pancancer": (423, 208, 44),
    "cancerseek": (1817, 1005, 39),
    "blume": (141, 61, 631),
}
PANCANCER = COHORTS["pancancer"]


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    """The folder that stands for the pan-cancer files' address."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "web")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(fetching, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "web" / PANCANCER.commit / PANCANCER.folder
        server.shutdown()


@pytest.mark.parametrize("name", COHORTS)
def test_each_cohort_comes_with_its_folds_and_a_spec_that_reads(tmp_path, monkeypatch, name):
    source = published(f"cohorts/{name}")
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(oncosift, ["fetch", name, "--from", str(source.parent)], catch_exceptions=False)
    for file in source.iterdir():
        assert Path("cohorts", name, file.name).read_bytes() == file.read_bytes(), file.name
    spec = load_spec(done.stdout.strip())
    read = read_dataset(spec.data, spec.external).cohort(View())
    assert (len(read), read.y.sum(), len(read.features)) == SIZES[name]
    assert sorted(read_folds(spec.validation.folds_file)) == read.ids.tolist()


def test_blume_comes_with_each_persons_site(tmp_path):
    spec = fetch("blume", tmp_path, published("cohorts/blume"))
    tables = "data.tables=[{path: SP339-imputed_data.csv}, {path: sites.csv}]"
    sites = read_dataset(load_spec(spec, [tables, "data.batch=site"]).data).notes["site"]
    assert len(sites) == 141
    assert sites.str.fullmatch(r"site \d{3}").all()
    assert 1 < sites.nunique() < 40


def test_a_download_and_a_checkout_give_the_same(tmp_path, served):
    shutil.copytree(published("cohorts/pancancer"), served)
    web = fetch("pancancer", tmp_path / "a").parent
    checkout = fetch("pancancer", tmp_path / "b", tmp_path / "web" / PANCANCER.commit).parent
    for file in web.iterdir():
        assert file.read_bytes() == (checkout / file.name).read_bytes()


def test_fetching_again_keeps_an_edited_spec_and_needs_no_source(tmp_path):
    spec = fetch("pancancer", tmp_path / "a", published("cohorts/pancancer"))
    spec.write_text("mine")
    assert fetch("pancancer", tmp_path / "a").read_text() == "mine"


def test_a_file_with_another_hash_is_never_opened(tmp_path, monkeypatch):
    monkeypatch.setattr("pandas.read_pickle", pytest.fail)
    for file in COHORTS["nsclc"].files:
        (tmp_path / file).write_bytes(pickle.dumps([1]))
    with pytest.raises(InputError, match="SHA-256"):
        fetch("nsclc", tmp_path / "out", tmp_path)
    assert not (tmp_path / "out").exists()


def test_only_a_server_that_is_away_is_worth_a_retry(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="404"):
        fetch("pancancer", tmp_path / "out")
    monkeypatch.setattr(http.server.SimpleHTTPRequestHandler, "do_GET", lambda self: self.send_error(503))
    with pytest.raises(ServiceError, match="--from"):
        fetch("pancancer", tmp_path / "out")


def test_an_unknown_cohort_gets_a_suggestion(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'pancancer'"):
        fetch("pan-cancer", tmp_path)
