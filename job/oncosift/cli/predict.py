"""The command that scores new samples."""

from pathlib import Path

import click

from oncosift.errors import InputError


@click.command()
@click.argument("model")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--out", required=True, metavar="CSV", help="Where to write sample, score, called.")
@click.option("--summary", metavar="JSON", help="Where to also write the metrics, drift and overlap.")
def predict(model: str, files: tuple[str, ...], out: str, summary: str | None) -> None:
    """Score new samples with a locked model.

    MODEL is a study's models/METHOD folder. Give the files in the spec's order: tables, then sets.
    """
    from oncosift.report.sheets import csv_bytes
    from oncosift.storage import write_output
    from oncosift.study.locked import load_model
    from oncosift.study.predict import appraise, describe
    from oncosift.study.records import readable_json

    for target in filter(None, (out, summary)):
        if Path(target).resolve() in {Path(file).resolve() for file in files}:
            raise InputError(f"{target} is one of the inputs and would be overwritten. Name another file.")
    locked = load_model(model)
    cohort = locked.read(files)
    calls = locked.calls(cohort)
    write_output(out, csv_bytes(calls))
    appraisal = appraise(locked, cohort, calls)
    if summary:
        write_output(summary, readable_json(appraisal))
    click.echo(describe(appraisal))
