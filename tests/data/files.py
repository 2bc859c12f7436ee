"""A small clean cohort, and short ways to write and read it."""

import csv
import io

import numpy as np

from oncosift.data.dataset import View, read_dataset
from oncosift.data.settings import Data, Files

CLEAN = "id,dx,a,b\nS1,cancer,1.5,10\nS2,healthy,2.5,20\nS3,cancer,3.5,30\nS4,healthy,4.5,40\n"


def write(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return str(folder / name)


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def block(*tables, **keys):
    files = [{"path": table} if isinstance(table, str) else table for table in tables]
    return Data(**{"id": "id", "label": {"column": "dx", "positive": ["cancer"]}, "tables": files} | keys)


def dataset(*tables, external=None, stratify=(), views=(), **keys):
    return read_dataset(block(*tables, **keys), external and Files(**external), stratify, [View(), *views])


def cohort(*tables, **keys):
    return dataset(*tables, **keys).cohort(View())


def column(block, name):
    """Numbers with None for missing, or levels."""
    levels = block.levels.get(name)
    values = block.values[:, block.position[name]]
    return [None if np.isnan(value) else levels[int(value)] if levels else value for value in values]


def one_column(folder, cells, delimiter=",", file=None, **keys):
    """The table of a cohort whose column x holds ``cells``."""
    rows = [[f"S{k:03d}", ("cancer", "healthy")[k % 2], cell] for k, cell in enumerate(cells)]
    path = write(folder, "x.csv", delimited([["id", "dx", "x"], *rows], delimiter=delimiter))
    return cohort({"path": path} | (file or {}), **keys).table
