"""`tree.predictor`: the model as a table of comparisons with one input array, and a walker for it.

Every kind of node becomes comparisons of one shape, four entries long: the greatest value that goes
left, an input's position, and links to the right and the left. An odd link points at a comparison's second
entry. An even link is an answer, doubled: a label's index or, in a soft forest, where its shares start.
"""

from array import array

from ._routes import LIMITS, Router, check
from ._viper import const, micropython, ptr16, ptr32, uint, words
from .nodes import MULTIWAY, RANGES, Node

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
    values = inputs
    if type(_walk) is type(predictor):  # not viper, whose pointers read any array's bits
        from ._views import unsigned

        values = unsigned(inputs, size)
    return inputs, _bind(values, table, state, tuple(tree.labels))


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
            if not tree.nodes[4 * index] & 7:
                links[index] = self._answer(index)
                continue
            node = Node(tree, index)
            spans, position = router.spans(node, self.typecode, self.missing), node.column_index
            if self.form == _FLOAT:
                absent = router.step(node, 0)
                # The walker takes NaN for the least or the greatest of values.
                position = position << 1 | (absent == spans[-1][1])
                if absent not in (spans[0][1], spans[-1][1]):
                    spans.insert(0, (0, absent))
            if node.kind in (RANGES, MULTIWAY):  # a value may stop at these
                links[index] = self._answer(index)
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
                for entry in limit + self.bias, position, right, left:
                    self.table[self.used] = entry
                    self.used += 1
            spans = joined + spans[2 * len(joined) :]
        return spans[0][1]

    def _answer(self, index: int) -> int:
        if not self.soft:
            return (self.tree.nodes[4 * index] >> 8 & 255) << 1
        shares = array("I", [count << 8 | label for label, count in Node(self.tree, index).counts] + [0])
        key = bytes(shares)
        if key not in self.shares:
            self.shares[key] = self._link(len(self.state) << 1)
            self.state.extend(shares)
        return self.shares[key]

    def _link(self, link: int) -> int:
        if link > 0xFFFF and not self.form:
            raise OverflowError
        return link


def _bind(values: "Any", table: array, state: array, labels: "tuple[Any, ...]") -> "Callable[[], Any]":
    walk = _walk

    # Viper reaches a closure's variables much faster than attributes. A sixth would make each call allocate.
    @micropython.viper
    def predict():  # type: ignore[no-untyped-def]
        return labels[walk(0, 0, values, table, state)]

    return predict


@micropython.viper
def _walk(at: int, value: int, values: object, table: object, state: ptr32) -> int:
    """Return the winning label's index. The first two are working variables: only they get registers.

    The statements are short because viper keeps the parts of a longer one on the stack.
    """
    form = state[_FORM]
    bias = state[_BIAS]
    if form:
        wide = ptr32(table)
    else:
        narrow = ptr16(table)
    if form > _LONG:
        wholes = ptr32(values)
        sign = uint(1) << 31
    else:
        halves = ptr16(values)
    tree = state[_TREES]
    votes = tree + _LINKS
    forest = tree - 1
    if forest:
        soft = state[_SOFT]
        at = votes
        value = state[_CLASSES]
        while value:
            state[at] = 0
            at += 1
            value -= 1
    while tree:
        tree -= 1
        at = tree + _LINKS
        at = state[at]
        if not form:
            while at & 1:
                value = narrow[at]
                value = halves[value]
                value ^= bias
                at -= 1
                value = narrow[at] - value >> 16  # -1 if the input is above the limit, else 0
                at = at + value + 3
                at = narrow[at]
        while at & 1:
            value = wide[at]
            if form == _FLOAT:
                bits = uint(wholes[value >> 1])
                key = bits & (sign - 1)
                if key > uint(255) << 23:  # NaN
                    key = sign - 1 + sign if value & 1 else uint(0)
                else:
                    key = sign + key if bits == key else sign - key
            else:
                key = uint((wholes[value] if form == _INTEGER else halves[value]) ^ bias)
            at -= 1
            at = at + 3 - int(uint(wide[at]) < key)
            at = wide[at]
        at >>= 1
        if not forest:
            return at
        if soft:
            while state[at]:
                value = (state[at] & 255) + votes
                state[value] = (state[at] >> 8) + state[value]
                at += 1
        else:
            at += votes
            value = state[at] + 1
            state[at] = value
    at = votes + state[_CLASSES]
    best = value = 0
    while at - votes:
        at -= 1
        if state[at] >= value:  # going down, so that a tie goes to the first label
            value = state[at]
            best = at
    return best - votes
