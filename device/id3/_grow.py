"""The one grower: depth first from an explicit stack, whatever the criterion, split shape or store."""

from array import array

from ._search import (
    ABOVE,
    BELOW,
    BRANCHES,
    COLUMN,
    EQUALS,
    KIND,
    LAST,
    MULTIWAY,
    RANGES,
    SPENT,
    SUBSET,
    THRESHOLD,
    Search,
)
from ._viper import const, words
from .keys import between
from .tree import NUMBER, Tree

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ._steps import Status, Steps
    from .table import Table

SPLITS = {"multiway": MULTIWAY, "binary": EQUALS, "subset": SUBSET}


class Grower:
    """Grows trees on `table` into one set of arrays. `columns` are those it may use."""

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
        shapes = bytearray([SPLITS[split]] * len(table.columns))
        for index, column in enumerate(table.columns):
            if column.kind == NUMBER:
                shapes[index] = RANGES if split == "multiway" and table.lows[index] is None else THRESHOLD
        self.search = Search(table, columns, shapes, int(gini), least, gap)
        self.nodes = words(64)
        self.counts = words(32 + len(table.classes))
        self.extras = array("I")
        self.roots: list[int] = []
        self.node_count = 0
        self.thresholds: dict[int, int] = {}

    def grow(self, status: "Status") -> "Steps":
        """Add a tree. `status.done` gains each row as it comes to rest in a leaf."""
        search, store, nodes, counts = self.search, self.table.store, self.nodes, self.counts
        state, bounds, mixed = search.state, search.bounds, search.mixed
        classes, column_count = len(self.table.classes), len(search.columns)
        stack = [(self._root(), 0, self.table.row_count, self.max_depth, 0)]
        if not self.max_depth or max(self.table.class_counts) == self.table.row_count:
            return
        finished = status.done + self.table.row_count
        store.begin()
        while stack:
            node, start, end, depth, spent = stack.pop()
            status.done = finished - self.table.row_count + start
            search.open(node, nodes, counts, spent)
            limit = self.draw(spent)
            while search.plan(limit):
                for cells, order, first, last in store.spans(start, end):
                    search.count(cells, order, first, last)
                    yield
                search.score()
                search.harvest()
                if limit < column_count and state[LAST] == limit:
                    limit = self.draw_more(limit)
            kind = state[KIND]
            if not kind or not self.accept(node):
                continue
            child, branches = self.node_count, state[BRANCHES]
            self.node_count += branches
            if 4 * self.node_count > len(nodes) or nodes[4 * child - 1] + branches * classes > len(counts):
                self._reserve(child, branches * classes)
            search.attach(node, nodes, counts, child, start)
            if kind != MULTIWAY and kind != EQUALS:
                self._complete(node, kind)
            if depth > 1:
                waiting = len(stack)
                for branch in range(branches - 1, -1, -1):
                    if mixed[branch]:
                        stack.append(
                            (child + branch, bounds[branch], bounds[branch + 1], depth - 1, state[SPENT])
                        )
                if len(stack) > waiting:
                    store.split(state[COLUMN], search.route, bounds, branches)
        status.done = finished

    # A forest and `auto` change these three.

    def draw(self, spent: int) -> int:
        """Return the position in `search.columns` before which this node may choose."""
        return len(self.search.columns)

    def draw_more(self, limit: int) -> int:
        return limit

    def accept(self, node: int) -> bool:
        return True

    def tree(self, algorithm: str) -> Tree:
        table, size = self.table, 4 * self.node_count
        self.search = None  # type: ignore[assignment]
        table.store.end()
        nodes, counts = self.nodes[:size], self.counts[: self.nodes[size - 1]]
        return Tree(
            table.columns, table.label_name, table.classes, algorithm, nodes, counts, self.extras, self.roots
        )

    def _root(self) -> int:
        root, totals = self.node_count, list(self.table.class_counts)
        self.roots.append(root)
        self.node_count += 1
        self._reserve(root, len(totals))
        used = self.nodes[4 * root - 1] if root else 0
        for label, count in enumerate(totals):
            if count:
                self.counts[used] = count << 8 | label
                used += 1
        self.nodes[4 * root] = totals.index(max(totals)) << 8
        self.nodes[4 * root + 3] = used
        return root

    def _reserve(self, child: int, more_counts: int) -> None:
        counted = self.nodes[4 * child - 1] if child else 0
        for buffer, needed in ((self.nodes, 4 * self.node_count), (self.counts, counted + more_counts)):
            if needed > len(buffer):
                buffer.extend(words(needed - len(buffer) + (needed >> 1)))

    def _complete(self, node: int, kind: int) -> None:
        """Restate a test on bins as one on raw values."""
        search, table, extras = self.search, self.table, self.extras
        state = search.state
        column = state[COLUMN]
        if kind == THRESHOLD:
            below, above = state[BELOW], state[ABOVE]
            highs, lows = table.highs[column], table.lows[column]
            if not below:
                key = 0  # only a missing value is not above it
            elif lows is None:
                key = highs[below - 1]
            else:
                gap = column << 16 | below << 8 | above
                key = self.thresholds.get(gap, 0)
                if not key:
                    key = between(highs[below - 1], lows[above - 1])
                    if len(self.thresholds) < 64:
                        self.thresholds[gap] = key
            self.nodes[4 * node + 2] = key
            return
        self.nodes[4 * node + 2] = len(extras)
        if kind == RANGES:
            extras.append(len(table.highs[column]))
            extras.extend(table.highs[column][:-1])
        else:
            # Categories that no row here has join the larger side.
            larger = int(search.bounds[2] - search.bounds[1] >= search.bounds[1] - search.bounds[0])
            members = words(8)
            for code in range(1, 256):
                branch = search.route[code] if code < table.sizes[column] else 2
                if (larger if branch == 2 else branch) == 0:
                    members[code >> 5] |= 1 << (code & 31)
            extras.extend(members)
