"""`model.stream`: raw readings in, a label out at each hop. docs/format.md describes the recipe."""

from array import array

from ..viper import const, micropython, ptr16, ptr32
from .features import measure, new_state

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

VERSION = const(1)

# A recipe's header, and the settings of each signal. A kernel can use only its own module's constants.
_AXES = const(1)
_SIZE = const(2)
_HOP = const(3)
_SIGNALS = const(4)
_COLUMNS = const(5)
_WIDTHS = const(6)
_SETTINGS = const(11)
_PARTNER = const(1)
_AXIS = const(2)  # past the last axis: the magnitude of the three signals before it
_SHIFT = const(3)
_OFFSET = const(4)
_SETTING_COUNT = const(5)

# A state's header.
_NEXT = const(0)
_DUE = const(2)  # samples until the next window ends
_FORM = const(3)  # the typecode's place in _TYPECODES

_TYPECODES = ("h", "H", "i", "f")
_LARGEST = const(32767)  # of samples and of features
_ZERO = const(1 << 29)


def stream(tree: "Any", typecode: str, smooth: int) -> "tuple[array, Callable[[], Any]]":
    """Return an array to fill with one reading, and a function that gives a label at each hop, else None.

    With `smooth`, the label changes only for one that more of the last `smooth` windows gave.
    """
    if not (tree.recipe and typecode in _TYPECODES and isinstance(smooth, int) and smooth > 0):
        raise ValueError("stream needs a model of recordings, a typecode of h, H, i or f, and smooth from 1")
    plan, state = begin(tree.recipe, len(tree.columns), typecode)
    row, predict = tree.predictor("h")
    sample = array(typecode, [0] * plan[_AXES])
    readings, recent, shown = halves(sample), [None] * smooth, None

    # These are apart because a function that uses over five outer variables allocates at each call.
    def classify() -> "Any":
        fill_row(state, plan, row)
        return predict()

    def answer() -> "Any":
        nonlocal shown
        label = classify()
        recent.pop(0)
        recent.append(label)
        if shown is None or recent.count(label) > recent.count(shown):
            shown = label
        return shown

    def push() -> "Any":
        return answer() if store(0, 1, state, plan, readings) else None

    return sample, push


def begin(recipe: bytes, columns: int, typecode: str) -> "tuple[array, array]":
    """Return a plan and a state. The kernels check no index, so the recipe's are checked here."""
    plan = array("H", recipe[: len(recipe) & -2])
    if len(plan) > _SETTINGS and plan[0] == VERSION:
        size, signals = plan[_SIZE], plan[_SIGNALS]
        end = _SETTINGS + _SETTING_COUNT * signals
        sound = size <= 4096 and plan[_HOP] and plan[_COLUMNS] == columns and len(plan) >= end + 2 * columns
        for width in plan[_WIDTHS:_SETTINGS]:
            sound = sound and 0 < 2 * width <= size
        for at in range(_SETTINGS + _PARTNER, end, _SETTING_COUNT):
            sound = sound and plan[at] < signals
        if sound and max(plan[end : end + 2 * columns] or (0,)) >> 4 <= signals:
            state = new_state(plan, _LARGEST)
            state[_DUE], state[_FORM] = size, _TYPECODES.index(typecode)
            return plan, state
    raise ValueError("the model's window recipe is damaged, or needs a newer id3")


def halves(readings: array) -> "Any":
    """Return an array of any type as `store` reads it."""
    if type(store) is not type(halves):  # viper, whose pointers read any array's bits
        return readings
    from ..views import unsigned

    return unsigned(readings, 2)


def fill_row(state: array, plan: array, row: array) -> None:
    """Put the features of the window that has just ended in `row`."""
    signal = plan[_SIGNALS]
    while signal:
        signal -= 1
        measure(0, 0, state, plan, signal)
    _gather(0, 0, state, plan, row)


@micropython.viper
def store(value: int, power: int, state: ptr32, plan: ptr16, readings: ptr16) -> int:
    """Take readings from number `value` up to `power`, stopping at a window's end. Return where, or else 0.

    Those two then become working variables, as only they get registers.
    """
    number = value
    end = power
    form = state[_FORM]
    size = plan[_SIZE]
    axes = plan[_AXES]
    largest = _LARGEST
    square = older = oldest = 0
    while number - end:
        signals = plan[_SIGNALS]
        place = (signals + 1 << 4) + state[_NEXT]
        at = _SETTINGS
        while signals:
            power = plan[at + _AXIS]
            if power < axes:
                # The sample is the reading * 2**shift, rounded. First, the reading is value * 2**power.
                power += number * axes
                if form < 2:
                    value = readings[power]
                    if not form:
                        value -= value >> 15 << 16
                    power = 0
                else:
                    power += power
                    top = readings[power + 1]
                    value = readings[power]
                    if form == 2:
                        value += top - (top >> 15 << 16) << 16
                        power = 0
                    else:
                        value += (top & 127 | 128) << 16
                        power = (top >> 7 & 255) - 150
                        if top >> 15:
                            value = 0 - value
                power += plan[at + _SHIFT] - 127  # 128 was added to it; one more bit is kept, to round
                if power < 0:
                    value >>= 0 - power if power + 31 > 0 else 31
                    power = 0
                if value and (power > 29 or value >> 29 - power != value >> 31):
                    value = (value >> 31 | 1) << 29  # out of range, whatever the offset
                    power = 0
                value = ((value << power) + 1 >> 1) - (plan[at + _OFFSET] - largest << 12)
                if value > largest:
                    value = largest
                elif value + largest < 0:
                    value = 0 - largest
                oldest = older
                older = square
                square = value * value >> 2
            else:
                oldest += older + square
                value = 0
                power = 8192
                while power:  # the square root, a bit at a time, up to half the largest sample
                    value += power
                    if value * value > oldest:
                        value -= power
                    power >>= 1
                value += value
                oldest = 0
            state[place] = value + largest
            place += size
            at += _SETTING_COUNT
            signals -= 1
        number += 1
        value = state[_NEXT] + 1
        state[_NEXT] = value if value < size else 0
        value = state[_DUE] - 1
        state[_DUE] = value or plan[_HOP]
        if not value:
            return number
    return 0


@micropython.viper
def _gather(column: int, value: int, state: ptr32, plan: ptr16, row: ptr16):
    at = _SETTINGS + _SETTING_COUNT * plan[_SIGNALS]
    zero = _ZERO
    largest = _LARGEST
    while column - plan[_COLUMNS]:
        value = state[plan[at]] - zero
        if plan[at + 1]:
            divisor = state[plan[at + 1]] - zero
            value = value * 1000 // (divisor if divisor > 0 else 1)
        row[column] = largest if value > largest else value if value + largest > 0 else 0 - largest
        column += 1
        at += 2
