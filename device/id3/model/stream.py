"""`model.stream`: raw readings in, a label out at each hop. docs/format.md describes the recipe."""

import struct
from array import array

from ..viper import const, micropython, ptr16, ptr32, words
from .features import MOST_SAMPLES, PARTNER, WANTED, WIDTHS, measure, new_state

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

VERSION = const(1)
HEADER = "<BBHHBH4H"  # version, axes, size, hop, signals, columns, the bands' widths
SIGNAL = "<BBBBH"  # first axis, axes (3: their magnitude), partner, shift + 128, offset / 4096 + 32768
COLUMN = "<HH"  # a measure, as 16 * signal + its place in a block; 0, or 1 + a measure to divide it by
LARGEST = const(32767)  # of samples and of features

_HEADER_SIZE = const(17)
_SIGNAL_SIZE = const(6)

# As in `features`: a kernel can use only its own module's constants.
_ZERO = const(1 << 29)
_NEXT = const(0)
_SIZE = const(1)
_SUMS = const(3)
_OWN = const(8)
_BLOCKS = const(12)
_SOURCE = const(18)
_RING = const(22)

_DUE = const(_OWN)  # samples until the next window ends
_HOP = const(_OWN + 1)
_FORM = const(_OWN + 2)
_AXES = const(_OWN + 3)
_FIRST_AXIS = const(_SOURCE)
_AXIS_COUNT = const(_SOURCE + 1)
_SHIFT = const(_SOURCE + 2)
_OFFSET = const(_SOURCE + 3)

_TYPECODES = ("h", "H", "i", "f")
_SHORT = const(0)
_UNSIGNED = const(1)
_FLOAT = const(3)


def stream(tree: "Any", typecode: str, smooth: int) -> "tuple[array, Callable[[], Any]]":
    """Return an array to fill with one reading, and a function that gives a label at each hop, else None.

    With `smooth`, the label changes only for one that more of the last `smooth` windows gave.
    """
    if not tree.recipe:
        raise ValueError("the model was trained on a table, not on recordings: use predictor")
    if not isinstance(smooth, int) or smooth < 1:
        raise ValueError("smooth must be a number of windows from 1 up, not %r" % (smooth,))
    row, predict = tree.predictor("h")
    windows = Windows(tree.recipe, typecode, row)
    sample = array(typecode, bytes(windows.axes * (2 if typecode in "hH" else 4)))
    state, readings, answer = windows.state, halves(sample), _answerer(windows, predict, [None] * smooth)

    def push() -> "Any":
        return answer() if store(0, 1, state, readings) else None

    return sample, push


def _answerer(windows: "Windows", predict: "Any", recent: "list[Any]") -> "Callable[[], Any]":
    shown = None

    def answer() -> "Any":
        nonlocal shown
        windows.fill_row()
        label = predict()
        recent.pop(0)
        recent.append(label)
        if shown is None or recent.count(label) > recent.count(shown):
            shown = label
        return shown

    return answer


def halves(readings: array) -> "Any":
    """Return an array of any type as `store` reads it."""
    if type(store) is not type(halves):  # viper, whose pointers read any array's bits
        return readings
    from ..views import unsigned

    return unsigned(readings, 2)


class Windows:
    """Follows a recipe: `store` takes readings into `state`, and `fill_row` puts a window's features in `row`."""

    def __init__(self, recipe: bytes, typecode: str, row: array) -> None:
        if typecode not in _TYPECODES:
            raise ValueError("typecode must be h, H, i or f, not %r" % (typecode,))
        if recipe[0] != VERSION:
            raise ValueError("the model's window recipe needs a newer id3")
        # The kernels check no index, so each one is checked here.
        _check(len(recipe) >= _HEADER_SIZE)
        _, self.axes, size, hop, signals, columns, *widths = struct.unpack_from(HEADER, recipe)
        start = _HEADER_SIZE + _SIGNAL_SIZE * signals
        _check(len(recipe) >= start + 4 * columns and columns == len(row) and hop and size <= MOST_SAMPLES)
        state, blocks = self.state, self._blocks = new_state(signals, size, LARGEST)
        state[_DUE], state[_HOP], state[_AXES] = size, hop, self.axes
        state[_FORM] = _TYPECODES.index(typecode)
        for band, width in enumerate(widths):
            _check(0 < 2 * width <= size)
            state[WIDTHS + band] = width
        for signal, block in enumerate(blocks):
            axis, count, partner, shift, offset = struct.unpack_from(
                SIGNAL, recipe, _HEADER_SIZE + _SIGNAL_SIZE * signal
            )
            _check(count in (1, 3) and axis + count <= self.axes and partner < signals)
            state[block + PARTNER] = blocks[partner]
            for place, setting in enumerate((axis, count, shift, offset)):
                state[block + _SOURCE + place] = setting
        self._row = row
        self._slots = words(2 * columns)  # where each column's measure and divisor are in the state
        for at in range(2 * columns):
            slot = struct.unpack_from("<H", recipe, start + 2 * at)[0] - (at & 1)
            if slot >= 0:
                _check(slot >> 4 < signals)
                block = blocks[slot >> 4]
                state[block + WANTED] |= 1 << (slot & 15)
                self._slots[at] = block + (slot & 15)

    def fill_row(self) -> None:
        for block in self._blocks:
            measure(0, 0, self.state, block)
        _gather(len(self._row), self.state, self._slots, self._row)


def _check(sound: "Any") -> None:
    if not sound:
        raise ValueError("the model is damaged: its window recipe does not fit together")


@micropython.viper
def store(first: int, end: int, state: ptr32, readings: ptr16) -> int:
    """Take the readings from number `first`, up to `end` or a window's end. Return where that was, or 0."""
    form = state[_FORM]
    size = state[_SIZE]
    while first < end:
        block = _BLOCKS
        while block < state[_SUMS]:
            at = first * state[_AXES] + state[block + _FIRST_AXIS]
            stop = at + state[block + _AXIS_COUNT]
            squares = 0
            while at < stop:
                # The sample is the reading times 2**shift, rounded. It is found as `value` times 2**power.
                power = state[block + _SHIFT] - 127  # one more, for the rounding
                if form == _SHORT:
                    value = (readings[at] ^ 32768) - 32768
                elif form == _UNSIGNED:
                    value = readings[at]
                else:
                    value = readings[at + at]
                    top = readings[at + at + 1]
                    if form != _FLOAT:
                        value += (top ^ 32768) - 32768 << 16
                    elif top & 0x7F80:
                        value += (top & 127 | 128) << 16
                        power += (top >> 7 & 255) - 150
                        if top >> 15:
                            value = 0 - value
                    else:
                        value = 0
                if power < 0:
                    value >>= 0 - power if power + 31 > 0 else 31
                    power = 0
                elif power > 29:
                    power = 29
                most = _ZERO >> power
                if value > most:
                    value = most
                elif value < 0 - most:
                    value = 0 - most
                value = ((value << power) + 1 >> 1) - (state[block + _OFFSET] - 32768 << 12)
                if value > LARGEST:
                    value = LARGEST
                elif value + LARGEST < 0:
                    value = 0 - LARGEST
                squares += value * value >> 2
                at += 1
            if state[block + _AXIS_COUNT] > 1:
                value = 0
                bit = 16384
                while bit:  # the square root, a bit at a time
                    if (value + bit) * (value + bit) <= squares:
                        value += bit
                    bit >>= 1
                value <<= 1
            state[block + _RING + state[_NEXT]] = value + LARGEST
            block += _RING + size
        first += 1
        state[_NEXT] = state[_NEXT] + 1 if state[_NEXT] + 1 < size else 0
        state[_DUE] -= 1
        if not state[_DUE]:
            state[_DUE] = state[_HOP]
            return first
    return 0


@micropython.viper
def _gather(column: int, state: ptr32, slots: ptr32, row: ptr16):
    while column:
        column -= 1
        value = state[slots[column + column]] - _ZERO
        divisor = slots[column + column + 1]
        if divisor:
            divisor = state[divisor] - _ZERO
            value = value * 1000 // (divisor if divisor > 0 else 1)
        if value > LARGEST:
            value = LARGEST
        elif value + LARGEST < 0:
            value = 0 - LARGEST
        row[column] = value
