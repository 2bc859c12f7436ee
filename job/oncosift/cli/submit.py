"""``oncosift submit``: one command for each scheduler, with that scheduler's options."""

import logging
import shlex
from typing import TYPE_CHECKING, Any, get_origin

import click

from oncosift import launch
from oncosift.cli.options import takes_spec
from oncosift.errors import InputError

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

    from oncosift.launch.options import Options
    from oncosift.spec import Spec

log = logging.getLogger(__name__)


def _flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def _option(name: str, field: "FieldInfo") -> click.Option:
    container = get_origin(field.annotation)
    return click.Option(
        [_flag(name)],
        type=str,
        metavar="NAME=VALUE" if container is dict else "VALUE",
        multiple=container in (dict, tuple),
        default=() if container in (dict, tuple) else field.default,
        show_default=True,
        help=field.description,
    )


def _validated(scheduler: launch.Scheduler, given: dict[str, Any]) -> "Options":
    from pydantic import ValidationError

    try:
        return scheduler.options.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"{_flag(str(problem['loc'][0]))}: {reason}") from None


def _submit(scheduler: launch.Scheduler, spec: "Spec", options: "Options", dry_run: bool) -> None:
    from oncosift.launch.freeze import freeze
    from oncosift.launch.submission import arrange
    from oncosift.study.plan import plan
    from oncosift.study.screen import screen
    from oncosift.study.status import describe, forget_attempts, survey

    scheduler.check(spec, options)
    study = plan(spec)
    screen(study)
    unfinished = [each for each in survey(study) if each.state != "done"]
    tasks = [each.task for each in unfinished]
    work = arrange(study, tasks, freeze(study), options.per_job, scheduler.largest_array(options))
    text = scheduler.render(work, options)
    if begun := [each for each in unfinished if each.state != "waiting"]:
        log.warning("These tasks were begun before, and resume from their journals:\n%s", describe(begun))
    forget_attempts(study, tasks)  # also on a dry run, whose output is meant to be applied
    click.echo(text.rstrip("\n") if dry_run else scheduler.send(text))
    log.info(
        "%d of %d tasks are to run, then the reducer. Follow them with: oncosift status %s",
        len(tasks),
        len(study.tasks),
        shlex.quote(work.frozen),
    )


def _command(name: str) -> click.Command:
    scheduler = launch.scheduler(name)

    @click.command(name, help=scheduler.summary)
    @takes_spec
    @click.option("--dry-run", is_flag=True, help="Freeze the study and print what would be sent.")
    def command(spec: "Spec", dry_run: bool, **given: Any) -> None:
        _submit(scheduler, spec, _validated(scheduler, given), dry_run)

    command.params += [_option(*field) for field in scheduler.options.model_fields.items()]
    return command


class _Schedulers(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(launch.MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _command(cmd_name) if cmd_name in launch.MODULES else None


@click.group(cls=_Schedulers)
def submit() -> None:
    """Fan a study out on Kubernetes, AWS Batch or Slurm.

    The spec and its files are frozen under the output first. Submitting again runs only what is missing.
    """
