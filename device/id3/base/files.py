"""Writes to files so that a power cut loses nothing that was there."""

import os

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

PENDING = ".id3-new"  # added to a path while it is being replaced

_ENOENT = const(2)
_ENOSPC = const(28)

# On Windows, CPython's rename refuses to replace a file.
rename = getattr(os, "replace", os.rename)

writes = 0  # counts the changes made here, so that a reader knows when to look at its file again


def size_of(path: str) -> int:
    """Return a file's size, or -1 if there is none. Any other failure must not pass for absence."""
    try:
        return os.stat(path)[6]
    except OSError as error:
        if error.args[0] != _ENOENT:
            raise
        return -1


def tail(path: str) -> bytes:
    """Return a file's last few bytes, or none if there is no file."""
    size = size_of(path)
    if size < 0:
        return b""
    with open(path, "rb") as file:
        file.seek(max(0, size - 8))
        return file.read()


def remove(path: str) -> None:
    if size_of(path) >= 0:
        os.remove(path)
        _count_write()


def write(path: str, mode: str, parts: "Iterable[Any]") -> None:
    """Return only once the parts are on the disk."""
    with open(path, mode) as file:
        for part in parts:
            file.write(part)
        if hasattr(os, "fsync"):  # MicroPython syncs as it closes
            file.flush()
            os.fsync(file.fileno())
    _count_write()


def replace(path: str, parts: "Iterable[Any]") -> None:
    """Write a whole file beside `path`, then rename it.

    FAT deletes before it renames, so a cut can leave only `path + PENDING`. The caller must have put
    such a file in its place already.
    """
    try:
        write(path + PENDING, "wb", parts)
    except BaseException:
        remove(path + PENDING)
        raise
    try:
        rename(path + PENDING, path)
    except OSError:
        if size_of(path) >= 0:  # otherwise the pending file is the only copy
            remove(path + PENDING)
        raise
    _count_write()


def explained(error: OSError, action: str) -> OSError:
    cause = {_ENOSPC: ": the disk is full", _ENOENT: ": there is no such folder"}.get(error.args[0], "")
    return OSError(error.args[0], "cannot " + action + cause)


def _count_write() -> None:
    global writes
    writes += 1
