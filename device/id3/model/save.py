"""Writes a model. See docs/format.md."""

import struct
from array import array
from binascii import crc32

from .. import files as _files
from ..loading import HEADER, MAGIC, PENDING, VERSION, load
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..tree import Tree


def to_bytes(tree: "Tree") -> bytes:
    """Return the model as `save` would write it."""
    return b"".join([bytes(part) for part in _parts(tree)])


def save(tree: "Tree", path: "Any") -> None:
    """Write the model to `path`. A power cut at any moment leaves the old model or the new one."""
    path = str(path)
    parts = _parts(tree)
    try:
        _finish_last_save(path)
        _files.replace(path, parts)
    except OSError as error:
        raise _files.explained(error, "save the model " + path)


def _finish_last_save(path: str) -> None:
    """After a power cut on FAT, the pending file may be the only copy: do not write over it."""
    if _files.size_of(path) < 0 < _files.size_of(path + PENDING):
        try:
            load(path + PENDING)
        except ValueError:  # a first save that was cut short
            return
        _files.rename(path + PENDING, path)


def _parts(tree: "Tree") -> "list[Any]":
    words = [tree.algorithm, tree.label_name]
    for label in tree.labels:
        if isinstance(label, str):
            words.append("s" + label)
        else:
            words.append(("b" if isinstance(label, bool) else "i") + str(int(label)))
    shapes = array("I")
    for column in tree.columns:
        words.append(column.name)
        words.extend(column.categories)
        levels = len(column.categories) if column.kind else column.levels
        shapes.extend(array("I", (levels << 8 | column.kind, column.low, column.high)))
    text = "\0".join(words).encode()
    if text.count(b"\0") != len(words) - 1:
        raise ValueError("a name, category or label with a NUL character cannot be saved")
    body: list[Any] = [array("I", tree.roots), tree.nodes, tree.counts, tree.extras, text]
    header = struct.pack(
        HEADER, MAGIC, VERSION, tree.soft, len(tree.columns), len(tree.labels), *[len(part) for part in body]
    )
    parts = [header, shapes] + body
    checksum = 0
    for part in parts:
        checksum = crc32(part, checksum)
    return parts + [struct.pack("<I", checksum)]
