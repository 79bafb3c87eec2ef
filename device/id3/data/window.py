"""Turns the latest samples of a sensor into one row, so that a movement can be taught like a reading."""

from array import array

from ..model.features import measure, new_state
from ..viper import const, micropython, ptr32

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

MEASURES = ("mean", "spread", "min", "max", "crossings", "change", "trend")

# As in `features`.
_NEXT = const(0)
_ZERO = const(1 << 29)
_BIAS = const(1)
_MEAN = const(0)
_TREND = const(1)
_MIN = const(2)
_MAX = const(3)
_SPREAD = const(5)
_BANDS = const(10)
_MEASURED = const(1 << _MEAN | 1 << _TREND | 1 << _MIN | 1 << _MAX | 1 << _SPREAD | 1 << _BANDS)

_INT = int  # in viper, `int` is a cast
_LARGEST_SIZE = const(4096)
_LARGEST_SUM = const(1 << 29)  # samples are stored with `limit` added, so their sum stays below twice this


class Window:
    """Holds the last `size` samples of the named `axes`: whole numbers of magnitude below `limit`.

    `names` lists what `features` returns, as in "x_mean". All arithmetic is integer.
    """

    def __init__(self, axes: "Iterable[str]", size: int) -> None:
        if not isinstance(size, int) or not 2 <= size <= _LARGEST_SIZE:
            raise ValueError("size must be from 2 to %d samples, not %r" % (_LARGEST_SIZE, size))
        self.axes = [] if isinstance(axes, int) else list(axes)
        if not self.axes or len(set(self.axes)) < len(self.axes):
            raise ValueError("axes must be different names, such as ['x', 'y', 'z'], not %r" % (axes,))
        self.names = ["%s_%s" % (axis, name) for axis in self.axes for name in MEASURES]
        self.size = size
        self._width = len(self.axes)
        self.limit = _LARGEST_SUM // size
        settings = [_MEASURED, 0, 0, 0, 0]
        self._plan = array("H", [0, 0, size, 0, self._width, 0] + [1] * 5 + settings * self._width)
        self._state = new_state(self._plan, self.limit)
        self.clear()

    def clear(self) -> None:
        self._state[_NEXT] = 0
        self.full = False

    def add(self, sample: "Any") -> bool:
        """Add a list, tuple or array with a value for each axis, and return `full`. Allocates nothing."""
        try:
            stored = self._store(sample)
        except TypeError:
            stored = False
        if not stored:
            raise ValueError(
                "a sample is a list of %d whole numbers between -%d and %d, not %r"
                % (len(self.axes), self.limit, self.limit, sample)
            )
        return self.full

    def features(self) -> "list[int]":
        """Return the row that `names` describes."""
        if not self.full:
            raise ValueError(
                "the window has %d of its %d samples; wait until it is full" % (self._state[_NEXT], self.size)
            )
        row, state = [0] * len(self.names), self._state
        end = len(state)
        for axis in range(self._width):
            measure(0, 0, state, self._plan, axis)
            _describe(end - self.size, 0, state, end, axis, row)
        return row

    @micropython.viper
    def _store(self, sample: object) -> bool:
        width = int(self._width)
        if len(sample) != self._width:  # type: ignore[arg-type]
            return False
        # All are checked before any is stored, and as objects, since a cast would wrap a huge one.
        limit = self.limit
        for axis in range(width):
            value = sample[axis]  # type: ignore[index]
            if not isinstance(value, _INT) or abs(value) >= limit:
                return False
        state = ptr32(self._state)
        size = int(self.size)
        at = state[_NEXT]
        for axis in range(width):
            state[(width + 1 << 4) + axis * size + at] = int(sample[axis]) + int(limit)  # type: ignore[index]
        at += 1
        if at == size:
            at = 0
            self.full = True
        state[_NEXT] = at
        return True


@micropython.viper
def _describe(at: int, value: int, state: ptr32, end: int, axis: int, row: object):
    """Put an axis's measures in `row`, with its crossings, which the running sums from `at` to `end` give."""
    measures = axis + 1 << 4
    mean = state[measures + _MEAN] - _ZERO
    spread = state[measures + _SPREAD] - _ZERO

    # A crossing must clear a band around the mean, so that noise on a slow movement does not count.
    low_mark = mean + state[_BIAS] - (spread >> 1)
    high_mark = mean + state[_BIAS] + (spread >> 1)
    side = crossings = before = 0  # side 1 is below the band, and 2 above
    while at - end:
        value = state[at] - before
        before += value
        at += 1
        if value > high_mark:
            if side == 1:
                crossings += 1
            side = 2
        elif value < low_mark:
            crossings += side >> 1
            side = 1

    at = axis * 7
    row[at] = mean  # type: ignore[index]
    row[at + 1] = spread  # type: ignore[index]
    row[at + 2] = state[measures + _MIN] - _ZERO  # type: ignore[index]
    row[at + 3] = state[measures + _MAX] - _ZERO  # type: ignore[index]
    row[at + 4] = crossings  # type: ignore[index]
    row[at + 5] = state[measures + _BANDS] - _ZERO  # type: ignore[index]
    row[at + 6] = state[measures + _TREND] - _ZERO  # type: ignore[index]
