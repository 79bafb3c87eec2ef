"""Rows held in RAM, behind the interface that the grower asks every store for.

The grower thinks of the rows as lined up so that each node's are a run, from `start` to `end`.
`spans` hands it those rows to count, and `split` tells the store how a run divides. Cells never move.
"""

from ..viper import const, micropython, ptr8, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array
    from typing import Any


class Rows:
    """`cells` holds rows of `width` bytes; while a tree grows, `order` holds their offsets."""

    on_flash = False
    order: "Any" = None

    def __init__(self, cells: bytearray, width: int) -> None:
        self.cells = cells
        self.width = width
        self.step = max(1, 50_000 // width)  # rows counted in about 35 ms on a Pico

    def begin(self, memory: int = 0) -> None:
        """Get ready for a new tree. A store with buffers to size takes half of `memory` for them."""
        self.end()
        rows = len(self.cells) // self.width
        self.order = words(rows)
        line_up(self.order, rows, self.width)
        self.filled = words(0)
        self.whole: Any = ([self.cells, self.order, 0, 0],)  # reused: most nodes are one span

    def spans(self, start: int, end: int) -> "Any":
        """Return an iterable of (cells, order, start, end) that covers the run in short steps."""
        if end - start > self.step:
            return [
                (self.cells, self.order, at, min(end, at + self.step)) for at in range(start, end, self.step)
            ]
        span = self.whole[0]
        span[2] = start
        span[3] = end
        return self.whole

    def split(self, column: int, route: bytearray, bounds: "array", branches: int) -> None:
        """Divide a run into branches: `route` gives each cell's, and `bounds` where each starts."""
        if len(self.filled) < branches:
            self.filled = words(branches)
        _partition(0, self.order, self.cells, column, route, bounds, self.filled, branches)

    def end(self) -> None:
        self.order = self.whole = None

    def close(self) -> None:
        self.cells = bytearray()


@micropython.viper
def line_up(order: ptr32, count: int, width: int):
    while count:
        count -= 1
        order[count] = count * width


@micropython.viper
def _partition(
    home: int, order: ptr32, cells: ptr8, column: int, route: ptr8, bounds: ptr32, filled: ptr32, branch: int
):
    home = branch
    while home:
        home -= 1
        filled[home] = bounds[home]
    branch -= 1
    while branch:  # the first is right once the others are
        at = filled[branch]
        end = bounds[branch + 1]
        while end - at:
            row = order[at]
            home = row + column
            home = cells[home]
            home = route[home]
            if home - branch:
                other = filled[home]
                filled[home] = other + 1
                order[at] = order[other]
                order[other] = row
            else:
                at += 1
        branch -= 1


@micropython.viper
def tally_cells(cells: ptr8, order: ptr32, first: int, last: int, column: int, tally: ptr32):
    """Add one to `tally[value]` for each value that a span has in a column."""
    for at in range(first, last):
        tally[cells[order[at] + column]] += 1
