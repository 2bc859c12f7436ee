"""A whole pan-cancer task beside plain PyTorch with stock gp_minimize, each on one core from a cold start.

    python benchmarks/search.py cohorts/pancancer/spec.yaml [--folds 10]

Both search the same networks and a feature mask for 100 trials of 5 inner folds, and end in the same number
of networks. Only `oncosift task` also audits, keeps a journal, locks a threshold and explains its model.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import costs
import numpy as np

from oncosift.spec import load_spec
from oncosift.stats.auc import auc
from oncosift.study.plan import Study, plan
from oncosift.study.records import read_result


def plain_task(study: Study, index: int) -> float:
    """The held-out AUC of the plain search."""
    import plain_torch
    import skopt

    from oncosift.methods.autocancer.objective import performance, size_penalty
    from oncosift.methods.autocancer.space import network_space
    from oncosift.preprocess import Preprocessor
    from oncosift.search.space import Choice, Integer
    from oncosift.seeds import Seed
    from oncosift.splits import k_fold

    task, seed = study.tasks[index], Seed(index)
    settings, cohort, held = study.spec.methods[task.method], study.cohort(task.method), study.held_out(task)
    preprocessor = Preprocessor.fit(cohort.take(~held))
    data = preprocessor.labelled(cohort.take(~held), seed)
    splits = k_fold(data.y, data.groups, settings.inner_folds, seed)
    features = len(cohort.features)

    space = network_space(settings, data.inputs, gpu=False)
    dimensions = []
    for each in space.values():
        if isinstance(each, Choice):
            dimensions.append(skopt.space.Categorical(each.values))
        elif each.low == each.high:
            dimensions.append(skopt.space.Categorical([each.low]))
        else:
            kind = skopt.space.Integer if isinstance(each, Integer) else skopt.space.Real
            dimensions.append(kind(each.low, each.high, prior="log-uniform" if each.log else "uniform"))

    def decoded(point: list) -> tuple[dict, np.ndarray]:
        return dict(zip(space, point, strict=False)), np.flatnonzero(point[len(space) :])

    def objective(point: list) -> float:
        params, panel = decoded(point)
        if not len(panel):
            return 0.0
        chosen = data.select(panel)
        trainings = [chosen.take(train) for train, _ in splits]
        models = plain_torch.fit("mlp", trainings, params, [seed / k for k in range(len(splits))])
        scores = [
            performance(data.y[rows], model.score(chosen.inputs.take(rows)))
            for model, (_, rows) in zip(models, splits, strict=True)
        ]
        return size_penalty(len(panel), features, settings.alpha) - settings.beta * float(np.mean(scores))

    dimensions += [skopt.space.Integer(0, 1) for _ in range(features)]
    found = skopt.gp_minimize(
        objective, dimensions, n_calls=settings.trials, acq_func="EI", random_state=index
    )
    params, panel = decoded(found.x)
    copies = [seed / "final" / copy for copy in range(settings.copies)]
    models = plain_torch.fit("mlp", [data.select(panel)] * len(copies), params, copies)
    test = preprocessor.transform(cohort.take(held)).select(panel)
    return auc(cohort.y[held], np.mean([model.score(test) for model in models], axis=0))


def overrides(output: str) -> list[str]:
    return ["methods={autocancer: {fusion: none}}", f"output={output}", "device=cpu"]


def compare(spec: Path, index: int, output: str) -> dict[str, dict[str, float]]:
    settings = [part for each in overrides(output) for part in ("--set", each)]
    ours, _ = costs.python("-m", "oncosift", "task", spec, "--index", index, *settings)
    study = plan(load_spec(spec, overrides(output)))
    result = read_result(study.store, study.tasks[index])
    assert result and result.scored
    our_auc = auc(np.array(result.scored.label), np.array(result.scored.score))
    plain, printed = costs.python(__file__, spec, "--plain", index)
    return {"oncosift": ours._asdict() | {"auc": our_auc}, "plain": plain._asdict() | {"auc": float(printed)}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("spec", type=Path, help="as `oncosift fetch pancancer` writes it")
    parser.add_argument(
        "--folds", type=int, default=1, help="how many outer folds; the plain one takes minutes"
    )
    parser.add_argument("--plain", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as output:
        if arguments.plain is not None:
            print(plain_task(plan(load_spec(arguments.spec, overrides(output))), arguments.plain))
            return
        folds = []
        for index in range(arguments.folds):
            folds.append(compare(arguments.spec, index, output))
            print(json.dumps(folds[-1]), file=sys.stderr, flush=True)
    means = {
        side: {key: float(np.mean([fold[side][key] for fold in folds])) for key in measured}
        for side, measured in folds[0].items()
    }
    speed_up = {key: means["plain"][key] / means["oncosift"][key] for key in ("seconds", "cpu_seconds")}
    print(json.dumps({"folds": len(folds), **means, "speed_up": speed_up}, indent=1))


if __name__ == "__main__":
    main()
