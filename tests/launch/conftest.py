import pytest

from tests.launch.stand_ins import stand_in


@pytest.fixture
def cluster(scheduler, tmp_path, monkeypatch):
    """The stand-in for the test's ``scheduler``."""
    monkeypatch.chdir(tmp_path)
    with stand_in(scheduler, tmp_path / "cluster", monkeypatch) as found:
        yield found
