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

    def __init__(self, cells: "Any", width: int) -> None:
        self.cells = cells
        self.width = width
        self.step = max(1, 40_000 // width)  # rows counted in about 30 ms on a Pico

    def begin(self, memory: int = 0) -> None:
        """Get ready for a new tree. A store with buffers to size takes half of `memory` for them."""
        rows = len(self.cells) // self.width
        if self.order is None:
            self.order = words(rows)
            line_up(self.order, rows, self.width)

    def held(self) -> "tuple[bytearray, array, int, int]":
        """Return the cells and order of the run that is in RAM, and its start and end."""
        return self.cells, self.order, 0, len(self.order)

    def spans(self, start: int, end: int) -> "Any":
        """Return an iterable of (cells, order, first, last) that covers a run in short steps."""
        return [(self.cells, self.order, at, min(end, at + self.step)) for at in range(start, end, self.step)]

    def split(self, column: int, route: bytearray, bounds: "array", branches: int) -> None:
        """Divide a run into branches, as `partition` does."""
        partition(0, self.order, self.cells, column, route, bounds, branches)

    def end(self) -> None:
        self.order = None

    def close(self) -> None:
        self.cells = bytearray()


@micropython.viper
def line_up(order: ptr32, count: int, width: int):
    while count:
        count -= 1
        order[count] = count * width


@micropython.viper
def partition(home: int, order: ptr32, cells: ptr8, column: int, route: ptr8, bounds: ptr32, branches: int):
    """`route` gives each cell's branch. `bounds` has where each starts and the last ends, then spares."""
    filled = branches + 1
    home = branches
    while home:
        home -= 1
        bounds[filled + home] = bounds[home]
    branch = branches - 1
    while branch:  # the first is right once the others are
        at = bounds[filled + branch]
        end = bounds[branch + 1]
        while end - at:
            row = order[at]
            home = row + column
            home = cells[home]
            home = route[home]
            if home - branch:
                home += filled
                other = bounds[home]
                bounds[home] = other + 1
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
