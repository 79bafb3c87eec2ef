"""Finds a node's best test, whatever the criterion.

The columns are taken a lot at a time, as many as fit the histogram, through six kernels:

    plan -> count -> propose -> sweep -> choose -> wipe

Costs are integers, since log2 differs in its last bit between a board and a PC. With term(c) = c * log2(c),
n rows cost term(n) - sum of term(count): n times their entropy. With term(c) = c * c, the same difference
over n is n times their Gini impurity. A node shifts its terms right until they fit 31 bits.

Viper gives registers to a function's first two locals alone, so a hot loop's variables are sometimes
parameters that the caller fills with 0. It also runs `while a - b` sooner than `while a != b` or a `for`.
"""

from array import array

from ..random import draw
from ..viper import const, micropython, ptr8, ptr16, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..steps import Steps

# How a column may be split, and the kind of node that results.
THRESHOLD = const(1)
RANGES = const(2)
EQUALS = const(3)
SUBSET = const(4)
MULTIWAY = const(5)

# Words of `state`. First the best test so far,
KIND = const(0)  # 0 until there is one
COLUMN = const(1)
BELOW = const(2)  # the bins either side of a threshold, or the category asked for
ABOVE = const(3)
BRANCHES = const(4)
MISSING = const(5)  # whether any row lacks the value
COST = const(6)
CHOICES = const(7)  # how many bins or categories hold rows
_GAP = const(8)
# then the node,
ROWS = const(9)
CLASSES = const(10)  # those present; each has a slot
SHIFT = const(11)
WHOLE = const(12)  # its cost as a leaf
SPENT = const(13)  # the columns before this position have one value here, and so in every node below
SIDES = const(14)  # for a criterion: 1 to cost the left side alone, 2 for both
_MAJORITY = const(15)  # a slot
# how far the search has come,
_POSITION = const(16)
_LIMIT = const(17)
_PLANNED = const(18)  # words of `lot`
_PROPOSED = const(19)  # words of `trials`
_SWEPT = const(20)
_VISITED = const(21)
_COARSE = const(22)
_DITHER = const(23)
EFFORT = const(24)  # about a microsecond of a Pico's time each
# and the settings.
LEAST = const(25)  # rows in a leaf
DRAWN = const(26)  # a node chooses among this many columns, drawn at random
_SCORING = const(27)
_CAUTIOUS = const(28)
_CAPACITY = const(29)
_COLUMNS = const(30)
_LABEL_AT = const(31)
_STATE_SIZE = const(32)

_ENTROPY = const(0)
_GINI = const(1)
_CRITERION = const(2)

# Words of `sums`, for each class present.
TOTAL = const(0)
LEFT = const(1)
LABEL = const(2)
_TOTAL_TERM = const(3)
_LEFT_TERM = const(4)
_RIGHT_TERM = const(5)
SUM_SIZE = const(6)

# A word of `columns` is index << 16 | _HAS_MISSING | grain << 12 | shape << 8 | bins.
_HAS_MISSING = const(1 << 15)

# Words of `lot`, for each column being counted. A row's cell in the histogram is its bin + offset >> grain.
_GRAIN = const(0)
_OFFSET = const(1)
_INDEX = const(2)
_START = const(3)
_END = const(4)
_LOT_SIZE = const(5)
_MOST_COLUMNS = const(64)

# Words of `trials`, for each way to split a column. The last five are places in `visit`.
_SOURCE = const(0)  # in `lot`
_SHAPE = const(1)
_BEST_COST = const(2)
_CELLS = const(3)
_CELLS_END = const(4)
_CUTS = const(5)
_CUTS_END = const(6)
_BEST_CUT = const(7)
_TRIAL_SIZE = const(8)

_TABLE_BITS = const(9)  # counts of this many bits have their term in `terms`
_LOGS = const(1 << _TABLE_BITS)  # where _LOG2 follows them
TERMS_SIZE = const(_LOGS + 65)

# 65535 * log2(1 + i / 64); between entries a straight line is off by under 0.00005.
_LOG2 = (
    0, 1466, 2909, 4331, 5732, 7112, 8473, 9814, 11136, 12440, 13727, 14996, 16248, 17484, 18704, 19908,
    21098, 22272, 23432, 24578, 25711, 26829, 27935, 29028, 30109, 31177, 32234, 33278, 34312, 35334, 36345,
    37345, 38336, 39315, 40285, 41245, 42195, 43136, 44067, 44990, 45903, 46808, 47704, 48592, 49472, 50343,
    51206, 52062, 52910, 53750, 54583, 55409, 56228, 57039, 57844, 58642, 59433, 60218, 60996, 61768, 62533,
    63293, 64046, 64793, 65535,
)  # fmt: skip

# With fewer rows, charging thresholds would let a column of noise with few values beat a clean split.
FEW_ROWS = const(32)
_NO_COST = const((1 << 30) - 1)
_WIDEST_GAP = const(1 << 15)
_STEP = const(12_000)  # of effort, between yields


class Search:
    """The buffers of the search, reused from node to node. `shapes[column]` says how a column may split.

    `criterion` is "entropy", "gini", or a kernel of (state, sums, terms) that returns a test's cost.
    With `places` (see `thresholds.places_of`) the search is cautious: it charges a test for the candidates
    that it was chosen from, and breaks ties by the wider gap. With `cells`, a column of numbers is first
    tried on a random grid of about that many cells.
    """

    def __init__(
        self,
        table: "Any",
        columns: "Any",
        shapes: bytearray,
        criterion: "Any" = "entropy",
        random: "Any" = None,
        places: "Any" = None,
        cells: int = 255,
    ) -> None:
        sizes, classes = table.sizes, len(table.classes)
        self.state = state = words(_STATE_SIZE)
        state[_SCORING] = _ENTROPY if criterion == "entropy" else _GINI if criterion == "gini" else _CRITERION
        state[_CAUTIOUS] = places is not None
        state[_COLUMNS] = state[DRAWN] = len(columns)
        state[_LABEL_AT] = len(sizes)
        state[LEAST] = 1
        self.columns = words(len(columns))
        widest = branches = 2
        total = grouped = self.coarse = 0
        for position, column in enumerate(columns):
            size, shape, grain = sizes[column], shapes[column], 0
            while shape == THRESHOLD and size >> grain > cells:
                grain += 1
                self.coarse = 1
            flags = (_HAS_MISSING if table.missing[column] else 0) | grain << 12 | shape << 8
            self.columns[position] = column << 16 | flags | size
            total += size
            grouped += size * (shape == SUBSET)
            widest = max(widest, size)
            if shape in (RANGES, MULTIWAY):
                branches = max(branches, size)
        # More columns at a time on flash, where each lot costs a pass. The upper bound keeps a step short.
        room = table.memory >> (4 if table.store.on_flash else 6)
        state[_CAPACITY] = capacity = max(widest * classes, min(total * classes, room, 16384))
        total = min(total, max(widest, capacity >> 1))
        together = min(len(columns), _MOST_COLUMNS)
        self.terms = terms = words(TERMS_SIZE)
        terms[_LOGS:] = array("I", _LOG2)
        _tabulate(terms, min(_LOGS, table.row_count + 1), state[_SCORING] == _GINI)
        self.sums = words(SUM_SIZE * classes)
        self.slots = bytearray(classes + 1)  # by label cell
        self.route = bytearray(
            widest + 128 * self.coarse
        )  # the best test's branch for each bin; 2 for one that no row has
        self.tally = words(branches * classes)  # and its rows by branch and slot
        self.criterion = criterion if state[_SCORING] == _CRITERION else _no_criterion
        self.count = _count
        self.buffers = (
            random.state if random else state,
            words(_LOT_SIZE * together),
            words(capacity),  # the histogram: all zeros between lots
            bytearray(total),  # which of its cells hold rows
            array("H", bytes(2 * (total + (grouped and min(grouped, total) + widest)))),  # those, in order
            words(2 * _TRIAL_SIZE * together),
            places or array("H"),
        )

    def only(self, position: int, columns: array) -> None:
        """Let `find` see just one of `columns`, a copy of those that this search began with."""
        self.columns[0] = columns[position]
        self.state[_COLUMNS] = 1

    def find(
        self,
        rows: "Any",
        start: int,
        end: int,
        counts: array,
        first: int,
        last: int,
        majority: int,
        spent: int = 0,
    ) -> "Steps":
        """Leave in `state`, `route` and `tally` the test of least cost for a run of the store `rows`.

        `counts[first:last]` are the run's, as a model holds them. Ties go to the first column.
        """
        state, columns, sums, slots, terms = self.state, self.columns, self.sums, self.slots, self.terms
        random, lot, histogram, seen, visit, trials, places = self.buffers
        _open(state, sums, slots, terms, counts, first, last, majority)
        state[SPENT] = state[_POSITION] = state[_LIMIT] = spent
        state[_COARSE] = self.coarse
        more = _plan(state, lot, columns, random, len(seen))
        while more:
            for cells, order, first, last in rows.spans(start, end):
                self.count(0, 0, cells, order, first, last, state, lot, slots, histogram, seen)
                if state[EFFORT] > _STEP or rows.on_flash:
                    state[EFFORT] = 0
                    yield
            _propose(0, 0, state, lot, columns, histogram, seen, visit, trials)
            while _sweep(0, sums, state, histogram, visit, trials, terms, self.criterion):
                yield
            best = _choose(state, trials, lot, visit, terms, places)
            if best:
                _divide(state, trials, best, lot, visit, histogram, self.route, self.tally)
            _wipe(0, histogram, state, visit)
            more = _plan(state, lot, columns, random, len(seen))


@micropython.viper
def term(terms: ptr32, count: int, shift: int, gini: int) -> int:
    """Return a term >> shift, for a count under 2**20; an entropy term has 16 bits of fraction."""
    weight = count
    if count and not gini:
        top = 8 if count >> 8 else 0
        while count >> (top + 1):
            top += 1
        fraction = (count << (20 - top)) & 0xFFFFF
        below = terms[_LOGS + (fraction >> 14)]
        rise = terms[_LOGS + 1 + (fraction >> 14)] - below
        weight = (top << 16) + below + (rise * (fraction & 0x3FFF) >> 14)
    return (count * (weight >> 11) << (11 - shift)) + (count * (weight & 2047) >> shift)


@micropython.viper
def _tabulate(terms: ptr32, count: int, gini: int):
    while count:
        count -= 1
        terms[count] = int(term(terms, count, 0, gini))


@micropython.viper
def _no_criterion(state: ptr32, sums: ptr32, terms: ptr32) -> int:
    return 0


@micropython.viper
def _open(
    state: ptr32, sums: ptr32, slots: ptr8, terms: ptr32, counts: ptr32, first: int, last: int, majority: int
):
    """Give each class present a slot, and choose the node's scale."""
    rows = 0
    for slot in range(last - first):
        label = counts[first + slot] & 255
        if label == majority:
            state[_MAJORITY] = slot
        slots[label + 1] = slot
        sums[slot * SUM_SIZE + LABEL] = label
        sums[slot * SUM_SIZE + TOTAL] = counts[first + slot] >> 8
        rows += counts[first + slot] >> 8
    shift = 0
    while rows >> (_TABLE_BITS + shift):
        shift += 1
    gini = int(state[_SCORING] == _GINI)
    whole = int(term(terms, rows, shift, gini)) if shift else terms[rows]
    for at in range(0, (last - first) * SUM_SIZE, SUM_SIZE):
        count = sums[at + TOTAL]
        count = int(term(terms, count, shift, gini)) if shift else terms[count]
        sums[at + _TOTAL_TERM] = count
        whole -= count
    state[ROWS] = rows
    state[CLASSES] = last - first
    state[SHIFT] = shift
    state[WHOLE] = whole
    state[COST] = _NO_COST
    state[KIND] = 0


@micropython.viper
def _plan(state: ptr32, lot: ptr32, columns: ptr32, random: ptr32, room: int) -> int:
    """Lay out as many of the next columns as fit in `room` cells; return 0 when the search is over."""
    position = state[_POSITION]
    count = state[_COLUMNS]
    if position == state[_LIMIT]:
        if state[KIND]:
            return 0
        if position == count and state[_COARSE]:  # no grid parts these rows
            state[_COARSE] = 0
            position = state[SPENT]
        state[_LIMIT] = position + state[DRAWN] if position + state[DRAWN] < count else count
        if state[DRAWN] < count:
            for place in range(position, state[_LIMIT]):
                other = place + int(draw(random, count - place))
                column = columns[other]
                columns[other] = columns[place]
                columns[place] = column
        if state[_COARSE]:
            state[_DITHER] = int(draw(random, 256))
    if room * state[CLASSES] > state[_CAPACITY]:
        room = state[_CAPACITY] // state[CLASSES]
    at = 0
    used = 0
    while position < state[_LIMIT] and at < _MOST_COLUMNS * _LOT_SIZE:
        column = columns[position]
        grain = column >> 12 & 7 if state[_COARSE] else 0
        offset = (1 << grain) - 1  # this much keeps missing values in a cell of their own
        if not column & _HAS_MISSING:
            offset += offset & state[_DITHER]
        end = used + ((column & 255) - 1 + offset >> grain) + 1
        if end > room:
            break
        lot[at + _GRAIN] = grain
        lot[at + _OFFSET] = (used << grain) + offset
        lot[at + _INDEX] = column >> 16
        lot[at + _START] = used
        lot[at + _END] = end
        used = end
        at += _LOT_SIZE
        position += 1
    state[_POSITION] = position
    state[_PLANNED] = at
    return at


@micropython.viper
def _count(
    cell: int, at: int, cells: ptr8, order: ptr32, first: int, last: int,
    state: ptr32, lot: ptr32, slots: ptr8, histogram: ptr32, seen: ptr8,
):  # fmt: skip
    """Add rows to the histogram, which has a word for each slot of each cell."""
    planned = state[_PLANNED]
    classes = state[CLASSES]
    label_at = state[_LABEL_AT]
    state[EFFORT] += (last - first) * (planned + 4) >> 4
    while last - first:
        row = order[first]
        first += 1
        cell = row + label_at
        cell = cells[cell]
        slot = slots[cell]
        at = planned
        while at:
            at -= _LOT_SIZE - _INDEX
            cell = lot[at] + row
            cell = cells[cell]
            at -= _INDEX - _OFFSET
            cell += lot[at]
            at -= _OFFSET - _GRAIN
            cell >>= lot[at]
            seen[cell] = 1
            cell = cell * classes + slot
            histogram[cell] = histogram[cell] + 1


@micropython.viper
def _propose(
    cell: int, left: int,
    state: ptr32, lot: ptr32, columns: ptr32, histogram: ptr32, seen: ptr8, visit: ptr16, trials: ptr32,
):  # fmt: skip
    """List each column's cells that hold rows, and the one or two trials that it is worth."""
    position = state[_POSITION] - state[_PLANNED] // _LOT_SIZE
    visited = 0
    trial = 0
    for source in range(0, state[_PLANNED], _LOT_SIZE):
        first = visited
        cell = lot[source + _START]
        missing = seen[cell]
        left = lot[source + _END] - cell
        while left:
            if seen[cell]:
                seen[cell] = 0
                visit[visited] = cell
                visited += 1
            cell += 1
            left -= 1
        filled = visited - first
        column = columns[position]
        shape = column >> 8 & 7
        if filled > 1:
            trials[trial + _SOURCE] = source
            trials[trial + _SHAPE] = EQUALS if shape == SUBSET else shape
            trials[trial + _CELLS] = first
            trials[trial + _CELLS_END] = visited
            trials[trial + _CUTS] = first
            trials[trial + _CUTS_END] = visited - int(shape == THRESHOLD)
            if filled == 2 and trials[trial + _SHAPE] == EQUALS:  # both tests part the rows alike
                trials[trial + _CUTS] = first + missing
                trials[trial + _CUTS_END] = first + missing + 1
            trial += _TRIAL_SIZE
            # A second trial sends missing numbers the other way, or tries groups of categories.
            if (shape == THRESHOLD and missing and filled > 2) or (shape == SUBSET and filled > 3):
                if shape == SUBSET:
                    _copy_by_share(visit, first, visited, histogram, state[CLASSES], state[_MAJORITY])
                    first = visited
                    visited += filled
                trials[trial + _SOURCE] = source
                trials[trial + _SHAPE] = shape
                trials[trial + _CELLS] = first
                trials[trial + _CELLS_END] = visited
                trials[trial + _CUTS] = first + int(shape == THRESHOLD)
                trials[trial + _CUTS_END] = visited - 1
                trial += _TRIAL_SIZE
        elif not lot[source + _GRAIN]:
            columns[position] = columns[state[SPENT]]
            columns[state[SPENT]] = column
            state[SPENT] += 1
        position += 1
    state[_VISITED] = visited
    state[_PROPOSED] = trial
    state[_SWEPT] = 0


@micropython.viper
def _copy_by_share(visit: ptr16, first: int, end: int, histogram: ptr32, classes: int, majority: int):
    """Repeat cells at `end`, by the majority's share: for two classes, the best group is then a prefix."""
    count = end - first  # their shares are kept this far beyond them
    for at in range(first, end):
        cell = visit[at]
        size = 0
        for slot in range(classes):
            size += histogram[cell * classes + slot]
        share = (histogram[cell * classes + majority] << 10) // size
        place = at + count
        while place > end and visit[place - 1 + count] > share:
            visit[place] = visit[place - 1]
            visit[place + count] = visit[place - 1 + count]
            place -= 1
        visit[place] = cell
        visit[place + count] = share


@micropython.viper
def _sweep(
    count: int, sums: ptr32,
    state: ptr32, histogram: ptr32, visit: ptr16, trials: ptr32, terms: ptr32, criterion,
) -> int:  # fmt: skip
    """Find each trial's best cut. Return 1 to be called again after a pause.

    The left side of a cut is one cell, or with `growing` all the cells so far; the right is the rest.
    A test with many branches costs what all its left sides do.
    """
    rows = state[ROWS]
    classes = state[CLASSES]
    shift = state[SHIFT]
    least = state[LEAST]
    gini = int(state[_SCORING] == _GINI)
    custom = int(state[_SCORING] == _CRITERION)
    sums_end = classes * SUM_SIZE
    for trial in range(state[_SWEPT], state[_PROPOSED], _TRIAL_SIZE):
        if state[EFFORT] > _STEP:
            state[EFFORT] = 0
            state[_SWEPT] = trial
            return 1
        shape = trials[trial + _SHAPE]
        growing = int(shape == THRESHOLD) | int(shape == SUBSET)
        many = int(shape == MULTIWAY) | int(shape == RANGES)
        state[SIDES] = 2 - many
        best = 0 if many else _NO_COST
        best_cut = 0
        ample = 0  # cuts, or branches, with enough rows
        cut = trials[trial + _CUTS]
        cuts_end = trials[trial + _CUTS_END]
        state[EFFORT] += (cuts_end - cut) * (classes + 2) << (3 if shift | custom else 0)
        afresh = 1
        while cuts_end - cut:
            if afresh:
                afresh = 1 - growing
                size = 0
                left_terms = 0
                right_terms = 0
                at = sums_end
                while at:
                    at -= SUM_SIZE
                    count = sums[at + _TOTAL_TERM]
                    right_terms += count
                    sums[at + _RIGHT_TERM] = count
                    sums[at + _LEFT_TERM] = 0
                    sums[at + LEFT] = 0
            cell = visit[cut] * classes
            cut += 1
            at = 0
            while sums_end - at:  # move the cell's rows to the left
                count = histogram[cell]
                cell += 1
                if count:
                    size += count
                    count += sums[at + LEFT]
                    sums[at + LEFT] = count
                    if not custom:
                        rest = sums[at] - count  # TOTAL
                        count = (
                            int(term(terms, count, shift, gini))
                            if count >> _TABLE_BITS
                            else terms[count] >> shift
                        )
                        left_terms += count - sums[at + _LEFT_TERM]
                        sums[at + _LEFT_TERM] = count
                        count = (
                            int(term(terms, rest, shift, gini))
                            if rest >> _TABLE_BITS
                            else terms[rest] >> shift
                        )
                        right_terms += count - sums[at + _RIGHT_TERM]
                        sums[at + _RIGHT_TERM] = count
                at += SUM_SIZE
            rest = rows - size
            if custom:
                cost = int(criterion(state, sums, terms))
            else:
                cost = int(term(terms, size, shift, gini)) if size >> _TABLE_BITS else terms[size] >> shift
                cost -= left_terms
                if gini:
                    cost = (cost // size << 10) + (cost % size << 10) // size
                if not many:
                    count = (
                        int(term(terms, rest, shift, gini)) if rest >> _TABLE_BITS else terms[rest] >> shift
                    )
                    count -= right_terms
                    cost += (count // rest << 10) + (count % rest << 10) // rest if gini else count
            if many:
                best += cost
                ample += int(size >= least)
            elif cost < best and size >= least and rest >= least:
                best = cost
                best_cut = cut - 1
                ample = 2
        trials[trial + _BEST_COST] = _NO_COST if ample < 2 else best if best > 0 else 0  # under 0 by rounding
        trials[trial + _BEST_CUT] = cut - 1 if many else best_cut
    return 0


@micropython.viper
def _choose(state: ptr32, trials: ptr32, lot: ptr32, visit: ptr16, terms: ptr32, places: ptr16) -> int:
    """Note any trial that beats the best test so far, and return where it ends in `trials`; else 0."""
    chosen = 0
    charging = state[_CAUTIOUS] & int(state[_SCORING] != _GINI)
    for trial in range(0, state[_PROPOSED], _TRIAL_SIZE):
        cost = trials[trial + _BEST_COST]
        if cost > state[COST] or cost == _NO_COST:
            continue
        kind = trials[trial + _SHAPE]
        if charging:  # naming one of n candidates takes log2(n) bits; a category test pays half
            choices = trials[trial + _CUTS_END] - trials[trial + _CUTS]
            if kind == SUBSET:
                cost += choices << 15 >> state[SHIFT]
            elif kind == EQUALS or (kind == THRESHOLD and state[ROWS] >= FEW_ROWS):
                cost += terms[choices] // choices >> (state[SHIFT] + int(kind == EQUALS))
            if cost > state[COST]:
                continue
        source = trials[trial + _SOURCE]
        column = lot[source + _INDEX]
        cut = trials[trial + _BEST_CUT]
        below = (visit[cut] + 1 << lot[source + _GRAIN]) - lot[source + _OFFSET] - 1
        above = (visit[cut + 1] << lot[source + _GRAIN]) - lot[source + _OFFSET] if kind == THRESHOLD else 0
        gap = _WIDEST_GAP  # nothing lies between two categories
        if state[_CAUTIOUS] and below and above and places[column]:
            first = places[column] << 3
            gap = places[first + above] - places[first + below]
        if cost == state[COST]:
            wider = gap - state[_GAP]
            if wider < -1 or (wider < 2 and column >= state[COLUMN]):  # places are rounded
                continue
        state[COST] = cost
        state[KIND] = kind
        state[COLUMN] = column
        state[BELOW] = below
        state[ABOVE] = above
        state[_GAP] = gap
        chosen = trial + _TRIAL_SIZE
    return chosen


@micropython.viper
def _divide(
    state: ptr32,
    trials: ptr32,
    chosen: int,
    lot: ptr32,
    visit: ptr16,
    histogram: ptr32,
    route: ptr8,
    tally: ptr32,
):
    """Fill `route` and `tally` for the trial that `_choose` returned."""
    trial = chosen - _TRIAL_SIZE
    source = trials[trial + _SOURCE]
    start = lot[source + _START]
    size = lot[source + _END] - start
    grain = lot[source + _GRAIN]
    kind = state[KIND]
    many = int(kind == MULTIWAY) | int(kind == RANGES)
    yes_end = trials[trial + _BEST_CUT] + 1
    yes_start = yes_end - 1 if kind == EQUALS else trials[trial + _CUTS]
    classes = state[CLASSES]
    for at in range((size if many else 2) * classes):
        tally[at] = 0
    for at in range(size if kind == SUBSET else 0):
        route[at] = 2
    missing = 0
    for place in range(trials[trial + _CELLS], trials[trial + _CELLS_END]):
        cell = visit[place]
        missing |= int(cell == start)
        if many:  # missing values take the last branch
            branch = (cell - start if cell - start else size) - 1
        else:
            branch = int(place < yes_start) | int(place >= yes_end)
        first = (cell << grain) - lot[source + _OFFSET]
        at = first + (1 << grain)
        while at > first and at:
            at -= 1
            route[at] = branch
        for at in range(classes):
            tally[branch * classes + at] += histogram[cell * classes + at]
    state[MISSING] = missing
    state[BRANCHES] = size - 1 + missing if many else 2
    state[CHOICES] = trials[trial + _CELLS_END] - trials[trial + _CELLS]


@micropython.viper
def _wipe(at: int, histogram: ptr32, state: ptr32, visit: ptr16):
    classes = state[CLASSES]
    place = state[_VISITED]
    while place:
        place -= 1
        first = visit[place] * classes
        at = first + classes
        while at - first:
            at -= 1
            histogram[at] = 0
