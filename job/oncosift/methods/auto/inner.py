"""The search's inner cross-validation: Equation 6 with ROC-AUC as the performance, on repeated folds."""

from collections.abc import Sequence

import numpy as np

from oncosift.inputs import Labelled
from oncosift.methods import Context
from oncosift.methods.auto.candidates import Candidates
from oncosift.methods.ranking import Ranker
from oncosift.methods.recipe import CrossValidation
from oncosift.search.journal import Record
from oncosift.search.problem import Budget, Outcome, Point, Problem, Trial
from oncosift.search.run import search
from oncosift.seeds import Seed
from oncosift.splits import k_fold
from oncosift.stats.auc import fold_auc
from oncosift.subsample import searchable

FOLDS = 5
# With fewer samples than this in a class, the luck of one split is as large as the gaps between trials.
REPEAT_BELOW = 250
FIRST_STAGE = 2
DECIMALS = 5


class InnerSearch:
    """A trial's record keeps its scores of the held rows, so that trials can be blended without refitting."""

    def __init__(self, data: Labelled, candidates: Candidates, ranker: Ranker, context: Context):
        self.candidates, self.context = candidates, context
        seed = context.seed / "inner"
        data = searchable(data, seed)
        repeats = range(2 if np.bincount(data.y).min() < REPEAT_BELOW else 1)
        splits = [split for r in repeats for split in k_fold(data.y, data.groups, FOLDS, seed / "splits" / r)]
        self.samples = len(data)
        self.folds = CrossValidation(data, splits, ranker, seed, context.device)
        self.labels = [self.folds.labels(k) for k in range(len(splits))]

    def run(self, budget: Budget, starts: Sequence[Point], marker_cost: float) -> Outcome:
        stages = np.split(np.arange(len(self.labels)), [FIRST_STAGE, FOLDS])
        problem = Problem(
            self.candidates.space,
            self._evaluate,
            stages=[stage.tolist() for stage in stages if len(stage)],
            penalty=lambda point: marker_cost * self.candidates.size(point),
            starts=starts,
            conditions=self.candidates.conditions,
        )
        return search(problem, budget, self.context.seed / "search", self.context.journal)

    def held_scores(self, number: int, trial: Trial) -> np.ndarray:
        """A trial's scores for every fold, end to end. One that was stopped early is run to the end."""
        parts, rest = trial.parts, range(len(trial.parts), len(self.labels))
        if rest:
            name, seed = f"rest/{number}", self.context.seed / "rest" / number
            record = self.context.journal.step(
                name, lambda: {"parts": self._evaluate([trial.point], [seed], rest)[0]}
            )
            parts = [*parts, *record["parts"]]
        return np.concatenate([part["scores"] for part in parts])

    def _evaluate(
        self, points: Sequence[Point], seeds: Sequence[Seed], folds: Sequence[int]
    ) -> list[list[Record]]:
        def judged(fold: int, scores: np.ndarray) -> Record:
            return {"loss": -fold_auc(self.labels[fold], scores), "scores": scores.round(DECIMALS).tolist()}

        recipes = [self.candidates.recipe(point) for point in points]
        return [list(map(judged, folds, each)) for each in self.folds.scores_together(recipes, seeds, folds)]
