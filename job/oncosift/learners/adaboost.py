"""AdaBoost in its gentle form (Friedman, Hastie and Tibshirani, 2000): Newton steps on exponential loss."""

from functools import partial

from oncosift.learners import Learner, boosting
from oncosift.learners.classical import one_by_one
from oncosift.search.space import Integer, Real

LEARNER = Learner(
    one_by_one(partial(boosting.fit_booster, exponential=True)),
    boosting.Boosted.restore,
    defaults={
        "trees": 100,
        "learning_rate": 0.3,
        "depth": 1,
        "column_share": 1.0,
        "row_share": 1.0,
        "cuts": 32,
        "ridge": 0.1,
    },
    space={
        "trees": Integer(30, 300, log=True),
        "learning_rate": Real(0.03, 1.0, log=True),
        "depth": Integer(1, 3),
    },
)
