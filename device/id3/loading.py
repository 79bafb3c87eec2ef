"""Reads format 1, and checks all of it before the unchecked walk can. See docs/format.md.

A fault raises a bare error here: `model.save.refusal` has the words, which would take heap.
"""

import struct
import sys
from array import array
from binascii import crc32

from .columns import Column

if sys.implementation.name != "micropython":  # as in `tree`
    from .viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .tree import Tree

_MAGIC = const(b"\x89id3")
_FILE_HEADER = const("<4s4H5I")
_HEADER_SIZE = const(32)
_UNUSED = const(3)
_THRESHOLD = const(1)
_RANGES = const(2)
_EQUALS = const(3)
_SUBSET = const(4)
_MULTIWAY = const(5)


def version(file: "Any") -> int:
    """Return a model file's format, or 0 if its checksum is wrong or it is no model."""
    file.seek(0)
    start = data = file.read(6)
    checksum = 0
    while data and start[:4] == _MAGIC:
        checksum = crc32(data, checksum)
        data = file.read(256)
    # What ends in its own CRC-32 always has this one.
    return checksum == 0x2144DF1C and int.from_bytes(start[4:], "little")


def read(file: "Any", make: "type[Tree]") -> "Tree":
    """Return the model in a file that `version` has just passed."""
    size = file.seek(0, 1)
    file.seek(0)
    require(size > _HEADER_SIZE)
    _, _, soft, width, classes, *lengths = struct.unpack(_FILE_HEADER, file.read(_HEADER_SIZE))
    length = lengths.pop()
    require(size == _HEADER_SIZE + 4 * sum(lengths, 3 * width) + length + 4)
    shapes = array("I", file.read(12 * width))
    for at in range(4):
        lengths[at] = array("I", range(lengths[at]))  # made from bytes, it would need twice the room
        file.readinto(lengths[at])
    roots, nodes, counts, extras = lengths
    text = file.read(length).decode().split("\0")
    at = 2 + classes
    labels = list(map(label_of, text[2:at]))
    columns = []
    for first in range(0, 3 * width, 3):
        kind, levels = shapes[first] & 255, shapes[first] >> 8
        require(kind <= _UNUSED and levels < 255)
        end = at + 1 + (kind and levels)
        column = Column(text[at], kind, text[at + 1 : end])
        if not kind:
            column.levels, column.low, column.high = levels, shapes[first + 1], shapes[first + 2]
        columns.append(column)
        at = end
    require(at == len(text) and classes < 256 and soft < 2 and not roots[0])
    _check(nodes, counts, extras, roots, columns, labels)
    return make(columns, text[1], labels, text[0], nodes, counts, extras, roots, bool(soft))


def label_of(text: str) -> "Any":
    """A label's first character gives its type."""
    return text[1:] if text[0] == "s" else (int, bool)["ib".index(text[0])](int(text[1:]))


def _check(
    nodes: array, counts: array, extras: array, roots: array, columns: "list[Column]", labels: "list[Any]"
) -> None:
    """Require that the nodes form trees, and that every index in them stays inside its array."""
    classes = len(labels)
    reached = bytearray(len(nodes) >> 2)
    for root in roots:
        reached[root] = 1
    counted = 0
    for at in range(0, len(nodes), 4):
        head, end = nodes[at], nodes[at + 3]
        if not reached[at >> 2] or head >> 8 & 255 >= classes or end < counted:
            raise ValueError
        counted = end
        kind = head & 7
        if not kind:
            continue
        column, child = columns[head >> 16], nodes[at + 1]
        branches = 2
        if kind != _THRESHOLD or column.kind:
            operand, levels = nodes[at + 2], len(column.categories)
            if kind == _RANGES:
                branches = extras[operand]
                fits = branches and operand + branches <= len(extras)
            elif kind == _MULTIWAY:
                branches = operand
                fits = 0 < operand == levels
            else:
                fits = (
                    operand <= levels if kind == _EQUALS else kind == _SUBSET and operand + 8 <= len(extras)
                )
            require(fits and column.kind != _UNUSED and (kind > _RANGES) == (column.kind > 0))
            if kind in (_RANGES, _MULTIWAY):
                branches += head >> 3 & 1  # one more, for missing values
        while branches:
            if reached[child]:  # as is every node up to this one, so no walk goes back
                raise ValueError
            reached[child] = 1
            child += 1
            branches -= 1
    for entry in counts:
        if entry & 255 >= classes:
            raise ValueError
    require(counted == len(counts) and (not counts or (min(counts) >> 8 and not max(counts) >> 30)))


def require(value: "Any") -> None:
    if not value:
        raise ValueError
