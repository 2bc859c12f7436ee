"""The same networks as a competent user of PyTorch would train them: the yardstick for the engine.

Stock modules, tensors kept on the device, batches padded to their longest sample and masked, fused Adam,
and one fold after another.
"""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, layer_norm
from torch.nn.utils.rnn import pad_sequence

from oncosift.inputs import Inputs, Labelled
from oncosift.learners.neural.head import Head
from oncosift.learners.neural.member import STOPPING_SHARE
from oncosift.search.space import Params
from oncosift.seeds import Seed
from oncosift.splits import hold_out


class Samples:
    """Inputs on the device, each set padded to (n, longest, columns)."""

    def __init__(self, inputs: Inputs, device: str) -> None:
        self.x = torch.from_numpy(inputs.x).to(device)
        self.sizes = [np.diff(each.offsets) for each in inputs.sets]
        self.sets = [
            pad_sequence(
                list(torch.from_numpy(each.encoded().toarray()).split(sizes.tolist())), batch_first=True
            ).to(device)
            for each, sizes in zip(inputs.sets, self.sizes, strict=True)
        ]

    def batch(self, rows: np.ndarray) -> tuple[Tensor, list[tuple[Tensor, Tensor]]]:
        """The table, and each set's rows with which of them are real."""
        index = torch.from_numpy(rows).to(self.x.device)
        sets = []
        for x, sizes in zip(self.sets, self.sizes, strict=True):
            real = np.arange(sizes[rows].max()) < sizes[rows, None]
            sets.append((x[index, : real.shape[1]], torch.from_numpy(real).to(x.device)))
        return self.x[index], sets


def halving(inputs: int, width: int, params: Params) -> nn.Sequential:
    layers: list[nn.Module] = []
    for outputs in Head(width, int(params["mlp_layers"])).widths:
        layers += [nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(float(params["mlp_dropout"]))]
        inputs = outputs
    return nn.Sequential(*layers, nn.Linear(inputs, 1), nn.Flatten(0))


class PlainMlp(nn.Module):
    def __init__(self, inputs: Inputs, params: Params) -> None:
        super().__init__()
        self.dropout = nn.Dropout(float(params["dropout"]))
        self.head = halving(inputs.x.shape[1], int(params["width"]), params)

    def forward(self, x: Tensor, sets: list) -> Tensor:
        return self.head(self.dropout(x))


class PlainTransformer(nn.Module):
    def __init__(self, inputs: Inputs, params: Params) -> None:
        super().__init__()
        heads, rate = int(params["heads"]), float(params["dropout"])
        width = heads * int(params["head_size"])
        features = np.unique(inputs.owner)
        self.register_buffer("owns", torch.from_numpy(features[:, None] == inputs.owner).float())
        self.columns = nn.Parameter(0.1 * torch.randn(len(inputs.owner), width))
        self.features = nn.Parameter(0.1 * torch.randn(len(features), width))
        self.sets = nn.ModuleList(nn.Linear(each.widths.sum(), width) for each in inputs.sets)
        layer = nn.TransformerEncoderLayer(
            width, heads, 2 * width, rate, batch_first=True, norm_first=True, bias=False
        )
        # The engine's architecture, which is a little cheaper than the stock one.
        layer.self_attn.dropout, layer.dropout = 0.0, nn.Identity()
        layer.norm1 = layer.norm2 = nn.LayerNorm(width, elementwise_affine=False)
        self.encoder = nn.TransformerEncoder(layer, int(params["layers"]), enable_nested_tensor=False)
        self.head = halving(width, width, params)

    def forward(self, x: Tensor, sets: list[tuple[Tensor, Tensor]]) -> Tensor:
        tokens = [(x[:, None] * self.owns) @ self.columns + self.features]
        tokens += [embed(rows) for embed, (rows, _) in zip(self.sets, sets, strict=True)]
        real = [x.new_ones(tokens[0].shape[:2], dtype=torch.bool), *(real for _, real in sets)]
        encoded = self.encoder(torch.cat(tokens, 1), src_key_padding_mask=~torch.cat(real, 1))
        shares = torch.cat([each / each.sum(1, keepdim=True).clamp(min=1).to(x).sqrt() for each in real], 1)
        pooled = (shares[:, None] @ encoded)[:, 0]
        return self.head(layer_norm(pooled, pooled.shape[1:]))


class PlainModel:
    def __init__(self, module: nn.Module, device: str) -> None:
        self.module, self.device = module.eval(), device

    @torch.no_grad()
    def score(self, inputs: Inputs) -> np.ndarray:
        samples = Samples(inputs.pooled() if isinstance(self.module, PlainMlp) else inputs, self.device)
        return self.module(*samples.batch(np.arange(len(inputs)))).sigmoid().double().cpu().numpy()


def fit(
    name: str, trainings: Sequence[Labelled], params: Params, seeds: Sequence[Seed], device: str = "cpu"
) -> list[PlainModel]:
    """Stands in for ``learner(name).fit``, where ``name`` is mlp or transformer."""
    return [
        _fit_one(name, training, params, seed, device)
        for training, seed in zip(trainings, seeds, strict=True)
    ]


def _fit_one(name: str, training: Labelled, params: Params, seed: Seed, device: str) -> PlainModel:
    torch.manual_seed(int(seed))
    rng = seed.rng()
    inputs = training.inputs.pooled() if name == "mlp" else training.inputs
    module = {"mlp": PlainMlp, "transformer": PlainTransformer}[name](inputs, params).to(device)
    optimiser = torch.optim.AdamW(
        module.parameters(), params["learning_rate"], weight_decay=params["weight_decay"], fused=True
    )
    samples = Samples(inputs, device)
    y = torch.tensor(training.y, dtype=torch.float32, device=device)
    balance = (1 - y).sum() / y.sum()
    learn, stop = hold_out(training.y, training.groups, STOPPING_SHARE, seed / "stopping")

    def loss(rows: np.ndarray) -> Tensor:
        return binary_cross_entropy_with_logits(module(*samples.batch(rows)), y[rows], pos_weight=balance)

    lowest, best, stale = np.inf, module.state_dict(), 0
    for _ in range(int(params["epochs"])):
        module.train()
        for rows in np.array_split(rng.permutation(learn), -(-len(learn) // int(params["batch_size"]))):
            optimiser.zero_grad()
            loss(rows).backward()
            optimiser.step()
        module.eval()
        with torch.no_grad():
            latest = loss(stop).item()
        stale += 1
        if latest < lowest:
            lowest, best, stale = latest, copy.deepcopy(module.state_dict()), 0
        if stale >= int(params["patience"]):
            break
    module.load_state_dict(best)
    return PlainModel(module, device)
