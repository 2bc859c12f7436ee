"""What every block of a spec shares. Each component keeps its own settings beside its code."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from oncosift.errors import suggest

T = TypeVar("T")

OneOrMore = Annotated[
    tuple[T, ...], BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value)
]
"""A list that may be written as its single item."""


class Settings(BaseModel):
    """Frozen, refuses unknown keys, and reads null as the default.

    A spec's scalars arrive as text and take the field's type, so that ``007`` and ``no`` survive as names.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key not in cls.model_fields:
                hint = suggest(str(key), cls.model_fields) or f" Valid keys: {', '.join(cls.model_fields)}."
                raise ValueError(f"unknown key {key!r}.{hint}")
        # A key whose items are all commented out arrives as null.
        return {key: value for key, value in given.items() if value is not None}


class Label(Settings):
    """Which samples are cases. With one list the rest are the other class; with both, they are left out."""

    column: str = Field(description="The column that holds the diagnosis.")
    positive: OneOrMore[str] = Field((), description="Its values that mean a case.")
    negative: OneOrMore[str] = Field((), description="Its values that mean a control.")

    @model_validator(mode="after")
    def _names_a_class(self) -> Self:
        if not self.positive and not self.negative:
            raise ValueError("give 'positive', 'negative' or both, such as positive: [cancer].")
        if both := {value.casefold() for value in self.positive} & {v.casefold() for v in self.negative}:
            raise ValueError(f"{min(both)!r} is both positive and negative. Keep it in one list.")
        return self
