"""The networks that AutoCancer searches among, by default as large as the cohort and the device allow.

*Work* is what one encoder layer costs over a training's epochs, counted in tokens.
"""

import logging
import math

import numpy as np

from oncosift.inputs import Inputs
from oncosift.methods.autocancer.settings import AutoCancerSettings
from oncosift.search.space import Choice, Dimension, Integer, Params, Real, Space, nearest

log = logging.getLogger(__name__)

# Attention between this many pairs of tokens costs as much as one token's other layers.
PAIRS_PER_TOKEN = 200
# The most work at which a CPU may try a second layer, and a first. A GPU gets this many times more.
DEEP_WORK, ATTENTION_WORK, GPU_FACTOR = 200_000, 6_000_000, 50
# A larger cohort takes more steps an epoch, so it needs fewer epochs.
STEPS, GPU_STEPS, LEAST_EPOCHS, MOST_EPOCHS = 150, 600, 8, 100
SMALLEST_BATCH, LARGEST_BATCH = 32, 256

# Where the search starts, as far as the space allows.
START = {
    "layers": 1,
    "heads": 2,
    "head_size": 8,
    "width": 32,
    "dropout": 0.1,
    "mlp_layers": 1,
    "mlp_dropout": 0.2,
    "learning_rate": 0.02,
    "weight_decay": 1.0,
    "patience": 5,
    "epochs": MOST_EPOCHS,
    "batch_size": LARGEST_BATCH,
}


def network_space(settings: AutoCancerSettings, inputs: Inputs, gpu: bool) -> Space:
    """The default space, with the entry's own ranges in their places."""
    given = settings.space.dimensions()
    space: dict[str, Dimension] = {
        "mlp_layers": Integer(1, 3),
        "mlp_dropout": Real(0.1, 0.3),
        "learning_rate": Real(5e-3, 5e-2, log=True),
        "weight_decay": Real(0.1, 3.0, log=True),
    }
    if settings.fusion == "none":
        space |= {"width": Choice((16, 32, 64)), "dropout": Real(0.0, 0.2)}
    else:
        space |= {
            "heads": Choice((2, 4, 8) if gpu else (2,)),
            "head_size": Choice((8, 16) if gpu else (4, 8)),
        }

    # A CPU pays for each epoch, so small batches learn sooner there; a GPU pays for each step.
    batch = LARGEST_BATCH if gpu else int(np.clip(len(inputs) // 4, SMALLEST_BATCH, LARGEST_BATCH))
    batches = given.get("batch_size", Choice((batch,)))
    steps = math.ceil(len(inputs) / int(nearest(batches, LARGEST_BATCH)))
    epochs = int(np.clip((GPU_STEPS if gpu else STEPS) // steps, LEAST_EPOCHS, MOST_EPOCHS))
    patience = Integer(4, 10) if steps <= 2 else Integer(2, 6)
    if settings.fusion == "transformer":
        work = epochs * _epoch_work(settings, inputs) / (GPU_FACTOR if gpu else 1)
        space |= {"layers": given.get("layers") or _layers(work, gpu), "dropout": Real(0.1, 0.3)}
    return space | {"batch_size": batches, "epochs": Integer(epochs, epochs), "patience": patience} | given


def start(space: Space) -> Params:
    return {name: nearest(dimension, START[name]) for name, dimension in space.items()}


def _epoch_work(settings: AutoCancerSettings, inputs: Inputs) -> float:
    """With the largest panel: a token for each scalar feature and for each row of a set."""
    scalars = len(np.unique(inputs.owner))
    tokens = inputs.set_rows + (min(scalars, settings.max_features) if settings.select_features else scalars)
    return float((tokens + tokens**2 / PAIRS_PER_TOKEN).sum())


def _layers(work: float, gpu: bool) -> Integer:
    if work <= ATTENTION_WORK:
        return Integer(1, 1 + (work <= DEEP_WORK) * (2 if gpu else 1))
    log.warning(
        "autocancer: attention over this many tokens would take hours, so they are pooled without it. "
        "Set space.layers to have it anyway."
    )
    return Integer(0, 0)
