"""The failures that a user can act on, each with its exit code. Any other exception is our bug: exit 1."""

import difflib
from collections.abc import Iterable


class OncosiftError(Exception):
    exit_code = 1


class InputError(OncosiftError, ValueError):
    """The spec or the data is wrong, so a retry is useless. Name the file, the place and the fix."""

    exit_code = 2


class IncompleteError(OncosiftError):
    """Some of the study's tasks have no result."""

    exit_code = 3


class ServiceError(OncosiftError):
    """A service is away; the same command may succeed later."""

    exit_code = 75


class Interrupted(BaseException):
    """A signal asked us to stop. Not an ``Exception``, so that no trial's guard swallows it."""

    exit_code = 75


def suggest(name: str, valid: Iterable[str]) -> str:
    """`` Did you mean 'x'?`` for the valid name nearest to ``name``, or nothing where none is near."""
    by_case = {choice.casefold(): choice for choice in valid}
    near = difflib.get_close_matches(name.casefold(), by_case, n=1)
    return f" Did you mean {by_case[near[0]]!r}?" if near else ""
