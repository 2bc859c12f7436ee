"""A linear classifier trained by averaged stochastic gradient descent on the log-loss."""

import numpy as np

from oncosift.inputs import Labelled
from oncosift.learners import Learner
from oncosift.learners.classical import one_by_one, prior_odds
from oncosift.learners.logistic import Linear
from oncosift.search.space import Integer, Params, Real
from oncosift.seeds import Seed


def _fit(training: Labelled, params: Params, seed: Seed) -> Linear:
    from sklearn.linear_model import SGDClassifier

    x = training.inputs.pooled().x.astype(float)
    if training.y.min() == training.y.max():
        return Linear(np.zeros(x.shape[1]), prior_odds(training.y))
    descent = SGDClassifier(
        loss="log_loss",
        penalty="elasticnet",
        alpha=params["penalty"],
        l1_ratio=params["l1_ratio"],
        learning_rate="constant",
        eta0=params["learning_rate"],
        max_iter=params["epochs"],
        tol=None,
        average=True,
        random_state=int(seed),
    ).fit(x, training.y)
    return Linear(descent.coef_[0], float(descent.intercept_[0]))


LEARNER = Learner(
    one_by_one(_fit),
    lambda state: Linear(**state),
    defaults={"penalty": 0.01, "l1_ratio": 0.15, "learning_rate": 0.01, "epochs": 20},
    space={
        "penalty": Real(1e-4, 1.0, log=True),
        "l1_ratio": Real(0.0, 1.0),
        "learning_rate": Real(1e-3, 0.1, log=True),
        "epochs": Integer(5, 50, log=True),
    },
)
