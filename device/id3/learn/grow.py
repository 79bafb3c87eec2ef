"""The one grower: depth first along an explicit path, whatever the criterion, split shape or store."""

from array import array

from ..columns import NUMBER
from ..random import Random
from ..tree import Tree
from ..viper import const, micropython, ptr8, ptr32, uint, words
from .search import Search
from .thresholds import restate

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..steps import Status, Steps

# As in `search`: kernels see only their own module's constants.
_THRESHOLD = const(1)
_RANGES = const(2)
_EQUALS = const(3)
_SUBSET = const(4)
_MULTIWAY = const(5)
_KIND = const(0)
_COLUMN = const(1)
_BELOW = const(2)
_ABOVE = const(3)
_BRANCHES = const(4)
_MISSING = const(5)
_ROWS = const(9)
_CLASSES = const(10)
_SPENT = const(13)
_LEAST = const(25)

# Words of `path`: the open node,
NODE = const(0)
_RUN_START = const(1)  # its rows
_RUN_END = const(2)
_FIRST_COUNT = const(3)
_LAST_COUNT = const(4)
_NODE_LABEL = const(5)
_NODE_SPENT = const(6)
# the tree so far,
NODE_COUNT = const(7)
EXTRA_COUNT = const(8)
_TOP = const(9)  # where the deepest level starts
_DEEPEST = const(10)  # and where it may
_LEVELS = const(11)
# then a level for each test above the open node.
_PARENT = const(0)
_NEXT_CHILD = const(1)
_CHILDREN_END = const(2)
_LEVEL_SPENT = const(3)
_LEVEL_SIZE = const(4)

# What `_advance` came to.
_OPENED = const(1)
_FINISHED = const(2)

SPLITS = {"multiway": _MULTIWAY, "binary": _EQUALS, "subset": _SUBSET}


def learn(status: "Status", table: "Table", options: "dict[str, Any]") -> "Steps":
    """The textbook's trees: every column is used, and nothing is pruned."""
    status.begin("training", table.row_count)
    grower = Grower(table, range(len(table.columns)), options)
    yield from grower.grow(status)
    return (yield from grower.model())


class Grower:
    """Grows trees on `table`, one after another in the same arrays. `settings` are for `Search`."""

    # A subclass may define these.
    accept: "Any" = None  # (node) -> whether to make the test just found
    finish: "Any" = None  # (node), once its whole subtree is grown

    def __init__(self, table: "Table", columns: "Any", options: "dict[str, Any]", **settings: "Any") -> None:
        self.table = table
        self.options = options
        shape = SPLITS[options["split"]]
        shapes = bytearray(len(table.columns))
        for index, column in enumerate(table.columns):
            equal_bins = shape == _MULTIWAY and table.lows[index] is None
            shapes[index] = shape if column.kind != NUMBER else _RANGES if equal_bins else _THRESHOLD
        self.search = Search(table, columns, shapes, options["criterion"], **settings)
        self.nodes = words(128)
        self.counts = words(64)
        self.extras = words(0)
        self.roots: list[int] = []
        self.path = path = words(_LEVELS + 8 * _LEVEL_SIZE)
        self.bounds = words(len(self.search.tally) // len(table.classes) + 1)
        depth = options["max_depth"]
        path[_DEEPEST] = _LEVELS + _LEVEL_SIZE * (table.row_count if depth is None else min(depth, 1 << 20))

    def grow(self, status: "Status") -> "Steps":
        """Add a tree. `status.done` gains the rows as they come to rest in leaves."""
        table, search, path, bounds = self.table, self.search, self.path, self.bounds
        nodes, counts, extras, accept, finish = self.nodes, self.counts, self.extras, self.accept, self.finish
        store, state, route, tally, find = table.store, search.state, search.route, search.tally, search.find
        before = status.done
        if store.on_flash:  # making each lot of buffers takes several collections
            yield
        store.begin(table.memory)
        self._plant()
        while True:
            event = _advance(path, state, nodes, counts, bool(finish))
            if event == _FINISHED:
                finish(path[NODE])
                continue
            if not event:
                break
            status.done = before + path[_RUN_START]
            yield from find(
                store,
                path[_RUN_START],
                path[_RUN_END],
                counts,
                path[_FIRST_COUNT],
                path[_LAST_COUNT],
                path[_NODE_LABEL],
                path[_NODE_SPENT],
            )
            if not state[_KIND] or (accept and not accept(path[NODE])):
                continue
            if _lacks_room(path, state, nodes, len(path), len(nodes), len(counts), len(extras)):
                self._make_room(state[_BRANCHES], state[_BRANCHES] * state[_CLASSES])
            deeper = _add_children(path, state, nodes, counts, tally, bounds)
            _write_test(path, state, nodes, extras, route, bounds, table.sizes)
            if deeper:
                store.split(state[_COLUMN], route, bounds, state[_BRANCHES])
        status.done = before + table.row_count

    def cut(self, node: int, extra_count: int) -> None:
        """Make a node that was just finished a leaf again. Its subtree is all at the end of the arrays."""
        nodes, at = self.nodes, 4 * node
        self.path[NODE_COUNT], self.path[EXTRA_COUNT] = nodes[at + 1], extra_count
        nodes[at] &= 0xFF00
        nodes[at + 1] = nodes[at + 2] = 0

    def model(self, short_decimals: bool = True) -> "Steps":
        """Return the trees grown, as a model of raw values within `max_nodes` each."""
        table, nodes, counts, size = self.table, self.nodes, self.counts, 4 * self.path[NODE_COUNT]
        self.search = None  # type: ignore[assignment]
        table.store.end()
        # In place: a copy might not fit.
        counts[nodes[size - 1] :] = nodes[size:] = self.extras[self.path[EXTRA_COUNT] :] = array("I")
        tree = Tree(
            table.columns,
            table.label_name,
            table.classes,
            self.options["algorithm"],
            nodes,
            counts,
            self.extras,
            self.roots,
        )
        yield from restate(tree, table, short_decimals)
        if self.options["max_nodes"]:
            from ..model.prune import cap

            tree = yield from cap(tree, self.options["max_nodes"])
        if self.options["undecided"] == "random":
            self._draw_labels(tree.nodes)
        return tree

    def _draw_labels(self, nodes: array) -> None:
        """Give each branch that no row reached a seeded answer, which every form of the model then has."""
        random = Random(self.options["seed"])
        labels = [label for label, count in enumerate(self.table.class_counts) if count]
        for at in range(4, len(nodes), 4):
            if nodes[at + 3] == nodes[at - 1]:
                nodes[at] = labels[random.below(len(labels))] << 8

    def _plant(self) -> None:
        """Add a root, as the one child of a first level."""
        table, path = self.table, self.path
        self._make_room(1, len(table.classes))
        root = path[NODE_COUNT]
        self.roots.append(root)
        used = self.nodes[4 * root - 1] if root else 0
        most = 0
        for label, count in enumerate(table.class_counts):
            if count:
                self.counts[used] = count << 8 | label
                used += 1
            if count > most:
                most, self.nodes[4 * root] = count, label << 8
        self.nodes[4 * root + 1] = self.nodes[4 * root + 2] = 0
        self.nodes[4 * root + 3] = used
        path[NODE_COUNT] = path[_LEVELS + _CHILDREN_END] = root + 1
        path[_LEVELS + _NEXT_CHILD] = root
        path[_TOP] = _LEVELS
        path[_RUN_END] = 0

    def _make_room(self, node_count: int, count_count: int) -> None:
        path, size = self.path, 4 * self.path[NODE_COUNT]
        for buffer, needed in (
            (self.counts, (size and self.nodes[size - 1]) + count_count),
            (self.nodes, size + 4 * node_count),
            (self.extras, path[EXTRA_COUNT] + 8),
            (path, path[_TOP] + 2 * _LEVEL_SIZE),
        ):
            if needed > len(buffer):
                buffer.extend(words(needed - len(buffer) + (needed >> 2)))


@micropython.viper
def _advance(path: ptr32, state: ptr32, nodes: ptr32, counts: ptr32, reporting: int) -> int:
    """Open the next node worth searching, or if `reporting` stop at a finished test. Return 0 at the end."""
    start = path[_RUN_END]
    while True:
        level = path[_TOP]
        node = path[level + _NEXT_CHILD]
        if node == path[level + _CHILDREN_END]:
            if level == _LEVELS:
                return 0
            path[_TOP] = level - _LEVEL_SIZE
            if reporting:
                path[NODE] = path[level + _PARENT]
                path[_RUN_END] = start
                return _FINISHED
            continue
        path[level + _NEXT_CHILD] = node + 1
        first = nodes[4 * node - 1] if node else 0
        last = nodes[4 * node + 3]
        end = start
        for at in range(first, last):
            end += counts[at] >> 8
        if last - first > 1 and (end - start) >> 1 >= state[_LEAST] and level < path[_DEEPEST]:
            path[NODE] = node
            path[_RUN_START] = start
            path[_RUN_END] = end
            path[_FIRST_COUNT] = first
            path[_LAST_COUNT] = last
            path[_NODE_LABEL] = nodes[4 * node] >> 8
            path[_NODE_SPENT] = path[level + _LEVEL_SPENT]
            return _OPENED
        start = end


@micropython.viper
def _lacks_room(
    path: ptr32,
    state: ptr32,
    nodes: ptr32,
    path_size: int,
    nodes_size: int,
    counts_size: int,
    extras_size: int,
) -> int:
    size = 4 * path[NODE_COUNT]
    return int(
        size + 4 * state[_BRANCHES] > nodes_size
        or nodes[size - 1] + state[_BRANCHES] * state[_CLASSES] > counts_size
        or path[EXTRA_COUNT] + 8 > extras_size
        or path[_TOP] + 2 * _LEVEL_SIZE > path_size
    )


@micropython.viper
def _add_children(path: ptr32, state: ptr32, nodes: ptr32, counts: ptr32, tally: ptr32, bounds: ptr32) -> int:
    """Add a leaf for each branch, and a level for them. Return whether any is worth searching."""
    child = path[NODE_COUNT]
    level = path[_TOP] + _LEVEL_SIZE
    path[_TOP] = level
    path[level + _PARENT] = path[NODE]
    path[level + _NEXT_CHILD] = child
    path[level + _CHILDREN_END] = child + state[_BRANCHES]
    path[level + _LEVEL_SPENT] = state[_SPENT]
    path[NODE_COUNT] = child + state[_BRANCHES]
    path[_RUN_END] = path[_RUN_START]  # the children will take its rows
    bounds[0] = path[_RUN_START]
    used = nodes[4 * child - 1]
    mixed = 0
    at = 0
    for branch in range(state[_BRANCHES]):
        first = used
        size = 0
        winner = path[_NODE_LABEL]  # the parent's label wins a tie, and names an empty leaf
        most = 0
        for entry in range(path[_FIRST_COUNT], path[_LAST_COUNT]):
            count = tally[at]
            at += 1
            if count:
                label = counts[entry] & 255
                counts[used] = count << 8 | label
                used += 1
                size += count
                if count + int(label == path[_NODE_LABEL]) > most:
                    most = count
                    winner = label
        nodes[4 * child] = winner << 8
        nodes[4 * child + 1] = 0
        nodes[4 * child + 2] = 0
        nodes[4 * child + 3] = used
        child += 1
        mixed |= int(used - first > 1) & int(size >> 1 >= state[_LEAST])
        bounds[branch + 1] = bounds[branch] + size
    return mixed & int(level < path[_DEEPEST])


@micropython.viper
def _write_test(
    path: ptr32, state: ptr32, nodes: ptr32, extras: ptr32, route: ptr8, bounds: ptr32, sizes: ptr8
):
    """Make the open node the test found. A threshold is left as its two bins, for `restate`."""
    at = 4 * path[NODE]
    kind = state[_KIND]
    missing = state[_MISSING]
    nodes[at] |= state[_COLUMN] << 16 | missing << 3 | kind
    nodes[at + 1] = path[NODE_COUNT] - state[_BRANCHES]
    if int(kind == _MULTIWAY) | int(kind == _RANGES):
        nodes[at + 2] = state[_BRANCHES] - missing
        return
    # What no row here has, a category or a missing value, joins the larger side.
    larger = int(2 * (bounds[2] - bounds[1]) >= state[_ROWS])
    nodes[at] |= (route[0] if missing else larger) << 4
    nodes[at + 2] = state[_ABOVE] << 8 | state[_BELOW]
    if kind == _SUBSET:
        nodes[at + 2] = path[EXTRA_COUNT]
        write_members(extras, path[EXTRA_COUNT], route, sizes[state[_COLUMN]], larger)
        path[EXTRA_COUNT] += 8


@micropython.viper
def write_members(extras: ptr32, start: int, route: ptr8, size: int, larger: int):
    """Write the codes that take branch 0 as 256 bits. Those that `route` gives no branch take `larger`."""
    ones = uint(0 if larger else 0xFFFF)
    for at in range(start, start + 8):
        extras[at] = ones << 16 | ones
    extras[start] = uint(extras[start]) >> 1 << 1  # the node's own flag places missing values
    for code in range(1, size):
        if route[code] == 1 - larger:
            at = start + (code >> 5)
            extras[at] = uint(extras[at]) ^ uint(1) << (code & 31)
