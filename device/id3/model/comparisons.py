"""Compiles a model into the table of comparisons that a predictor walks.

Every kind of node becomes comparisons of one shape, four entries long: the greatest value that goes
left, an input's position, and links to the right and the left. An odd link points at a comparison's second
entry. An even link is an answer, doubled: a label's index or, in a soft forest, where its shares start.
"""

from array import array

from ..viper import const, words
from .nodes import MULTIWAY, RANGES, Node
from .predictor import FLOAT, INTEGER, LINKS, LONG, NARROW
from .routes import LIMITS, Router, check

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..tree import Tree


def compile_table(tree: "Tree", typecode: str, missing: "int | None") -> "tuple[array, array]":
    """Return the table of comparisons and the walker's state."""
    check(tree, typecode, missing)
    if typecode in "hH":
        try:
            return _Compiler(tree, typecode, missing, NARROW).run()
        except OverflowError:
            return _Compiler(tree, typecode, missing, LONG).run()
    return _Compiler(tree, typecode, missing, FLOAT if typecode == "f" else INTEGER).run()


class _Compiler:
    def __init__(self, tree: "Tree", typecode: str, missing: "int | None", form: int) -> None:
        self.tree, self.typecode, self.missing, self.form = tree, typecode, missing, form
        # Growing an array moves it, so it starts with the room that threshold nodes need.
        self.table = self._entries(4 * sum(tree.nodes[at] & 7 > 0 for at in range(0, len(tree.nodes), 4)))
        self.used = 0
        self.bias = 0 if form == FLOAT else -LIMITS[typecode][0]
        self.soft = tree.soft and len(tree.roots) > 1
        self.state = words(LINKS + len(tree.roots) + len(tree.labels))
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
            if self.form == FLOAT:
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
