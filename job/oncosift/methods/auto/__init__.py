"""The default method: a calibrated ensemble of several learners on one small panel."""

from pydantic import Field

from oncosift.cohort import Cohort
from oncosift.methods import Context, Method, MethodSettings
from oncosift.methods.detector import Detector
from oncosift.methods.lock import lock
from oncosift.methods.ranking import by_association
from oncosift.methods.recipe import CrossValidation, Panel, Recipe, builder, performance
from oncosift.preprocess import Preprocessor
from oncosift.splits import k_fold


class AutoSettings(MethodSettings):
    """`auto`, the default."""

    trials: int = Field(40, ge=1, description="How many configurations the search tries.")
    max_features: int = Field(32, ge=1, description="The most input columns that the model may read.")


def fit(cohort: Cohort, settings: AutoSettings, context: Context) -> Detector:
    preprocessor = Preprocessor.fit(cohort, context.censored, settings.impute)
    data = preprocessor.labelled(cohort, context.seed / "impute")
    splits = k_fold(data.y, data.groups, 3, context.seed / "splits")
    inner = CrossValidation(data, splits, by_association, context.seed / "inner", context.device)

    def trial(size: int) -> dict[str, float]:
        scores = inner.scores(Recipe("logistic", panel=Panel(size)), context.seed / size)
        return {
            "objective": -sum(performance(inner.labels(k), s) for k, s in enumerate(scores)) / len(scores)
        }

    sizes = sorted({max(1, settings.max_features >> halvings) for halvings in range(3)})[-settings.trials :]
    size = min(
        sizes, key=lambda size: context.journal.step(f"trial/{size}", lambda: trial(size))["objective"]
    )
    recipes = [Recipe(name, panel=Panel(size)) for name in ("logistic", "boosting", "extra-trees")]
    build = builder(recipes, by_association, context.device)
    return lock(preprocessor, data, build, context, {"config": {"size": size}})


METHOD = Method(AutoSettings, fit, version=0)
