"""Arguments that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click


def takes_spec(command: Callable[..., None]) -> Callable[..., None]:
    """Add SPEC and ``--set``, and call ``command`` with the loaded spec first."""

    @click.argument("location", metavar="SPEC")
    @click.option("--set", "overrides", multiple=True, metavar="KEY.PATH=VALUE", help="Override the spec.")
    @functools.wraps(command)
    def loaded(location: str, overrides: tuple[str, ...], **options: Any) -> None:
        from oncosift.spec import load_spec

        command(load_spec(location, overrides), **options)

    return loaded
