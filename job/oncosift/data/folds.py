"""Folds that the user fixed."""

from oncosift.data.names import Names
from oncosift.data.settings import Table
from oncosift.data.shapes import read_frame
from oncosift.errors import InputError


def read_folds(path: str) -> dict[str, str]:
    """Each sample's fold, from a table with the columns ``sample`` and ``fold``."""
    try:
        frame = read_frame(Table(path=path), "sample")
        column = Names(frame.names, path).require("fold", "validation.folds_file")
    except InputError as error:
        raise InputError(
            f"{error}\nA folds file has the columns sample and fold, one row a sample."
        ) from None
    folds = frame.cells[:, frame.names.index(column)].text()
    for row, fold in enumerate(folds):
        if not fold:
            raise InputError(f"{path}: {frame.place(row)} has no fold. Give it one.")
    return dict(zip(frame.ids, folds, strict=True))
