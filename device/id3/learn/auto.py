"""`algorithm="auto"`: ID3 with its successors' safeguards. docs/algorithms.md gives the reasons."""

from array import array

from ..model.prune import Trimmer
from ..viper import const, micropython, ptr32, uint, words
from .grow import Grower
from .identifiers import usable
from .search import ABOVE, BELOW, CLASSES, COLUMN, COST, FEW_ROWS, FILLED, KIND, ROWS, SHIFT, THRESHOLD
from .terms import term

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..steps import Status, Steps
    from ..tree import Tree

# A threshold that saves fewer bits than it costs may still open the way to good ones, as in XOR.
_MOST_DOUBTS = const(6)  # in a row
_PROOF = const(20 * 16)  # the 16ths of a bit that its subtree must then save

# Pruning at confidence 0.15, in 256ths.
_Z = const(266)  # the normal deviate
_Z_SQUARED = const(_Z * _Z >> 8)
_LOG = const(486)  # -ln(0.15)
_BRANCH_PRICE = const(8)  # of an error: a test that all but ties with a leaf is not worth its RAM


class _CautiousGrower(Grower):
    def __init__(
        self, table: "Table", columns: "Any", gini: bool, split: str, max_depth: "int | None"
    ) -> None:
        least = 1 if 1 in list(table.class_counts) else 2  # a class taught once can still have a leaf
        super().__init__(table, columns, gini, split, max_depth, least, self.wider)
        self.gini = gini
        self.doubts: dict[int, int] = {}  # by waiting node: the doubtful tests in a row above it
        self.surpluses = array("i")  # node, surplus: for each test at or below a doubtful one

    def wider(self, column: int, below: int, above: int) -> int:
        """Return how much wider a gap is than that of the best split so far."""
        state = self.search.state
        return self.gap(column, below, above) - self.gap(state[COLUMN], state[BELOW], state[ABOVE])

    def surplus(self) -> int:
        """Return the entropy that the best split saves less what it was charged, in 16ths of a bit."""
        state, totals = self.search.state, self.search.totals
        shift = state[SHIFT]
        saved = term(state[ROWS], shift, 0) - state[COST]
        if state[ROWS] < FEW_ROWS and state[KIND] == THRESHOLD:  # the search left this charge out
            saved -= term(state[FILLED] - 1, 0, 0) // (state[FILLED] - 1)
        for slot in range(state[CLASSES]):
            saved -= term(totals[slot], shift, 0)
        return (saved + (1 << (11 - shift))) >> (12 - shift)

    def gap(self, column: int, below: int, above: int) -> int:
        lows, highs = self.table.lows[column], self.table.highs[column]
        if not below or not above or lows is None:
            return 1 << 15  # nothing lies between two categories
        return _gap_share(highs, below - 1, lows, above - 1, len(highs) - 1)

    def accept(self, node: int) -> bool:
        state = self.search.state
        if self.gini or not (state[KIND] == THRESHOLD or self.surpluses):
            return True
        surplus, doubts = self.surplus(), self.doubts.pop(node, 0)
        if surplus < 0 and state[KIND] == THRESHOLD:
            if doubts == _MOST_DOUBTS or state[ROWS] < FEW_ROWS:
                return False
            self.doubts[self.node_count] = self.doubts[self.node_count + 1] = doubts + 1
        elif not self.surpluses:
            return True
        elif surplus < 0:
            surplus = 0
        self.surpluses.append(node)
        self.surpluses.append(surplus)
        return True

    def cut_unproven(self, trimmer: Trimmer) -> None:
        nodes, branches, surpluses = trimmer.tree.nodes, trimmer.branches, self.surpluses
        saved = words(len(branches) if surpluses else 0)
        for at in range(len(surpluses) - 2, -1, -2):
            node, total = surpluses[at], surpluses[at + 1]
            for branch in range(branches[node]):
                total += saved[nodes[4 * node + 1] + branch]
            if surpluses[at + 1] < 0 and total < _PROOF:
                branches[node] = 0
            else:
                saved[node] = total


def learn(status: "Any", table: "Table", options: "dict[str, Any]") -> "Steps":
    max_depth, max_nodes = options["max_depth"], options["max_nodes"]
    gini, split = options["criterion"] == "gini", options["split"]
    columns, notes = usable(table)
    tree = yield from _best_tree(status, table, columns, gini, split, max_depth, max_nodes)
    if notes and tree.node_count == 1:
        # Nothing else tells the classes apart, so what looked like a counter may be a sorted measurement.
        more, notes = usable(table, False)
        if more != columns:
            tree = yield from _best_tree(status, table, more, gini, split, max_depth, max_nodes)
    tree.notes = notes
    return tree


def _best_tree(
    status: "Status",
    table: "Table",
    columns: "list[int]",
    gini: bool,
    split: "str | None",
    max_depth: "int | None",
    max_nodes: "int | None",
) -> "Steps":
    """Grow and prune a yes/no tree and, if it could differ, a multiway one; return the more promising."""
    splits = [split or "subset"]
    if not split and any([table.lows[index] is None and table.sizes[index] > 3 for index in columns]):
        splits.append("multiway")
    status.begin("training", table.row_count * len(splits))
    best: Any = None
    for split in splits:
        grower = _CautiousGrower(table, columns, gini, split, max_depth)
        yield from grower.grow(status)
        trimmer = Trimmer(grower.tree("auto"))
        grower.cut_unproven(trimmer)
        yield
        tree, estimate = _prune(trimmer)
        if max_nodes and tree.node_count > max_nodes:
            from ..model.prune import cap

            tree, estimate = _prune(Trimmer((yield from cap(tree, max_nodes))))
        if not best or estimate < best[0]:
            best = estimate, tree
        yield
    return best[1]


def _prune(trimmer: Trimmer) -> "tuple[Tree, int]":
    """Return the tree that pessimistic pruning leaves, and the errors to expect of it."""
    _expect_errors(trimmer.errors, trimmer.rows, len(trimmer.rows))
    cost = trimmer.settle(trimmer.errors, words(len(trimmer.rows)), _BRANCH_PRICE)[0]
    tree = trimmer.rebuild()
    return tree, cost - _BRANCH_PRICE * (tree.node_count - 1)


@micropython.viper
def _gap_share(highs: ptr32, below: int, lows: ptr32, above: int, last: int) -> int:
    """Return how much of a column's range lies between two bins, in 32,768ths."""
    zero = uint(1) << 31
    top = 0
    gap = 0
    span = 0
    for turn in range(6):  # twice to find the largest exponent, then the range's ends and the gap's
        key = uint(highs[below if turn == 5 else last] if turn & 1 else lows[above if turn == 4 else 0])
        size = int(key - zero) if key >> 31 else int(zero - key)
        if turn < 2:
            top = size >> 23 if size >> 23 > top else top
        elif size and top - (size >> 23) < 28:
            value = (size & 0x7FFFFF | 0x800000) << 4 >> (top - (size >> 23))
            value = value if int(key >> 31) == turn & 1 else 0 - value
            if turn < 4:
                span += value
            else:
                gap -= value
    while span >> 15:
        span >>= 1
        gap >>= 1
    return (gap << 15) // span if span else 0


@micropython.viper
def _expect_errors(errors: ptr32, rows: ptr32, count: int):
    """Replace each node's training errors by their upper confidence limit, in 256ths."""
    for node in range(count):
        size = rows[node]
        if errors[node]:  # Wilson's limit, with half an error added for continuity
            halves = 2 * errors[node] + 1
            variance = ((halves * (1024 - (halves << 9) // size) >> 3) + (_Z_SQUARED >> 2)) << 4
            root = 0
            bit = 1 << 14
            while bit:
                if (root + bit) * (root + bit) <= variance:
                    root += bit
                bit >>= 1
            upper = (halves << 7) + (_Z_SQUARED >> 1) + (_Z * root >> 6)
            excess = upper // size if size > 4096 else upper * _Z_SQUARED // ((size << 8) + _Z_SQUARED)
            errors[node] = upper - excess
        elif size > 4096:
            errors[node] = _LOG
        elif size:  # size * (1 - 0.15 ** (1 / size)), by a Pade approximant
            errors[node] = (_LOG * size << 8) // (
                (size << 8) + (_LOG >> 1) + (_LOG * _LOG >> 8) // (12 * size)
            )
