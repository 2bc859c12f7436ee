"""Two cheap detectors that every study is shown beside: the best single marker and an elastic net."""

import numpy as np
from scipy.special import log_expit

from oncosift.cohort import Cohort
from oncosift.inputs import Inputs, Labelled
from oncosift.learners import logistic
from oncosift.methods import Context
from oncosift.methods.detector import DECIMALS
from oncosift.methods.ranking import association
from oncosift.preprocess import Preprocessor
from oncosift.seeds import Seed
from oncosift.splits import hold_out, k_fold
from oncosift.stats.auc import auc

MAX_CELLS = 40_000_000  # of a larger training table they see a stratified sample
MAX_COLUMNS = 1000  # the elastic net sees those most correlated with the label
MAX_MARKERS = 50  # as does the choice of the best marker by AUC
FOLDS, L1_RATIO = 3, 0.5
PENALTIES = np.geomspace(0.7, 0.01, 8)  # as shares of the least penalty that zeroes every weight


def yardsticks(train: Cohort, test: Cohort, context: Context) -> dict[str, np.ndarray]:
    """Each yardstick's probabilities for ``test``, learnt from ``train`` alone."""
    seed = context.seed / "yardsticks"
    if (share := MAX_CELLS / (len(train) * len(train.features))) < 1:
        train = train.take(hold_out(train.y, train.groups, share, seed / "subsample")[1])
    preprocessor = Preprocessor.fit(train, context.censored)
    data = preprocessor.labelled(train, seed).pooled()
    strongest = np.argsort(-association(data.inputs.x, data.y), kind="stable")
    held = preprocessor.transform(test).pooled()

    marker = max(strongest[:MAX_MARKERS], key=lambda j: abs(auc(data.y, data.inputs.x[:, j]) - 0.5))
    (single,) = logistic.path(data.inputs.x[:, [marker]], data.y, [1.0], 0.0)
    screened = np.sort(strongest[:MAX_COLUMNS])
    net = _elastic_net(Labelled(_columns(data.inputs, screened), data.y, data.groups), seed)
    return {
        "best-single-marker": single.score(_columns(held, np.array([marker]))).round(DECIMALS),
        "elastic-net": net.score(_columns(held, screened)).round(DECIMALS),
    }


def _columns(inputs: Inputs, kept: np.ndarray) -> Inputs:
    return Inputs(inputs.x[:, kept], inputs.owner[kept], inputs.discrete[kept])


def _elastic_net(data: Labelled, seed: Seed) -> logistic.Linear:
    """At the penalty with the best cross-validated likelihood."""
    x, y = data.inputs.x, data.y
    penalties = PENALTIES * logistic.zeroing_penalty(x, y, L1_RATIO)
    likelihood = np.zeros(len(penalties))
    for train, held in k_fold(y, data.groups, FOLDS, seed / "splits"):
        models = logistic.path(x[train], y[train], penalties * len(train) / len(y), L1_RATIO)
        odds = x[held] @ np.column_stack([m.weights for m in models]) + [m.intercept for m in models]
        likelihood += log_expit(np.where(y[held, None] == 1, odds, -odds)).sum(axis=0)
    return logistic.path(x, y, penalties[: likelihood.argmax() + 1], L1_RATIO)[-1]
