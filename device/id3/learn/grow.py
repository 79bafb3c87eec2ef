"""The one grower: depth first from an explicit stack, whatever the criterion, split shape or store."""

from array import array

from ..columns import NUMBER
from ..tree import Tree
from ..viper import const, micropython, ptr32, uint, words
from . import search as _search
from .search import BRANCHES, COLUMN, EQUALS, KIND, LAST, MULTIWAY, RANGES, SHIFT, SPENT, SUBSET, THRESHOLD

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..steps import Status, Steps

SPLITS = {"multiway": MULTIWAY, "binary": EQUALS, "subset": SUBSET}


class Grower:
    """Grows one tree on `table`. `columns` are those it may use; `least` and `gap` are for `Search`."""

    # A subclass may define these.
    draw: "Any" = None  # (position) -> the position before which a node may choose its column
    accept: "Any" = None  # (node) -> whether to make the split just found

    def __init__(
        self,
        table: "Table",
        columns: "Any",
        gini: bool,
        split: str,
        max_depth: "int | None",
        least: int = 1,
        gap: "Any" = None,
    ) -> None:
        self.table = table
        self.max_depth = 1 << 29 if max_depth is None else max_depth
        shape = SPLITS[split]
        shapes = bytearray(len(table.columns))
        for index, column in enumerate(table.columns):
            equal_bins = shape == MULTIWAY and table.lows[index] is None
            shapes[index] = shape if column.kind != NUMBER else RANGES if equal_bins else THRESHOLD
        self.search = _search.Search(table, columns, shapes, int(gini), least, gap)
        self.nodes = nodes = words(128)
        self.counts = counts = words(64 + len(table.classes))
        self.extras = array("I")
        self.node_count = 1
        most = 0
        for label, count in enumerate(table.class_counts):
            if count:
                counts[nodes[3]] = count << 8 | label
                nodes[3] += 1
            if count > most:
                most, nodes[0] = count, label << 8

    def grow(self, status: "Status") -> "Steps":
        """`status.done` gains the rows as they come to rest in leaves."""
        search, store, nodes, counts = self.search, self.table.store, self.nodes, self.counts
        state, bounds, mixed, draw, accept = search.state, search.bounds, search.mixed, self.draw, self.accept
        classes, every = len(self.table.classes), len(search.columns)
        before = status.done
        node_room = count_room = 0
        # Five numbers for each waiting node: a tuple each would cost more than scoring a small one.
        stack = [0, 0, self.table.row_count, self.max_depth, 0] if self.max_depth and nodes[3] > 1 else []
        pop, push = stack.pop, stack.append
        if store.on_flash:  # making each lot of buffers takes several collections
            yield
        store.begin(self.table.memory)
        while stack:
            spent, depth, end, start, node = pop(), pop(), pop(), pop(), pop()
            status.done = before + start
            search.open(node, nodes, counts, spent)
            limit = draw(spent) if draw else every
            while state[LAST] < limit:
                search.plan(limit)
                for cells, order, first, last in store.spans(start, end):
                    search.count(cells, order, first, last)
                    yield
                search.score()
                search.harvest()
                if state[SHIFT]:  # large counts are slow to score
                    yield
                if draw and state[LAST] == limit and not state[KIND]:
                    limit = draw(limit)
            kind = state[KIND]
            if not kind or (accept and not accept(node)):
                continue
            child, branch = self.node_count, state[BRANCHES]
            self.node_count = child + branch
            if child + branch > node_room or nodes[4 * child - 1] + branch * classes > count_room:
                node_room = _reserve(nodes, 4 * (child + branch)) >> 2
                count_room = _reserve(counts, nodes[4 * child - 1] + branch * classes)
            search.attach(node, nodes, counts, child, start)
            if kind != MULTIWAY and kind != EQUALS:
                self._complete(4 * node + 2, kind)
            waiting = False
            while branch and depth > 1:
                branch -= 1
                if mixed[branch]:
                    push(child + branch)
                    push(bounds[branch])
                    push(bounds[branch + 1])
                    push(depth - 1)
                    push(state[SPENT])
                    waiting = True
            if waiting:
                store.split(state[COLUMN], search.route, bounds, state[BRANCHES])
        status.done = before + self.table.row_count
        search = cells = order = None  # type: ignore[assignment]  # the collector may still see this frame

    def tree(self, algorithm: str) -> Tree:
        table, size = self.table, 4 * self.node_count
        self.search = None  # type: ignore[assignment]
        table.store.end()
        nodes, counts = self.nodes, self.counts
        counts[nodes[size - 1] :] = nodes[size:] = array("I")  # in place: a copy might not fit
        return Tree(table.columns, table.label_name, table.classes, algorithm, nodes, counts, self.extras)

    def _complete(self, operand: int, kind: int) -> None:
        """Restate a test on bins as one on raw values."""
        search, nodes, extras = self.search, self.nodes, self.extras
        column = search.state[COLUMN]
        if kind == THRESHOLD:
            nodes[operand] = threshold(self.table, column, nodes[operand], search.state[_search.ABOVE])
            return
        nodes[operand] = len(extras)
        if kind == RANGES:
            highs = self.table.highs[column]
            extras.append(len(highs))
            extras.extend(highs[:-1])
        else:
            from .subsets import members

            extras.extend(members(search.route, search.sizes[column], search.bounds))


def learn(status: "Status", table: "Table", options: "dict[str, Any]") -> "Steps":
    status.begin("training", table.row_count)
    gini = options["criterion"] == "gini"
    grower = Grower(table, range(len(table.columns)), gini, options["split"], options["max_depth"])
    yield from grower.grow(status)
    tree = grower.tree(options["algorithm"])
    if options["max_nodes"]:
        from ..model.prune import cap

        tree = yield from cap(tree, options["max_nodes"])
    return tree


def threshold(table: "Table", column: int, below: int, above: int) -> int:
    """Return the key that parts two bins of a column; 0 if `below` is the bin of missing values."""
    highs, lows = table.highs[column], table.lows[column]
    if not below or lows is None:
        return below and highs[below - 1]
    key = _whole_middle(highs, below - 1, lows, above - 1)
    if key:
        return key
    from ..keys import between

    return between(highs[below - 1], lows[above - 1])


def _reserve(buffer: array, needed: int) -> int:
    if needed > len(buffer):
        buffer.extend(words(needed - len(buffer) + (needed >> 2)))
    return len(buffer)


@micropython.viper
def _whole_middle(highs: ptr32, below: int, lows: ptr32, above: int) -> uint:
    """Between two counts or readings (whole, from 0 to 2**22), return the midpoint; else 0."""
    total = 0
    key = uint(highs[below])
    for _ in range(2):
        if not key >> 31:
            return uint(0)
        bits = int(key - (uint(1) << 31))
        if bits:
            shift = 150 - (bits >> 23)
            bits = bits & 0x7FFFFF | 0x800000
            if shift < 2 or shift > 23 or bits & ((1 << shift) - 1):
                return uint(0)
            total += bits >> shift
        key = uint(lows[above])
    exponent = 148
    while not total >> 23:
        total <<= 1
        exponent -= 1
    return (uint(1) << 31) + uint((exponent << 23) + total)
