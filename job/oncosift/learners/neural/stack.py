"""Members that train in step, each with its own weights, optimiser state and early stopping."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from oncosift.learners.neural.dropout import Dropout
from oncosift.learners.neural.member import Member, Part
from oncosift.learners.neural.network import Network
from oncosift.learners.neural.weights import Arrays, Buffer, initial, padded

# Larger than usual, so that a weight with next to no gradient does not take full steps.
EPSILON = 1e-4
# The latest step's share in the moving average of the weights.
AVERAGING = 0.05


class Batch(NamedTuple):
    """``y`` and ``weight`` are (K, B, 1); padding weighs nothing."""

    inputs: Any
    y: Tensor
    weight: Tensor


class Stack:
    """All state lives on the device, and an epoch neither reads from it nor copies data to it.

    What is judged and kept is the weights' moving ``average``, which is far less noisy than the last step.
    Each of (K,): ``lowest`` stopping loss so far, ``stale`` epochs since then, and whether it ``diverged``.
    """

    def __init__(self, network: Network, members: Sequence[Member], device: str) -> None:
        self.network, self.members, self.device = network, list(members), device
        params = network.params
        self.patience = int(params["patience"])
        self.encoder_dropout, self.head_dropout = (
            Dropout(float(params.get(key, 0.0)), [member.seed / key for member in members], device)
            for key in ("dropout", "mlp_dropout")
        )
        starts = [initial(member.layout, (member.seed / "weights").rng()) for member in members]
        self.weights = Buffer(
            {name: torch.from_numpy(padded([each[name] for each in starts])).to(device) for name in starts[0]}
        )
        self.average, self.best, self.gradients, self.mean, self.square = (
            Buffer(self.weights) for _ in range(5)
        )
        self.mean.flat.zero_()
        self.square.flat.zero_()
        self.steps = 0
        self.lowest = torch.full((len(members),), torch.inf, device=device)
        self.stale = torch.zeros(len(members), dtype=torch.int64, device=device)
        self.diverged = torch.zeros(len(members), dtype=torch.bool, device=device)
        self._load()

    @property
    def active(self) -> Tensor:
        return self.stale < self.patience

    def epoch(self) -> None:
        for batch in self.learning:
            self._differentiate(batch)
            self._update()
        self._judge()

    def result(self, k: int) -> Arrays:
        """Member k's weights at its best epoch."""
        layout = self.members[k].layout
        return {name: self.best[name][k, : each.rows].cpu().numpy().copy() for name, each in layout.items()}

    def keep(self, kept: list[int]) -> None:
        """Go on with these members alone."""
        self.members = [self.members[k] for k in kept]
        index = torch.tensor(kept, device=self.device)
        rows = {name: max(member.layout[name].rows for member in self.members) for name in self.weights}
        self.weights, self.average, self.best, self.gradients, self.mean, self.square = (
            Buffer({name: each[:, : rows[name]].index_select(0, index) for name, each in buffer.items()})
            for buffer in (self.weights, self.average, self.best, self.gradients, self.mean, self.square)
        )
        self.lowest, self.stale, self.diverged = self.lowest[index], self.stale[index], self.diverged[index]
        self.encoder_dropout.keep(kept)
        self.head_dropout.keep(kept)
        self._load()

    def _load(self) -> None:
        def batch(parts: Sequence[Part]) -> Batch:
            targets = torch.from_numpy(padded([part.targets for part in parts])).to(self.device)
            inputs = self.network.collate([part.inputs for part in parts], self.device, torch.float32)
            return Batch(inputs, targets[..., :1].contiguous(), targets[..., 1:].contiguous())

        self.learning = [batch(parts) for parts in zip(*(m.learning for m in self.members), strict=True)]
        self.stopping = [batch(parts) for parts in zip(*(m.stopping for m in self.members), strict=True)]
        # The encoder's weights again, as autograd's leaves.
        self.leaves = {
            name: each.detach().requires_grad_()
            for name, each in self.weights.items()
            if name.removesuffix(".bias") not in self.network.head.names
        }

    def _differentiate(self, batch: Batch) -> None:
        head = self.network.head
        with torch.enable_grad():
            encoded = self.network.encode(self.leaves, batch.inputs, self.encoder_dropout)
        logits, seen = head.forward(self.weights, encoded.detach(), self.head_dropout)
        slope = logits.sigmoid_().sub_(batch.y).mul_(batch.weight)
        slope = head.backward(self.weights, seen, slope, self.head_dropout, self.gradients)
        if self.leaves:
            # Through a scalar, because handing autograd a slope imports sympy.
            with torch.enable_grad():
                total = (encoded * torch.bmm(slope, self.weights[head.names[0]].mT)).sum()
            found = torch.autograd.grad(total, list(self.leaves.values()))
            torch._foreach_copy_([self.gradients[name] for name in self.leaves], found)

    def _update(self) -> None:
        """AdamW's fused kernel, called directly: ``torch.optim`` takes seconds to import its compiler."""
        self.steps += 1
        torch._fused_adamw_(
            [self.weights.flat],
            [self.gradients.flat],
            [self.mean.flat],
            [self.square.flat],
            [],
            [self.weights.flat.new_full((), self.steps)],
            lr=float(self.network.params["learning_rate"]),
            beta1=0.9,
            beta2=0.999,
            weight_decay=float(self.network.params["weight_decay"]),
            eps=EPSILON,
            amsgrad=False,
            maximize=False,
        )
        self.average.flat.lerp_(self.weights.flat, max(AVERAGING, 2 / (self.steps + 1)))

    def _judge(self) -> None:
        """Once a member's patience has run out, nothing that it does later counts."""
        loss = torch.zeros_like(self.lowest)
        for inputs, y, weight in self.stopping:
            logits = self.network.logits(self.average, inputs)
            loss += binary_cross_entropy_with_logits(logits, y, weight, reduction="none").sum((1, 2))
        active = self.active
        self.diverged |= active & ~(loss < torch.inf)
        improved = active & (loss < self.lowest)
        self.lowest = torch.where(improved, loss, self.lowest)
        self.stale.add_(1).masked_fill_(improved, 0)
        improved = improved.view(-1, 1, 1)
        for name, best in self.best.items():
            torch.where(improved, self.average[name], best, out=best)
