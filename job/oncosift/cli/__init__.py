"""The ``oncosift`` command. Each command imports its work when it runs, so that ``--help`` is instant."""

import importlib
import logging
import signal
import sys
import traceback
from types import FrameType

import click

from oncosift.errors import Interrupted, OncosiftError

# Command name: its module in this package, in the order that --help lists them.
COMMANDS = {
    "demo": "study",
    "fetch": "data",
    "init": "data",
    "check": "study",
    "run": "study",
    "task": "study",
    "status": "study",
    "reduce": "study",
    "submit": "submit",
    "predict": "predict",
    "schema": "study",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f"{__name__}.{COMMANDS[cmd_name]}"), cmd_name)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="oncosift")
def oncosift() -> None:
    """From a liquid-biopsy cohort to a small panel, a locked detector and an honest estimate.

    Exit codes: 0 done; 1 a bug in oncosift; 2 the spec or data is wrong; 3 the study is incomplete;
    75 interrupted or a service is away, so retry.
    """


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise Interrupted(f"Stopped by {signal.Signals(number).name}. Run the same command again to resume.")


def main() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    logging.getLogger("oncosift").addHandler(handler)
    logging.getLogger("oncosift").setLevel(logging.INFO)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGUSR1):
        signal.signal(number, _interrupt)
    try:
        oncosift()
    except (OncosiftError, Interrupted) as error:
        click.echo(str(error), err=True)
        sys.exit(error.exit_code)
    except Exception:
        traceback.print_exc()
        click.echo("This is a bug in oncosift. Finished work is kept.", err=True)
        sys.exit(1)
