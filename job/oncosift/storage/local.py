"""A local or shared folder."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oncosift.errors import InputError, ServiceError

_PASSING = {errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ESTALE}


@contextmanager
def _explained(path: Path, doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in _PASSING:
            raise ServiceError(
                f"Cannot {doing} {path}: {error.strerror}. Check the disk and retry."
            ) from None
        raise InputError(f"Cannot {doing} {path}: {error.strerror}. Check the path and its rights.") from None


class LocalStore:
    def __init__(self, root: str) -> None:
        self.root = root

    def read(self, name: str) -> bytes | None:
        path = Path(self.root, name)
        with _explained(path, "read"):
            try:
                return path.read_bytes()
            except FileNotFoundError:
                return None

    def write(self, name: str, content: bytes) -> None:
        path = Path(self.root, name)
        partial = path.with_name(f".{uuid.uuid4().hex}.partial")
        with _explained(path, "write"):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with partial.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def delete(self, name: str) -> None:
        path = Path(self.root, name)
        with _explained(path, "delete"):
            path.unlink(missing_ok=True)
        for folder in Path(name).parents[:-1]:
            try:
                Path(self.root, folder).rmdir()
            except OSError:  # not empty
                break
