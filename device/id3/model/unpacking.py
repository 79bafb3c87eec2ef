"""Reads format 2. docs/format.md gives the fields in order, and `compact` writes them.

The reader makes the nodes itself, so that whatever the bits say no index can leave its array.
"""

import gc
import sys
from array import array

from ..columns import NUMBER, UNUSED, Column
from ..loading import label_of, require
from ..viper import const
from .nodes import EQUALS, MULTIWAY, NO_VALUE, RANGES, SUBSET, THRESHOLD, UNSEEN, Builder

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..tree import Tree

START = const(6)  # the magic and the version come before the bits, and the checksum after
LEAST = const(26)  # the first release takes a shorter file for a damaged one, not for a newer one
_MOST_COLUMNS = const(1024)
_MOST_SUM = const(1 << 28)  # of one value from each tree: see `values.NO_TOTAL`


def read(file: "Any", make: "type[Tree]") -> "Tree":
    """Return the model in a file whose checksum is right."""
    file.seek(START)
    source = _Reader(file.read()[:-4])
    soft, is_lean, counted, saw_missing = [source.take(1) for _ in range(4)]
    kind = source.number()
    answer = _answer(kind, [_signed(source.number()) for _ in range(source.number())]) if kind else None
    recipe = source.string()
    algorithm, label_name = source.word(), source.word()
    labels = [label_of(source.word()) for _ in range(source.number(most=255))]
    columns = []
    for index in range(source.number(most=_MOST_COLUMNS)):
        if not index & 7:
            _collect()
        columns.append(_read_column(source))
    builder = Builder(source.number(most=8 * len(source.data)))
    tests = array("I")
    for index, column in enumerate(columns):
        tests.extend(array("I", _read_tests(source, builder, index, column, kind)))
    require(kind or labels)
    _collect()
    roots, reach = array("I", range(source.number(most=len(builder.nodes) >> 2))), 0
    tree = make(columns, label_name, labels, algorithm, builder.nodes, builder.counts, builder.extras, roots)
    tree.soft, tree.lean, tree.recipe, tree.answer = bool(soft), bool(is_lean), recipe, answer
    for at in range(len(roots)):
        roots[at] = builder.node_count
        reach += _read_tree(source, builder, tests, len(labels), kind, counted, saw_missing)
    require(roots and reach < _MOST_SUM and 4 * builder.node_count == len(builder.nodes))
    require(not any(source.data[source.at :]) and len(source.data) <= max(LEAST, source.at))
    if answer:
        answer.check(tree)
    _collect()
    return tree


def _collect() -> None:
    """On a board, what is made after much garbage lands far up the heap, and splits its free part."""
    if sys.implementation.name == "micropython":
        gc.collect()


def _answer(kind: int, numbers: "list[int]") -> "Any":
    if kind == 3:
        from .anomaly import States

        return States(numbers)
    from .values import Quantity, Scores

    return (Scores, Quantity)[kind - 1](numbers)


def _read_column(source: "_Reader") -> Column:
    kind = source.take(2)
    column = Column(source.word(), kind)
    if kind:
        for _ in range(source.number(most=254)):
            column.add(source.word())
        source.last = column.name.encode()
        return column
    if source.take(1):
        column.unit = source.string().decode()
    if source.take(1):
        column.levels, column.low, column.high = source.take(8), source.take(32), source.take(32)
    return column


def _read_tests(source: "_Reader", builder: Builder, index: int, column: Column, valued: int) -> "list[int]":
    """Return two words a test: its operand, and `column << 11 | branches << 3 | kind` (0 if binary)."""
    if not source.take(1):
        return []
    tests: list[int] = []
    for key in () if column.kind else _read_keys(source):
        tests += key, index << 11 | THRESHOLD
    while source.take(1):
        kind, levels = source.take(3), len(column.categories)
        require(kind in ((THRESHOLD, RANGES), (EQUALS, SUBSET, MULTIWAY))[column.kind > NUMBER])
        require(column.kind != UNUSED)
        question: Any = 0
        if kind == RANGES:
            question = _read_keys(source)
            levels = len(question) + 1
        elif kind == EQUALS:
            question = source.take(bits_for(levels))
            require(question <= levels)
        elif kind == SUBSET:
            question = [code for code in codes_of(column) if source.take(1)]
        elif kind == MULTIWAY:
            question = levels
        if kind in (RANGES, MULTIWAY):
            require(0 < levels < 255 and not valued)
        else:
            levels = 0
        tests += builder.operand(kind, question), index << 11 | levels << 3 | kind
    return tests


def _read_keys(source: "_Reader") -> "list[int]":
    count = source.number(3)
    if not count:
        return []
    zeros = source.take(5)
    keys = [source.take(32 - zeros) << zeros]
    width = source.take(5) if count > 1 else 0
    while len(keys) < count:
        keys.append(keys[-1] + (source.number(width) << zeros))
    require(not keys[-1] >> 32)
    return keys


def _read_tree(
    source: "_Reader", builder: Builder, tests: array, classes: int, valued: int, counted: int, saw: int
) -> int:
    """Add a tree, and return a bound on the size of its values."""
    take, label_bits, place_bits = source.take, bits_for(classes - 1), bits_for((len(tests) >> 1) - 1)
    one_label = take(1)
    usual = take(label_bits) if one_label else 0
    value_bits = take(5) if valued else 0
    require(1 << value_bits <= 2 * NO_VALUE)
    free = builder.node_count + 1
    while builder.node_count < free:
        test, branches, value = 0, 0, None
        if take(1):
            at = 2 * take(place_bits)
            test, saw_missing = tests[at + 1], take(saw)
            branches = test >> 3 & 255
            missing_branch = 0 if branches else take(1)
        elif valued:
            value = _signed(take(value_bits))
        label = take(label_bits) if not one_label and (counted or not test or branches) else usual
        counts = []
        for _ in range(source.number(1) if counted else 0):
            counts.append((take(label_bits), source.number(most=(1 << 22) - 1)))
            require(counts[-1][0] < (classes or 1))
        require(label < (classes or 1))
        index = builder.leaf(label, counts, value)
        if test:
            builder.split(index, test & 7, test >> 11, tests[at], free, missing_branch, bool(saw_missing))
            free += branches + saw_missing if branches else 2
    return 1 << value_bits >> 1


class _Reader:
    """Reads what `compact` wrote. Past the end it raises IndexError."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = self.held = self.bits = 0
        self.last = b""

    def take(self, width: int) -> int:
        held, bits = self.held, self.bits
        while bits < width:
            held |= self.data[self.at] << bits
            self.at += 1
            bits += 8
        self.held, self.bits = held >> width, bits - width
        return held & (1 << width) - 1

    def number(self, width: int = 4, most: "int | None" = None) -> int:
        value = self.take(width)
        while self.take(1):
            value |= self.take(4) << width
            width += 4
            require(width < 128)
        require(most is None or value <= most)
        return value

    def string(self) -> bytes:
        return bytes([self.take(8) for _ in range(self.number())])

    def word(self) -> str:
        self.last = self.last[: self.number(3, len(self.last))] + self.string()
        return self.last.decode()


def codes_of(column: Column) -> "list[int]":
    return list(range(1, len(column.categories) + 1)) + [UNSEEN]


def bits_for(number: int) -> int:
    """Return how many bits hold every number from 0 to this one."""
    return len(bin(number)) - 2 if number > 0 else 0


def _signed(number: int) -> int:
    return -(number + 1 >> 1) if number & 1 else number >> 1
