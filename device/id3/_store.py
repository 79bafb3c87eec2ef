"""Rows held in RAM, behind the interface that the grower asks every store for.

The grower thinks of the rows as lined up so that each node's are a run, from `start` to `end`.
`spans` hands it those rows to count, and `split` tells the store how a run divides. Cells never move.
"""

from array import array

from ._viper import const, micropython, ptr8, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any


class Rows:
    """`cells` holds rows of `width` bytes; while a tree grows, `order` holds their offsets."""

    def __init__(self, cells: bytearray, width: int) -> None:
        self.cells = cells
        self.width = width
        self.step = max(1, 100_000 // width)  # rows counted in about 25 ms on a Pico

    def begin(self) -> None:
        """Get ready for a new tree."""
        self.order = None  # type: ignore[assignment]
        self.order: array = words(len(self.cells) // self.width)
        line_up(self.order, len(self.order), self.width)

    def spans(self, start: int, end: int) -> "Any":
        """Return an iterable of (cells, order, start, end) that covers the run in short steps."""
        if end - start <= self.step:
            return ((self.cells, self.order, start, end),)
        return [(self.cells, self.order, at, min(end, at + self.step)) for at in range(start, end, self.step)]

    def split(self, column: int, route: bytearray, bounds: array, branches: int) -> None:
        """Divide a run: a row goes to branch b = `route[its cell]`, the run `bounds[b]` to `bounds[b + 1]`."""
        _partition(self.order, self.cells, column, route, bounds, bounds[:branches], branches)

    def end(self) -> None:
        self.order = None  # type: ignore[assignment]

    def close(self) -> None:
        self.cells = bytearray()


@micropython.viper
def line_up(order: ptr32, count: int, width: int):
    for row in range(count):
        order[row] = row * width


@micropython.viper
def _partition(
    order: ptr32, cells: ptr8, column: int, route: ptr8, bounds: ptr32, filled: ptr32, branches: int
):
    for branch in range(branches - 1):  # the last is right once the others are
        for at in range(filled[branch], bounds[branch + 1]):
            row = order[at]
            home = route[cells[row + column]]
            while home != branch:
                other = filled[home]
                filled[home] = other + 1
                order[at] = order[other]
                order[other] = row
                row = order[at]
                home = route[cells[row + column]]
