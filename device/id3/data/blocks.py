"""Rows on flash, behind the interface of `store.Rows`. They are written once, in order, and only read after.

A large node's rows are found again on each pass, by replaying the splits above it. A node small
enough is copied to RAM, where its whole subtree is grown without another pass.
"""

from array import array

from ..viper import const, micropython, ptr8, ptr32, words
from .scratch import Scratch
from .store import Rows, line_up

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

# The bytes of `tests`, for each split above the open node: a bit for each cell that leads here, its column.
_COLUMN = const(32)
_TEST_SIZE = const(34)


class Blocks:
    on_flash = True
    block: "Any"
    order: "Any"
    cache: "Any" = None
    sized_for = 0, 0
    span: "Any"
    cached_start = cached_end = 0

    def __init__(self, width: int, rows: int) -> None:
        self.file = Scratch()
        self.width = width
        self.rows = rows

    def begin(self, memory: int) -> None:
        if self.cache and self.sized_for == (memory, self.rows):  # new ones might find no room
            self.path.clear()
            self.cached_start = self.cached_end = 0
            return
        self.end()
        self.sized_for = memory, self.rows
        fit = (memory >> 3) // (self.width + 4)
        self.block_rows = max(1, min(self.rows, max(fit, 1024 // (self.width + 4)), 32768 // self.width))
        self.cache_rows = max(2, min(self.rows, 3 * fit))
        self.tests = bytearray(16 * _TEST_SIZE)
        self.block = bytearray(self.block_rows * self.width)
        self.order = words(self.block_rows)
        self.span = [self.block, self.order, 0, 0]  # reused: making one takes longer than reading a block
        while not self.cache:
            try:
                cache = Rows(bytearray(self.cache_rows * self.width), self.width)
                cache.begin(memory)
                self.cache = cache
            except MemoryError:  # the free heap is in pieces; a smaller cache only costs more passes
                if self.cache_rows < 16:
                    raise
                self.cache_rows -= self.cache_rows >> 2

    def held(self) -> "tuple[bytearray, array, int, int]":
        return self.cache.cells, self.cache.order, self.cached_start, self.cached_end

    def spans(self, start: int, end: int) -> "Any":
        if self.cached_start <= start and end <= self.cached_end:
            return self.cache.spans(start - self.cached_start, end - self.cached_start)
        return self._pass(start, end)

    def split(self, column: int, route: bytearray, bounds: array, branches: int) -> None:
        if self.cached_start <= bounds[0] and bounds[branches] <= self.cached_end:
            bounds = bounds[:]
            for branch in range(branches + 1):
                bounds[branch] -= self.cached_start
            self.cache.split(column, route, bounds, branches)
        else:
            self.path.append((bounds[: branches + 1], column, route))

    def end(self) -> None:
        self.block = self.order = self.cache = self.span = None
        self.cached_start = self.cached_end = 0
        self.path: list[tuple[array, int, bytearray]] = []  # the splits above the open node
        self.tests = bytearray()

    def close(self) -> None:
        self.end()
        self.file.close()

    def _pass(self, start: int, end: int) -> "Any":
        path, tests, block, order, width = self.path, self.tests, self.block, self.order, self.width
        while path and not (path[-1][0][0] <= start and end <= path[-1][0][-1]):
            path.pop()  # the grower goes depth first, so it is done with that split
        while len(tests) < len(path) * _TEST_SIZE:
            tests.extend(bytes(_TEST_SIZE))
        tests_end = 0
        for bounds, column, route in path:
            branch = 0
            while bounds[branch + 1] < end:
                branch += 1
            _describe(tests, tests_end, column, route, len(route), branch)
            tests_end += _TEST_SIZE
        span, wanted, found, unread = self.span, end - start, 0, self.rows * width
        copy = self.cache.cells if wanted <= self.cache_rows else None
        if copy:
            self.cached_start = self.cached_end = 0
        self.file.seek(0)
        while found < wanted:
            size = self.file.readinto(block)
            unread -= size
            count = span[3] = _select(0, block, order, size, width, tests, tests_end)
            if not size or size % width or unread < 0 or found + count > wanted:
                raise OSError(5, "the table's scratch file cannot be read, or has changed")
            if copy:
                _copy(0, found * width, block, copy, order, count, width)
            found += count
            yield span
        if copy:
            line_up(self.cache.order, found, width)
            self.cached_start, self.cached_end = start, end


@micropython.viper
def _describe(tests: ptr8, at: int, column: int, route: ptr8, size: int, branch: int):
    for index in range(at, at + _COLUMN):
        tests[index] = 0
    while size:
        size -= 1
        if route[size] == branch:
            tests[at + (size >> 3)] |= 1 << (size & 7)
    tests[at + _COLUMN] = column & 255
    tests[at + _COLUMN + 1] = column >> 8


@micropython.viper
def _select(at: int, cells: ptr8, order: ptr32, size: int, width: int, tests: ptr8, tests_end: int) -> int:
    """List in `order` the rows of a block that pass every test, and return how many do."""
    kept = 0
    row = 0
    while row + width <= size:
        at = 0
        while tests_end - at:
            column = tests[at + _COLUMN + 1] << 8 | tests[at + _COLUMN]
            cell = cells[row + column]
            if not tests[at + (cell >> 3)] >> (cell & 7) & 1:
                break
            at += _TEST_SIZE
        else:
            order[kept] = row
            kept += 1
        row += width
    return kept


@micropython.viper
def _copy(cell: int, to: int, cells: ptr8, target: ptr8, order: ptr32, count: int, width: int):
    for at in range(count):
        cell = order[at]
        end = cell + width
        while end - cell:
            target[to] = cells[cell]
            to += 1
            cell += 1
