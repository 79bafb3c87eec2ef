"""Trees for a number: a test should leave the least squared error about the means of its two sides.

A row ends in its number, as two bytes; in a weighted table two more follow, for its weight. A cell of the
histogram holds rows, the sum of weight * number, and the sum of weights. Where that would pass 30 bits, a
node drops the numbers' last bits.
"""

from array import array

from ..base.errors import refuse
from ..viper import const, micropython, ptr8, ptr32
from .grow import NODE_COUNT, Grower
from .search import END, START

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Status, Steps

# As in `search`: kernels see only their own module's constants.
_COST = const(10)
_FIRST_ROW = const(24)
_LAST_ROW = const(25)
_LOT_END = const(28)
_LABEL_AT = const(43)
_LOT = const(46)
_TALLY = const(48)
_SUMS = const(628)
_LEFT = const(1)
_SUM_SIZE = const(7)
_OFFSET = const(1)
_GRAIN = const(2)
_LOT_SIZE = const(6)
_FIRST_CELL = const(640)

_LEFT_SUM = const(_SUMS + _SUM_SIZE + _LEFT)
_LEFT_WEIGHT = const(_SUMS + 2 * _SUM_SIZE + _LEFT)

# No entropy is needed, so these take the place of terms in `work`. First what `_measure` adds up,
_SUM = const(100)
_MASS = const(101)
_DROPPED = const(102)
_HIGHS = const(103)  # the squares, by halves of a number: high * high, high * low and low * low
_MIXED = const(104)
_LOWS = const(105)
# then the node's scale,
_DROP = const(106)  # the bits dropped from each number
_MEAN = const(107)
_FRACTION = const(108)  # of the mean,
_FRACTION_BITS = const(109)  # in this many bits
_ZOOM = const(110)  # a gain is in units of 4 ** (_NO_ZOOM - zoom)
# and the settings.
_WEIGHTED = const(111)
_PRIOR = const(112)

_NO_ZOOM = const(16)
_NO_GAIN = const(1 << 29)  # as a cost


class MeanGrower(Grower):
    """Grows trees whose nodes have a mean each, in `means`, and a weight, in `weights`.

    A test must repay `price()` in squared error, by itself or with those below it. After `doubts` tests
    in a row that do not, the search goes no deeper.
    """

    table: "Any"
    doubts = 0
    prior = 0  # a weight that each side of a test has at the mean of both
    variance = 0  # of the open node's numbers
    root_variance = 0
    asked = gain = 0  # of its test

    def __init__(self, table: "Any", columns: "Any", options: "dict[str, Any]", **settings: "Any") -> None:
        if options["split"] == "multiway":
            refuse("split", "'binary' or 'subset' for boosting or a number", "multiway")
        own = dict(
            options, criterion=_cost, split=options["split"] or "subset", max_nodes=None, undecided=None
        )
        super().__init__(table, columns, own, **settings)
        self.search.count = _count
        self.search.work[_WEIGHTED] = hasattr(table, "weight")
        self.means, self.weights = array("H"), array("I")

    def price(self, weight: int) -> int:
        return -1

    def grow(self, status: "Status") -> "Steps":
        self.search.work[_PRIOR] = self.prior
        self.root = self.path[NODE_COUNT]
        self.tests: list[list[int]] = [[0, 0]]  # each above the open node: its surplus, and doubts so far
        self.means, self.weights = array("H", (0,)), array("I", (0,))
        yield from super().grow(status)
        if not self.weights[0]:  # the root was too small to search
            yield from self.examine(self.root)

    def examine(self, node: int) -> "Steps":
        """Measure the open node, and return whether a test could repay its price."""
        table, work = self.table, self.search.work
        start, end = work[START], work[END]
        shift = _clear(work, table.weight if work[_WEIGHTED] else end - start)
        for cells, order, first, last in table.store.spans(start, end):
            _measure(cells, order, first, last, len(table.sizes), work)
            if last - first < end - start:
                yield
        half, total, weight = 8 - (shift >> 1), work[_SUM], work[_MASS]
        error = ((work[_HIGHS] << half) + 2 * work[_MIXED] << half) + work[_LOWS] - total * total // weight
        node -= self.root
        self.means[node] = ((total << shift) + work[_DROPPED] + (weight >> 1)) // weight
        self.weights[node] = weight
        self.variance = (error << 2 * shift) // weight
        if not node:
            self.root_variance = self.variance
        self.asked = self.price(weight)
        _focus(work, error >> 24, error & 0xFFFFFF)
        return error << 2 * shift > max(self.asked, 0)

    def accept(self, node: int) -> bool:
        work = self.search.work
        shift = work[_DROP]
        self.gain = gain = _NO_GAIN - work[_COST] << 2 * (shift + _NO_ZOOM) >> 2 * work[_ZOOM]
        doubts = 0 if gain > self.asked else self.tests[-1][1] + 1
        if doubts > self.doubts:
            return False
        self.tests.append([gain - self.asked, doubts])
        for at in work[_TALLY] + 1, work[_TALLY] + 4:
            weight = work[at + 1]
            self.means.append(((work[at] << shift) + (weight << shift >> 1)) // weight)
            self.weights.append(weight)
        return True

    def finish(self, node: int) -> None:
        surplus = self.tests.pop()[0]
        if surplus > 0:
            self.tests[-1][0] += surplus
        else:
            self.cut(node)
            size = self.path[NODE_COUNT] - self.root
            self.means[size:], self.weights[size:] = array("H"), array("I")


@micropython.viper
def _clear(work: ptr32, weight: int) -> int:
    """Get ready to measure rows of at most this weight, and return the bits that their numbers must drop."""
    for at in range(_SUM, _DROP):
        work[at] = 0
    shift = 0
    while weight >> (14 + shift):
        shift += 2
    work[_DROP] = shift
    return shift


@micropython.viper
def _measure(cells: ptr8, order: ptr32, first: int, last: int, label_at: int, work: ptr32):
    shift = work[_DROP]
    half = 8 - (shift >> 1)
    weighted = work[_WEIGHTED]
    weight = 1
    weights = 0
    total = 0
    dropped = 0
    highs = 0
    mixed = 0
    lows = 0
    while last - first:
        at = order[first] + label_at
        first += 1
        if weighted:
            weight = cells[at + 2] | cells[at + 3] << 8
        whole = cells[at] | cells[at + 1] << 8
        number = whole >> shift
        high = number >> half
        low = number - (high << half)
        weights += weight
        total += weight * number
        dropped += weight * (whole - (number << shift))
        highs += weight * high * high
        mixed += weight * high * low
        lows += weight * low * low
    work[_MASS] += weights
    work[_SUM] += total
    work[_DROPPED] += dropped
    work[_HIGHS] += highs
    work[_MIXED] += mixed
    work[_LOWS] += lows


@micropython.viper
def _focus(work: ptr32, high: int, low: int):
    """Note the mean, and choose the unit in which the node's error, `high << 24 | low`, has 26 bits."""
    zoom = _NO_ZOOM
    while high >> 2:
        high >>= 2
        zoom -= 1
    low |= high << 24
    while low and not low >> 24:
        low <<= 2
        zoom += 1
    work[_ZOOM] = zoom
    weight = work[_MASS]
    bits = 30
    while weight >> (30 - bits):
        bits -= 1
    work[_MEAN] = work[_SUM] // weight
    work[_FRACTION] = (work[_SUM] % weight << bits) // weight
    work[_FRACTION_BITS] = bits


@micropython.viper
def _count(at: int, cell: int, work: ptr32, marks: ptr8, histogram: ptr32, cells: ptr8, order: ptr32):
    """`Search.count`."""
    lot = work[_LOT]
    lot_end = work[_LOT_END]
    label_at = work[_LABEL_AT]
    weighted = work[_WEIGHTED]
    drop = work[_DROP]
    weight = 1
    place = work[_FIRST_ROW]
    end = work[_LAST_ROW]
    while end - place:
        row = order[place]
        place += 1
        at = row + label_at
        if weighted:
            weight = cells[at + 2] | cells[at + 3] << 8
        number = weight * ((cells[at] | cells[at + 1] << 8) >> drop)
        at = lot
        while at ^ lot_end:
            cell = work[at]  # the column's index
            cell += row
            cell = cells[cell]
            cell += work[at + _OFFSET]
            cell >>= work[at + _GRAIN]
            marks[cell] = 1
            cell = 3 * cell - 3 * _FIRST_CELL
            histogram[cell] = histogram[cell] + 1
            cell += 1
            histogram[cell] = histogram[cell] + number
            cell += 1
            histogram[cell] = histogram[cell] + weight
            at += _LOT_SIZE


@micropython.viper
def _cost(work: ptr32) -> int:
    """A side that is `off` from its share of the sum saves off ** 2 / its weight, and so does the other."""
    off = work[_LEFT_SUM]
    light = work[_LEFT_WEIGHT]
    heavy = work[_MASS] - light
    if light > heavy:
        off = work[_SUM] - off
        heavy = light
        light = work[_MASS] - heavy
    off -= light * work[_MEAN] + (light * work[_FRACTION] >> work[_FRACTION_BITS])
    if off < 0:
        off = 0 - off
    zoom = work[_ZOOM] - _NO_ZOOM
    off = off << zoom if zoom > 0 else off >> (0 - zoom)
    light += work[_PRIOR]
    heavy += work[_PRIOR]
    zoom = 0
    while off >> 15:
        off >>= 1
        if light >> 13:
            light >>= 2
            heavy >>= 2
        else:
            zoom += 2
    off *= off
    return _NO_GAIN - (off // light + off // heavy << zoom)
