"""The commands that work on a study."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from oncosift.cli.options import takes_spec

if TYPE_CHECKING:
    from oncosift.spec import Spec

workers_option = click.option(
    "--workers", type=click.IntRange(1), help="Tasks to run side by side. Default: one per core."
)


def _show(spec: "Spec", summary: dict[str, Any]) -> None:
    from oncosift.report.console import table
    from oncosift.storage import join

    click.echo(table(summary))
    click.echo(f"\nResults: {spec.output}\nReport:  {join(spec.output, 'report.html')}")


@click.command()
@workers_option
@click.option("--set", "overrides", multiple=True, metavar="KEY.PATH=VALUE", help="Override the demo's spec.")
def demo(workers: int | None, overrides: tuple[str, ...]) -> None:
    """Write a synthetic cohort and its spec under ./oncosift-demo, and run it."""
    from oncosift.spec import load_spec
    from oncosift.study.demo import recovery, write_demo
    from oncosift.study.run import run

    spec = load_spec(write_demo(Path("oncosift-demo")), overrides)
    _show(spec, run(spec, workers))
    click.echo(f"\n{recovery(spec)}")


@click.command()
@takes_spec
def check(spec: "Spec") -> None:
    """Read and audit the data, and list the tasks. Trains no detector."""
    from oncosift.study.overview import describe_data, describe_findings
    from oncosift.study.plan import Study
    from oncosift.study.screen import screen
    from oncosift.study.status import describe, survey, tally

    study = Study(spec)
    click.echo(describe_data(study))
    screen(study, lambda findings: click.echo(f"\n{describe_findings(findings)}"))
    statuses = survey(study)
    click.echo(f"\n{describe(statuses)}\n{tally(statuses)}")


@click.command()
@takes_spec
@workers_option
def run(spec: "Spec", workers: int | None) -> None:
    """Run every unfinished task on this machine, then reduce."""
    from oncosift.study.run import run

    _show(spec, run(spec, workers))


@click.command()
@takes_spec
@click.option("--index", type=click.IntRange(0), help="Default: the scheduler's index variable.")
@click.option("--only", metavar="0-2,7", help="Count the index within these tasks.")
@click.option("--per-job", type=click.IntRange(1), default=1, help="Tasks that each index takes.")
def task(spec: "Spec", index: int | None, only: str | None, per_job: int) -> None:
    """Run one task: the container's entry point."""
    from oncosift.study.indices import parse_indices, scheduler_index, share
    from oncosift.study.plan import plan
    from oncosift.study.run import run_job

    job = scheduler_index() if index is None else index
    study = plan(spec)
    indices = parse_indices(only, len(study.tasks)) if only else range(len(study.tasks))
    run_job(study, [study.tasks[each] for each in share(indices, job, per_job)])


@click.command()
@takes_spec
def status(spec: "Spec") -> None:
    """Show which tasks are done, running or failed, and why."""
    from oncosift.study.plan import plan
    from oncosift.study.status import describe, survey, tally

    statuses = survey(plan(spec))
    click.echo(f"{describe(statuses)}\n{tally(statuses)}")


@click.command()
@takes_spec
@click.option("--wait", is_flag=True, help="Wait until every task is done, one fails or the deadline passes.")
@click.option(
    "--deadline", type=click.FloatRange(0), default=86400, show_default=True, help="Seconds to wait at most."
)
@click.option("--partial", is_flag=True, help="Summarise the finished tasks, marked as partial.")
def reduce(spec: "Spec", wait: bool, deadline: float, partial: bool) -> None:
    """Aggregate the tasks into predictions, panels, a summary, a report and locked models."""
    from oncosift.study.plan import plan
    from oncosift.study.reduce import reduce, wait_for

    study = plan(spec)
    if wait:
        wait_for(study, deadline)
    _show(spec, reduce(study, partial))


@click.command()
def schema() -> None:
    """Print the spec's JSON Schema, for editors."""
    from oncosift.spec import json_schema

    click.echo(json.dumps(json_schema(), indent=1))
