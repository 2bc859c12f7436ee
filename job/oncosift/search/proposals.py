"""What to try next: given starts, then a design, then the candidate of most expected improvement."""

from collections.abc import Sequence

import numpy as np

from oncosift.search.cube import Cube
from oncosift.search.gp import GaussianProcess, log_expected_improvement, prior
from oncosift.search.masks import Masks
from oncosift.search.problem import Budget, Mask, Point, Problem, Trial
from oncosift.seeds import Seed

DESIGN = 10
DRAWN, NEIGHBOURS, PARENTS = 32, 160, 5
TUNE_EVERY = 4
# The surrogate's cost is cubic, so a long search shows it only its best and its latest trials.
REMEMBERED = 200


class Proposer:
    """A proposal depends on the trials so far and on ``hyper``, the surrogate's state, and nothing else."""

    def __init__(self, problem: Problem, budget: Budget, seed: Seed):
        self.problem, self.budget, self.seed = problem, budget, seed
        self.cube = Cube(problem.space, problem.conditions)
        given = [feature for start in problem.starts for feature in start.features]
        self.masks = Masks(problem.mask or Mask((), 0), given)
        self.group = np.r_[self.cube.group, len(self.cube.axes) + self.masks.group]
        self.hyper = prior(self.group.max() + 1)
        self.design = self.cube.design(max(1, min(DESIGN, budget.trials // 5)), seed / "design")

    def ask(self, trials: Sequence[Trial]) -> list[Point]:
        """The next points: fewer than ``together`` only at the end of the starts, budget or space."""
        done, starts = len(trials), self.problem.starts
        count = min(self.budget.together, self.budget.trials - done)
        if done < len(starts):
            return list(starts[done : done + count])
        rng = (self.seed / "ask" / done).rng()
        tried = {_key(trial.point) for trial in trials}
        row = (done - len(starts)) // self.budget.together
        guided = self.budget.search == "bayesian" and row >= len(self.design) // self.budget.together
        if guided and any(trial.loss is not None for trial in trials):
            return self._guided(trials, tried, count, rng)
        units = np.vstack([self.design[row : row + 1], rng.random((NEIGHBOURS, len(self.cube.axes)))])
        masks = self._drawn(len(units), rng)
        points = _untried(self._points(units, masks), tried)
        if count > 1 and points and self.problem.mask:
            points = _untried([Point(points[0].params, point.features) for point in points], tried)
        return points[:count]

    def best(self, trials: Sequence[Trial]) -> list[Trial]:
        """The trials that ran to the end, by their expected objective."""
        trials = _remembered(trials)
        expected = self._surrogate(trials).fitted() + self._penalties([trial.point for trial in trials])
        ranked = (trials[i] for i in np.argsort(expected, kind="stable"))
        return [trial for trial in ranked if trial.loss is not None and not trial.stopped]

    def _guided(
        self, trials: Sequence[Trial], tried: set, count: int, rng: np.random.Generator
    ) -> list[Point]:
        tune = len(trials) % TUNE_EVERY < self.budget.together
        trials = _remembered(trials)
        surrogate = self._surrogate(trials).tuned() if tune else self._surrogate(trials)
        self.hyper = surrogate.hyper
        expected = surrogate.fitted() + self._penalties([trial.point for trial in trials])
        parents = [trials[i].point for i in np.argsort(expected, kind="stable")[:PARENTS]]
        candidates = _untried(self._around(parents, rng), tried)
        chosen: list[Point] = []
        x, penalties = self._coordinates(candidates), self._penalties(candidates)
        while candidates and len(chosen) < count:
            mean, deviation = surrogate.predict(x)
            gain = log_expected_improvement(mean + penalties, deviation, expected.min())
            pick = int(gain.argmax())
            chosen.append(candidates.pop(pick))
            if len(chosen) < count:
                surrogate = surrogate.believing(x[[pick]])
                if self.problem.mask:
                    # The others share the first one's settings, so that all train as one stack.
                    shared = [Point(chosen[0].params, each.features) for each in candidates]
                    candidates = _untried(shared, tried | {_key(point) for point in chosen})
                x, penalties = self._coordinates(candidates), self._penalties(candidates)
        return chosen

    def _around(self, parents: Sequence[Point], rng: np.random.Generator) -> list[Point]:
        """Neighbours of good points, in their settings, their panel or both, and a few drawn afresh."""
        parent = rng.integers(len(parents), size=NEIGHBOURS)
        units = self.cube.encode([point.params for point in parents])[parent]
        masks = self.masks.encode([point.features for point in parents])[parent]
        movable = np.array([[name in point.params for name in self.cube.space] for point in parents], bool)
        movable = movable[parent]
        if self.problem.mask:
            third = NEIGHBOURS // 3
            masks[third:] = self.masks.moved(masks[third:], rng)
            movable[-third:] = False
        units = np.vstack([self.cube.nudged(units, movable, rng), rng.random((DRAWN, units.shape[1]))])
        return self._points(units, np.vstack([masks, self._drawn(DRAWN, rng)]))

    def _drawn(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.masks.drawn(count, rng) if self.problem.mask else np.empty((count, 0), bool)

    def _surrogate(self, trials: Sequence[Trial]) -> GaussianProcess:
        losses = np.array([trial.loss for trial in trials], float)
        # How bad a bad trial is says little, and would drown the differences among the good ones.
        best, median = np.nanmin(losses), np.nanmedian(losses)
        cap = median + 3 * (median - best) if median > best else np.nanmax(losses) + 1e-3
        x = self._coordinates([trial.point for trial in trials])
        return GaussianProcess(x, np.fmin(losses, cap), self.group, self.hyper)

    def _points(self, units: np.ndarray, masks: np.ndarray) -> list[Point]:
        return list(map(Point, self.cube.decode(units), self.masks.decode(masks)))

    def _coordinates(self, points: Sequence[Point]) -> np.ndarray:
        settings = self.cube.coordinates(self.cube.encode([point.params for point in points]))
        return np.hstack([settings, self.masks.coordinates(self.masks.encode([p.features for p in points]))])

    def _penalties(self, points: Sequence[Point]) -> np.ndarray:
        return np.array([self.problem.penalty(point) for point in points])


def _key(point: Point) -> tuple:
    return frozenset(point.params.items()), point.features


def _untried(points: Sequence[Point], tried: set) -> list[Point]:
    return [point for key, point in {_key(point): point for point in points}.items() if key not in tried]


def _remembered(trials: Sequence[Trial]) -> Sequence[Trial]:
    if len(trials) <= REMEMBERED:
        return trials
    earlier, latest = trials[: -REMEMBERED // 2], trials[-REMEMBERED // 2 :]
    best = sorted(earlier, key=lambda trial: np.inf if trial.objective is None else trial.objective)
    return [*best[: REMEMBERED // 2], *latest]
