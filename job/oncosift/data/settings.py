"""The spec's ``data`` and ``external`` blocks."""

from pydantic import Field

from oncosift.preprocess import Censored
from oncosift.settings import Label, OneOrMore, Settings


class Table(Settings):
    """A file with one row per sample."""

    path: str = Field(description="Local or `s3://`, relative to the spec.")
    id: str | None = Field(None, description="This file's id column. Default: `data.id`.")


class SetTable(Table):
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
    ignore: OneOrMore[str] = Field((), description="Names or globs of columns never to model.")
    keep: OneOrMore[str] = Field((), description="Columns that the audit stopped at and you vouch for.")
    subgroups: OneOrMore[str] = Field((), description="Reported on; modelled only if named in `features`.")
    group: str | None = Field(None, description="The column of the person, who never straddles a split.")
    batch: str | None = Field(None, description="The column of the site or plate: audited, never modelled.")
    demographics: OneOrMore[str] = Field((), description="Audited as confounders, and still modelled.")
    censored: Censored = Field("harmonise", description="What to do with assay limits such as `<0.5`.")
