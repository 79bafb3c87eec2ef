"""`tree.predictor`: the model as a table of comparisons with one input array, and a walker for it.

Every kind of node becomes comparisons of one shape, four entries long: an input's position, the greatest
value that goes left, and links to the left and the right. An odd link points at a comparison's second
entry. An even link is an answer, doubled: a label's index or, in a soft forest, where its shares start.
"""

import sys
from array import array

from ._routes import LIMITS, Router, check
from ._viper import const, micropython, ptr16, ptr32, uint, words
from .nodes import Node

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

    from .tree import Tree

# The walker's state is one array: these fields, each tree's first link, the votes, then the shares.
_FORM = const(0)
_BIAS = const(1)  # flips a signed input's top bit, which puts it in unsigned order
_SOFT = const(2)
_TREES = const(3)
_CLASSES = const(4)
_LINKS = const(5)

# Forms of table and input.
_NARROW = const(0)  # 16-bit entries, 16-bit inputs
_LONG = const(1)  # 16-bit inputs, but too many links for 16 bits
_INTEGER = const(2)
_FLOAT = const(3)  # here a position is doubled, plus 1 if NaN goes right


def predictor(
    tree: "Tree", typecode: str = "f", missing: "int | None" = None
) -> "tuple[array, Callable[[], Any]]":
    """Return an array to fill with a row, and a function that gives its label without allocating.

    `typecode` is the array's: "h", "H", "i" or "f". A category goes in as `tree.code` numbers it.
    A missing value goes in as NaN, or as the number that `missing` names.
    """
    check(tree, typecode, missing)
    size = 2 if typecode in "hH" else 4
    inputs = array(typecode, bytes(size * len(tree.columns)))
    table, state = compile_table(tree, typecode, missing)
    return inputs, _walker(_as_unsigned(inputs, size), table, state, tuple(tree.labels))


def compile_table(tree: "Tree", typecode: str, missing: "int | None") -> "tuple[array, array]":
    """Return the table of comparisons and the walker's state."""
    if typecode in "hH":
        try:
            return _Compiler(tree, typecode, missing, _NARROW).run()
        except OverflowError:
            return _Compiler(tree, typecode, missing, _LONG).run()
    return _Compiler(tree, typecode, missing, _FLOAT if typecode == "f" else _INTEGER).run()


class _Compiler:
    def __init__(self, tree: "Tree", typecode: str, missing: "int | None", form: int) -> None:
        self.tree, self.typecode, self.missing, self.form = tree, typecode, missing, form
        # Growing an array moves it, so it starts with the room that threshold nodes need.
        self.table = self._entries(4 * sum(tree.nodes[at] & 7 > 0 for at in range(0, len(tree.nodes), 4)))
        self.used = 0
        self.bias = 0 if form == _FLOAT else -LIMITS[typecode][0]
        self.soft = tree.soft and len(tree.roots) > 1
        self.state = words(_LINKS + len(tree.roots) + len(tree.labels))
        self.shares: dict[bytes, int] = {}  # equal leaves share their shares

    def run(self) -> "tuple[array, array]":
        tree, router = self.tree, Router(self.tree)
        # Children follow their parents, so going backwards finds every child's link ready.
        links = self._entries(tree.node_count)
        for index in range(tree.node_count - 1, -1, -1):
            node = Node(tree, index)
            if not node.kind:
                links[index] = self._answer(node)
                continue
            spans, absent = router.spans(node, self.typecode, self.missing), router.step(node, 0)
            position = node.column_index
            if self.form == _FLOAT:
                # The walker takes NaN for the least or the greatest of values.
                position = position << 1 | (absent == spans[-1][1])
                if absent not in (spans[0][1], spans[-1][1]):
                    spans.insert(0, (0, absent))
            if index in [target for _, target in spans]:
                links[index] = self._answer(node)
            links[index] = self._search(position, [(top, links[target]) for top, target in spans])
        fields = [self.form, self.bias, self.soft, len(tree.roots), len(tree.labels)]
        for at, field in enumerate(fields + [links[root] for root in tree.roots]):
            self.state[at] = int(field)
        return self.table, self.state

    def _entries(self, count: int) -> array:
        return words(count) if self.form else array("H", bytes(2 * count))

    def _search(self, position: int, spans: "list[tuple[int, int]]") -> int:
        """Join neighbouring spans in pairs until one is left, and return its link."""
        while len(spans) > 1:
            joined = []
            for at in range(1, len(spans), 2):
                (limit, left), (top, right) = spans[at - 1], spans[at]
                joined.append((top, self._link(self.used + 1)))
                if self.used == len(self.table):
                    self.table.extend(self._entries(32))
                for entry in position, limit + self.bias, left, right:
                    self.table[self.used] = entry
                    self.used += 1
            spans = joined + spans[2 * len(joined) :]
        return spans[0][1]

    def _answer(self, node: Node) -> int:
        if not self.soft:
            return node.label_index << 1
        shares = array("I", [count << 8 | label for label, count in node.counts] + [0])
        key = bytes(shares)
        if key not in self.shares:
            self.shares[key] = self._link(len(self.state) << 1)
            self.state.extend(shares)
        return self.shares[key]

    def _link(self, link: int) -> int:
        if link > 0xFFFF and not self.form:
            raise OverflowError
        return link


def _walker(values: "Any", entries: array, fields: array, labels: "tuple[Any, ...]") -> "Callable[[], Any]":
    # A closure, since viper reaches its variables much faster than attributes or globals.
    @micropython.viper
    def predict():  # type: ignore[no-untyped-def]
        state = ptr32(fields)
        form = state[_FORM]
        bias = state[_BIAS]
        votes = _LINKS + state[_TREES]
        end = votes + state[_CLASSES]
        narrow = ptr16(entries)
        halves = ptr16(values)
        if form:
            wide = ptr32(entries)
            wholes = ptr32(values)
            sign = uint(1) << 31
        forest = state[_TREES] - 1
        if forest:
            at = votes
            while at != end:
                state[at] = 0
                at += 1
        tree = _LINKS
        while tree != votes:
            at = state[tree]
            tree += 1
            if not form:
                while at & 1:
                    at = narrow[at + 1 - (narrow[at] - (halves[narrow[at - 1]] ^ bias) >> 16)]
            while at & 1:
                position = wide[at - 1]
                if form == _FLOAT:
                    bits = uint(wholes[position >> 1])
                    value = bits & (sign - 1)
                    if value > uint(255) << 23:
                        at = wide[at + 1 + (position & 1)]
                        continue
                    value = sign + value if bits == value else sign - value
                else:
                    value = uint((wholes[position] if form == _INTEGER else halves[position]) ^ bias)
                at = wide[at + 1 + int(value > uint(wide[at]))]
            at >>= 1
            if not forest:
                return labels[at]
            if state[_SOFT]:
                while state[at]:
                    state[votes + (state[at] & 255)] += state[at] >> 8
                    at += 1
            else:
                at += votes
                state[at] += 1
        best = at = votes
        most = 0
        while at != end:
            if state[at] > most:
                most = state[at]
                best = at
            at += 1
        return labels[best - votes]

    return predict


@micropython.viper
def _first_half(buffer) -> int:  # type: ignore[no-untyped-def]
    return ptr16(buffer)[0]


def _as_unsigned(inputs: array, size: int) -> "Any":
    """Return what lets the walker read the inputs' bits, where viper's pointers are only stand-ins."""
    if _first_half(array("h", [-1])) > 0:
        return inputs
    if sys.implementation.name != "micropython":
        return memoryview(inputs).cast("B").cast("H" if size == 2 else "I")  # type: ignore[attr-defined]
    import uctypes

    layout = {"bits": (uctypes.ARRAY, len(inputs) | (uctypes.UINT16 if size == 2 else uctypes.UINT32))}
    return uctypes.struct(uctypes.addressof(inputs), layout).bits
