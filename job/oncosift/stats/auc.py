"""The area under the ROC curve, cheap enough for inner loops."""

import numpy as np


def auc(y: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a case outscores a control, a tie counting half. NaN without both classes."""
    cases, controls = scores[y == 1], np.sort(scores[y == 0])
    if not len(cases) or not len(controls):
        return float("nan")
    below = controls.searchsorted(cases, "left") + controls.searchsorted(cases, "right")
    return float(below.sum() / (2 * len(cases) * len(controls)))


def fold_auc(y: np.ndarray, scores: np.ndarray) -> float:
    """For a search, in which a fold that holds one class favours nothing."""
    return float(np.nan_to_num(auc(y, scores), nan=0.5))
