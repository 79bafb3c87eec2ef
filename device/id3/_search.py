"""Finds a node's best split: counts a histogram of bins by class, scores it, and writes the children."""

from array import array

from ._terms import table as term_table
from ._terms import term
from ._viper import const, micropython, ptr8, ptr16, ptr32, words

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
_CLASSES = const(5)
_MAJORITY = const(6)  # as an index into the classes present
_STRIDE = const(7)
_SHIFT = const(8)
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
_STATE_SIZE = const(20)

_TABLE_SIZE = const(512)
_NO_COST = const((1 << 30) - 1)


class Search:
    """The buffers of the search, reused from node to node. The histogram is all zeros between uses.

    `columns` lists the usable columns, and `shapes[column]` says how each may split. A `cautious`
    search charges a test for the candidates it was chosen from, and breaks ties by `gap`.
    """

    def __init__(
        self, table: "Any", columns: "Any", shapes: bytearray, gini: int, least: int, gap: "Any"
    ) -> None:
        classes = len(table.classes)
        self.sizes = sizes = table.sizes
        self.shapes = shapes
        self.columns = array("H", columns)
        self.gap = gap
        self.label_at = len(sizes)
        self.terms = term_table(table.row_count, gini)
        widest = max(sizes)
        branches = max([2] + [sizes[c] for c in columns if shapes[c] in (RANGES, MULTIWAY)])
        # Columns are counted as many at a time as fit. The upper bound keeps each step short.
        capacity = max(widest * classes, min(sum(sizes) * classes, table.memory >> 4, 16384))
        self.histogram = words(capacity)
        self.seen = bytearray(min(capacity, sum(sizes)))
        self.offsets = words(len(sizes) + 1)
        self.present = bytearray(classes)
        self.bases = words(classes + 1)  # by label cell: the class's part of the histogram
        self.totals = words(classes)
        self.side = words(classes)
        self.visit = bytearray(widest)
        self.route = bytearray(widest)  # the best split: branch by bin
        self.tally = words(branches * classes)  # its rows by branch and class
        self.bounds = words(branches + 1)
        self.mixed = bytearray(branches)  # the children worth splitting
        self.state = state = words(_STATE_SIZE)
        state[_GINI], state[_LEAST], state[_CAUTIOUS], state[_CAPACITY] = gini, least, bool(gap), capacity

    @micropython.viper
    def open(self, node: int, nodes: ptr32, counts: ptr32, spent: int):
        """Start on a node, sizing the histogram by the classes it has."""
        state = ptr32(self.state)
        present = ptr8(self.present)
        totals = ptr32(self.totals)
        bases = ptr32(self.bases)
        first = nodes[4 * node - 1] if node else 0
        classes = nodes[4 * node + 3] - first
        stride = state[_CAPACITY] // classes
        rows = 0
        for slot in range(classes):
            label = counts[first + slot] & 255
            if label == nodes[4 * node] >> 8 & 255:
                state[_MAJORITY] = slot
            present[slot] = label
            bases[label + 1] = slot * stride
            totals[slot] = counts[first + slot] >> 8
            rows += totals[slot]
        shift = 0
        while rows >> shift >= _TABLE_SIZE:
            shift += 1
        state[ROWS] = rows
        state[_CLASSES] = classes
        state[_STRIDE] = stride
        state[_SHIFT] = shift
        state[SPENT] = spent
        state[LAST] = spent
        state[COST] = _NO_COST
        state[KIND] = 0

    @micropython.viper
    def plan(self, limit: int) -> int:
        """Lay out as many of the next columns before position `limit` as fit; return how many."""
        state = ptr32(self.state)
        columns = ptr16(self.columns)
        sizes = ptr8(self.sizes)
        offsets = ptr32(self.offsets)
        position = state[LAST]
        state[_FIRST] = position
        used = 0
        while position < limit and used + sizes[columns[position]] <= state[_STRIDE]:
            offsets[position] = used
            used += sizes[columns[position]]
            position += 1
        offsets[position] = used
        state[LAST] = position
        state[_START] = 0
        return position - state[_FIRST]

    @micropython.viper
    def count(self, cells: ptr8, order: ptr32, start: int, end: int):
        histogram = ptr32(self.histogram)
        seen = ptr8(self.seen)
        columns = ptr16(self.columns)
        offsets = ptr32(self.offsets)
        bases = ptr32(self.bases)
        state = ptr32(self.state)
        first = state[_FIRST]
        last = state[LAST]
        label_at = int(self.label_at)
        for at in range(start, end):
            row = order[at]
            base = bases[cells[row + label_at]]
            for position in range(first, last):
                slot = offsets[position] + cells[row + columns[position]]
                seen[slot] = 1
                histogram[base + slot] += 1

    @micropython.viper
    def score(self):
        """Try every split of the columns just counted, and keep the one of least cost.

        The cost is the children's impurity times their rows. Ties go to the first column.
        """
        state = ptr32(self.state)
        histogram = ptr32(self.histogram)
        seen = ptr8(self.seen)
        columns = ptr16(self.columns)
        offsets = ptr32(self.offsets)
        shapes = ptr8(self.shapes)
        totals = ptr32(self.totals)
        side = ptr32(self.side)
        visit = ptr8(self.visit)
        terms = ptr32(self.terms)
        rows = state[ROWS]
        classes = state[_CLASSES]
        stride = state[_STRIDE]
        shift = state[_SHIFT]
        gini = state[_GINI]
        least = state[_LEAST]
        for position in range(state[_FIRST], state[LAST]):
            column = columns[position]
            start = offsets[position]
            filled = 0
            for slot in range(start, offsets[position + 1]):
                if seen[slot]:
                    visit[filled] = slot - start
                    filled += 1
            if filled < 2:  # nor will it have more below this node
                columns[position] = columns[state[SPENT]]
                columns[state[SPENT]] = column
                state[SPENT] += 1
                continue
            shape = shapes[column]
            # A second sweep sends missing numbers the other way, or tries groups of categories.
            sweeps = 1 + int(shape == THRESHOLD and visit[0] == 0) + int(shape == SUBSET and filled > 3)
            for sweep in range(sweeps):
                kind = shape
                first = 0
                last = filled
                if shape == THRESHOLD:
                    first = sweep
                    last -= 1
                elif shape == SUBSET and sweep:
                    self.sort_by_share(start, filled)
                    last -= 1
                elif shape == SUBSET or shape == EQUALS:  # noqa: SIM109
                    kind = EQUALS
                    if filled == 2:  # both tests part the rows alike
                        first = int(visit[0] == 0)
                        last = first + 1
                many = int(kind == MULTIWAY or kind == RANGES)  # noqa: SIM109
                growing = int(kind == THRESHOLD or kind == SUBSET)  # noqa: SIM109
                best = 0 if many else _NO_COST
                best_at = -1
                ample = 0
                for at in range(first, last):
                    # One side is this bin, or all the bins so far; the other side is the rest.
                    slot = start + visit[at]
                    size = 0
                    inside = 0
                    outside = 0
                    for label in range(classes):
                        count = histogram[slot]
                        slot += stride
                        if growing:
                            if at > first:
                                count += side[label]
                            side[label] = count
                        size += count
                        inside += (
                            terms[count] >> shift if count < _TABLE_SIZE else int(term(count, shift, gini))
                        )
                        if not many:
                            count = totals[label] - count
                            outside += (
                                terms[count] >> shift
                                if count < _TABLE_SIZE
                                else int(term(count, shift, gini))
                            )
                    inside = (
                        terms[size] >> shift if size < _TABLE_SIZE else int(term(size, shift, gini))
                    ) - inside
                    if gini:
                        inside = (inside // size << 10) + (inside % size << 10) // size
                    if many:
                        best += inside
                        ample += int(size >= least)
                        if ample > 1:
                            best_at = at
                    elif size >= least and rows - size >= least:
                        size = rows - size
                        outside = (
                            terms[size] >> shift if size < _TABLE_SIZE else int(term(size, shift, gini))
                        ) - outside
                        if gini:
                            outside = (outside // size << 10) + (outside % size << 10) // size
                        if inside + outside < best:
                            best = inside + outside
                            best_at = at
                if best_at < 0:
                    continue
                if state[_CAUTIOUS] and not gini and not many:
                    # Naming one of n candidates takes log2(n) bits; a category test pays half.
                    choices = last - first
                    bits = terms[choices] // choices
                    if kind == SUBSET:
                        bits = choices << 16
                    best += bits >> (shift + int(kind != THRESHOLD))
                if best < 0:  # rounding
                    best = 0
                if best <= state[COST]:
                    self.consider(best, column, kind, start, first if growing else best_at, best_at, filled)

    @micropython.viper
    def consider(self, cost: int, column: int, kind: int, start: int, first: int, last: int, filled: int):
        """Keep a split unless it loses a tie. A yes/no split says yes to `visit[first]` up to `visit[last]`."""
        state = ptr32(self.state)
        visit = ptr8(self.visit)
        below = visit[last]
        above = visit[last + 1] if kind == THRESHOLD else 0
        if cost == state[COST]:
            wider = 0
            if state[_CAUTIOUS]:
                wider = int(self.gap(column, below, above)) - int(
                    self.gap(state[COLUMN], state[BELOW], state[ABOVE])
                )
            if wider < 0 or (wider == 0 and column >= state[COLUMN]):
                return
        route = ptr8(self.route)
        size = ptr8(self.sizes)[column]
        many = kind == MULTIWAY or kind == RANGES  # noqa: SIM109
        missing = ptr8(self.seen)[start]
        if kind == SUBSET:
            for cell in range(size):
                route[cell] = 2  # no row has it
        for at in range(filled):
            cell = visit[at]
            if many:
                route[cell] = (cell if cell else size) - 1
            else:
                route[cell] = int(at < first or at > last)
        state[COST] = cost
        state[COLUMN] = column
        state[KIND] = kind
        state[BELOW] = below
        state[ABOVE] = above
        state[BRANCHES] = size - 1 + missing if many else 2
        state[_MISSING] = missing
        state[_START] = start + 1

    @micropython.viper
    def sort_by_share(self, start: int, filled: int):
        """Order `visit` by the majority class's share: for two classes, the best group is then a prefix."""
        state = ptr32(self.state)
        histogram = ptr32(self.histogram)
        visit = ptr8(self.visit)
        ranks = ptr32(words(filled))
        for at in range(filled):
            slot = start + visit[at]
            size = 0
            for label in range(state[_CLASSES]):
                size += histogram[slot + label * state[_STRIDE]]
            rank = (histogram[slot + state[_MAJORITY] * state[_STRIDE]] << 10) // size << 8 | visit[at]
            place = at
            while place and ranks[place - 1] > rank:
                ranks[place] = ranks[place - 1]
                place -= 1
            ranks[place] = rank
        for at in range(filled):
            visit[at] = ranks[at] & 255

    @micropython.viper
    def surplus(self) -> int:
        """Return the entropy that the best split saves less what it was charged, in 16ths of a bit."""
        state = ptr32(self.state)
        totals = ptr32(self.totals)
        shift = state[_SHIFT]
        saved = int(term(state[ROWS], shift, 0)) - state[COST]
        for slot in range(state[_CLASSES]):
            saved -= int(term(totals[slot], shift, 0))
        return (saved + (1 << (11 - shift))) >> (12 - shift)

    @micropython.viper
    def harvest(self):
        """Tally the best split's children if its column was just counted, and wipe the histogram."""
        state = ptr32(self.state)
        histogram = ptr32(self.histogram)
        seen = ptr8(self.seen)
        route = ptr8(self.route)
        tally = ptr32(self.tally)
        classes = state[_CLASSES]
        stride = state[_STRIDE]
        start = state[_START] - 1
        end = 0
        if start >= 0:
            end = start + ptr8(self.sizes)[state[COLUMN]]
            for at in range(state[BRANCHES] * classes):
                tally[at] = 0
        for slot in range(ptr32(self.offsets)[state[LAST]]):
            if seen[slot]:
                seen[slot] = 0
                at = slot
                if slot < end and slot >= start:
                    for label in range(classes):
                        tally[route[slot - start] * classes + label] += histogram[slot + label * stride]
                for _ in range(classes):
                    histogram[at] = 0
                    at += stride

    @micropython.viper
    def attach(self, node: int, nodes: ptr32, counts: ptr32, child: int, start: int):
        """Make `node` the best split, with new leaves from `child` on; fill `bounds` and `mixed`."""
        state = ptr32(self.state)
        tally = ptr32(self.tally)
        present = ptr8(self.present)
        bounds = ptr32(self.bounds)
        mixed = ptr8(self.mixed)
        classes = state[_CLASSES]
        used = nodes[4 * child - 1]
        bounds[0] = start
        for branch in range(state[BRANCHES]):
            first = used
            winner = state[_MAJORITY]  # the parent's label wins a tie, and names an empty leaf
            at = branch * classes
            for slot in range(classes):
                count = tally[at + slot]
                if count:
                    counts[used] = count << 8 | present[slot]
                    used += 1
                    start += count
                    if count > tally[at + winner]:
                        winner = slot
            nodes[4 * (child + branch)] = present[winner] << 8
            nodes[4 * (child + branch) + 3] = used
            bounds[branch + 1] = start
            mixed[branch] = int(used - first > 1 and start - bounds[branch] >= 2 * state[_LEAST])
        kind = state[KIND]
        head = nodes[4 * node] | state[COLUMN] << 16 | state[_MISSING] << 3 | kind
        if kind == MULTIWAY or kind == RANGES:  # noqa: SIM109
            nodes[4 * node + 2] = state[BRANCHES] - state[_MISSING]
        else:
            nodes[4 * node + 2] = state[BELOW]
            if state[_MISSING]:
                head |= ptr8(self.route)[0] << 4
            elif start - bounds[1] >= bounds[1] - bounds[0]:  # else missing values join the larger side
                head |= 1 << 4
        nodes[4 * node] = head
        nodes[4 * node + 1] = child
