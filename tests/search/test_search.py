import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oncosift.errors import InputError
from oncosift.learners import TrainingFailed
from oncosift.search import proposals
from oncosift.search.journal import Journal
from oncosift.search.problem import Budget, Mask, Point, Problem
from oncosift.search.run import search
from oncosift.search.space import Choice, Integer, Real
from oncosift.seeds import Seed

SPACE = {
    "rate": Real(1e-4, 1.0, log=True),
    "width": Integer(2, 256, log=True),
    "depth": Integer(1, 6),
    "kind": Choice(("a", "b", "c")),
}
PLANTED = {1, 4, 9, 17}
MASK = Mask(range(60), most=12)


def planted_loss(point):
    settings = point.params
    return (
        0.1 * len(PLANTED - set(point.features))
        + 0.04 * (np.log10(settings["rate"]) + 2) ** 2
        + 0.02 * abs(np.log2(settings["width"]) - 5)
        + 0.05 * (settings["kind"] != "b")
    )


def penalty(point):
    return 0.005 * len(point.features)


def problem(loss=planted_loss, noise=0.01, space=SPACE, **more):
    def evaluate(points, seeds, parts):
        return [
            [{"loss": loss(point) + noise * (seed / part).rng().normal()} for part in parts]
            for point, seed in zip(points, seeds, strict=True)
        ]

    return Problem(space, evaluate, **{"mask": MASK, "penalty": penalty} | more)


def run(problem, seed=0, journal=None, **budget):
    return search(problem, Budget(**budget), Seed(seed), journal or Journal())


def test_beats_random_search_on_a_planted_problem():
    def regrets(how):
        winners = [run(problem(), seed, trials=80, search=how).best[0].point for seed in range(5)]
        return np.array([planted_loss(point) + penalty(point) - 0.02 for point in winners])

    guided, blind = regrets("bayesian"), regrets("random")
    assert (guided < blind).sum() >= 4
    assert guided.mean() < blind.mean() / 2


@pytest.mark.parametrize("together", [1, 3])
def test_resumes_exactly_and_repeats_no_trial(together):
    stages = ((0, 1), (2, 3))
    whole = Journal()
    expected = run(problem(stages=stages), journal=whole, trials=30, together=together)
    resumed, seen = Journal(), []
    resumed.records = copy.deepcopy(dict(list(whole.records.items())[:18]))
    counting = problem(lambda point: seen.append(point) or planted_loss(point), stages=stages)
    assert run(counting, journal=resumed, trials=30, together=together) == expected
    assert resumed.records == whole.records
    assert not any(trial.point in seen for trial in expected.trials[:18])


@given(st.integers(1, 300), st.integers(1, 20), st.integers(0, 3), st.integers(1, 4), st.integers(0, 99))
def test_proposals_keep_to_the_space_the_cap_and_the_forced_features(features, most, forced, together, seed):
    order = np.random.default_rng(seed).permutation(features).tolist()
    mask = Mask(order, most, tuple(order[::-1][: min(forced, most)]), {f: f % 3 for f in order})
    trials = run(problem(mask=mask), seed, trials=12, together=together).trials
    assert len(trials) == 12
    for point in (trial.point for trial in trials):
        assert set(mask.forced) <= set(point.features) <= set(order)
        assert 1 <= len(set(point.features)) == len(point.features) <= most
        assert 1e-4 <= point.params["rate"] <= 1
        assert type(point.params["width"]) is int and 2 <= point.params["width"] <= 256


def test_starts_come_first_and_may_use_any_feature():
    start = Point({"rate": 0.01, "width": 32, "kind": "b"}, (1, 4, 9, 17, 4999))
    outcome = run(problem(mask=Mask(range(5000), 8), starts=[start]), trials=15)
    assert outcome.trials[0].point == start
    assert set(outcome.best[0].point.features) >= PLANTED


def test_the_penalty_alone_shrinks_the_panel():
    outcome = run(problem(lambda point: 0.0, noise=1e-4), trials=25)
    assert len(outcome.best[0].point.features) == 1


def test_a_dimension_exists_only_under_its_choice():
    space = {"learner": Choice(("svm", "tree")), "c": Real(0, 1), "depth": Integer(1, 9), "k": Integer(3, 3)}
    conditions = {"c": ("learner", "svm"), "depth": ("learner", "tree")}

    def loss(point):
        return (point.params["c"] - 0.7) ** 2 if "c" in point.params else 0.1 + point.params["depth"] / 99

    outcome = run(problem(loss, 0.0, space, mask=None, conditions=conditions), trials=25)
    assert {frozenset(trial.point.params) for trial in outcome.trials} == {
        frozenset({"learner", "c", "k"}),
        frozenset({"learner", "depth", "k"}),
    }
    assert outcome.best[0].point.params["c"] == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize("together", [1, 4])
@pytest.mark.parametrize("failure", [TrainingFailed("diverged"), MemoryError(), None])
def test_a_failed_trial_is_recorded_and_the_search_goes_on(failure, together):
    def loss(point):
        if 0 in point.features and failure:
            raise failure
        return np.nan if 0 in point.features else planted_loss(point)

    journal = Journal()
    outcome = run(problem(loss), journal=journal, trials=30, together=together)
    failed = [record for record in journal.records.values() if record["objective"] is None]
    assert len(outcome.trials) == 30
    assert failed and all(record["error"] and 0 in record["features"] for record in failed)
    assert len(outcome.best) == 30 - len(failed) > 10


def test_a_search_in_which_all_fail_says_why():
    with pytest.raises(InputError, match=r"All 12 trials.*not a number"):
        run(problem(lambda point: np.nan), trials=12)


def test_hopeless_trials_stop_early_and_never_win():
    outcome = run(problem(stages=((0, 1), (2, 3, 4))), trials=40, search="random")
    stopped = [trial for trial in outcome.trials if trial.stopped]
    assert len(stopped) > 15
    assert all(len(trial.parts) == 2 and trial not in outcome.best for trial in stopped)
    unhurried = run(problem(stages=((0, 1, 2, 3, 4),)), trials=40, search="random")
    assert min(t.objective for t in outcome.best) == min(t.objective for t in unhurried.best)


def test_trials_proposed_together_share_their_settings():
    trials = run(problem(), trials=40, together=4).trials
    for start in range(0, 40, 4):
        batch = [trial.point for trial in trials[start : start + 4]]
        assert all(point.params == batch[0].params for point in batch)
        assert len({point.features for point in batch}) == 4


@pytest.mark.parametrize(("space", "size"), [({}, 1), ({"kind": SPACE["kind"]}, 3)])
def test_a_small_space_is_tried_once(space, size):
    assert len(run(problem(lambda point: 0.0, space=space, mask=None), trials=50).trials) == size


def test_the_clock_ends_a_search_and_its_resumption():
    journal = Journal()
    assert len(run(problem(), journal=journal, trials=50, minutes=1e-9).trials) == 1
    assert len(run(problem(), journal=journal, trials=50, minutes=1e-9).trials) == 1


def test_a_long_search_remembers_its_best_trial(monkeypatch):
    monkeypatch.setattr(proposals, "REMEMBERED", 10)
    start = Point({"rate": 0.01, "width": 32, "depth": 1, "kind": "b"}, tuple(sorted(PLANTED)))
    outcome = run(problem(noise=0.0, starts=[start]), trials=30)
    assert start in [trial.point for trial in outcome.best]
