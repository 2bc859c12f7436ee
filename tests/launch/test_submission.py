import re
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from oncosift.launch.submission import arrange, slug
from oncosift.spec import Tracking
from oncosift.study.indices import parse_indices, share


def arranged(uses_gpu, per_job, largest, uri=None):
    study = SimpleNamespace(
        spec=SimpleNamespace(name="lung", output="out", device="auto", tracking=Tracking(uri=uri))
    )
    tasks = [SimpleNamespace(index=index, uses_gpu=gpu) for index, gpu in sorted(uses_gpu.items())]
    return arrange(study, tasks, "spec.yaml", per_job, largest).arrays


def runs(arrays, per_job):
    for array in arrays:
        indices = parse_indices(array.flags[1], 100_000)
        for job in range(array.size):
            yield from ((index, array.gpu) for index in share(indices, job, per_job))


@given(st.dictionaries(st.integers(0, 60), st.booleans()), st.integers(1, 4), st.integers(1, 6))
def test_each_task_runs_once_on_its_kind_of_machine(uses_gpu, per_job, largest):
    arrays = arranged(uses_gpu, per_job, largest)
    assert sorted(runs(arrays, per_job)) == sorted(uses_gpu.items())
    assert all(1 <= array.size <= largest for array in arrays)
    assert len({array.name for array in arrays}) == len(arrays)


def test_tasks_log_to_a_server_but_never_to_one_sqlite_file():
    assert "tracking.uri=off" in arranged({0: False}, 1, 1, "sqlite:///runs.db")[0].flags
    assert "tracking.uri=off" not in arranged({0: False}, 1, 1, "http://mlflow")[0].flags


def test_a_long_list_of_scattered_tasks_is_split():
    scattered = dict.fromkeys(range(0, 9000, 2), False)
    arrays = arranged(scattered, 1, 10_000)
    assert max(len(" ".join(array.flags)) for array in arrays) < 4100
    assert list(runs(arrays, 1)) == list(scattered.items())


@given(st.text() | st.text("aZ0 -_.é肺", min_size=30))
def test_any_name_becomes_a_dns_label(name):
    assert re.fullmatch(r"[a-z0-9]([a-z0-9-]{0,30}[a-z0-9])?", slug(name))
