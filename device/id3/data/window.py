"""Turns the latest samples of a sensor into one row, so that a movement can be taught like a reading."""

from ..viper import const, micropython, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

MEASURES = ("mean", "spread", "min", "max", "crossings", "change", "trend")

_MEASURE_COUNT = const(7)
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
        self.names = ["%s_%s" % (axis, measure) for axis in self.axes for measure in MEASURES]
        self.size = size
        self._width = len(self.axes)
        self.limit = _LARGEST_SUM // size
        self._ring = words(size * len(self.axes))  # axis by axis
        self.clear()

    def clear(self) -> None:
        self._next = 0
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
                "the window has %d of its %d samples; wait until it is full" % (self._next, self.size)
            )
        row = [0] * len(self.names)
        for axis in range(len(self.axes)):
            _measure(
                self._ring, axis * self.size, self.size, self._next, self.limit, row, axis * _MEASURE_COUNT
            )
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
        ring = ptr32(self._ring)
        size = int(self.size)
        at = int(self._next)
        for axis in range(width):
            ring[axis * size + at] = int(sample[axis]) + int(limit)  # type: ignore[index]
        at += 1
        if at == size:
            at = 0
            self.full = True
        self._next = at
        return True


@micropython.viper
def _measure(ring: ptr32, first: int, size: int, oldest: int, bias: int, row: object, place: int):
    end = first + size
    half = size >> 1
    at = first + oldest
    previous = low = high = ring[at]
    total = change = trend = 0
    for age in range(size):
        value = ring[at]
        total += value
        if value < low:
            low = value
        elif value > high:
            high = value
        change += value - previous if value > previous else previous - value
        previous = value
        if age < half:
            trend -= value
        elif age >= size - half:
            trend += value
        at += 1
        if at == end:
            at = first
    mean = total // size

    # What lies above the mean nearly equals what lies below: the remainder of the division.
    total = mean * size - total
    for index in range(first, end):
        if ring[index] > mean:
            total += (ring[index] - mean) << 1
    spread = total // size

    # A crossing must clear a band around the mean, so that noise on a slow movement does not count.
    low_mark = mean - (spread >> 1)
    high_mark = mean + (spread >> 1)
    side = crossings = 0
    for _ in range(size):
        value = ring[at]
        if value > high_mark:
            if side < 0:
                crossings += 1
            side = 1
        elif value < low_mark:
            if side > 0:
                crossings += 1
            side = -1
        at += 1
        if at == end:
            at = first

    row[place] = mean - bias  # type: ignore[index]
    row[place + 1] = spread  # type: ignore[index]
    row[place + 2] = low - bias  # type: ignore[index]
    row[place + 3] = high - bias  # type: ignore[index]
    row[place + 4] = crossings  # type: ignore[index]
    row[place + 5] = change // (size - 1)  # type: ignore[index]
    row[place + 6] = trend // half  # type: ignore[index]
