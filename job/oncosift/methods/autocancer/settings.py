"""An ``autocancer`` entry of a spec."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, model_validator

from oncosift.methods import MethodSettings
from oncosift.search.problem import Budget
from oncosift.search.space import Choice, Dimension, Integer, Real
from oncosift.settings import OneOrMore, Settings

T = TypeVar("T")


def _is_a_range(ends: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise ValueError(f"give one value or [lowest, highest] (got {list(ends)}).")
    return ends


Range = Annotated[OneOrMore[T], AfterValidator(_is_a_range)]
Count = Annotated[int, Field(ge=1, le=100_000)]
Depth = Annotated[int, Field(ge=1, le=12)]
Share = Annotated[float, Field(ge=0, lt=1)]
Counts = Annotated[OneOrMore[Annotated[int, Field(ge=1, le=4096)]], Field(min_length=1)]

CHOICES = ("heads", "head_size", "width", "batch_size")
ON_A_LOG_SCALE = ("learning_rate", "weight_decay")
ENCODER = ("layers", "heads", "head_size")


class NetworkSpace(Settings):
    """Replaces parts of the default search space. One value fixes a setting."""

    layers: Range[Depth] | None = Field(None, description="The range of encoder layers.")
    heads: Counts | None = Field(None, description="The choices of attention heads.")
    head_size: Counts | None = Field(None, description="The choices of each head's width.")
    dropout: Range[Share] | None = Field(
        None, description="The range of the encoder's dropout; with `fusion: none`, of the inputs'."
    )
    width: Counts | None = Field(None, description="With `fusion: none`, the choices of first hidden width.")
    mlp_layers: Range[Depth] | None = Field(None, description="The range of the MLP's hidden layers.")
    mlp_dropout: Range[Share] | None = Field(None, description="The range of the MLP's dropout.")
    learning_rate: Range[Annotated[float, Field(gt=0)]] | None = Field(
        None, description="The range of the learning rate, searched on a log scale."
    )
    weight_decay: Range[Annotated[float, Field(ge=0)]] | None = Field(
        None, description="The range of AdamW's weight decay, on a log scale unless it starts at 0."
    )
    patience: Range[Count] | None = Field(None, description="The range of epochs to wait for a lower loss.")
    epochs: Range[Count] | None = Field(None, description="The range of the most epochs.")
    batch_size: Counts | None = Field(None, description="The choices of batch size.")

    def dimensions(self) -> dict[str, Dimension]:
        """Those that were given."""
        return {name: _dimension(name, values) for name, values in self if values}


def _dimension(name: str, values: tuple[Any, ...]) -> Dimension:
    if name in CHOICES:
        return Choice(tuple(sorted(set(values))))
    if isinstance(values[0], int):
        return Integer(values[0], values[-1])
    return Real(values[0], values[-1], log=name in ON_A_LOG_SCALE and values[0] > 0)


class AutoCancerSettings(MethodSettings, Budget):
    """`autocancer`: one Bayesian search over the panel, the network and its training."""

    together: int = Field(
        1,
        ge=1,
        le=64,
        description="Panels tried at once on one network, on a CPU. With `fusion: none` the default is 4.",
    )
    gpu_together: int = Field(8, ge=1, le=64, description="The same on a GPU, which one panel leaves idle.")
    inner_folds: int = Field(5, ge=2, le=100, description="The folds that score each trial.")
    alpha: float = Field(0.03, ge=0, description="The objective's weight on the share of features used.")
    beta: float = Field(1.0, gt=0, description="The objective's weight on performance.")
    fusion: Literal["transformer", "none", "add", "subtract", "dot"] = Field(
        "transformer",
        description="How the table and the sets are combined. `none` is an MLP on the table and pooled sets.",
    )
    select_features: bool = Field(True, description="`false` gives every trial every feature.")
    max_features: int = Field(32, ge=1, description="The most input columns that selection may keep.")
    forced: OneOrMore[str] = Field((), description="Columns that every panel holds.")
    copies: int = Field(
        8, ge=1, le=100, description="The locked model averages this many networks, which differ in seed."
    )
    space: NetworkSpace = Field(NetworkSpace(), description="Replaces parts of the default search space.")

    @model_validator(mode="before")
    @classmethod
    def _small_networks_train_together(cls, given: Any) -> Any:
        """An MLP's cost is mostly per step, so four panels take about as long as two."""
        small = isinstance(given, dict) and given.get("fusion") == "none"
        return {"together": 4} | given if small else given

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.select_features and (forced := len(set(self.forced))) > self.max_features:
            raise ValueError(f"forced has {forced} columns, so raise max_features from {self.max_features}.")
        unused = {"none": ENCODER, "transformer": ("width",)}.get(self.fusion, ("width", "layers", "dropout"))
        for name in unused:
            if getattr(self.space, name):
                raise ValueError(f"space.{name} has no effect with fusion: {self.fusion}. Remove it.")
        return self

    def uses_gpu(self) -> bool:
        return True

    def named_features(self) -> tuple[str, ...]:
        return self.forced
