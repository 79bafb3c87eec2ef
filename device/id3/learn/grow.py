"""The one grower: depth first along an explicit path, whatever the criterion, split shape or store."""

from array import array

from ..base.memory import spare
from ..base.random import Random
from ..columns import NUMBER
from ..data.store import partition
from ..tree import Tree
from ..viper import const, micropython, ptr8, ptr32, uint, words
from .search import Search, open_node, search
from .thresholds import restate

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Status, Steps
    from ..data.table import Table

# As in `search`: kernels see only their own module's constants.
_THRESHOLD = const(1)
_RANGES = const(2)
_EQUALS = const(3)
_SUBSET = const(4)
_MULTIWAY = const(5)
_COUNT_ROWS = const(2)
_KIND = const(4)
_COLUMN = const(5)
_BELOW = const(6)
_ABOVE = const(7)
_BRANCHES = const(8)
_MISSING = const(9)
_START = const(13)
_END = const(14)
_FIRST_COUNT = const(15)
_CLASSES = const(16)
_LABEL = const(17)
_SPENT = const(18)
_HELD_START = const(22)
_HELD_END = const(23)
_LEAST = const(35)
_TALLY = const(48)
_SUMMED = const(50)

# What `_grow` may ask of its caller, besides the search's requests.
_JUDGE = const(3)
_FINISH = const(4)
_MAKE_ROOM = const(5)
_SPLIT_ROWS = const(6)
_EXAMINE = const(7)

# What it does next.
_OPENING = const(0)
_SEARCHING = const(1)
_SPLITTING = const(2)

# Words of `path`,
_NODE = const(0)
_STAGE = const(1)
_HOOKED = const(2)
NODE_COUNT = const(3)
_EXTRA_COUNT = const(4)
_NODE_ROOM = const(5)  # the lengths of the arrays
_COUNT_ROOM = const(6)
_EXTRA_ROOM = const(7)
_PATH_ROOM = const(8)
_TOP = const(9)  # where the deepest level starts
_DEEPEST = const(10)  # and where it may
_EXAMINING = const(11)
_LEVELS = const(12)
# which ends with a level for each test above the open node.
_PARENT = const(0)
_NEXT_CHILD = const(1)
_CHILDREN_END = const(2)
_LEVEL_SPENT = const(3)
_EXTRAS_BEFORE = const(4)
_LEVEL_SIZE = const(5)

_CUSHION = const(3072)  # bytes: a piece of the heap that the model leaves for all else
_AT_FIRST = const(128)  # words of nodes, and of counts

SPLITS = {"multiway": _MULTIWAY, "binary": _EQUALS, "subset": _SUBSET}


def learn(status: "Status", table: "Table", options: "dict[str, Any]") -> "Steps":
    """The textbook's trees: every column is used, and nothing is pruned."""
    status.begin("training", table.row_count)
    grower = Grower(table, range(len(table.columns)), options)
    yield from grower.grow(status)
    return (yield from grower.model())


class Grower:
    """Grows trees on `table`, one after another in the same arrays. `settings` are for `Search`."""

    # A subclass may define both of these.
    accept: "Any" = None  # (node) -> whether to make the test just found
    finish: "Any" = None  # (node), once its whole subtree is grown
    examine: "Any" = None  # and this: (node) -> steps that return whether to search it

    def __init__(self, table: "Table", columns: "Any", options: "dict[str, Any]", **settings: "Any") -> None:
        self.table = table
        self.options = options
        shape = SPLITS[options["split"]]
        shapes = bytearray(len(table.columns))
        for index, column in enumerate(table.columns):
            equal_bins = shape == _MULTIWAY and table.lows[index] is None
            shapes[index] = shape if column.kind != NUMBER else _RANGES if equal_bins else _THRESHOLD
        self.nodes, self.counts, self.extras = words(_AT_FIRST), words(_AT_FIRST), words(8)
        self.search = Search(table, columns, shapes, options["criterion"], **settings)
        self.class_weights: Any = options.get("weights") if table.classes else None
        if self.class_weights:
            self.class_weights.steer(self.search)
        self.roots: list[int] = []
        self.path = path = words(_LEVELS + 8 * _LEVEL_SIZE)
        path[_NODE_ROOM] = path[_COUNT_ROOM] = _AT_FIRST
        path[_EXTRA_ROOM], path[_PATH_ROOM] = 8, _LEVELS + 8 * _LEVEL_SIZE
        self.bounds = words(2 * self.search.branches + 1)
        if options["criterion"] == "gain_ratio" and table.classes:
            from .ratio import RatioChooser

            self.examine = RatioChooser(self, columns, shapes).examine
        path[_HOOKED], path[_EXAMINING] = bool(self.accept), bool(self.examine)
        depth = options["max_depth"]
        path[_DEEPEST] = _LEVELS + _LEVEL_SIZE * (table.row_count if depth is None else min(depth, 1 << 20))

    def grow(self, status: "Status") -> "Steps":
        """Add a tree. `status.done` gains the rows as they come to rest in leaves."""
        table, search, path, bounds = self.table, self.search, self.path, self.bounds
        store, work, before = table.store, search.work, status.done
        if store.on_flash:  # making each lot of buffers takes several collections
            yield
        if not self.roots and path[_NODE_ROOM] == _AT_FIRST and (free := spare()):
            self._reserve(free - (table.memory >> 1 if store.on_flash else 4 * table.row_count) >> 1)
            yield
        store.begin(table.memory)
        self._plant()
        cells, order, work[_HELD_START], work[_HELD_END] = store.held()
        while True:
            request = _grow(
                work, path, search.marks, search.histogram, search.places, cells, order,
                bounds, self.nodes, self.counts, self.extras, search.count, search.criterion,
            )  # fmt: skip
            if request == _JUDGE:
                if not self.accept(path[_NODE]):
                    work[_KIND] = 0
            elif request == _FINISH:
                self._finish(path[_NODE])
            elif request == _EXAMINE:
                if not (yield from self.examine(path[_NODE])):
                    path[_STAGE] = _OPENING
                cells, order, work[_HELD_START], work[_HELD_END] = store.held()
            elif request == _MAKE_ROOM:
                status.grown = path[NODE_COUNT], search.branches, len(self.roots)
                self._make_room(work[_BRANCHES], work[_BRANCHES] * work[_CLASSES])
            elif request == _SPLIT_ROWS:
                route = search.marks[: table.sizes[work[_COLUMN]]]
                store.split(work[_COLUMN], route, bounds, work[_BRANCHES])
            elif request == _COUNT_ROWS:
                status.done = before + work[_START]
                yield from search.count_rows(store)
                cells, order, work[_HELD_START], work[_HELD_END] = store.held()
            else:
                status.done = before + (work[_START] if request else table.row_count)
                yield
                if not request:
                    status.grown = path[NODE_COUNT], search.branches, len(self.roots)
                    return

    def _finish(self, node: int) -> None:
        if self.class_weights:
            child = self.nodes[4 * node + 1]
            self.class_weights.relabel(self.nodes, self.counts, node, node + 1)
            self.class_weights.relabel(
                self.nodes, self.counts, child, self.path[self.path[_TOP] + _LEVEL_SIZE + _CHILDREN_END]
            )
        self.finish(node)

    def cut(self, node: int) -> None:
        """Make the node just finished a leaf again. Its subtree is all at the end of the arrays."""
        nodes, path, at = self.nodes, self.path, 4 * node
        path[NODE_COUNT], path[_EXTRA_COUNT] = nodes[at + 1], path[path[_TOP] + _LEVEL_SIZE + _EXTRAS_BEFORE]
        nodes[at] &= 0xFF00
        nodes[at + 1] = nodes[at + 2] = 0

    def model(self, short_decimals: bool = True) -> "Steps":
        """Return the trees grown, as a model of raw values within `max_nodes` each."""
        table, nodes, counts, size = self.table, self.nodes, self.counts, 4 * self.path[NODE_COUNT]
        self.search = None  # type: ignore[assignment]
        table.store.end()
        nodes, counts = self.nodes, self.counts = _trimmed(nodes, size), _trimmed(counts, nodes[size - 1])
        self.extras = _trimmed(self.extras, self.path[_EXTRA_COUNT])
        if self.class_weights:
            self.class_weights.apply(nodes, counts)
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
        path[_TOP] = _LEVELS
        self._make_room(1, len(table.classes) or 1)
        root = path[NODE_COUNT]
        self.roots.append(root)
        used = self.nodes[4 * root - 1] if root else 0
        most = 0
        for label, count in enumerate(table.class_counts if table.classes else (table.row_count,)):
            if count:
                self.counts[used] = count << 8 | label
                used += 1
            if count > most:
                most, self.nodes[4 * root] = count, label << 8
        self.nodes[4 * root + 1] = self.nodes[4 * root + 2] = 0
        self.nodes[4 * root + 3] = used
        path[NODE_COUNT] = path[_LEVELS + _CHILDREN_END] = root + 1
        path[_LEVELS + _NEXT_CHILD] = root
        self.search.work[_END] = 0

    def _reserve(self, size: int) -> None:
        """Take room for the model in one go: when memory is short, a growing array soon finds none."""
        counts = min(3, len(self.table.classes) or 1)  # at an average node
        most = self.table.row_count * (self.options.get("trees") or 1) >> 1
        self._move_to(min(most, size // (16 + 4 * counts)), counts)

    def expect_trees(self, count: int) -> None:
        """Make room for more trees like those so far, while the heap is still in few pieces."""
        size, grown = self.path[NODE_COUNT], len(self.roots)
        self._move_to(9 * size * (grown + count) // grown >> 3, self.nodes[4 * size - 1] // size + 1)

    def _move_to(self, node_count: int, counts_a_node: int) -> None:
        """Move the model to larger arrays: of this size if the heap allows, and else as near as it does."""
        path = self.path
        while 4 * node_count > path[_NODE_ROOM]:
            try:
                _cushion = bytearray(_CUSHION)
                nodes = words(4 * node_count)
                counts = words(max(path[_COUNT_ROOM], counts_a_node * node_count))
            except MemoryError:
                nodes = words(0)  # or the next try would find it in the way
                node_count -= node_count >> 2
            else:
                nodes[: path[_NODE_ROOM]], counts[: path[_COUNT_ROOM]] = self.nodes, self.counts
                self.nodes, self.counts = nodes, counts
                path[_NODE_ROOM], path[_COUNT_ROOM] = len(nodes), len(counts)

    def _make_room(self, node_count: int, count_count: int) -> None:
        path, size = self.path, 4 * self.path[NODE_COUNT]
        _extend(self.counts, (size and self.nodes[size - 1]) + count_count, path, _COUNT_ROOM)
        _extend(self.nodes, size + 4 * node_count, path, _NODE_ROOM)
        _extend(self.extras, path[_EXTRA_COUNT] + 8, path, _EXTRA_ROOM)
        _extend(path, path[_TOP] + 2 * _LEVEL_SIZE, path, _PATH_ROOM)


def _extend(buffer: array, needed: int, path: array, room: int) -> None:
    if needed > path[room]:
        more = needed + (needed >> 3) + min(needed, 256) + 32 - path[room]
        piece = words(min(more, 512))  # in pieces, so as not to need the room twice
        for _ in range(-(-more // len(piece))):
            buffer.extend(piece)
        path[room] = len(buffer)


def _trimmed(buffer: array, size: int) -> array:
    """A board frees none of an array that is cut in place, so one that is mostly spare is copied."""
    if 2 * size < len(buffer):
        return buffer[:size]
    buffer[size:] = array("I")
    return buffer


@micropython.viper
def _grow(
    work: ptr32, path: ptr32, marks: ptr8, histogram: ptr32, places: ptr8, cells: ptr8, order: ptr32,
    bounds: ptr32, nodes: ptr32, counts: ptr32, extras: ptr32, count, criterion,
) -> int:  # fmt: skip
    """Go on from node to node until something is wanted of the caller. Return 0 at the end of the tree."""
    while True:
        if path[_STAGE] == _OPENING:
            request = int(_next_node(work, path, nodes, counts))
            if path[_STAGE] == _OPENING:
                return request
            open_node(work, marks, counts)
            if path[_EXAMINING]:
                return _EXAMINE
        if path[_STAGE] == _SEARCHING:
            request = int(search(work, marks, histogram, places, cells, order, count, criterion))
            if request:
                return request
            path[_STAGE] = _SPLITTING
            if work[_KIND] and path[_HOOKED]:
                return _JUDGE
        if not work[_KIND]:
            path[_STAGE] = _OPENING
            continue
        size = 4 * path[NODE_COUNT]
        if (
            size + 4 * work[_BRANCHES] > path[_NODE_ROOM]
            or nodes[size - 1] + work[_BRANCHES] * work[_CLASSES] > path[_COUNT_ROOM]
            or path[_EXTRA_COUNT] + 8 > path[_EXTRA_ROOM]
            or path[_TOP] + 2 * _LEVEL_SIZE > path[_PATH_ROOM]
        ):
            return _MAKE_ROOM
        path[_STAGE] = _OPENING
        held = int(work[_START] >= work[_HELD_START]) & int(work[_END] <= work[_HELD_END])
        bounds[0] = work[_START] - (work[_HELD_START] if held else 0)
        deeper = int(_add_children(work, path, nodes, counts, bounds))
        _write_test(work, path, marks, nodes, extras, bounds)
        if deeper:
            if not held:
                return _SPLIT_ROWS
            partition(0, order, cells, work[_COLUMN], marks, bounds, work[_BRANCHES])


@micropython.viper
def _next_node(work: ptr32, path: ptr32, nodes: ptr32, counts: ptr32) -> int:
    """Describe the next node worth searching in `work`, unless a finished test is to be reported first."""
    while True:
        level = path[_TOP]
        node = path[level + _NEXT_CHILD]
        if node == path[level + _CHILDREN_END]:
            if level == _LEVELS:
                return 0
            path[_TOP] = level - _LEVEL_SIZE
            if path[_HOOKED]:
                path[_NODE] = path[level + _PARENT]
                return _FINISH
            continue
        path[level + _NEXT_CHILD] = node + 1
        first = nodes[4 * node - 1] if node else 0
        at = nodes[4 * node + 3]
        work[_CLASSES] = at - first + work[_SUMMED]
        rows = 0
        while at - first:
            at -= 1
            rows += counts[at] >> 8
        work[_START] = work[_END]  # leaves take their rows in turn
        work[_END] += rows
        if work[_CLASSES] > 1 and rows >> 1 >= work[_LEAST] and level < path[_DEEPEST]:
            path[_NODE] = node
            path[_STAGE] = _SEARCHING
            work[_FIRST_COUNT] = first
            work[_LABEL] = nodes[4 * node] >> 8
            work[_SPENT] = path[level + _LEVEL_SPENT]
            return 0


@micropython.viper
def _add_children(work: ptr32, path: ptr32, nodes: ptr32, counts: ptr32, bounds: ptr32) -> int:
    """Add a leaf for each branch, and a level for them. Return whether any is worth searching."""
    child = path[NODE_COUNT]
    level = path[_TOP] + _LEVEL_SIZE
    path[_TOP] = level
    path[NODE_COUNT] = child + work[_BRANCHES]
    path[level + _PARENT] = path[_NODE]
    path[level + _NEXT_CHILD] = child
    path[level + _CHILDREN_END] = path[NODE_COUNT]
    path[level + _LEVEL_SPENT] = work[_SPENT]
    path[level + _EXTRAS_BEFORE] = path[_EXTRA_COUNT]
    work[_END] = work[_START]  # the children will take its rows
    child *= 4
    used = nodes[child - 1]
    mixed = 0
    at = work[_TALLY]
    summed = work[_SUMMED]
    branch = 0
    while work[_BRANCHES] - branch:
        first = used
        size = 0
        winner = work[_LABEL]  # the parent's label wins a tie, and names an empty leaf
        most = 0
        slot = 0
        while work[_CLASSES] - summed - slot:
            count = work[at + slot]
            if count:
                label = counts[work[_FIRST_COUNT] + slot] & 255
                counts[used] = count << 8 | label
                used += 1
                size += count
                if count + int(label == work[_LABEL]) > most:
                    most = count
                    winner = label
            slot += 1
        nodes[child] = winner << 8
        nodes[child + 1] = 0
        nodes[child + 2] = 0
        nodes[child + 3] = used
        child += 4
        at += slot + summed
        mixed |= int(used - first + summed > 1) & int(size >> 1 >= work[_LEAST])
        bounds[branch + 1] = bounds[branch] + size
        branch += 1
    return mixed & int(level < path[_DEEPEST])


@micropython.viper
def _write_test(work: ptr32, path: ptr32, route: ptr8, nodes: ptr32, extras: ptr32, bounds: ptr32):
    """Make the open node the test found. A threshold is left as its two bins, for `restate`."""
    at = 4 * path[_NODE]
    kind = work[_KIND]
    missing = work[_MISSING]
    nodes[at] |= work[_COLUMN] << 16 | missing << 3 | kind
    nodes[at + 1] = path[NODE_COUNT] - work[_BRANCHES]
    if int(kind == _MULTIWAY) | int(kind == _RANGES):
        nodes[at + 2] = work[_BRANCHES] - missing
        return
    # What no row here has, a category or a missing value, joins the larger side.
    larger = int(bounds[2] - bounds[1] >= bounds[1] - bounds[0])
    nodes[at] |= (route[0] if missing else larger) << 4
    nodes[at + 2] = work[_ABOVE] << 8 | work[_BELOW]
    if kind == _SUBSET:
        nodes[at + 2] = path[_EXTRA_COUNT]
        write_members(extras, path[_EXTRA_COUNT], route, work[_ABOVE], larger)
        path[_EXTRA_COUNT] += 8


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
