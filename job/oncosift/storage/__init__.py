"""Folders of files, local or in S3, behind one small interface."""

import os
import posixpath
from pathlib import Path
from typing import Protocol

from oncosift.errors import InputError
from oncosift.storage.local import LocalStore

S3 = "s3://"
THREADS = 8
"""How many of a store's files are worth reading or writing at once."""


class Store(Protocol):
    """Files under ``root``, named by relative paths with forward slashes."""

    root: str

    def read(self, name: str) -> bytes | None:
        """None where there is no such file."""

    def write(self, name: str, content: bytes) -> None:
        """Readers see the old content or the new, never a part; the last write wins."""

    def delete(self, name: str) -> None:
        """A file that is not there is no error."""


def open_store(root: str) -> Store:
    if root.startswith(S3):
        from oncosift.storage.s3 import S3Store  # boto3 takes 0.2 s to import

        return S3Store(root)
    return LocalStore(root)


def join(root: str, name: str) -> str:
    return f"{root.rstrip('/')}/{name}"


def beside(file: str, path: str) -> str:
    """``path`` made absolute, as seen from the folder of ``file``."""
    if "://" in path and not path.startswith(S3):
        raise InputError(f"{file}: a path must be local or s3://, not {path.partition('://')[0]}://.")
    if path.startswith(S3):
        return path
    local = Path(path).expanduser()
    if file.startswith(S3) and not local.is_absolute():
        return S3 + posixpath.normpath(posixpath.join(posixpath.dirname(file.removeprefix(S3)), path))
    return os.path.normpath(Path(file).absolute().parent / local)


def _split(location: str) -> tuple[Store, str]:
    if location.startswith(S3):
        bucket, _, key = location.removeprefix(S3).partition("/")
        return open_store(S3 + bucket), key
    return open_store(str(Path(location).parent)), Path(location).name


def read_input(location: str) -> bytes:
    """A file that the user named."""
    store, name = _split(location)
    content = store.read(name) if name else None
    if content is None:
        raise InputError(f"{location}: no such file. Check the path; in a spec it is relative to the spec.")
    return content


def write_output(location: str, content: bytes) -> None:
    store, name = _split(location)
    store.write(name, content)
