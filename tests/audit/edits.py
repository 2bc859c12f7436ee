"""Small changes to a simulated cohort, and a short way to ask what the audit makes of it."""

from dataclasses import replace

import numpy as np

from oncosift.audit import Declared, audit
from oncosift.cohort import Columns


def with_column(cohort, values, name="x", levels=None, censored=0):
    return replace(cohort, table=_extended(cohort.table, name, values, levels, censored))


def with_variant_column(cohort, values, name="x"):
    (variants,) = cohort.sets
    return replace(cohort, sets=(replace(variants, columns=_extended(variants.columns, name, values)),))


def share_of(members, share):
    """A mask of the first ``share`` of ``members``."""
    return members & (np.cumsum(members) <= round(share * members.sum()))


def found(cohort, check=None, external=None, **declared):
    return [each for each in audit(cohort, Declared(**declared), external) if check in (None, each.check)]


def _extended(block, name, values, levels=None, censored=0):
    return Columns(
        (*block.names, name),
        np.column_stack([block.values, values]),
        np.column_stack([block.censored, np.broadcast_to(censored, len(values))]).astype(np.int8),
        {**block.levels, name: tuple(levels)} if levels else block.levels,
    )
