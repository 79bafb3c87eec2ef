"""Rows on flash, behind the interface of `_store`. They are written once, in order, and only read after.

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


class Blocks:
    on_flash = True
    block: "Any"
    order: "Any"
    cache: "Any"
    cached_start = cached_end = 0

    def __init__(self, width: int, rows: int) -> None:
        self.file = Scratch()
        self.width = width
        self.rows = rows

    def begin(self, memory: int) -> None:
        self.end()
        fit = (memory >> 3) // (self.width + 4)
        self.block_rows = max(1, min(self.rows, fit, 32768 // self.width))
        self.cache_rows = max(2, min(self.rows, 3 * fit))
        self.block = bytearray(self.block_rows * self.width)
        self.order = words(self.block_rows)
        self.cache = Rows(bytearray(self.cache_rows * self.width), self.width)
        self.cache.begin(memory)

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
            self.path.append((column, route[:256], bounds[: branches + 1]))

    def end(self) -> None:
        self.block = self.order = self.cache = None
        self.cached_start = self.cached_end = 0
        self.path: list[tuple[int, bytearray, array]] = []  # the splits above the open node

    def close(self) -> None:
        self.end()
        self.file.close()

    def _pass(self, start: int, end: int) -> "Any":
        path, block, order, width = self.path, self.block, self.order, self.width
        while path and not (path[-1][2][0] <= start and end <= path[-1][2][-1]):
            path.pop()  # the grower goes depth first, so it is done with that split
        tests: list[Any] = []
        for column, route, bounds in path:
            branch = 0
            while bounds[branch + 1] < end:
                branch += 1
            share = ((bounds[branch + 1] - bounds[branch]) << 8) // (bounds[-1] - bounds[0])
            tests.append((share, len(tests), column, route, branch))
        tests.sort()  # the most selective first
        small = end - start <= self.cache_rows
        found = 0
        self.file.seek(0)
        for first in range(0, self.rows, self.block_rows):
            count = min(self.block_rows, self.rows - first)
            if self.file.readinto(block) != count * width:
                raise OSError(5, "the table's scratch file cannot be read")
            line_up(order, count, width)
            for _, _, column, route, branch in tests:
                count = count and _select(order, block, count, column, route, branch)
            found += count
            if found > end - start:
                raise OSError(5, "the table's scratch file has changed")
            if small:
                _copy(block, self.cache.cells, order, count, (found - count) * width, width)
            yield block, order, 0, count
            if found == end - start:
                break
        if small:
            line_up(self.cache.order, found, width)
            self.cached_start, self.cached_end = start, end


@micropython.viper
def _select(order: ptr32, cells: ptr8, count: int, column: int, route: ptr8, branch: int) -> int:
    kept = 0
    for at in range(count):
        if route[cells[order[at] + column]] == branch:
            order[kept] = order[at]
            kept += 1
    return kept


@micropython.viper
def _copy(cells: ptr8, target: ptr8, order: ptr32, count: int, to: int, width: int):
    for at in range(count):
        row = order[at]
        for cell in range(row, row + width):
            target[to] = cells[cell]
            to += 1
