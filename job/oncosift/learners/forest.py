"""The random forest, and the Gini importance of features."""

from dataclasses import dataclass

import numpy as np

from oncosift.inputs import Inputs, Labelled
from oncosift.learners import Learner, State
from oncosift.learners.classical import one_by_one
from oncosift.learners.trees.bins import Bins
from oncosift.learners.trees.grow import Growth, grow
from oncosift.learners.trees.nodes import Trees
from oncosift.search.space import Integer, Params, Real, Space
from oncosift.seeds import Seed

# Of d columns, each node tries d ** column_power.
DEFAULTS: Params = {"trees": 300, "column_power": 0.5, "min_leaf": 1, "max_depth": 64, "bootstrap": True}
SPACE: Space = {"column_power": Real(0.25, 0.75), "min_leaf": Integer(1, 10, log=True)}


@dataclass(frozen=True)
class Forest:
    trees: Trees

    def score(self, inputs: Inputs) -> np.ndarray:
        # Half a vote for each class keeps a unanimous forest's log-odds finite.
        return (self.trees.total(inputs.pooled().x) + 0.5) / (len(self.trees) + 1)

    def state(self) -> State:
        return self.trees.state()

    @classmethod
    def restore(cls, state: State) -> "Forest":
        return cls(Trees.restore(state))


def fit_forest(
    data: Labelled, seed: Seed, params: Params | None = None, extra: bool = False
) -> tuple[Forest, np.ndarray]:
    """A forest, and the Gini importance of each of ``data.inputs.features``: the sum over its columns."""
    params = {**DEFAULTS, **(params or {})}
    inputs = data.inputs.pooled()
    tried = max(1, int(inputs.x.shape[1] ** float(params["column_power"])))
    growth = Growth(
        tried, int(params["min_leaf"]), int(params["max_depth"]), extra, bool(params["bootstrap"])
    )
    trees, importance = grow(Bins.of(inputs.x), data.y, int(params["trees"]), growth, seed)
    return Forest(trees), np.bincount(inputs.owner, importance)[inputs.features]


LEARNER = Learner(
    one_by_one(lambda data, params, seed: fit_forest(data, seed, params)[0]), Forest.restore, DEFAULTS, SPACE
)
