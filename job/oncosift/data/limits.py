"""The largest inputs that are read. Each is far above a real cohort, and checked before memory is spent."""

from oncosift.errors import InputError

LIMITS = {"samples": 1_000_000, "columns": 200_000, "cells": 500_000_000, "rows for one sample": 50_000}


def check_limit(path: str, count: int, what: str) -> None:
    if count > LIMITS[what]:
        raise InputError(
            f"{path} has more than {LIMITS[what]:,} {what}, which is the limit. "
            "Check the file's shape in the spec, or filter the file first."
        )
