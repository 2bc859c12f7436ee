from dataclasses import dataclass, replace

import numpy as np
import pytest
from scipy.special import expit

from oncosift.learners import logistic
from oncosift.methods import Context
from oncosift.methods.detector import Member
from oncosift.methods.lock import lock, threshold_at
from oncosift.preprocess import Preprocessor
from oncosift.seeds import Seed
from tests.cohorts import simulate


@pytest.mark.parametrize(
    ("controls", "specificity", "rank"), [(99, 0.99, 99), (199, 0.99, 198), (10, 0.99, 10), (19, 0.9, 18)]
)
def test_the_threshold_is_an_order_statistic(controls, specificity, rank):
    assert threshold_at(np.arange(controls, 0, -1.0), specificity) == rank


@dataclass
class LevellingOff:
    height: float

    def score(self, inputs):
        return expit(self.height * np.tanh(inputs.x[:, 0].astype(float)))


def test_a_threshold_carries_over_to_a_refit_that_levels_off_lower(monkeypatch):
    monkeypatch.setattr(logistic, "LEARNER", replace(logistic.LEARNER, steady_scale=False))
    cohort = simulate(4400, planted=1, noise=0, effect=2.0)
    train, test = cohort.take(np.arange(400)), cohort.take(np.arange(400, 4400))
    preprocessor = Preprocessor.fit(train)

    def build(trainings, seeds):
        return [[Member("logistic", LevellingOff(height), [0])] for height in (0.2, 2, 3, 4, 5, 6)]

    detector = lock(preprocessor, preprocessor.labelled(train, Seed(0)), build, Context(Seed(0), 0.95), {})
    called = detector.score(test) > detector.threshold
    assert called[test.y == 0].mean() == pytest.approx(0.05, abs=0.03)
    assert called[test.y == 1].mean() > 0.5
