"""The ``oncosift`` command. Each command imports its work when it runs, so that ``--help`` is instant."""

import gc
import importlib
import logging
import os
import sys
import time
import traceback

import click

from oncosift import signals
from oncosift.errors import Interrupted, OncosiftError
from oncosift.study.kernels import shipped_kernels
from oncosift.study.machine import OBJECTS_PER_SWEEP, ONE_THREAD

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


class _Stderr(logging.Handler):
    """Looks the stream up each time, because progress bars swap it to keep lines above themselves."""

    def emit(self, record: logging.LogRecord) -> None:
        print(time.strftime("%H:%M:%S"), record.getMessage(), file=sys.stderr, flush=True)


def main() -> None:
    signals.listen()
    os.environ.update(ONE_THREAD)
    gc.set_threshold(OBJECTS_PER_SWEEP)
    logging.getLogger("oncosift").addHandler(_Stderr())
    logging.getLogger("oncosift").setLevel(logging.INFO)
    try:
        with shipped_kernels():
            oncosift()
    except (Exception, Interrupted) as error:
        if signals.received():
            message, code = signals.received(), Interrupted.exit_code
        elif isinstance(error, OncosiftError):
            message, code = str(error), error.exit_code
        else:
            message, code = f"{traceback.format_exc()}This is a bug in oncosift. Finished work is kept.", 1
        click.echo(message, err=True)
        sys.exit(code)
    finally:
        gc.freeze()  # or the exit spends half a second sweeping the libraries' objects
