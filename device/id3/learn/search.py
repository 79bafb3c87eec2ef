"""Finds a node's best test, whatever the criterion.

The columns are taken a lot at a time, as many as fit the histogram, and `search` runs each lot through

    plan -> count -> propose -> sweep -> choose -> divide -> wipe

Costs are integers, since log2 differs in its last bit between a board and a PC. With term(c) = c * log2(c),
n rows cost term(n) - sum of term(count): n times their entropy. With term(c) = c * c, the same difference
over n is n times their Gini impurity. A node shifts its terms right until they fit 31 bits.

Viper shapes the kernels. An argument costs as much as ten statements, so they share one array of words,
`work`, and one of bytes, `marks`. `while a - b` is twice as quick as a `for`. Only the first two locals get
registers, so a hot variable is sometimes a parameter that the caller fills with 0.
"""

from array import array

from ..base.memory import HEAP
from ..base.random import draw
from ..viper import const, micropython, ptr8, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Steps

# How a column may be split, and the kind of node that results.
THRESHOLD = const(1)
RANGES = const(2)
EQUALS = const(3)
SUBSET = const(4)
MULTIWAY = const(5)

# What `search` may ask of its caller before it goes on.
_PAUSE = const(1)
COUNT_ROWS = const(2)

# `work` starts with the four words of a `Random`. Then come the best test so far,
KIND = const(4)  # 0 until there is one
COLUMN = const(5)
BELOW = const(6)  # the bins either side of a threshold, or the category asked for
ABOVE = const(7)  # for a subset, how many codes there are
BRANCHES = const(8)
MISSING = const(9)  # whether any row lacks the value
COST = const(10)
CHOICES = const(11)  # how many bins or categories hold rows
_GAP = const(12)
# the node, of which the caller gives the first six words,
START = const(13)  # its run of the store's rows
END = const(14)
FIRST_COUNT = const(15)  # where a model's counts have its classes
CLASSES = const(16)  # how many; each gets a slot
LABEL = const(17)
SPENT = const(18)  # the columns before this position have one value here, and so in every node below
SHIFT = const(19)
WHOLE = const(20)  # its cost as a leaf
_MAJORITY = const(21)  # its label's slot
# the run that is held in RAM, and the span of that being counted,
HELD_START = const(22)
HELD_END = const(23)
_FIRST_ROW = const(24)
_LAST_ROW = const(25)
# how far the search has come,
_POSITION = const(26)
_LIMIT = const(27)
_LOT_END = const(28)
_TRIAL = const(29)  # the next to sweep; 0 before they are proposed
_TRIALS_END = const(30)
_EFFORT = const(31)  # since the last pause, in about microseconds of a Pico
_COARSE = const(32)
_DITHER = const(33)
SIDES = const(34)  # for a criterion: 1 to cost the left side alone, 2 for both
# the settings,
LEAST = const(35)  # rows in a leaf
DRAWN = const(36)  # a node chooses among this many columns, drawn at random
_GINI = const(37)
_CUSTOM = const(38)
_CAUTIOUS = const(39)
_GRIDDED = const(40)
_CAPACITY = const(41)  # of the histogram, in words
_ROOM = const(42)  # and in cells
_LABEL_AT = const(43)
# and where its tables are.
_COLUMNS = const(44)
_COLUMNS_END = const(45)
_LOT = const(46)
_TRIALS = const(47)
TALLY = const(48)  # the best test's rows, by branch and slot
_SHARES = const(49)
_SUMMED = const(50)  # for a number, the slots of sums that follow its one of rows: see `means`
TERMS = const(51)  # of the counts that have up to _TABLE_BITS bits
_TABLE_BITS = const(9)
_LOGS = const(TERMS + (1 << _TABLE_BITS))
SUMS = const(_LOGS + 65)

# Each slot's words of SUMS.
TOTAL = const(0)
LEFT = const(1)
SLOT_LABEL = const(2)
_TOTAL_TERM = const(3)
_LEFT_TERM = const(4)
_RIGHT_TERM = const(5)
_WEIGHT = const(6)  # by label, not by slot: see `weights`
SUM_SIZE = const(7)

# Each column's word of _COLUMNS is index << 16 | _HAS_MISSING | grain << 12 | shape << 8 | bins.
_HAS_MISSING = const(1 << 15)

# Each column's words of _LOT. A row's cell is its bin + offset >> grain.
_INDEX = const(0)
_OFFSET = const(1)
_GRAIN = const(2)
_CELLS = const(3)
_SIZE = const(4)
_FILLED = const(5)
_LOT_SIZE = const(6)
_MOST_COLUMNS = const(64)

# Each trial's words of _TRIALS. A trial is one way to split a column. The last four are places in `marks`.
_SOURCE = const(0)  # in _LOT
_SHAPE = const(1)
_BEST_COST = const(2)
_LIST = const(3)
_CUTS = const(4)
_CUTS_END = const(5)
_BEST_CUT = const(6)
_TRIAL_SIZE = const(7)

# `marks` starts with the best test's route: each bin's branch, or 2 if no row has it.
_SLOTS = const(384)  # by label cell
_FIRST_CELL = const(640)  # whether each cell holds rows; then, column by column, a list of those that do

# 65535 * log2(1 + i / 64); between entries a straight line is off by under 0.00005.
_LOG2 = (
    0, 1466, 2909, 4331, 5732, 7112, 8473, 9814, 11136, 12440, 13727, 14996, 16248, 17484, 18704, 19908,
    21098, 22272, 23432, 24578, 25711, 26829, 27935, 29028, 30109, 31177, 32234, 33278, 34312, 35334, 36345,
    37345, 38336, 39315, 40285, 41245, 42195, 43136, 44067, 44990, 45903, 46808, 47704, 48592, 49472, 50343,
    51206, 52062, 52910, 53750, 54583, 55409, 56228, 57039, 57844, 58642, 59433, 60218, 60996, 61768, 62533,
    63293, 64046, 64793, 65535,
)  # fmt: skip

_terms: "dict[int, array]" = {}  # kept for the next search, by _GINI
_ROOMY = const(128 << 10)  # in a smaller heap, 2 KB count for more than those milliseconds

# With fewer rows, charging thresholds would let a column of noise with few values beat a clean split.
FEW_ROWS = const(32)
_NO_COST = const((1 << 30) - 1)
_WIDEST_GAP = const(255)
_STEP = const(20_000)  # of effort
_BLOCK_EFFORT = const(2000)  # to read one from flash


class Search:
    """The buffers of the search, reused from node to node. `shapes[column]` says how a column may split.

    `criterion` is "entropy", "gini", or a kernel of `work` that returns a test's cost from SUMS.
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
        sizes, classes, count = table.sizes, len(table.classes) or 3, len(columns)
        self.columns = words(count)
        widest = self.branches = 2
        total = gridded = 0
        for position, column in enumerate(columns):
            size, shape, grain = sizes[column], shapes[column], 0
            while shape == THRESHOLD and size >> grain > cells:
                grain += 1
            gridded |= grain
            flags = (_HAS_MISSING if table.missing[column] else 0) | grain << 12 | shape << 8
            self.columns[position] = column << 16 | flags | size
            total += size
            if size > widest:
                widest = size
            if size > self.branches and shape in (RANGES, MULTIWAY):
                self.branches = size
        # More columns at a time on flash, where each lot costs a pass. The upper bound keeps a step short.
        capacity = table.memory >> (4 if table.store.on_flash else 6)
        capacity = max(widest * classes, min(total * classes, capacity, 16384))
        room = min(total, max(widest, capacity >> 1))
        together = min(count, _MOST_COLUMNS, table.memory >> 9)

        # The tables that follow SUMS.
        first = SUMS + SUM_SIZE * classes
        lot = first + count
        trials = lot + _LOT_SIZE * together
        tally = trials + 2 * _TRIAL_SIZE * together
        shares = tally + self.branches * classes
        self.histogram = words(capacity)  # all zeros between lots
        self.work = work = words(shares + widest)
        self.marks = bytearray(_FIRST_CELL + 2 * room)
        self.places = places or bytearray()
        custom = not isinstance(criterion, str)
        self.criterion = criterion if custom else _no_criterion
        self.count = _count
        work[LEAST], work[DRAWN], work[_GRIDDED], work[_LABEL_AT] = 1, count, gridded, len(sizes)
        work[_GINI], work[_CUSTOM], work[_CAUTIOUS] = criterion == "gini", custom, places is not None
        work[_CAPACITY], work[_ROOM], work[_SUMMED] = capacity, room, 0 if table.classes else 2
        work[_COLUMNS], work[_COLUMNS_END], work[_LOT] = first, lot, lot
        work[_TRIALS], work[TALLY], work[_SHARES] = trials, tally, shares
        work[first:lot] = self.columns
        if random:
            work[:KIND] = random.fork()
        if work[_GINI] in _terms:
            work[TERMS:SUMS] = _terms[work[_GINI]]
        else:
            work[_LOGS:SUMS] = array("I", _LOG2)
            _tabulate(work)
            if not table.store.on_flash and not 0 < HEAP < _ROOMY:
                _terms[work[_GINI]] = work[TERMS:SUMS]  # only once whole: Ctrl-C may come at any line

    def find(self, rows: "Any", start: int, end: int, counts: array, classes: int, label: int) -> "Steps":
        """Leave in `work` and `marks` the test of least cost for a run of the store `rows`.

        `counts` starts with the run's classes, as a model holds them. Ties go to the first column.
        """
        work = self.work
        work[START], work[END], work[FIRST_COUNT] = start, end, 0
        work[CLASSES], work[LABEL], work[SPENT] = classes, label, 0
        open_node(work, self.marks, counts)
        while True:
            cells, order, work[HELD_START], work[HELD_END] = rows.held()
            request = search(
                work, self.marks, self.histogram, self.places, cells, order, self.count, self.criterion
            )
            if not request:
                return
            yield from self.count_rows(rows) if request == COUNT_ROWS else (None,)

    def count_rows(self, rows: "Any") -> "Steps":
        """Count a run that is too long for one step, or is not in RAM."""
        work, spent = self.work, 0
        planned = (work[_LOT_END] - work[_LOT]) // _LOT_SIZE
        for cells, order, first, last in rows.spans(work[START], work[END]):
            work[_FIRST_ROW], work[_LAST_ROW] = first, last
            self.count(0, 0, work, self.marks, self.histogram, cells, order)
            spent += (last - first) * planned + _BLOCK_EFFORT
            if spent > _STEP:
                spent = 0
                yield
        work[_EFFORT] += spent

    def only(self, position: int) -> None:
        """Let `find` see just one of the columns."""
        work = self.work
        work[work[_COLUMNS]] = self.columns[position]
        work[_COLUMNS_END] = work[_COLUMNS] + 1

    def tally(self, branch: int) -> array:
        """Return the rows of each class present that take a branch of the best test."""
        start = self.work[TALLY] + branch * self.work[CLASSES]
        return self.work[start : start + self.work[CLASSES]]


@micropython.viper
def term(work: ptr32, count: int, shift: int) -> int:
    """Return a term >> shift, for a count under 2**20; an entropy term has 16 bits of fraction."""
    weight = count
    if count and not work[_GINI]:
        top = 8 if count >> 8 else 0
        while count >> (top + 1):
            top += 1
        fraction = (count << (20 - top)) & 0xFFFFF
        at = _LOGS + (fraction >> 14)
        weight = (top << 16) + work[at] + ((work[at + 1] - work[at]) * (fraction & 0x3FFF) >> 14)
    return (count * (weight >> 11) << (11 - shift)) + (count * (weight & 2047) >> shift)


@micropython.viper
def _tabulate(work: ptr32):
    for count in range(1 << _TABLE_BITS):
        work[TERMS + count] = int(term(work, count, 0))


@micropython.viper
def _no_criterion(work: ptr32) -> int:
    return 0


@micropython.viper
def open_node(work: ptr32, marks: ptr8, counts: ptr32):
    """Start on the node that `work` describes: choose its scale, and give each class present a slot."""
    rows = work[END] - work[START]
    shift = 0
    while rows >> (_TABLE_BITS + shift):
        shift += 1
    whole = int(term(work, rows, shift)) if shift else work[TERMS + rows]
    slot = work[CLASSES] - work[_SUMMED]
    while slot:
        slot -= 1
        at = SUMS + slot * SUM_SIZE
        count = counts[work[FIRST_COUNT] + slot]
        label = count & 255
        count >>= 8
        if label == work[LABEL]:
            work[_MAJORITY] = slot
        marks[_SLOTS + 1 + label] = slot
        work[at + SLOT_LABEL] = label
        work[at + TOTAL] = count
        count = int(term(work, count, shift)) if shift else work[TERMS + count]
        work[at + _TOTAL_TERM] = count
        whole -= count
    work[SHIFT] = shift
    work[WHOLE] = whole
    work[COST] = _NO_COST
    work[KIND] = 0
    work[_POSITION] = work[_COLUMNS] + work[SPENT]
    work[_LIMIT] = work[_POSITION]
    work[_LOT_END] = 0
    work[_COARSE] = work[_GRIDDED]


@micropython.viper
def search(
    work: ptr32, marks: ptr8, histogram: ptr32, places: ptr8, cells: ptr8, order: ptr32, count, criterion
) -> int:
    """Go on with the open node. Return 0 once its best test is known, or else a request."""
    while True:
        if not work[_LOT_END]:
            if work[KIND] and work[_POSITION] == work[_LIMIT]:
                return 0
            effort = int(_plan(work)) * (work[END] - work[START])
            if not effort:
                return 0
            if effort > _STEP or work[START] < work[HELD_START] or work[END] > work[HELD_END]:
                return COUNT_ROWS
            work[_FIRST_ROW] = work[START] - work[HELD_START]
            work[_LAST_ROW] = work[END] - work[HELD_START]
            work[_EFFORT] += effort + 400
            count(0, 0, work, marks, histogram, cells, order)
        if not work[_TRIAL]:
            _propose(work, 0, marks, histogram)
        if int(_sweep(work, 0, marks, histogram, criterion)):
            return _PAUSE
        best = int(_choose(work, marks, places))
        if best:
            _divide(work, best, marks, histogram)
        _wipe(0, 0, work, marks, histogram)


@micropython.viper
def _plan(work: ptr32) -> int:
    """Lay out as many of the next columns as fit, and return how many."""
    position = work[_POSITION]
    end = work[_COLUMNS_END]
    if position == work[_LIMIT]:  # those drawn so far, if any, cannot part these rows
        if position == end and work[_COARSE]:
            work[_COARSE] = 0
            position = work[_COLUMNS] + work[SPENT]
        work[_LIMIT] = position + work[DRAWN] if position + work[DRAWN] < end else end
        if work[_COARSE] or work[_LIMIT] < end:
            # One call seeds a congruential generator, which is good enough for a node's few draws.
            number = int(draw(work, 1 << 28))
            work[_DITHER] = number >> 20
            at = position
            while work[_LIMIT] - at:
                number = (number & 0xFFFFF) * 1597 + 51749
                other = at + ((number & 0xFFFFF) * (end - at) >> 20)
                column = work[other]
                work[other] = work[at]
                work[at] = column
                at += 1
    room = work[_ROOM]
    if room * work[CLASSES] > work[_CAPACITY]:
        room = work[_CAPACITY] // work[CLASSES]
    at = work[_LOT]
    used = 0
    planned = 0
    while work[_LIMIT] - position and work[_TRIALS] - at:
        column = work[position]
        grain = column >> 12 & 7 if work[_COARSE] else 0
        offset = (1 << grain) - 1  # this much keeps missing values in a cell of their own
        if not column & _HAS_MISSING:
            offset += offset & work[_DITHER]
        size = ((column & 255) - 1 + offset >> grain) + 1
        if used + size > room:
            break
        work[at + _GRAIN] = grain
        work[at + _OFFSET] = (_FIRST_CELL + used << grain) + offset
        work[at + _INDEX] = column >> 16
        work[at + _CELLS] = _FIRST_CELL + used
        work[at + _SIZE] = size
        used += size
        at += _LOT_SIZE
        position += 1
        planned += 1
    work[_POSITION] = position
    work[_LOT_END] = at
    work[_TRIAL] = 0
    return planned


@micropython.viper
def _count(at: int, cell: int, work: ptr32, marks: ptr8, histogram: ptr32, cells: ptr8, order: ptr32):
    """Add a span's rows to the histogram, which has a word for each slot of each cell.

    This is the hottest loop of all. One operation a statement keeps viper from spilling to the stack.
    """
    classes = work[CLASSES]
    label_at = work[_LABEL_AT]
    first_word = _FIRST_CELL * classes
    lot = work[_LOT]
    lot_end = work[_LOT_END]
    coarse = work[_COARSE]
    place = work[_FIRST_ROW]
    end = work[_LAST_ROW]
    while end - place:
        row = order[place]
        place += 1
        cell = row + label_at
        cell = cells[cell] + _SLOTS
        slot = marks[cell] - first_word
        at = lot
        while at ^ lot_end:
            cell = work[at]  # _INDEX
            cell += row
            cell = cells[cell]
            cell += work[at + _OFFSET]
            if coarse:
                cell >>= work[at + _GRAIN]
            marks[cell] = 1
            cell = cell * classes + slot
            histogram[cell] = histogram[cell] + 1
            at += _LOT_SIZE


@micropython.viper
def _propose(work: ptr32, cell: int, marks: ptr8, histogram: ptr32):
    """List each column's cells that hold rows, and the one or two trials that it is worth."""
    trial = work[_TRIALS]
    source = work[_LOT]
    position = work[_POSITION] - (work[_LOT_END] - source) // _LOT_SIZE
    while work[_LOT_END] - source:
        first = work[source + _CELLS]
        missing = marks[first]
        last = first + work[source + _SIZE]
        end = first
        cell = first
        while last - cell:
            if marks[cell]:
                marks[cell] = 0
                marks[end] = cell - first
                end += 1
            cell += 1
        filled = end - first
        work[source + _FILLED] = filled
        column = work[position]
        shape = column >> 8 & 7
        if filled >> 1:
            work[trial + _SOURCE] = source
            work[trial + _SHAPE] = EQUALS if shape == SUBSET else shape
            work[trial + _LIST] = first
            work[trial + _CUTS] = first
            work[trial + _CUTS_END] = end - int(shape == THRESHOLD)
            if filled == 2 and work[trial + _SHAPE] == EQUALS:  # both tests part the rows alike
                work[trial + _CUTS] = first + missing
                work[trial + _CUTS_END] = first + missing + 1
            trial += _TRIAL_SIZE
            # A second trial sends missing numbers the other way, or tries groups of categories.
            if (missing and shape == THRESHOLD and filled > 2) or (shape == SUBSET and filled > 3):
                if shape == SUBSET:
                    first = int(_list_by_share(work, source, marks, histogram))
                work[trial + _SOURCE] = source
                work[trial + _SHAPE] = shape
                work[trial + _LIST] = first
                work[trial + _CUTS] = first + int(shape == THRESHOLD)
                work[trial + _CUTS_END] = first + filled - 1
                trial += _TRIAL_SIZE
        elif not work[source + _GRAIN]:
            work[position] = work[work[_COLUMNS] + work[SPENT]]
            work[work[_COLUMNS] + work[SPENT]] = column
            work[SPENT] += 1
        position += 1
        source += _LOT_SIZE
    work[_TRIAL] = work[_TRIALS]
    work[_TRIALS_END] = trial


@micropython.viper
def _list_by_share(work: ptr32, source: int, marks: ptr8, histogram: ptr32) -> int:
    """Return a second list, by mean or by the majority's share: the best group is then usually a prefix."""
    first = work[source + _CELLS]
    shares = work[_SHARES]
    for index in range(work[source + _FILLED]):
        at = (first - _FIRST_CELL + marks[first + index]) * work[CLASSES]
        if work[_SUMMED]:
            share = histogram[at + 1] // histogram[at + 2]
        else:
            size = 0
            for slot in range(work[CLASSES]):
                size += histogram[at + slot]
            share = (histogram[at + work[_MAJORITY]] << 10) // size
        share = share << 8 | marks[first + index]
        place = shares + index
        while place > shares and work[place - 1] > share:
            work[place] = work[place - 1]
            place -= 1
        work[place] = share
    first += work[_ROOM]
    for index in range(work[source + _FILLED]):
        marks[first + index] = work[shares + index] & 255
    return first


@micropython.viper
def _sweep(work: ptr32, count: int, marks: ptr8, histogram: ptr32, criterion) -> int:
    """Find each trial's best cut. Return 1 to be called again after a pause.

    The left side of a cut is one cell, or with `growing` all the cells so far; the right is the rest.
    A test with many branches costs what all its left sides do.
    """
    rows = work[END] - work[START]
    classes = work[CLASSES]
    shift = work[SHIFT]
    least = work[LEAST]
    gini = work[_GINI]
    custom = work[_CUSTOM]
    sums_end = SUMS + classes * SUM_SIZE
    trial = work[_TRIAL]
    while work[_TRIALS_END] - trial:
        if work[_EFFORT] > _STEP:
            work[_EFFORT] = 0
            work[_TRIAL] = trial
            return 1
        shape = 1 << work[trial + _SHAPE]
        growing = shape & (1 << THRESHOLD | 1 << SUBSET)
        many = shape & (1 << MULTIWAY | 1 << RANGES)
        work[SIDES] = 1 if many else 2
        best = 0 if many else _NO_COST
        ample = 0  # branches with enough rows
        base = work[work[trial + _SOURCE] + _CELLS] - _FIRST_CELL
        cut = work[trial + _CUTS]
        cuts_end = work[trial + _CUTS_END]
        work[trial + _BEST_CUT] = cut
        work[_EFFORT] += (cuts_end - cut) * (classes + 2) << (4 if shift | custom else 0)
        size = 0
        while cuts_end - cut:
            if not size:  # all the rows start on the right
                left_terms = 0
                right_terms = 0
                at = SUMS
                while sums_end - at:
                    count = work[at + _TOTAL_TERM]
                    right_terms += count
                    work[at + _RIGHT_TERM] = count
                    work[at + _LEFT_TERM] = 0
                    work[at + LEFT] = 0
                    at += SUM_SIZE
            cell = (base + marks[cut]) * classes
            at = SUMS
            while sums_end - at:  # move the cell's rows to the left
                count = histogram[cell]
                cell += 1
                if count:
                    size += count
                    count += work[at + LEFT]
                    work[at + LEFT] = count
                    if not custom:
                        rest = work[at] - count  # TOTAL
                        count = (
                            int(term(work, count, shift))
                            if count >> _TABLE_BITS
                            else work[TERMS + count] >> shift
                        )
                        left_terms += count - work[at + _LEFT_TERM]
                        work[at + _LEFT_TERM] = count
                        count = (
                            int(term(work, rest, shift))
                            if rest >> _TABLE_BITS
                            else work[TERMS + rest] >> shift
                        )
                        right_terms += count - work[at + _RIGHT_TERM]
                        work[at + _RIGHT_TERM] = count
                at += SUM_SIZE
            rest = rows - size
            if custom:
                if work[_SUMMED]:
                    size = work[SUMS + LEFT]
                    rest = rows - size
                cost = int(criterion(work))
            else:
                count = int(term(work, size, shift)) if size >> _TABLE_BITS else work[TERMS + size] >> shift
                count -= left_terms
                cost = (count // size << 10) + (count % size << 10) // size if gini else count
                if not many:
                    count = (
                        int(term(work, rest, shift)) if rest >> _TABLE_BITS else work[TERMS + rest] >> shift
                    )
                    count -= right_terms
                    cost += (count // rest << 10) + (count % rest << 10) // rest if gini else count
            if many:
                best += cost
                ample += int(size >= least)
            elif cost < best and size >= least and rest >= least:
                best = cost
                ample = 2
                work[trial + _BEST_CUT] = cut
            if not growing:
                size = 0
            cut += 1
        work[trial + _BEST_COST] = _NO_COST if ample < 2 else best if best > 0 else 0  # under 0 by rounding
        trial += _TRIAL_SIZE
    return 0


@micropython.viper
def _choose(work: ptr32, marks: ptr8, places: ptr8) -> int:
    """Note any trial that beats the best test so far, and return it; else 0."""
    chosen = 0
    trial = work[_TRIALS] - _TRIAL_SIZE
    while work[_TRIALS_END] - _TRIAL_SIZE - trial:
        trial += _TRIAL_SIZE
        cost = work[trial + _BEST_COST]
        if cost > work[COST] or cost == _NO_COST:
            continue
        kind = work[trial + _SHAPE]
        if work[_CAUTIOUS] and not work[_GINI]:
            # Naming one of n candidates takes log2(n) bits; a category test pays half.
            choices = work[trial + _CUTS_END] - work[trial + _CUTS]
            if kind == SUBSET:
                cost += choices << 15 >> work[SHIFT]
            elif kind == EQUALS or (kind == THRESHOLD and work[END] - work[START] >= FEW_ROWS):
                cost += work[TERMS + choices] // choices >> (work[SHIFT] + int(kind == EQUALS))
            if cost > work[COST]:
                continue
        source = work[trial + _SOURCE]
        column = work[source + _INDEX]
        grain = work[source + _GRAIN]
        first_bin = (work[source + _CELLS] << grain) - work[source + _OFFSET]  # of the first cell
        cut = work[trial + _BEST_CUT]
        below = first_bin + (marks[cut] + 1 << grain) - 1
        above = first_bin + (marks[cut + 1] << grain) if kind == THRESHOLD else 0
        gap = _WIDEST_GAP  # nothing lies between two categories
        if work[_CAUTIOUS] and below and above:
            start = places[2 * column + 1] << 11 | places[2 * column] << 3
            if start:
                gap = places[start + above] - places[start + below]
        if cost == work[COST]:
            wider = gap - work[_GAP]
            if wider < -1 or (wider < 2 and column >= work[COLUMN]):  # places are rounded
                continue
        work[COST] = cost
        work[KIND] = kind
        work[COLUMN] = column
        work[BELOW] = below
        work[ABOVE] = above
        work[_GAP] = gap
        chosen = trial
    return chosen


@micropython.viper
def _divide(work: ptr32, trial: int, marks: ptr8, histogram: ptr32):
    """Fill the route and the tally for the trial just chosen."""
    source = work[trial + _SOURCE]
    size = work[source + _SIZE]
    grain = work[source + _GRAIN]
    first_bin = (work[source + _CELLS] << grain) - work[source + _OFFSET]
    many = 1 << work[KIND] & (1 << MULTIWAY | 1 << RANGES)
    classes = work[CLASSES]
    missing = int(marks[work[source + _CELLS]] == 0)
    work[MISSING] = missing
    work[BRANCHES] = size - 1 + missing if many else 2
    work[CHOICES] = work[source + _FILLED]
    at = work[TALLY] + work[BRANCHES] * classes
    while at - work[TALLY]:
        at -= 1
        work[at] = 0
    if work[KIND] == SUBSET:
        work[ABOVE] = size
        for at in range(size):
            marks[at] = 2
    last_yes = work[trial + _BEST_CUT]
    first_yes = last_yes if work[KIND] == EQUALS else work[trial + _CUTS]
    place = work[trial + _LIST] + work[CHOICES]
    while place - work[trial + _LIST]:
        place -= 1
        cell = marks[place]
        # Of many branches, missing values take the last.
        branch = (cell if cell else size) - 1 if many else int(place < first_yes) | int(place > last_yes)
        first = first_bin + (cell << grain)
        at = first + (1 << grain)
        if first < 0:
            first = 0
        while at - first:
            at -= 1
            marks[at] = branch
        cell = (work[source + _CELLS] - _FIRST_CELL + cell) * classes
        first = work[TALLY] + branch * classes
        at = classes
        while at:
            at -= 1
            work[first + at] += histogram[cell + at]


@micropython.viper
def _wipe(at: int, first: int, work: ptr32, marks: ptr8, histogram: ptr32):
    classes = work[CLASSES]
    source = work[_LOT_END]
    while source - work[_LOT]:
        source -= _LOT_SIZE
        cells = work[source + _CELLS]
        base = cells - _FIRST_CELL
        place = work[source + _FILLED] + cells
        while place - cells:
            place -= 1
            first = marks[place]
            marks[place] = 0
            first = (first + base) * classes
            at = first + classes
            while at - first:
                at -= 1
                histogram[at] = 0
    work[_LOT_END] = 0
