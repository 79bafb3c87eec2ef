"""Puts an anomaly model's columns on one scale: levels, of which a column's spread is 32 to 63."""

from array import array

from ..base.keys import ZERO, integers
from ..columns import NUMBER, UNUSED, Column
from ..data.store import tally_cells
from ..model.anomaly import MIDDLE, NO_BASE, RECORDS, SLOTS, STATE_SIZE, WATCHED, new_work, to_levels
from ..viper import const, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..base.steps import Steps
    from ..data.table import Table

# What a missing value costs, in eighths: as much as a usual one if healthy rows had any, else far more.
_USUAL = const(8)
_NEVER_MISSING = const(8 * 32)
OUTER = const(1 << 15)  # marks the far end of a first or last bin, whose rows crowd its other end
_TAIL = const(64)  # one row in this many, at each end, may be a glitch
_GLITCH = const(8)  # and is, if it lies this many times the others' range away


class Scales:
    """`head` is a model's numbers up to its states. A bin's ends are at `levels[starts[n] + 2 * cell]`."""

    def __init__(self, table: "Table") -> None:
        self.table = table
        self.columns = [Column(column.name, UNUSED) for column in table.columns]
        self.head = array("H", [0] * RECORDS)
        self.head[STATE_SIZE] = 1
        self.levels, self.starts = array("H"), array("I")
        self.spreads: list[int] = []  # 0 for words

    def add(self, index: int) -> "Steps":
        """Watch a column, unless it is empty."""
        table, column = self.table, self.table.columns[index]
        tally = words(table.sizes[index])
        for cells, order, first, last in table.store.spans(0, table.row_count):
            tally_cells(cells, order, first, last, index, tally)
            yield
        if column.kind == UNUSED or tally[0] == table.row_count:
            return
        choices = column.kind and len(column.categories) + 1
        spread, scale = 0, _scale(0, 0)
        if choices:
            levels = array("H", [at >> 1 for at in range(2 * len(tally))])
        else:
            highs = table.highs[index]
            spread, scale, levels = _fit(table.lows[index] or array("I", (column.low,)) + highs, highs, tally)
        self.columns[index] = column
        self.head.extend(array("H", [index, choices, _USUAL if tally[0] else _NEVER_MISSING] + scale))
        self.head[WATCHED] += 1
        self.head[STATE_SIZE] += choices or 2
        self.starts.append(len(self.levels))
        self.levels.extend(levels)
        self.spreads.append(spread)

    def drop_ranges(self) -> None:
        """Save the bytes of each column's least and greatest number, which change no answer."""
        self.columns[:] = [column if column.kind else Column(column.name, NUMBER) for column in self.columns]


def _fit(lows: array, highs: array, tally: array) -> "tuple[int, list[int], array]":
    """Return a column's spread, the end of its record, and its bins' levels."""
    used = [cell for cell in range(1, len(tally)) if tally[cell]]
    rows, strays = sum(tally) - tally[0], _strays(lows, highs, tally, used)
    for stray, neighbour in strays:
        used.remove(stray)
        tally[neighbour] += 1
    low, high = (
        highs[_past(used, tally, rows // _TAIL) - 1],
        lows[_past(used[::-1], tally, rows // _TAIL) - 1],
    )
    if low >= high:
        low, high = lows[used[0] - 1], highs[used[-1] - 1]
    # First on a scale where all but the tails span 512 levels or more, and so a glitch is cut short.
    (least, most), power = integers(low, high)
    span = most - least
    if not span:  # a constant: take it for a count if it is whole, and else allow it a 64th
        whole = power >= 0 or not least & (1 << -power) - 1
        span, power, least = (1, 0, _shifted(least, power)) if whole else (abs(least), power - 6, least << 6)
        most = least
    finest = max(abs(low - ZERO), abs(high - ZERO)) >> 23
    top = max(finest + 1, power + 154 + _bits(span) - 10)
    base = _shifted(least + most, power + 153 - top)
    levels = _levels(lows, highs, used, top, base)
    middles = [_middle(levels[2 * cell], levels[2 * cell + 1]) for cell in used]
    mean = sum([tally[cell] * middle for cell, middle in zip(used, middles)]) // rows
    variance = sum([tally[cell] * (middle - mean) ** 2 for cell, middle in zip(used, middles)]) // rows
    # A column of few values is known no better than the step between them.
    gap = (middles[-1] - middles[0]) // (len(used) - 1) if used[1:] else _shifted(span, power + 154 - top)
    spread = root(variance + gap * gap)
    drop = max(0, _bits(spread) - 6)
    top, base = top + drop, base + mean - MIDDLE >> drop
    levels = _levels(lows, highs, used, top, base)
    for stray, neighbour in strays:
        levels[2 * stray : 2 * stray + 2] = levels[2 * neighbour : 2 * neighbour + 2]
    return max(16, spread >> drop), _scale(top, base), levels


def _strays(lows: array, highs: array, tally: array, used: "list[int]") -> "list[tuple[int, int]]":
    """Return each outer bin that holds a lone glitch, with the bin next to it."""
    if len(used) <= 8:
        return []
    first, low, high, last = integers(
        highs[used[0] - 1], lows[used[1] - 1], highs[used[-2] - 1], lows[used[-1] - 1]
    )[0]
    ends = (used[0], used[1], low - first), (used[-1], used[-2], last - high)
    return [(cell, inner) for cell, inner, gap in ends if tally[cell] == 1 and gap > _GLITCH * (high - low)]


def _middle(start: int, end: int) -> int:
    return start + (end - OUTER - start) // 6 if end & OUTER else start + end >> 1


def _past(cells: "list[int]", tally: array, rows: int) -> int:
    """Return the first cell that has more than so many rows in it and before it."""
    for cell in cells:
        rows -= tally[cell]
        if rows < 0:
            break
    return cell


def _levels(lows: array, highs: array, used: "list[int]", top: int, base: int) -> array:
    """Return both ends of each bin. An outer one that reaches a glitch is cut short."""
    numbers = array("H", [0, 1, 0, 0, 0] + [0, 0, 0] + _scale(top, base))
    work, levels = new_work(numbers), array("H", bytes(4 * len(highs) + 4))
    for cell in used:
        for at, keys in (2 * cell, lows), (2 * cell + 1, highs):
            to_levels(0, cell - 1, keys, numbers, work)
            levels[at] = work[SLOTS]
    if len(used) > 8:
        first, last = 2 * used[0], 2 * used[-1]
        low, high = levels[first + 1], levels[last]
        levels[first], levels[first + 1] = low, levels[first]
        for at, outward in (first, low - high), (last, high - low):
            is_glitch = abs(levels[at + 1] - levels[at]) > _GLITCH * (high - low)
            levels[at + 1] = (levels[at] + outward if is_glitch else levels[at + 1]) | OUTER
    return levels


def _scale(top: int, base: int) -> "list[int]":
    return [top, base + NO_BASE >> 15, base & 32767]


def _shifted(number: int, bits: int) -> int:
    return number << bits if bits > 0 else number >> -bits


def _bits(number: int) -> int:
    return len(bin(number)) - 2


def root(number: int) -> int:
    """Return the square root, rounded down."""
    guess = 1 << (_bits(number) + 1 >> 1)
    while guess * guess > number:
        guess = guess + number // guess >> 1
    return guess


def log(top: int, bottom: int) -> int:
    """Return 16 times the natural logarithm of a fraction, or 0 if that is under 1."""
    if top <= bottom:
        return 0
    doublings = _bits(top // bottom) - 1
    rest = (top << 13) // (bottom << doublings)
    for _ in range(6):
        rest, doublings = rest * rest >> 13, 2 * doublings
        if rest >> 14:
            rest, doublings = rest >> 1, doublings + 1
    return doublings * 355 + 1024 >> 11
