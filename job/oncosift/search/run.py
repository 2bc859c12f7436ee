"""The search loop: ask, evaluate in stages, record. It resumes from its journal as if never stopped."""

import time
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from oncosift.errors import InputError
from oncosift.learners import TrainingFailed
from oncosift.search.journal import Journal, Record
from oncosift.search.problem import Budget, Outcome, Point, Problem, Trial
from oncosift.seeds import Seed

# A trial is hopeless if, on the parts done, it trails the mean of the leaders by more than luck explains.
LEADERS, LEAST_FINISHED, STANDARD_ERRORS = 3, 5, 1.5


def search(problem: Problem, budget: Budget, seed: Seed, journal: Journal, name: str = "trial") -> Outcome:
    """Run the trials that ``journal`` lacks, as records ``name/0``, ``name/1`` and so on."""
    # Here, because scikit-optimize takes a second to import and reading a spec needs none of it.
    from oncosift.search.proposals import Proposer

    proposer = Proposer(problem, budget, seed)
    trials: list[Trial] = []
    record: Record = {}
    started = time.monotonic()
    while len(trials) < budget.trials:
        if (key := f"{name}/{len(trials)}") in journal.records:
            record = journal.records[key]
            trials.append(_trial(record))
            proposer.hyper = np.array(record["surrogate"])
            started = min(started, time.monotonic() - record.get("elapsed", 0.0))
            continue
        late = budget.minutes is not None and record.get("elapsed", 0.0) > 60 * budget.minutes
        points = [] if late and _finished(trials) else proposer.ask(trials)
        if not points:
            break
        numbers = range(len(trials), len(trials) + len(points))
        records = _run(problem, points, [seed / name / number for number in numbers], trials)
        state: Record = {"surrogate": proposer.hyper.tolist()}
        if budget.minutes is not None:
            state["elapsed"] = time.monotonic() - started
        journal.add({f"{name}/{n}": each | state for n, each in zip(numbers, records, strict=True)})
    if not _finished(trials):
        raise InputError(
            f"All {len(trials)} trials of the search failed (the last: {record['error']}). "
            "Narrow the method's search space, or give the task more memory."
        )
    return Outcome(trials, proposer.best(trials))


def _trial(record: Record) -> Trial:
    point = Point(record["params"], tuple(record["features"]))
    return Trial(point, record["parts"], record["loss"], record["objective"], record["stopped"])


def _finished(trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.loss is not None and not trial.stopped]


def _run(
    problem: Problem, points: Sequence[Point], seeds: Sequence[Seed], past: Sequence[Trial]
) -> list[Record]:
    """One record per point. If points fail together, each gets a try alone."""
    blank: Record = {"loss": None, "objective": None, "stopped": False}
    records: list[Record] = [asdict(point) | blank | {"parts": []} for point in points]
    running = list(range(len(points)))
    try:
        for stage in problem.stages:
            results = problem.evaluate([points[i] for i in running], [seeds[i] for i in running], stage)
            for i, parts in zip(running, results, strict=True):
                records[i]["parts"].extend(parts)
                records[i] |= _judged(records[i]["parts"], problem.penalty(points[i]), _finished(past))
            running = [i for i in running if not records[i]["stopped"]]
            if not running:
                break
    except (TrainingFailed, MemoryError) as error:
        if len(points) == 1:
            return [records[0] | blank | {"parts": [], "error": str(error) or "out of memory"}]
        return [_run(problem, [point], [seed], past)[0] for point, seed in zip(points, seeds, strict=True)]
    return records


def _judged(parts: Sequence[Record], penalty: float, finished: Sequence[Trial]) -> Record:
    """The loss and objective as far as ``parts`` tell, and whether to stop."""
    loss, stopped = float(np.mean([part["loss"] for part in parts])), False
    if not np.isfinite(loss):
        raise TrainingFailed("the loss is not a number")
    if len(finished) >= LEAST_FINISHED and len(parts) < len(finished[0].parts):
        losses = np.array([[part["loss"] for part in trial.parts] for trial in finished])
        objectives = np.array([trial.objective for trial in finished])
        # Parts differ in difficulty: this is how much each finished trial's loss moved after these.
        shifts = losses.mean(axis=1) - losses[:, : len(parts)].mean(axis=1)
        loss += float(shifts.mean())
        bar = np.sort(objectives)[:LEADERS].mean() + STANDARD_ERRORS * shifts.std(ddof=1)
        stopped = bool(loss + penalty > bar)
    return {"loss": loss, "objective": loss + penalty, "stopped": stopped}
