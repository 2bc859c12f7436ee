"""Turns an architecture into a learner: sorts members into stacks and trains each until it stops."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np
import torch

from oncosift.inputs import Labelled
from oncosift.learners import Learner, Model, State, TrainingFailed
from oncosift.learners.neural.member import Member
from oncosift.learners.neural.network import Network, score_together
from oncosift.learners.neural.stack import Stack
from oncosift.learners.neural.weights import Arrays
from oncosift.search.space import Integer, Params, Real, Space
from oncosift.seeds import Seed

DEFAULTS: Params = {
    "mlp_layers": 2,
    "mlp_dropout": 0.2,
    "learning_rate": 0.01,
    "weight_decay": 1.0,
    "patience": 10,
    "epochs": 100,
    "batch_size": 64,
}
SPACE: Space = {
    "mlp_layers": Integer(1, 3),
    "mlp_dropout": Real(0.1, 0.3),
    "learning_rate": Real(3e-3, 3e-2, log=True),
    "weight_decay": Real(0.1, 3.0, log=True),
}

# A CPU gains nothing once a stack outgrows its cache; a GPU wants to be full.
CPU_STACK_FLOATS, GPU_STACK_FLOATS = 2**22, 2**29
# Asking a GPU who has finished stalls it.
GPU_EPOCHS_PER_CHECK = 5
# Restacking costs about an epoch, so it waits for this share of a stack to finish.
RESTACK_SHARE = 0.2


def neural_learner(architecture: Callable[[Params], Network], defaults: Params, space: Space) -> Learner:
    """``defaults`` and ``space`` add to those that every network has."""
    defaults = {**DEFAULTS, **defaults}

    def fit(trainings: Sequence[Labelled], params: Params, seeds: Sequence[Seed], device: str) -> list[Model]:
        network = architecture({key: type(default)(params[key]) for key, default in defaults.items()})
        try:
            return [network.model(weights) for weights in train(network, trainings, seeds, device)]
        except (MemoryError, RuntimeError) as error:
            # Torch's CPU allocator has no exception class of its own.
            if isinstance(error, MemoryError | torch.OutOfMemoryError) or "DefaultCPUAllocator" in str(error):
                raise TrainingFailed("Training ran out of memory. Try a smaller network or panel.") from None
            raise

    def restore(state: State) -> Model:
        weights = {name: array for name, array in state.items() if name != "params"}
        return architecture(state["params"]).model(weights)

    return Learner(fit, restore, defaults, {**SPACE, **space}, score=score_together)


def train(
    network: Network, trainings: Sequence[Labelled], seeds: Sequence[Seed], device: str
) -> list[Arrays]:
    """Each member's weights at its best epoch."""
    members = [Member.of(network, training, seed) for training, seed in zip(trainings, seeds, strict=True)]
    results: dict[int, Arrays] = {}
    for places in _stacks(network, members, CPU_STACK_FLOATS if device == "cpu" else GPU_STACK_FLOATS):
        results.update(_run(Stack(network, [members[place] for place in places], device), places))
    return [results[place] for place in range(len(members))]


def _stacks(network: Network, members: Sequence[Member], floats: int) -> Iterator[list[int]]:
    """The places of members that take the same steps and fit in memory together."""
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for place, member in enumerate(members):
        family = network.family(member.learning[0].inputs)
        alike[family, len(member.learning), len(member.stopping)].append(place)
    for places in alike.values():
        count = 1 + len(places) * max(members[place].floats for place in places) // floats
        yield from (each.tolist() for each in np.array_split(places, min(count, len(places))))


def _run(stack: Stack, places: list[int]) -> Iterator[tuple[int, Arrays]]:
    """Each member's place and weights, as it leaves the stack."""
    epochs, on_cpu = int(stack.network.params["epochs"]), stack.device == "cpu"
    for epoch in range(1, epochs + 1):
        stack.epoch()
        if not on_cpu and epoch % GPU_EPOCHS_PER_CHECK and epoch < epochs:
            continue
        if any(stack.diverged.tolist()):
            raise TrainingFailed(f"Training diverged by epoch {epoch}. Try a lower learning_rate.")
        kept = [k for k, active in enumerate(stack.active.tolist()) if active and epoch < epochs]
        if not kept or (on_cpu and len(places) - len(kept) >= RESTACK_SHARE * len(places)):
            yield from ((place, stack.result(k)) for k, place in enumerate(places) if k not in kept)
            if not kept:
                return
            places = [places[k] for k in kept]
            stack.keep(kept)
