"""The spec's ``data`` and ``external`` blocks."""

import codecs
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from oncosift.censoring import Censored
from oncosift.settings import Label, OneOrMore, Settings


class File(Settings):
    """How to read one file. Only `path` is required."""

    path: str = Field(description="Local or `s3://`, relative to the spec.")
    id: str | None = Field(None, description="This file's id column. Default: `data.id`.")
    sheet: str | None = Field(None, description="A workbook's sheet. Default: the one with the id column.")
    encoding: str = Field("utf-8", description="A text file's encoding, such as `cp1252` or `utf-16`.")
    delimiter: Literal[",", ";", "|", "tab", "space"] | None = Field(
        None, description="What parts the cells. Default: whichever of the first four fits the file."
    )
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark. Default: the one that the file's other numbers show."
    )
    header: int | None = Field(
        None, ge=1, description="The row of column names, from 1. Default: the first with the id column."
    )
    where: dict[str, OneOrMore[str]] = Field(
        {}, description="Read only rows in which each of these columns has one of these values or globs."
    )
    unless: dict[str, OneOrMore[str]] = Field(
        {}, description="Skip rows in which any of these columns has one of these values or globs."
    )
    columns: OneOrMore[str] = Field(("*",), description="Names or globs of the columns to take.")
    prefix: str = Field("", description="Put before column names, to tell them from another file's.")
    missing: OneOrMore[str] = Field((), description="More words or numbers that mean no value.")
    below: OneOrMore[str] = Field((), description="More words or numbers that mean under the assay's limit.")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f"unknown encoding {name!r}. Try cp1252, latin-1 or utf-16.") from None
        return codecs.lookup(name).name


class Table(File):
    """A file with one value per sample and column, in any of three shapes."""

    shape: Literal["samples-in-rows", "features-in-rows", "long"] = Field(
        "samples-in-rows", description="`long` has one row per sample and feature."
    )
    feature: str | None = Field(
        None, description="The column that names a row's feature. Default for `features-in-rows`: the first."
    )
    value: str | None = Field(None, description="For `long`: the column of the measurement.")
    samples: OneOrMore[str] = Field(
        (),
        description="For `features-in-rows`: names or globs of the samples' columns; in `LFQ intensity *` "
        "the id is what follows the space. Default: every column with numbers.",
    )

    @model_validator(mode="after")
    def _keys_suit_the_shape(self) -> Self:
        suited = {"samples-in-rows": (), "features-in-rows": ("feature", "samples")}
        for key in ("feature", "value", "samples"):
            if getattr(self, key) and key not in suited.get(self.shape, ("feature", "value")):
                raise ValueError(f"{key!r} means nothing for shape {self.shape}. Set 'shape', or remove it.")
        if self.shape == "long" and not (self.feature and self.value):
            raise ValueError("shape long needs 'feature' and 'value', such as feature: Assay, value: NPX.")
        return self


class SetTable(File):
    """A file with any number of rows per sample."""

    item: str | None = Field(None, description="The column that says what a row is, such as its gene.")


class Files(Settings):
    """A cohort's files."""

    tables: tuple[Table, ...] = Field(min_length=1, description="Files with one row per sample.")
    sets: tuple[SetTable, ...] = Field((), description="Files with any number of rows per sample.")


class Data(Files):
    """The cohort, and what each column is for."""

    id: str = Field(description="The column that names the sample.")
    label: Label
    features: OneOrMore[str] = Field(("*",), description="Names or globs of the columns to model.")
    ignore: OneOrMore[str] = Field(
        (),
        description="Names or globs not to model, unless a method's own `features` name one outright.",
    )
    categorical: OneOrMore[str] = Field((), description="Columns whose numbers are codes, not amounts.")
    keep: OneOrMore[str] = Field((), description="Columns that the audit stopped at and you vouch for.")
    subgroups: OneOrMore[str] = Field((), description="Reported on; modelled only if named in `features`.")
    group: str | None = Field(None, description="The column of the person, who never straddles a split.")
    batch: str | None = Field(None, description="The column of the site or plate: audited, never modelled.")
    demographics: OneOrMore[str] = Field((), description="Audited as confounders, and still modelled.")
    censored: Censored = Field("harmonise", description="What to do with assay limits such as `<0.5`.")
