"""Commands that get a cohort ready: ``fetch`` and ``init``."""

import logging
import shlex
from pathlib import Path

import click

log = logging.getLogger(__name__)


@click.command()
@click.argument("cohort")
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take the files from the cohort's folder, its parent or a checkout, not from the web.",
)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Default: cohorts/COHORT.")
def fetch(cohort: str, source: Path | None, out: Path | None) -> None:
    """Get a published cohort, with its spec and folds.

    COHORT is nsclc, lucas, pancancer, cancerseek or blume. Prints the spec's path.
    """
    from oncosift.data import fetch as fetching

    click.echo(fetching.fetch(cohort, out or Path("cohorts", cohort), source))


@click.command()
@click.argument("tables", metavar="TABLE...", nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="spec.yaml",
    show_default=True,
    help="The spec.",
)
@click.option("--id", "id_column", metavar="COLUMN", help="The column that names the sample.")
@click.option("--label", metavar="COLUMN", help="The column that holds the diagnosis.")
@click.option("--sheet", help="The sheet to read in workbooks.")
@click.option("--encoding", default="utf-8", show_default=True, help="The encoding of text files.")
def init(tables: tuple[str, ...], out: Path, **hints: str) -> None:
    """Write a commented starting spec for your own files.

    Proposes the id, the label and the columns to set aside. Prints the spec's path.
    """
    from oncosift.data.guess import Hints
    from oncosift.data.starter import write_starter

    write_starter(tables, out, Hints(**hints))
    click.echo(out)
    log.info("Read the spec, above all its label. Then: oncosift check %s", shlex.quote(str(out)))
