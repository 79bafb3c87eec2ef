"""Reads a model, and checks all of it before the unchecked walk can. See docs/format.md."""

import struct
import sys
from array import array
from binascii import crc32
from io import BytesIO

from .tree import Column, Tree

if sys.implementation.name != "micropython":  # as in `tree`
    from .viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

MAGIC = b"\x89id3"
VERSION = const(1)
HEADER = "<4s4H5I"
PENDING = ".id3-new"  # added to a path while a save is under way

_HEADER_SIZE = const(32)
_CATEGORY = const(1)
_UNUSED = const(3)


def load(path: "Any") -> Tree:
    """Return the model saved at `path`."""
    path = str(path)
    try:
        with open(path, "rb") as file:
            return _read(file, path)
    except OSError as error:
        # FAT deletes before it renames, so a power cut there leaves only the new file.
        try:
            with open(path + PENDING, "rb") as file:
                if error.args[0] == 2:  # ENOENT
                    return _read(file, path)
        except (OSError, ValueError):
            pass
        raise OSError(error.args[0], "cannot open the model " + path)


def from_bytes(data: bytes) -> Tree:
    """Return the model that `Tree.to_bytes` gave."""
    return _read(BytesIO(data), "the model")


def _read(file: "Any", name: str) -> Tree:
    header = file.read(_HEADER_SIZE)
    if not header or header[:4] != MAGIC[: len(header)]:
        raise ValueError(name + " is not an id3 model")
    size = file.seek(0, 2)
    checksum = 0
    file.seek(0)
    for done in range(0, size - 4, 256):
        checksum = crc32(file.read(min(256, size - 4 - done)), checksum)
    if size < _HEADER_SIZE + 4 or file.read(4) != struct.pack("<I", checksum):
        raise ValueError(name + " is damaged or cut short: its checksum is wrong")
    _, version, soft, width, classes, *lengths = struct.unpack(HEADER, header)
    if version != VERSION:
        raise ValueError("%s has format version %d: it needs a newer id3" % (name, version))
    try:
        if _HEADER_SIZE + 4 * (3 * width + sum(lengths[:4])) + lengths[4] + 4 != size:
            raise ValueError
        file.seek(_HEADER_SIZE)
        shapes, roots, nodes, counts, extras = [
            array("I", file.read(4 * count)) for count in [3 * width] + lengths[:4]
        ]
        text = file.read(lengths[4]).decode().split("\0")
        # A label's first character gives its type.
        labels = [
            word[1:] if word[0] == "s" else (int, bool)["ib".index(word[0])](int(word[1:]))
            for word in text[2 : 2 + classes]
        ]
        at = 2 + classes
        columns = []
        for first in range(0, 3 * width, 3):
            kind, levels = shapes[first] & 255, shapes[first] >> 8
            if kind > _UNUSED or levels > 254:
                raise ValueError
            end = at + 1 + (levels if kind else 0)
            column = Column(text[at], kind, text[at + 1 : end])
            if not kind:
                column.levels, column.low, column.high = levels, shapes[first + 1], shapes[first + 2]
            columns.append(column)
            at = end
        tree = Tree(columns, text[1], labels, text[0], nodes, counts, extras, roots, bool(soft))
        if at != len(text) or classes > 255 or soft > 1 or len(nodes) & 3 or not _is_sound(tree):
            raise ValueError
    except (ValueError, IndexError, OverflowError):
        raise ValueError(name + " is damaged: its parts do not fit together")
    return tree


def _is_sound(tree: Tree) -> bool:
    """Tell whether the nodes form trees, and every index in them stays inside its array."""
    nodes, extras, classes = tree.nodes, tree.extras, len(tree.labels)
    reached = bytearray(len(nodes) >> 2)
    for root in tree.roots:
        reached[root] = 1
    counted = 0
    for node in range(len(reached)):
        head, child, operand, end = nodes[4 * node : 4 * node + 4]
        if not reached[node] or head >> 8 & 255 >= classes or end < counted:
            return False
        counted = end
        kind = head & 7
        if not kind:
            continue
        column = tree.columns[head >> 16]
        levels = len(column.categories)
        branches = 2
        if kind == 2:  # ranges
            branches = extras[operand]
            fits = branches and operand + branches <= len(extras)
        elif kind == 5:  # multiway
            branches = operand
            fits = 0 < operand == levels
        else:  # threshold, equals, subset
            fits = (
                kind == 1 or (kind == 3 and operand <= levels) or (kind == 4 and operand + 8 <= len(extras))
            )
        if not fits or child <= node or column.kind == _UNUSED or (kind > 2) != (column.kind >= _CATEGORY):
            return False
        if kind in (2, 5) and head & 8:  # one more branch, for missing values
            branches += 1
        for branch in range(child, child + branches):
            if reached[branch]:
                return False
            reached[branch] = 1
    for entry in tree.counts:
        if entry & 255 >= classes or not 0 < entry >> 8 < 1 << 22:
            return False
    return tree.roots[0] == 0 and counted == len(tree.counts)
