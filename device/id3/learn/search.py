"""Finds a node's best split: counts a histogram of bins by class, scores it, and writes the children.

Viper keeps only a function's first two locals in registers, and a countdown tests in a third of the
time of a `for`. That shapes the hot loops here. The methods that pass them many arguments are viper too:
as bytecode, each call would allocate its frame.
"""

from array import array

from ..viper import const, micropython, ptr8, ptr16, ptr32, words
from .terms import table as term_table
from .terms import term

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

# How a column may be split, and the kind of node that results.
THRESHOLD = const(1)
RANGES = const(2)
EQUALS = const(3)
SUBSET = const(4)
MULTIWAY = const(5)

# Words of `state`: the settings, the open node, and its best split so far.
_GINI = const(0)
_LEAST = const(1)  # rows in a leaf
_CAUTIOUS = const(2)
_CAPACITY = const(3)
ROWS = const(4)
CLASSES = const(5)
MAJORITY = const(6)  # as an index into the classes present
STRIDE = const(7)
SHIFT = const(8)
_FIRST = const(9)  # the positions of the columns being counted
LAST = const(10)
SPENT = const(11)  # the columns before this position have one value here
COST = const(12)
COLUMN = const(13)
KIND = const(14)  # 0 until a split is found
BELOW = const(15)  # the bins either side of a threshold
ABOVE = const(16)
BRANCHES = const(17)
_MISSING = const(18)  # whether any row lacks the value
_START = const(19)  # where the best column is in the histogram, if it is there now, plus 1
FILLED = const(20)  # how many of its bins hold rows
_STATE_SIZE = const(21)

_TABLE_BITS = const(9)  # counts of this many bits have their term in the table
# With fewer rows, charging thresholds would let a column of noise with few values beat a clean split.
FEW_ROWS = const(32)
_SLOW_BINS = const(512)  # bins of larger counts that a Pico scores in about 70 ms
_NO_COST = const((1 << 30) - 1)


class Search:
    """The buffers of the search, reused from node to node. The histogram is all zeros between uses.

    `columns` lists the usable columns, and `shapes[column]` says how each may split. A search with a
    `gap` function is cautious: it charges a test for the candidates it was chosen from, and breaks ties
    by the wider gap.
    """

    def __init__(
        self, table: "Any", columns: "Any", shapes: bytearray, gini: int, least: int, gap: "Any"
    ) -> None:
        classes = len(table.classes)
        self.sizes = sizes = table.sizes
        self.shapes = shapes
        self.columns = array("H", columns)
        self.gap = gap
        self.terms = term_table(table.row_count, gini)
        widest, slots, branches = max(sizes), sum(sizes), 2
        for column in columns:
            if sizes[column] > branches and shapes[column] in (RANGES, MULTIWAY):
                branches = sizes[column]
        # Columns are counted as many at a time as fit: more on flash, where each lot costs a pass.
        # The upper bound keeps each step short.
        room = table.memory >> (4 if table.store.on_flash else 6)
        capacity = max(widest * classes, min(slots * classes, room, 16384))
        self.histogram = words(capacity)
        self.seen = bytearray(min(capacity, slots))
        self.picked = words(len(sizes))  # the columns being counted
        self.offsets = words(len(sizes) + 1)  # and where each starts in the histogram
        self.present = bytearray(classes)
        self.bases = words(classes + 1)  # by label cell: the class's part of the histogram
        self.totals = words(2 * classes)  # then those on one side of a split
        self.visit = bytearray(widest)
        self.route = bytearray(widest)  # the best split: branch by bin
        self.tally = words(branches * classes)  # its rows by branch and class
        self.bounds = words(branches + 1)
        self.mixed = bytearray(branches)  # the children worth splitting
        self.state = state = words(_STATE_SIZE)
        state[_GINI], state[_LEAST], state[_CAUTIOUS], state[_CAPACITY] = gini, least, bool(gap), capacity

    @micropython.viper
    def open(self, node: int, nodes, counts, spent):
        """Start on a node, sizing the histogram by the classes it has."""
        _open(self.state, 4 * node, nodes, counts, spent, self.present, self.totals, self.bases)

    def plan(self, limit: int) -> int:
        """Lay out as many of the next columns before position `limit` as fit; return how many."""
        self.planned = _plan(self.state, self.columns, limit, self.sizes, self.picked, self.offsets)
        return self.planned

    @micropython.viper
    def count(self, cells, order, start, end):
        _count(
            0, self.planned, cells, order, start, end,
            self.picked, self.offsets, self.bases, self.histogram, self.seen, len(self.sizes),
        )  # fmt: skip

    @micropython.viper
    def score(self):
        """Try every split of the columns just counted, and keep the one of least cost.

        The cost is the children's impurity times their rows. Ties go to the first column.
        """
        _score(
            0, 0, self, self.state, self.histogram, self.seen,
            self.columns, self.offsets, self.shapes, self.totals, self.visit, self.terms,
        )  # fmt: skip

    def harvest(self) -> None:
        """Tally the best split's children if its column was just counted, and wipe the histogram."""
        state = self.state
        _harvest(
            self.offsets[self.planned], self.seen, state, self.histogram, self.route, self.tally, self.sizes
        )

    @micropython.viper
    def attach(self, node: int, nodes, counts, child, start):
        """Make `node` the best split, with new leaves from `child` on; fill `bounds` and `mixed`."""
        _attach(
            self.state,
            nodes,
            4 * node,
            counts,
            child,
            start,
            self.tally,
            self.present,
            self.bounds,
            self.mixed,
            self.route,
        )

    def sort_by_share(self, start: int, filled: int) -> None:
        from .subsets import sort_by_share

        state = self.state
        sort_by_share(
            self.visit, filled, self.histogram, start, state[CLASSES], state[STRIDE], state[MAJORITY]
        )


@micropython.viper
def _open(
    state: ptr32, at: int, nodes: ptr32, counts: ptr32, spent: int, present: ptr8, totals: ptr32, bases: ptr32
):
    first = nodes[at - 1] if at else 0
    slot = nodes[at + 3] - first
    state[CLASSES] = slot
    stride = state[_CAPACITY] // slot
    majority = nodes[at] >> 8 & 255
    rows = 0
    while slot:
        slot -= 1
        at = counts[first + slot]
        label = at & 255
        if label == majority:
            state[MAJORITY] = slot
        present[slot] = label
        bases[label + 1] = slot * stride
        totals[slot] = at >> 8
        rows += at >> 8
    state[ROWS] = rows
    rows >>= _TABLE_BITS
    while rows:
        rows >>= 1
        slot += 1
    state[SHIFT] = slot
    state[STRIDE] = stride
    state[SPENT] = spent
    state[LAST] = spent
    state[COST] = _NO_COST
    state[KIND] = 0


@micropython.viper
def _plan(state: ptr32, columns: ptr16, limit: int, sizes: ptr8, picked: ptr32, offsets: ptr32) -> int:
    first = state[LAST]
    count = 0
    used = 0
    while first + count < limit:
        column = columns[first + count]
        used += sizes[column]
        if used > state[STRIDE] or (state[SHIFT] and used > _SLOW_BINS):
            break
        picked[count] = column
        count += 1
        offsets[count] = used
    state[_FIRST] = first
    state[LAST] = first + count
    state[_START] = 0
    return count


@micropython.viper
def _count(
    slot: int, left: int, cells: ptr8, order: ptr32, start: int, end: int,
    picked: ptr32, offsets: ptr32, bases: ptr32, histogram: ptr32, seen: ptr8, label_at: int,
):  # fmt: skip
    planned = left
    while start < end:
        row = order[start]
        start += 1
        slot = row + label_at
        slot = cells[slot]
        base = bases[slot]
        left = planned
        while left:
            left -= 1
            slot = picked[left] + row
            slot = cells[slot]
            slot += offsets[left]
            seen[slot] = 1
            slot += base
            histogram[slot] = histogram[slot] + 1


@micropython.viper
def _score(
    count: int, label: int, search, state: ptr32, histogram: ptr32, seen: ptr8,
    columns: ptr16, offsets: ptr32, shapes: ptr8, totals: ptr32, visit: ptr8, terms: ptr32,
):  # fmt: skip
    rows = state[ROWS]
    classes = state[CLASSES]
    stride = state[STRIDE]
    shift = state[SHIFT]
    gini = state[_GINI]
    least = state[_LEAST]
    position = state[_FIRST]
    group = 0
    while position < state[LAST]:
        column = columns[position]
        position += 1
        start = offsets[group]
        group += 1
        label = start
        count = offsets[group] - start
        filled = 0
        while count:
            if seen[label]:
                visit[filled] = label - start
                filled += 1
            label += 1
            count -= 1
        if not filled >> 1:  # one value, here and so in every node below
            count = state[SPENT]
            columns[position - 1] = columns[count]
            columns[count] = column
            state[SPENT] = count + 1
            continue
        shape = shapes[column]
        many = int(shape == MULTIWAY) | int(shape == RANGES)
        growing = int(shape == THRESHOLD)
        kind = shape if many | growing else EQUALS
        first = 0
        last = filled - growing
        if not (many | growing | filled - 2):  # both tests part the rows alike
            first = seen[start]
            last = first + 1
        while True:
            best = 0 if many else _NO_COST
            best_at = -1
            ample = 0
            at = first
            while last - at:
                # One side is this bin, or all the bins so far; the other side is the rest.
                slot = start + visit[at]
                size = 0
                inside = 0
                outside = 0
                label = 0
                while label - classes:
                    count = histogram[slot]
                    slot += stride
                    if growing:
                        if at - first:
                            count += totals[label + classes]
                        totals[label + classes] = count
                    size += count
                    inside += int(term(count, shift, gini)) if count >> _TABLE_BITS else terms[count] >> shift
                    if not many:
                        count = totals[label] - count
                        outside += (
                            int(term(count, shift, gini)) if count >> _TABLE_BITS else terms[count] >> shift
                        )
                    label += 1
                cost = 0
                count = size
                label = 2 - many
                while label:
                    label -= 1
                    inside = (
                        int(term(count, shift, gini)) if count >> _TABLE_BITS else terms[count] >> shift
                    ) - inside
                    if gini:
                        inside = (inside // count << 10) + (inside % count << 10) // count
                    cost += inside
                    inside = outside
                    count = rows - size
                if many:
                    best += cost
                    if size >= least:
                        if ample:
                            best_at = at
                        ample = 1
                elif cost < best and size >= least and count >= least:
                    best = cost
                    best_at = at
                at += 1
            if best_at + 1:
                if state[_CAUTIOUS] and not gini | many and (rows >= FEW_ROWS or kind != THRESHOLD):
                    # Naming one of n candidates takes log2(n) bits; a category test pays half.
                    count = last - first
                    count = count << 16 if kind == SUBSET else terms[count] // count
                    best += count >> (shift + int(kind != THRESHOLD))
                if best < 0:  # rounding
                    best = 0
                if best <= state[COST]:
                    _keep(
                        state,
                        visit,
                        search,
                        best,
                        column,
                        kind,
                        start,
                        first if growing else best_at,
                        best_at,
                        filled,
                    )
            # A second sweep sends missing numbers the other way, or tries groups of categories.
            if kind == THRESHOLD and seen[start] - first:
                first = 1
            elif kind == EQUALS and shape == SUBSET and filled >> 2:
                search.sort_by_share(start, filled)
                kind = SUBSET
                growing = 1
                last -= 1
            else:
                break


@micropython.viper
def _keep(
    state: ptr32,
    visit: ptr8,
    search,
    cost: int,
    column: int,
    kind: int,
    start: int,
    first: int,
    last: int,
    filled: int,
):
    """Keep a split unless it loses a tie. A yes/no split says yes to `visit[first]` up to `visit[last]`."""
    below = visit[last]
    above = visit[last + 1] if kind == THRESHOLD else 0
    if cost == state[COST]:
        wider = 0
        if state[_CAUTIOUS]:
            wider = int(search.gap(column, below, above))
        if wider < 0 or (not wider and column >= state[COLUMN]):
            return
    route = ptr8(search.route)
    size = ptr8(search.sizes)[column]
    many = int(kind == MULTIWAY) | int(kind == RANGES)
    missing = ptr8(search.seen)[start]
    state[FILLED] = filled
    cell = size if kind == SUBSET else 0
    while cell:
        cell -= 1
        route[cell] = 2  # no row has it
    while filled:
        filled -= 1
        cell = visit[filled]
        route[cell] = (cell if cell else size) - 1 if many else int(filled < first) | int(filled > last)
    state[COST] = cost
    state[COLUMN] = column
    state[KIND] = kind
    state[BELOW] = below
    state[ABOVE] = above
    state[BRANCHES] = size - 1 + missing if many else 2
    state[_MISSING] = missing
    state[_START] = start + 1


@micropython.viper
def _harvest(slot: int, seen: ptr8, state: ptr32, histogram: ptr32, route: ptr8, tally: ptr32, sizes: ptr8):
    classes = state[CLASSES]
    stride = state[STRIDE]
    start = state[_START] - 1
    end = 0
    if start + 1:
        end = start + sizes[state[COLUMN]]
        at = state[BRANCHES] * classes
        while at:
            at -= 1
            tally[at] = 0
    while slot:
        slot -= 1
        if seen[slot]:
            seen[slot] = 0
            to = route[slot - start] * classes + 1 if slot < end and slot >= start else 0
            at = slot
            left = classes
            while left:
                left -= 1
                if to:
                    tally[to - 1] += histogram[at]
                    to += 1
                histogram[at] = 0
                at += stride


@micropython.viper
def _attach(
    state: ptr32, nodes: ptr32, parent: int, counts: ptr32, child: int, start: int,
    tally: ptr32, present: ptr8, bounds: ptr32, mixed: ptr8, route: ptr8,
):  # fmt: skip
    nodes[parent + 1] = child
    child *= 4
    used = nodes[child - 1]
    bounds[0] = start
    at = 0
    branch = 0
    while branch < state[BRANCHES]:
        first = used
        size = 0
        winner = state[MAJORITY]  # the parent's label wins a tie, and names an empty leaf
        most = tally[at + winner]
        slot = 0
        while slot < state[CLASSES]:
            count = tally[at]
            if count:
                counts[used] = count << 8 | present[slot]
                used += 1
                size += count
                if count > most:
                    most = count
                    winner = slot
            at += 1
            slot += 1
        nodes[child] = present[winner] << 8
        nodes[child + 3] = used
        child += 4
        mixed[branch] = int(size >> 1 >= state[_LEAST]) if (used - first) >> 1 else 0
        branch += 1
        start += size
        bounds[branch] = start
    kind = state[KIND]
    missing = state[_MISSING]
    head = nodes[parent] | state[COLUMN] << 16 | missing << 3 | kind
    if int(kind == MULTIWAY) | int(kind == RANGES):
        nodes[parent + 2] = branch - missing
    else:  # missing values go as they did in training, or else to the larger side
        nodes[parent + 2] = state[BELOW]
        head |= (route[0] if missing else int(size * 2 >= state[ROWS])) << 4
    nodes[parent] = head
