"""Compiles any model into the table that `predictor` describes: every kind of node becomes comparisons."""

from array import array

from ..viper import const, words
from .nodes import MULTIWAY, RANGES, Node
from .routes import LIMITS, check, spans

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..tree import Tree

_NARROW = const(0)
_LONG = const(1)
_INTEGER = const(2)
_FLOAT = const(3)


def compile_any(
    tree: "Tree", typecode: str, missing: "int | None", state: array
) -> "tuple[int, int, array, array]":
    """Return the form, the bias, the table and each node's link. Leaves' amounts are added to `state`."""
    check(tree, typecode, missing)
    compiler = _Compiler(tree, typecode, missing, state)
    if typecode not in "hH":
        return compiler.run(_FLOAT if typecode == "f" else _INTEGER)
    try:
        return compiler.run(_NARROW)
    except OverflowError:
        return compiler.run(_LONG)


class _Compiler:
    def __init__(self, tree: "Tree", typecode: str, missing: "int | None", state: array) -> None:
        self.tree, self.typecode, self.missing, self.state = tree, typecode, missing, state
        self.bias = 0 if typecode == "f" else -LIMITS[typecode][0]
        self.amounts: dict[bytes, int] = {}  # equal leaves share theirs

    def run(self, form: int) -> "tuple[int, int, array, array]":
        tree, self.form, self.used = self.tree, form, 1
        # Growing an array moves it, so it starts with the room that threshold nodes need.
        self.table = self._entries(1 + 2 * (tree.node_count - len(tree.roots)))
        # Children follow their parents, so going backwards finds every child's link ready.
        links = self._entries(tree.node_count)
        for index in range(tree.node_count - 1, -1, -1):
            node = Node(tree, index)
            if not node.kind or node.kind in (RANGES, MULTIWAY):  # a value may stop at these
                links[index] = self._link(self._answer(node))
            if node.kind:
                runs, position = spans(node, self.typecode, self.missing), node.column_index
                if form == _FLOAT:
                    absent = node.step(0)
                    # The walker takes NaN for the least or the greatest of values.
                    position = position << 1 | (absent == runs[-1][1])
                    if absent not in (runs[0][1], runs[-1][1]):
                        runs.insert(0, (0, absent))
                links[index] = self._search(position, [(top, links[target]) for top, target in runs])
        return form, self.bias, self.table, links

    def _entries(self, count: int) -> array:
        return words(count) if self.form else array("H", bytes(2 * count))

    def _search(self, position: int, runs: "list[tuple[int, int]]") -> int:
        """Join neighbouring runs in pairs until one is left, and return its link."""
        while len(runs) > 1:
            joined = []
            for at in range(1, len(runs), 2):
                (limit, left), (top, right) = runs[at - 1], runs[at]
                joined.append((top, self._link(self.used)))
                if self.used + 4 > len(self.table):
                    self.table.extend(self._entries(32))
                limit += self.bias
                for entry in position, limit if self.form else 0xFFFF - limit, left, right:
                    self.table[self.used] = entry
                    self.used += 1
            runs = joined + runs[2 * len(joined) :]
        return runs[0][1]

    def _answer(self, node: Node) -> int:
        tree, state = self.tree, self.state
        if tree.answer:
            state.append(node.operand << 8 | node.label_index)
            return len(state) - 1 << 1
        if not tree.soft or len(tree.roots) == 1:
            return node.label_index << 1
        shares = array("I", [count << 8 | label for label, count in node.counts] + [0])
        key = bytes(shares)
        if key not in self.amounts:
            self.amounts[key] = len(state) << 1
            state.extend(shares)
        return self.amounts[key]

    def _link(self, link: int) -> int:
        if link > 0xFFFF and not self.form:
            raise OverflowError
        return link
