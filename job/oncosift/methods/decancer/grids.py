"""The settings tried for each learner, the simplest or most usual first."""

from collections.abc import Sequence

from oncosift.search.space import Params

GRIDS: dict[str, Sequence[Params]] = {
    "forest": [
        {"column_power": power, "min_leaf": leaf, "bootstrap": bootstrap}
        for leaf, bootstrap in ((1, True), (1, False), (3, True))
        for power in (0.5, 0.33, 0.67)
    ],
    "svm": [{"cost": cost, "sharpness": sharpness} for cost in (1.0, 10.0) for sharpness in (1.0, 0.25)],
    "logistic": [{"penalty": penalty, "l1_ratio": 0.0} for penalty in (100.0, 10.0, 1.0, 0.1)],
    "mlp": [{"width": 32, "mlp_layers": 2}, {"width": 64, "mlp_layers": 1}],
}
