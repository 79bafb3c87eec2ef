"""Writes format 2: any kind of model, in few bits. docs/format.md gives the fields in order."""

from array import array

from ..base.memory import tidy
from ..base.untidy import fold, spelling_of
from ..columns import CODED, NUMBER, Column
from ..viper import const
from .nodes import EQUALS, MULTIWAY, RANGES, SUBSET, THRESHOLD, UNSEEN, Builder, Node
from .unpacking import LEAST, START, bits_for, codes_of

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..tree import Tree


def lean(tree: "Tree") -> "Tree":
    """Return a copy that predicts the same, with no counts, column ranges or categories that it can spare."""
    tests, columns, codes = _Tests(), [], []
    for node in _nodes(tree):
        if node.kind and node.column.kind:
            tests.add(node)
    for index, column in enumerate(tree.columns):
        kept = _needed(column, tests.others.get(index, ()))
        columns.append(Column(column.name, column.kind, [column.categories[code - 1] for code in kept]))
        columns[-1].unit = column.unit
        codes.append([0] + kept)
    builder, soft = Builder(tree.node_count), tree.soft and len(tree.roots) > 1
    for node in _nodes(tree):
        answers = node.kind not in (THRESHOLD, EQUALS, SUBSET)
        builder.leaf(node.label_index, node.counts if soft and answers else (), _value(node))
        if node.kind:
            question, old = node.question, codes[node.column_index]
            if node.kind == EQUALS:
                question = old.index(question)
            elif node.kind == SUBSET:
                question = [old.index(c) if c in old else c for c in question if c in old or c == UNSEEN]
            builder.split_like(node.index, node, node.column_index, question, node.children[0])
    model = builder.like(tree, tree.roots[:], columns)
    model.lean, model.soft = True, soft
    return model


def write(tree: "Tree") -> bytearray:
    """Return what stands between a file's version and its checksum."""
    sizer = Sizer()
    sizer.add(tree)
    out = _Writer(sizer.size(tree) - START - 4)
    _write_heading(out, tree, sizer)
    for root in tree.roots:
        _write_tree(out, tree, root, sizer.tests, sizer.saw_missing)
    out.put(0, 7)
    return out.data


class Sizer:
    """Says how long a format 2 file would be, as trees are added to its model.

    Add each tree in its final form: with its values, its counts if it keeps them, and an answer.
    """

    def __init__(self) -> None:
        self.tests = _Tests()
        self.trees = self.nodes = self.uses = self.bits = 0
        self.saw_missing = False

    def add(self, tree: "Tree") -> None:
        with tidy:  # or the arrays of keys would be scattered among garbage
            for node in _nodes(tree):
                if node.kind:
                    self.tests.add(node)
                    self.uses += 1
                    self.saw_missing = self.saw_missing or node.saw_missing
        counter = _Counter()
        for root in tree.roots:
            _write_tree(counter, tree, root, None, False)
        self.bits += counter.bits
        self.trees += len(tree.roots)
        self.nodes += tree.node_count

    def size(self, model: "Tree") -> int:
        """Return the bytes for the trees added so far, with the names and the answer of `model`."""
        counter = _Counter()
        _write_heading(counter, model, self)
        bits = counter.bits + self.bits + self.uses * (bits_for(self.tests.count - 1) + self.saw_missing)
        return START + max(LEAST, bits + 7 >> 3) + 4


class _Tests:
    """A model's different tests, by column and in order: `keys` of thresholds, and (kind, question) `others`.

    Keys are in arrays, since as objects they would take a board twenty times the room.
    """

    def __init__(self) -> None:
        self.keys: dict[int, array] = {}
        self.others: dict[int, list[tuple[int, Any]]] = {}
        self.before: list[int] = []  # by column, the tests of those before it; `_write_heading` fills it
        self.count = 0

    def add(self, node: Node) -> None:
        known, test, at = self._find(node)
        if at == len(known) or known[at] != test:
            known[at:at] = [test] if isinstance(known, list) else array("I", (test,))
            self.count += 1

    def place(self, node: Node) -> int:
        known, _, at = self._find(node)
        thresholds = len(self.keys.get(node.column_index, ())) if isinstance(known, list) else 0
        return self.before[node.column_index] + thresholds + at

    def _find(self, node: Node) -> "tuple[Any, Any, int]":
        """Return the sequence that a node's test belongs in, the test, and where it is or would be."""
        known: Any
        if node.kind == THRESHOLD and node.operand:
            known, test = self.keys.setdefault(node.column_index, array("I")), node.operand
        else:
            known, test = self.others.setdefault(node.column_index, []), (node.kind, node.question)
        low, high = 0, len(known)
        while low < high:
            middle = (low + high) >> 1
            if known[middle] < test:
                low = middle + 1
            else:
                high = middle
        return known, test, low


def _nodes(tree: "Tree") -> "Iterator[Node]":
    return (Node(tree, index) for index in range(tree.node_count))


def _value(node: Node) -> "int | None":
    return node.value if node.tree.answer and not node.kind else None


def _needed(column: Column, tests: "Any") -> "list[int]":
    """Return the codes that some test tells from a category never seen, or that others could be taken for."""
    every = range(1, len(column.categories) + 1)
    needed = set()
    for kind, question in tests:
        if kind == MULTIWAY or column.kind == CODED:
            return list(every)
        if kind == EQUALS and question:
            needed.add(question)
        elif kind == SUBSET:
            needed.update([code for code in every if (code in question) != (UNSEEN in question)])
    spellings = {fold(column.categories[code - 1]) for code in needed}
    return [code for code in every if fold(column.categories[code - 1]) in spellings]


def _write_heading(out: "_Counter", tree: "Tree", sizer: Sizer) -> None:
    """Write all that comes before the trees."""
    for flag in tree.soft, tree.lean, tree.counts, sizer.saw_missing:
        out.put(bool(flag), 1)
    out.number(tree.answer.kind if tree.answer else 0)
    if tree.answer:
        out.number(len(tree.answer.numbers))
        for number in tree.answer.numbers:
            out.number(_unsigned(number))
    out.string(tree.recipe)
    out.word(tree.algorithm)
    out.word(tree.label_name)
    out.number(len(tree.labels))
    for label in tree.labels:
        out.word(spelling_of(label))
    out.number(len(tree.columns))
    for column in tree.columns:
        _write_column(out, column)
    out.number(sizer.nodes)
    tests = sizer.tests
    tests.before = [0]
    for index, column in enumerate(tree.columns):
        keys, others = tests.keys.get(index, ()), tests.others.get(index, ())
        _write_tests(out, column, keys, others)
        tests.before.append(tests.before[-1] + len(keys) + len(others))
    out.number(sizer.trees)


def _write_column(out: "_Counter", column: Column) -> None:
    out.put(column.kind, 2)
    out.word(column.name)
    if column.kind:
        out.number(len(column.categories))
        for category in column.categories:
            out.word(category)
        out.last = column.name.encode()  # which the next name is more like
        return
    out.put(bool(column.unit), 1)
    if column.unit:
        out.string(column.unit.encode())
    out.put(bool(column.levels or column.high), 1)
    if column.levels or column.high:
        out.put(column.levels, 8)
        out.put(column.low, 32)
        out.put(column.high, 32)


def _write_tests(out: "_Counter", column: Column, keys: "Any", others: "Any") -> None:
    out.put(bool(keys or others), 1)
    if not (keys or others):
        return
    if column.kind == NUMBER:
        _write_keys(out, keys)
    for kind, question in others:
        out.put(1, 1)
        out.put(kind, 3)
        if kind == RANGES:
            _write_keys(out, question)
        elif kind == EQUALS:
            out.put(question, bits_for(len(column.categories)))
        elif kind == SUBSET:
            for code in codes_of(column):
                out.put(code in question, 1)
    out.put(0, 1)


def _write_keys(out: "_Counter", keys: "Any") -> None:
    """Write rising keys as steps, without the zeros that they all end in, as those of whole numbers do."""
    out.number(len(keys), 3)
    if not keys:
        return
    ones = 1 << 31
    for key in keys:
        ones |= key
    zeros = bits_for(ones & -ones) - 1
    out.put(zeros, 5)
    out.put(keys[0] >> zeros, 32 - zeros)
    steps = [keys[at] - keys[at - 1] >> zeros for at in range(1, len(keys))]
    if steps:
        width = min(31, bits_for(sorted(steps)[3 * len(steps) >> 2]))
        out.put(width, 5)
        for step in steps:
            out.number(step, width)


def _write_tree(out: "_Counter", tree: "Tree", root: int, tests: "_Tests | None", saw_missing: bool) -> None:
    """Write nodes level by level: each test's children are then the next that no test has claimed."""
    order, labels, most = [root], set(), 0
    for index in order:
        node = Node(tree, index)
        order.extend(node.children)
        if _has_label(node):
            labels.add(node.label_index)
        most = max(most, _unsigned(_value(node) or 0))
    label_bits, value_bits = bits_for(len(tree.labels) - 1), bits_for(most)
    place_bits = bits_for(tests.count - 1) if tests else 0
    out.put(len(labels) == 1, 1)
    if len(labels) == 1:
        out.put(min(labels), label_bits)
    if tree.answer:
        out.put(value_bits, 5)
    for index in order:
        node = Node(tree, index)
        out.put(bool(node.kind), 1)
        if node.kind:
            if tests:  # a Sizer counts these bits itself, as their number grows with the model
                out.put(tests.place(node), place_bits)
            out.put(node.saw_missing, saw_missing)
            if node.kind not in (RANGES, MULTIWAY):
                out.put(node.missing_branch or 0, 1)
        elif tree.answer:
            out.put(_unsigned(node.value), value_bits)
        if len(labels) > 1 and _has_label(node):
            out.put(node.label_index, label_bits)
        if tree.counts:
            out.number(len(node.counts), 1)
            for label, count in node.counts:
                out.put(label, label_bits)
                out.number(count)


def _has_label(node: Node) -> bool:
    """A test of two branches never gives its own, unless it is pruned, which needs counts."""
    return node.kind not in (THRESHOLD, EQUALS, SUBSET) or bool(node.tree.counts)


class _Counter:
    """Counts the bits that `_Writer` would write."""

    bits = 0
    last = b""  # the word before

    def put(self, value: int, width: int) -> None:
        self.bits += width

    def number(self, value: int, width: int = 4) -> None:
        """`width` bits, then four more for as long as a 1 follows."""
        while value >> width:
            self.put(value & (1 << width) - 1 | 1 << width, width + 1)
            value, width = value >> width, 4
        self.put(value, width + 1)

    def string(self, data: bytes) -> None:
        self.number(len(data))
        for byte in data:
            self.put(byte, 8)

    def word(self, text: str) -> None:
        """How many bytes it shares with the start of the word before, then the rest."""
        data, shared = text.encode(), 0
        while shared < min(len(data), len(self.last)) and data[shared] == self.last[shared]:
            shared += 1
        self.number(shared, 3)
        self.string(data[shared:])
        self.last = data


class _Writer(_Counter):
    def __init__(self, size: int) -> None:
        self.data = bytearray(size)  # at once: growing, it would be moved again and again
        self.at = 0
        self.held = 0  # `bits` of them, which do not yet fill a byte

    def put(self, value: int, width: int) -> None:
        self.held |= value << self.bits
        self.bits += width
        while self.bits >= 8:
            self.data[self.at] = self.held & 255
            self.at += 1
            self.held >>= 8
            self.bits -= 8


def _unsigned(number: int) -> int:
    return 2 * number if number >= 0 else -2 * number - 1
