"""Writes a model, and deals with a file that would not load. See docs/format.md."""

import struct
import sys
from array import array
from binascii import crc32

from ..base import files
from ..base.untidy import spelling_of
from ..loading import version
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

    from ..tree import Tree

_MAGIC = const(b"\x89id3")
_FILE_HEADER = const("<4s4H5I")
_NEWEST = const(2)
_ENOENT = const(2)


def to_bytes(tree: "Tree") -> bytes:
    """Return the model as `save` would write it."""
    parts = file_parts(tree)
    if sys.implementation.name != "micropython":
        return b"".join(parts)
    # A board's `join` takes only bytes, and copying the arrays to those would need twice the room.
    return struct.pack("".join(["%ds" % _length(part) for part in parts]), *parts)


def size(tree: "Tree") -> int:
    """Return the length of the model's file."""
    if _needs_format_2(tree):
        from .compact import Sizer

        sizer = Sizer()
        sizer.add(tree)
        return sizer.size(tree)
    return sum(map(_length, _format_1(tree))) + 4


def save(tree: "Tree", path: str) -> None:
    """Write the model to `path`. A power cut at any moment leaves the old model or the new one."""
    parts = file_parts(tree)
    try:
        _finish_last_save(path)
        files.replace(path, parts)
    except OSError as error:
        raise files.explained(error, "save the model " + path)


def rescue(path: str, error: OSError, read: "Callable[[Any, str], Tree]") -> "Tree":
    """`path` would not open. FAT deletes before it renames, so a power cut can leave only the new file."""
    try:
        if error.args[0] == _ENOENT:
            with open(path + files.PENDING, "rb") as file:
                return read(file, path)
    except (OSError, ValueError):
        pass
    raise OSError(error.args[0], "cannot open the model " + path)


def refusal(file: "Any", name: "Any") -> ValueError:
    """Return the error that says why a file is not taken for a model."""
    format = version(file)
    file.seek(0)
    start = file.read(4)
    if not start or not _MAGIC.startswith(start):
        return ValueError("%s is not an id3 model" % name)
    if not format:
        return ValueError("%s is damaged or cut short: its checksum is wrong" % name)
    if format > _NEWEST:
        return ValueError("%s has format version %d: it needs a newer id3" % (name, format))
    return ValueError("%s is damaged: its parts do not fit together" % name)


def _finish_last_save(path: str) -> None:
    """After a power cut on FAT, the pending file may be the only copy: do not write over it."""
    pending = path + files.PENDING
    if files.size_of(path) < 0 < files.size_of(pending):
        with open(pending, "rb") as file:
            whole = version(file)  # or else a first save was cut short
        if whole:
            files.rename(pending, path)


def _length(part: "Any") -> int:
    return len(part) * (4 if isinstance(part, array) else 1)


def _needs_format_2(tree: "Tree") -> bool:
    return bool(tree.answer or tree.recipe or tree.lean or any([column.unit for column in tree.columns]))


def file_parts(tree: "Tree") -> "list[Any]":
    """Return the file in pieces, which copy none of a plain tree's arrays."""
    if _needs_format_2(tree):
        from .compact import write

        parts = [_MAGIC + b"\2\0", write(tree)]
    else:
        parts = _format_1(tree)
    checksum = 0
    for part in parts:
        checksum = crc32(part, checksum)
    return parts + [struct.pack("<I", checksum)]


def _format_1(tree: "Tree") -> "list[Any]":
    words = [tree.algorithm, tree.label_name] + [spelling_of(label) for label in tree.labels]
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
    lengths = [len(part) for part in body]
    return [
        struct.pack(_FILE_HEADER, _MAGIC, 1, tree.soft, len(tree.columns), len(tree.labels), *lengths),
        shapes,
    ] + body
