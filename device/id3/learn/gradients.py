"""What the next tree of a boosted model should learn, as a weighted table of numbers.

For a number, a row's target is its residual. For a class it is the Newton step of the row's log odds, and
its weight is the loss's curvature, as in LogitBoost. Weights are rounded at random, so a row that is already
well fitted is usually left out, and a long table is thinned to a sample.
"""

from array import array

from ..base.memory import HEAP
from ..data.store import Rows
from ..viper import const, micropython, ptr8, ptr16, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.random import Random
    from ..base.steps import Steps
    from ..data.table import Table

UNIT = const(32)  # of a class's score, for log odds of 1
TARGET_UNIT = const(8192)  # of a target, likewise
MIDDLE = const(32768)  # the target of a row that needs no change
_MOST_ROWS = const(16384)  # in a sample
_TARGET_ROWS = const(_MOST_ROWS * 7 >> 3)
_ONE = const(512)  # the rate at which a number's row, or one whose class is in doubt, has a weight of 1
_FULL_RATE = const(8 * _ONE)
_HEAVIEST = const(256)  # a sample's weights then add up to 22 bits at most
_ODDS = const(300)  # a score this far below the best has no chance
_ZERO = const(1 << 28)  # added to every score; from 2 ** 29 a Pico's collector would see pointers
_NO_VALUE = const(1 << 16)
_THRESHOLD = const(1)
_EQUALS = const(3)

# Words of `job`.
_ROW = const(0)  # the next in the table
_KEPT = const(1)
_TOTAL_WEIGHT = const(2)
_FILLED = const(3)  # bytes of the buffer
_DICE = const(4)
_LABEL = const(5)
_RATE = const(6)
_NEW_TREES = const(7)  # the first that remembered scores lack
_TREES = const(8)
_REMEMBERED = const(9)  # rows
_SCORES = const(10)  # for each row
_CLASSES = const(11)
_COLUMNS = const(12)
_STEP = const(13)
_ROOM = const(14)  # bytes of the buffer
_MOST = const(15)  # rows
_BASES = const(16)  # then each class's weight, in 256ths of the average row's


class Residuals:
    """Stands in for `table`, with the rows and numbers that `draw` last gave it."""

    classes = ()
    store: "Any" = None
    step = 1  # what a leaf's value of 1 adds to a score
    weight = 0  # of all the rows
    heft = 0  # 256 times the weight of a row that the model is in doubt about

    def __init__(self, table: "Table", random: "Random", class_weights: "Any") -> None:
        self.table, self.random = table, random
        self.columns, self.sizes, self.missing = table.columns, table.sizes, table.missing
        self.lows, self.highs, self.label_name = table.lows, table.highs, table.label_name
        self.memory = table.memory >> table.store.on_flash
        classes, rows = len(table.classes), table.row_count
        self.row_count = self.most = min(rows, _MOST_ROWS)
        self.odds = array("H", bytes(2 * _ODDS + 2))
        _tabulate(self.odds)
        self.bases, self.labels, self.full, weights = [MIDDLE], [0], _ONE, [256]
        if classes:
            weights = self._weigh_classes(class_weights)
        rate = self.full if rows == self.most else min(self.full, _ONE * _TARGET_ROWS // rows)
        self.rates = [rate] * len(weights)
        scores = classes if classes > 2 else 1
        self.job = job = words(_BASES)
        job.extend(array("I", [_ZERO + base for base in self.bases[-scores:]] + weights))
        job[_SCORES], job[_CLASSES], job[_COLUMNS], job[_MOST] = scores, classes, len(table.sizes), self.most
        # Scores that do not fit are worked out afresh for each tree. A sample that does not goes to flash.
        room = self.memory >> 2 if HEAP or table.store.on_flash else 1 << 28
        job[_REMEMBERED] = min(rows, (room << table.store.on_flash) // (4 * scores))
        self.scores = words((job[_REMEMBERED] + 1) * scores)
        self.width = len(table.sizes) + 4
        self.buffer = bytearray(self.width * max(1, min(self.most, room // self.width)))
        job[_ROOM] = len(self.buffer)
        self.store = table.store

    def draw(self, label: int, nodes: array, extras: array, trees: "list[int]") -> "Steps":
        """Weigh the rows for a tree that adds to the score of `label`. Return whether any are left."""
        job, rates = self.job, self.rates
        job[_LABEL], job[_STEP], job[_TREES] = label, self.step, len(trees)
        roots = array("I", trees)
        if not self.table.classes and not self.weight:
            self.bases[0] = yield from self._mean()
            job[_BASES] = _ZERO + self.bases[0]
        while True:
            rate = job[_RATE] = rates[label]
            yield from self._pass(nodes, extras, roots)
            job[_NEW_TREES] = len(roots)
            kept = job[_KEPT]
            if kept <= self.most:
                break
            rates[label] = max(1, rate * _TARGET_ROWS // kept)
        if kept < self.most >> 1:
            rates[label] = min(self.full, rate + (rate >> 1) + 1)
        self.row_count, self.weight, self.heft = kept, job[_TOTAL_WEIGHT], rate >> 1
        return kept

    def close(self) -> None:
        """Free the buffers now: a board's collector takes stale words on a stack for pointers."""
        self._drop_sample()
        del self.scores, self.buffer

    def _drop_sample(self) -> None:
        if self.store is not self.table.store:
            self.store.close()
        self.store = self.table.store

    def _weigh_classes(self, given: "Any") -> "list[int]":
        """Choose each class's base score and the rate that suits the weights; return these."""
        counts, rows = self.table.class_counts, self.table.row_count
        weights = [256] * len(counts)
        if given:
            weights = [max(1, (weight * rows << 8) // given.total) for weight in given.by_label]
        masses = [count * weight for count, weight in zip(counts, weights)]
        most = max(masses)
        self.bases = [-_log_ratio(self.odds, (mass << 15) // most) for mass in masses]
        self.labels = [label for label, mass in enumerate(masses) if mass]
        if len(counts) == 2:
            self.bases, self.labels = [0, self.bases[1] - self.bases[0]], [1]
        self.full = min(_FULL_RATE, (_HEAVIEST * _ONE << 8) // max(weights))
        return weights

    def _mean(self) -> "Steps":
        store, total = self.table.store, 0
        store.begin(self.memory)
        for cells, order, first, last in store.spans(0, self.table.row_count):
            total += _add_up(cells, order, first, last, len(self.sizes))
            yield
        return total // self.table.row_count

    def _pass(self, nodes: array, extras: array, roots: array) -> "Steps":
        job, store, buffer, spilled = self.job, self.table.store, self.buffer, None
        self._drop_sample()
        job[_ROW] = job[_KEPT] = job[_TOTAL_WEIGHT] = job[_FILLED] = 0
        job[_DICE] = self.random.below(1 << 20)
        store.begin(self.memory)
        for cells, order, first, last in store.spans(0, self.table.row_count):
            while first < last:
                if job[_FILLED] == len(buffer) and job[_KEPT] < self.most:
                    if not spilled:
                        from ..data.blocks import Blocks

                        self.store = spilled = Blocks(self.width, 0)
                    spilled.file.write(buffer)
                    job[_FILLED] = 0
                first = _weigh(
                    cells, order, first, last, job, self.scores, nodes, extras, roots, self.odds, buffer
                )
                yield
        store.end()
        rest = memoryview(buffer)[: job[_FILLED]]
        if spilled:
            spilled.file.write(rest)
            spilled.rows = job[_KEPT]
        else:
            self.store = Rows(rest, self.width)


@micropython.viper
def _tabulate(odds: ptr16):
    """odds[n] = 32768 * exp(-n / UNIT)"""
    exact = 1 << 24
    for at in range(_ODDS):
        odds[at] = exact + 256 >> 9
        exact -= exact * 63 >> 11


@micropython.viper
def _log_ratio(odds: ptr16, share: int) -> int:
    """Return -UNIT * log(share / 32768)."""
    at = 0
    while odds[at] > share:
        at += 1
    return at


@micropython.viper
def _add_up(cells: ptr8, order: ptr32, first: int, last: int, label_at: int) -> int:
    total = 0
    for at in range(first, last):
        total += cells[order[at] + label_at] | cells[order[at] + label_at + 1] << 8
    return total


@micropython.viper
def _weigh(
    cells: ptr8, order: ptr32, first: int, last: int, job: ptr32, scores: ptr32,
    nodes: ptr32, extras: ptr32, roots: ptr32, odds: ptr16, buffer: ptr8,
) -> int:  # fmt: skip
    """Bring rows' scores up to date, and copy those that have weight. Return where to go on from."""
    count = job[_SCORES]
    classes = job[_CLASSES]
    columns = job[_COLUMNS]
    label = job[_LABEL]
    trees = job[_TREES]
    step = job[_STEP]
    rate = job[_RATE]
    dice = job[_DICE]
    filled = job[_FILLED]
    kept = job[_KEPT]
    index = job[_ROW]
    room = job[_ROOM]
    most = job[_MOST]
    effort = 4000
    while first < last and effort > 0 and (filled < room or kept >= most):
        row = order[first]
        first += 1
        tree = job[_NEW_TREES]
        own = index * count
        if index >= job[_REMEMBERED]:
            own = job[_REMEMBERED] * count
            tree = 0
        index += 1
        if not tree:
            for at in range(count):
                scores[own + at] = job[_BASES + at]
        effort -= trees - tree + 1 + (count >> 2)
        while tree < trees:
            at = roots[tree] << 2
            tree += 1
            head = nodes[at]
            while head & 7:
                cell = cells[row + (head >> 16)]
                operand = nodes[at + 2]
                if not cell:
                    branch = head >> 4 & 1
                elif head & 7 == _THRESHOLD:
                    branch = int(cell > operand & 255)
                elif head & 7 == _EQUALS:
                    branch = int(cell != operand)
                else:
                    branch = extras[operand + (cell >> 5)] >> (cell & 31) & 1 ^ 1
                at = nodes[at + 1] + branch << 2
                head = nodes[at]
            scores[own + (head >> 8 if count > 1 else 0)] += (nodes[at + 2] - _NO_VALUE) * step
        actual = cells[row + columns]
        if classes:
            best = _ZERO if count == 1 else 0  # of two classes, the first always scores 0
            for at in range(own, own + count):
                if scores[at] > best:
                    best = scores[at]
            whole = odds[best - _ZERO] if count == 1 and best - _ZERO < _ODDS else 0
            for at in range(own, own + count):
                if best - scores[at] < _ODDS:
                    whole += odds[best - scores[at]]
            at = best - scores[own + (label if count > 1 else 0)]
            miss = (odds[at] << 15) // whole if at < _ODDS else 0
            if actual - 1 == label:
                miss = 32768 - miss
            hit = 32768 - miss if miss < 24576 else 8193  # which keeps a step under 4
            weight = (miss * hit >> 17) * (rate * job[_BASES + count + actual - 1] + 255 >> 8)
        else:
            weight = rate << 11
        dice = dice * 1229 + 1 & 0xFFFFF
        weight = weight + dice >> 20
        if weight:
            kept += 1
            if kept <= most:
                if classes:
                    target = (1 << 28) // hit
                    target = MIDDLE + target if actual - 1 == label else MIDDLE - target
                else:
                    target = MIDDLE + ((actual | cells[row + columns + 1] << 8) + _ZERO - scores[own] >> 1)
                    target = 0 if target < 0 else 65535 if target > 65535 else target
                for at in range(columns):
                    buffer[filled + at] = cells[row + at]
                filled += columns + 4
                buffer[filled - 4] = target & 255
                buffer[filled - 3] = target >> 8
                buffer[filled - 2] = weight & 255
                buffer[filled - 1] = weight >> 8
                job[_TOTAL_WEIGHT] += weight
    job[_DICE] = dice
    job[_FILLED] = filled
    job[_KEPT] = kept
    job[_ROW] = index
    return first
