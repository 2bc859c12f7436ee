"""The default method as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import ValidationError
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from oncosift.cohort import Cohort, Columns
from oncosift.errors import InputError, suggest
from oncosift.methods import Context, auto
from oncosift.seeds import Seed

DEFAULT = auto.AutoSettings()


class OncosiftClassifier(ClassifierMixin, BaseEstimator):
    """A calibrated ensemble on a panel of at most ``max_features`` columns, for two classes.

    ``X`` is an array of numbers, or a DataFrame that may also hold text and categories. Cells may be missing.
    The parameters are the settings of `auto`, and ``specificity`` is where the threshold is locked. An
    array's columns are named ``x0``, ``x1`` and so on.

    Once fitted, ``panel_`` names the columns that it reads, and ``classes_[1]`` is the case. ``predict`` cuts
    at a probability of 0.5, as scikit-learn expects; a screening test calls the probabilities that are above
    ``threshold_``.
    """

    def __init__(
        self,
        *,
        trials: int = DEFAULT.trials,
        max_features: int = DEFAULT.max_features,
        marker_cost: float = DEFAULT.marker_cost,
        forced: Sequence[str] = (),
        learners: Sequence[str] | None = None,
        specificity: float = 0.95,
        random_state: int | np.random.RandomState | None = 0,
    ):
        self.trials = trials
        self.max_features = max_features
        self.marker_cost = marker_cost
        self.forced = forced
        self.learners = learners
        self.specificity = specificity
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """``groups`` names each sample's person, whose samples then never straddle an inner split."""
        settings = self._settings()
        table = self._table(X, fitting=True)
        cohort = Cohort.of(table, self._labels(y))
        check_consistent_length(table.values, cohort.y, groups)
        if groups is not None:
            cohort = replace(cohort, groups=column_or_1d(groups).astype(str))
        for name in settings.forced:
            if name not in table.names:
                raise InputError(
                    f"forced names {name!r}, which is not a column of X.{suggest(name, table.names)}"
                )
        if min(len(set(cohort.groups[cohort.y == label])) for label in (0, 1)) < 2:
            raise InputError("Each class needs at least 2 people, and one class has only 1.")
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        with threadpool_limits(1):  # the matrices are small, and the result then ignores the number of cores
            self.detector_ = auto.fit(cohort, settings, Context(Seed(int(seed)), self.specificity))
        self.panel_, self.threshold_ = self.detector_.panel, self.detector_.threshold
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "detector_")
        table = self._table(X, fitting=False)
        case = self.detector_.score(Cohort.of(table, np.full(len(table.values), -1)))
        return np.column_stack([1 - case, case])

    def predict(self, X: Any) -> np.ndarray:
        called = self.predict_proba(X).argmax(axis=1)
        return self.classes_[called]

    def _settings(self) -> auto.AutoSettings:
        if not 0 < self.specificity < 1:
            raise InputError(f"specificity must lie between 0 and 1 (got {self.specificity!r}).")
        given = {
            key: value for key, value in self.get_params().items() if key in auto.AutoSettings.model_fields
        }
        try:
            return auto.AutoSettings(**given)
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(": ".join([*map(str, first["loc"][:1]), first["msg"]])) from None

    def _labels(self, y: Any) -> np.ndarray:
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise InputError(
                f"Only binary classification is supported. y has {len(self.classes_)} class(es): "
                "give it one value for cases and one for controls."
            )
        return labels

    def _table(self, X: Any, fitting: bool) -> Columns:
        """Categories become positions in the levels seen in ``fit``; an unseen level is missing."""
        is_frame = isinstance(X, pd.DataFrame)
        if is_frame:
            validate_data(self, X, reset=fitting, skip_check_array=True)
        if fitting:
            self.levels_ = _levels(X) if is_frame else {}
        if self.levels_:
            X = pd.DataFrame(X).copy(deep=False)
            for j, levels in self.levels_.items():
                codes = pd.Index(levels).get_indexer(_as_text(X.iloc[:, j]))
                X.isetitem(j, np.where(codes < 0, np.nan, codes))
        values = check_array(X, dtype=float, ensure_all_finite="allow-nan", estimator=self, input_name="X")
        if not is_frame:
            validate_data(self, values, reset=fitting, skip_check_array=True)
        names = list(getattr(self, "feature_names_in_", (f"x{j}" for j in range(self.n_features_in_))))
        return Columns.of(names, values, {names[j]: levels for j, levels in self.levels_.items()})


def _levels(frame: pd.DataFrame) -> dict[int, tuple[str, ...]]:
    """The levels of each column that does not hold numbers, by its position."""
    numeric = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty", "complex")
    return {
        j: tuple(sorted(set(_as_text(column).dropna())))
        for j, (_, column) in enumerate(frame.items())
        if pd.api.types.infer_dtype(column) not in numeric
    }


def _as_text(column: pd.Series) -> pd.Series:
    """A missing cell turns a column of whole numbers into floats; 1.0 is still the level 1."""
    return column.astype("string").str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
