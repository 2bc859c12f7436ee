"""The Monte Carlo splits of a task's samples. Each imputes and filters by its own training rows."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from oncosift.cohort import Cohort
from oncosift.inputs import Labelled
from oncosift.learners import Model, TrainingFailed
from oncosift.methods import Context
from oncosift.methods.decancer.settings import DEcancerSettings
from oncosift.methods.filters import shortlist
from oncosift.methods.ranking import SCREENED, by_association
from oncosift.methods.recipe import Recipe, builder
from oncosift.preprocess import Preprocessor
from oncosift.seeds import Seed
from oncosift.splits import hold_out
from oncosift.stats.auc import fold_auc

SAMPLES_PER_CLASS = 1500
KEPT_BYTES = 200_000_000


class MonteCarlo:
    """Split k is the same whenever it is asked for. Splits are kept while they fit in KEPT_BYTES."""

    def __init__(self, cohort: Cohort, settings: DEcancerSettings, context: Context) -> None:
        self.cohort, self.settings, self.context = cohort, settings, context
        self.seed = context.seed / "monte-carlo"
        self.preprocessor = Preprocessor.fit(cohort, context.censored, settings.impute)
        self.data = self.preprocessor.labelled(cohort, context.seed / "impute").pooled()
        self._kept: dict[int, tuple[Labelled, Labelled]] = {}
        self._room = KEPT_BYTES

    def __getitem__(self, k: int) -> tuple[Labelled, Labelled]:
        """The training rows and the validation rows, on the features that the training rows shortlist."""
        if k in self._kept:
            return self._kept[k]
        train, held = self._encode(self.seed / k)
        features = self._shortlist(train, self.seed / k)
        train, held = train.select(features), held.select(features)
        self._room -= train.inputs.x.nbytes + held.inputs.x.nbytes
        if self._room >= 0:
            self._kept[k] = train, held
        return train, held

    def aucs(self, recipe: Recipe, splits: range, panels: Sequence[Sequence[int]] = ()) -> list[float]:
        """The recipe's AUC in each split k, on ``panels[k]`` if given; 0 where training fails."""
        trainings, validations = [], []
        for k in splits:
            train, held = (side.select(np.array(panels[k])) if panels else side for side in self[k])
            trainings.append(train)
            validations.append(held)
        build = builder([recipe], by_association, self.context.device)
        try:
            ensembles = build(trainings, [self.seed / k for k in splits])
        except TrainingFailed:
            return [0.0] * len(splits)
        return [validation_auc(one.model, held) for (one,), held in zip(ensembles, validations, strict=True)]

    @cached_property
    def _imputes(self) -> bool:
        return any(np.isnan(block.values).any() or block.censored.any() for block in self.cohort.blocks)

    def _encode(self, seed: Seed) -> tuple[Labelled, Labelled]:
        cohort, settings = self.cohort, self.settings
        sides = hold_out(cohort.y, cohort.groups, settings.validation_share, seed / "rows", cohort.strata)
        train, held = (self._thinned(rows, seed / "thin") for rows in sides)
        features = self.data.inputs.features
        if len(features) > SCREENED:  # too many to encode again in each split
            features = self._shortlist(self.data.take(train), seed)
        if not self._imputes:
            chosen = self.data.select(features)
            return chosen.take(train), chosen.take(held)
        training, validation = cohort.take(train), cohort.take(held)
        own = Preprocessor.fit(training, self.context.censored, settings.impute, features.tolist())
        scored = Labelled(own.transform(validation), validation.y, validation.groups)
        return own.labelled(training, seed / "impute").pooled(), scored.pooled()

    def _shortlist(self, train: Labelled, seed: Seed) -> np.ndarray:
        if not self.settings.select:
            return train.inputs.features
        return shortlist(train, self.settings.shortlist, self.settings.fdr, seed / "filter")

    def _thinned(self, rows: np.ndarray, seed: Seed) -> np.ndarray:
        rows = seed.rng().permutation(rows)
        classes = (rows[self.cohort.y[rows] == label][:SAMPLES_PER_CLASS] for label in (0, 1))
        return np.sort(np.concatenate(list(classes)))


def validation_auc(model: Model, held: Labelled) -> float:
    return fold_auc(held.y, model.score(held.inputs))
