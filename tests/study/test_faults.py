"""Machines die and files tear; the predictions stay the same."""

import multiprocessing
import random
import signal
import subprocess
import sys
import time

import pytest

from oncosift.errors import IncompleteError
from oncosift.methods import Method
from oncosift.study import status as statuses
from oncosift.study.records import read_result
from oncosift.study.reduce import reduce, wait_for
from oncosift.study.status import forget_attempts, pending, survey
from tests.studies import CHEAP, COMMAND, finish, oncosift, planned, until, write_study

LONG = {"long": {"kind": "autocancer", "fusion": "none", "trials": 60}}
ENDLESS = {"long": CHEAP | {"trials": 1000}}


def journal(study, index=0):
    return (study.store.read(f"{study.tasks[index].folder}/journal.jsonl") or b"").splitlines()


def wait_for_step(study, after=0, index=0):
    until(lambda: len(journal(study, index)) > after)


def outcome(study, index=0):
    return read_result(study.store, study.tasks[index]).model_dump(exclude={"seconds"})


def first_task(path):
    study = planned(path)
    finish(study, study.tasks[:1])


def test_twenty_kills_lose_only_the_trial_in_flight(tmp_path):
    path = write_study(tmp_path, methods=LONG)
    undisturbed = planned(path, "output=calm")
    finish(undisturbed, undisturbed.tasks[:1])
    study, moments = planned(path), random.Random(0)
    # Forked from a process that has the libraries loaded, each restart takes milliseconds.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["torch", "skopt", "tests.studies", __name__])
    for _ in range(20):
        before = journal(study)
        process = processes.Process(target=first_task, args=[path])
        process.start()
        if len(before) < 45 and moments.random() < 0.75:
            wait_for_step(study, len(before))
        time.sleep(moments.uniform(0, 0.03))
        seen = journal(study)
        process.kill()
        process.join()
        assert process.exitcode == -signal.SIGKILL
        assert journal(study)[: len(seen)] == seen
        assert seen[: len(before)] == before
    assert journal(study)
    assert "resuming" in oncosift("task", path, "--index", 0).stderr
    assert outcome(study) == outcome(undisturbed)


@pytest.mark.parametrize(
    ("command", "number"),
    [
        (["task", "--index", "3"], signal.SIGTERM),
        (["task", "--index", "3"], signal.SIGUSR1),
        (["run"], signal.SIGINT),
    ],
)
def test_a_signal_saves_and_exits_75(tmp_path, command, number):
    path = write_study(tmp_path, methods=ENDLESS)
    study = planned(path)
    process = subprocess.Popen([*COMMAND, *command, path], stderr=subprocess.PIPE, text=True)
    wait_for_step(study, index=3)  # the final task, which `run` starts first
    assert survey(study)[3].state == "running"
    process.send_signal(number)
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 75
    assert survey(study)[3].state == "interrupted"
    assert journal(study, 3)


def test_a_signal_that_lands_in_a_finaliser_still_stops_the_work():
    script = """
import signal, time
from oncosift import signals
class Dropped:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
signals.listen()
try:
    Dropped()
    time.sleep(60)
except signals.Interrupted:
    print("stopped")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("stopped\n", "")


def test_workers_stop_when_run_is_killed(tmp_path):
    path = write_study(tmp_path, methods=ENDLESS)
    study = planned(path)
    process = subprocess.Popen([*COMMAND, "run", path], stderr=subprocess.PIPE)
    wait_for_step(study, index=3)
    process.kill()
    process.communicate(timeout=60)  # the pipe closes with the last worker
    assert len(pending(study)) == 4


def test_two_copies_of_a_task_leave_one_result(tmp_path, bucket):
    path = write_study(tmp_path, output=bucket, methods={"cheap": CHEAP | {"trials": 40}})
    copies = [subprocess.Popen([*COMMAND, "task", path, "--index", "3"]) for _ in range(2)]
    assert [copy.wait() for copy in copies] == [0, 0]
    alone = planned(path, "output=alone")
    assert outcome(planned(path), 3) == outcome(finish(alone, alone.tasks[3:]), 3)


@pytest.mark.parametrize("pattern", ["result-*.json", "*arrays.npz"])
@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:99] + b"\7" + b[100:], lambda b: b""]
)
def test_a_damaged_file_is_detected_and_redone(tmp_path, pattern, damage):
    study = planned(write_study(tmp_path))
    final = study.tasks[3]
    expected = outcome(finish(study, [final]), 3)
    for file in [*(folder := tmp_path / "out" / final.folder).glob(pattern), folder / "journal.jsonl"]:
        file.write_bytes(damage(file.read_bytes()))
    assert final in pending(study)
    assert outcome(finish(study, [final]), 3) == expected


def test_a_failure_shows_its_reason_and_ends_the_wait(tmp_path, monkeypatch):
    study = planned(write_study(tmp_path))
    monkeypatch.setattr("oncosift.study.task.method", lambda kind: Method(None, lambda *_: 1 / 0, 1))
    with pytest.raises(ZeroDivisionError):
        finish(study)
    assert not survey(study)[0].hopeless
    monkeypatch.setattr(statuses, "RETRY_SECONDS", -1)
    wait_for(study, deadline=3600)
    with pytest.raises(IncompleteError, match=r"fold 0 +failed +ZeroDivisionError: division by zero"):
        reduce(study)
    forget_attempts(study, study.tasks)
    assert {each.state for each in survey(study)} == {"waiting"}


def test_a_silent_task_is_lost_and_the_wait_ends_at_its_deadline(tmp_path, monkeypatch):
    path = write_study(tmp_path)
    study = planned(path)
    statuses.note_attempt(study.store, study.tasks[0], "running", "")
    monkeypatch.setattr(statuses, "SILENT_SECONDS", -1)
    assert survey(study)[0].state == "lost"
    assert "deadline" in oncosift("reduce", path, "--wait", "--deadline", 0.1, code=3).stderr


def test_a_waiting_reducer_finishes_the_study(tmp_path):
    path = write_study(tmp_path)
    with subprocess.Popen([*COMMAND, "reduce", path, "--wait"], stderr=subprocess.PIPE, text=True) as reducer:
        assert "Waiting for 4 tasks" in reducer.stderr.readline()
        finish(planned(path))
        assert reducer.wait() == 0
    assert (tmp_path / "out/summary.json").exists()
