"""Turns the latest samples of a sensor into one row, so that a movement can be taught like a reading."""

from ..model.features import MOST_SAMPLES, WANTED, ZERO, measure, new_state
from ..viper import const, micropython, ptr32

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

MEASURES = ("mean", "spread", "min", "max", "crossings", "change", "trend")  # as a block starts

_NEXT = const(0)  # as in `features`: a kernel can use only its own module's constants
_BLOCKS = const(12)
_RING = const(22)
_INT = int  # in viper, `int` is a cast
_LARGEST_SUM = const(1 << 29)  # samples are stored with `limit` added, so their sum stays below twice this


class Window:
    """Holds the last `size` samples of the named `axes`: whole numbers of magnitude below `limit`.

    `names` lists what `features` returns, as in "x_mean". All arithmetic is integer.
    """

    def __init__(self, axes: "Iterable[str]", size: int) -> None:
        if not isinstance(size, int) or not 2 <= size <= MOST_SAMPLES:
            raise ValueError("size must be from 2 to %d samples, not %r" % (MOST_SAMPLES, size))
        self.axes = [] if isinstance(axes, int) else list(axes)
        if not self.axes or len(set(self.axes)) < len(self.axes):
            raise ValueError("axes must be different names, such as ['x', 'y', 'z'], not %r" % (axes,))
        self.names = ["%s_%s" % (axis, name) for axis in self.axes for name in MEASURES]
        self.size = size
        self._width = len(self.axes)
        self.limit = _LARGEST_SUM // size
        self._state, self._blocks = new_state(self._width, size, self.limit)
        for block in self._blocks:
            self._state[block + WANTED] = (1 << len(MEASURES)) - 1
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
        row = []
        for block in self._blocks:
            measure(0, 0, self._state, block)
            for at in range(block, block + len(MEASURES)):
                row.append(self._state[at] - ZERO)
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
            state[_BLOCKS + axis * (_RING + size) + _RING + at] = int(sample[axis]) + int(limit)  # type: ignore[index]
        at += 1
        if at == size:
            at = 0
            self.full = True
        state[_NEXT] = at
        return True
