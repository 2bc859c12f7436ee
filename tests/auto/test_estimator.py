import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from oncosift import OncosiftClassifier
from oncosift.errors import InputError

QUICK = {"trials": 1, "learners": ("logistic",)}


@parametrize_with_checks([OncosiftClassifier(**QUICK)])
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


def frame(n, seed):
    rng = np.random.default_rng(seed)
    is_case = rng.random(n) < 0.5
    table = pd.DataFrame(
        {
            "CEA": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n) + 1.5 * is_case),
            "noise": pd.array(rng.choice([1, 2, 3, None], n), "Int64"),
            "smoker": np.where(rng.random(n) < np.where(is_case, 0.85, 0.15), "yes", "no"),
            "site": pd.Categorical(rng.choice(["a", "b", None], n)),
            "empty": None,
        }
    )
    return table, np.where(is_case, "tumour", "healthy")


def test_a_frame_with_gaps_and_categories_gives_a_named_panel():
    model = OncosiftClassifier(**QUICK, max_features=2).fit(*frame(150, 0))
    new, truth = frame(300, 1)
    new.loc[0, "smoker"] = "former"
    before = new.copy()
    assert model.panel_ == ["CEA", "smoker"]
    assert roc_auc_score(truth, model.predict_proba(new)[:, 1]) > 0.88
    assert (model.predict_proba(new)[truth == "healthy", 1] <= model.threshold_).mean() > 0.85
    assert set(model.predict(new)) == {"healthy", "tumour"}
    pd.testing.assert_frame_equal(new, before)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"forced": ["cea"]}, "Did you mean 'CEA'"),
        ({"learners": ["svn"]}, "learners: .*Did you mean 'svm'"),
        ({"max_features": 0}, "max_features"),
        ({"specificity": 99}, "between 0 and 1"),
    ],
)
def test_a_wrong_parameter_is_named(settings, message):
    with pytest.raises(InputError, match=message):
        OncosiftClassifier(**settings).fit(*frame(40, 0))


def test_groups_count_people_not_samples():
    table, truth = frame(40, 0)
    twice = pd.concat([table, table]), np.tile(truth, 2)
    model = OncosiftClassifier(**QUICK).fit(*twice, groups=np.tile(np.arange(40), 2))
    assert model.detector_.controls == (truth == "healthy").sum()
