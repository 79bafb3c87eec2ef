"""Turns batches of keys and codes into a table's bins and cells, once it is known what each column is."""

from ..base.errors import DataError
from ..base.memory import budget, tidy
from ..base.untidy import fold
from ..columns import CATEGORY, NUMBER, UNUSED, Column
from ..viper import const, micropython, ptr8, ptr32, words
from .bins import Survey, observe, to_bins
from .source import MOST_ROWS, UNSEEN
from .store import Rows

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Status, Steps


def code_in(column: "Column | None", word: str) -> "int | None":
    """Return a word's code among a column's categories: 0 if it is missing, None if it is new."""
    if fold(word) in "?":
        return 0
    if not column:
        return None
    code = column.code(word)
    is_last_class = len(column.categories) == UNSEEN and fold(word) == fold(column.categories[-1])
    return None if code == UNSEEN and not is_last_class else code


def rescan(table: "Any", keep: "Any") -> "Any":
    """Return a scan of the rows `keep` of a table's source, as the table's keys and codes."""
    columns = table.columns + [
        Column(table.label_name, CATEGORY if table.spellings else NUMBER, table.spellings)
    ]

    def code(slot: int, word: str) -> "int | None":
        found = code_in(columns[slot], word) if columns[slot].kind else None
        if found is None or (not found and slot == len(columns) - 1):
            raise DataError("the file changed while it was read", table.source.path)
        return found

    kinds = bytearray([column.kind for column in columns])
    if table.fields[-1] is None:
        kinds[-1] = UNUSED
    return table.source.scan(table.fields, kinds, code, keep, table.memory)


class Writer:
    """`survey` sees each batch; `finish` then chooses the bins and, unless that is done, writes the rows."""

    def __init__(self, table: "Any", kinds: bytearray) -> None:
        self.table, self.kinds, self.width = table, kinds, len(kinds)
        self.stride = self.width + (kinds[-1] == NUMBER)
        self.surveys: list[Any] = []
        self.cuts: list[Any] = []

    def fits(self, rows: int) -> bool:
        total = rows * self.stride
        return total <= 1024 or total + 4 * rows <= self.table.memory * 5 >> 3

    def open(self, rows: int) -> None:
        """Give the table a store: on flash if `rows` do not fit in RAM, or are not yet known."""
        self.counts, self.written = words(self.width + 256), 0  # missing by column, then rows by class
        for slot in range(self.width - 1):
            if self.kinds[slot] == UNUSED:
                self.cuts.append((slot, b"", b"", b""))  # with no bins, every cell is missing
        try:
            if rows and self.fits(rows):
                self.cells = bytearray(rows * self.stride)
                self.table.store = Rows(self.cells, self.stride)
                return
        except MemoryError:  # free, but not in one piece
            pass
        from .blocks import Blocks

        self.cells = bytearray()
        self.table.store = Blocks(self.stride, rows)

    def survey(self, values: "Any", end: int, classes: int) -> "Steps":
        table, width = self.table, self.width
        table.row_count += end // width
        if table.row_count > MOST_ROWS:
            raise DataError("more than the limit of %d rows" % MOST_ROWS, table.source.path)
        if not self.surveys:
            self.surveys = [None if kind else Survey(width) for kind in self.kinds]
        return self._write(values, end) if table.store else observe(self.surveys, values, end, classes)

    def finish(self, status: "Status", is_large: bool = True) -> "Steps":
        table, width = self.table, self.width
        table.spellings = table.spellings or table.classes
        with tidy.when(is_large):
            for slot, column in enumerate(table.columns):
                self._cut(slot, column)
                yield
        if not table.classes:
            from .levels import set_range

            set_range(table, self.surveys[width - 1])
        self.surveys.clear()
        if not table.store:
            self.open(table.row_count)
            yield  # a file system can take long to find room
            status.begin("storing", table.row_count * self.stride)
            with rescan(table, table.keep) as scan:
                for end in scan.batches():
                    if self.written + end // width > table.row_count:
                        break
                    if end:
                        yield from self._write(scan.values, end)
                    status.done = self.written * self.stride
                    yield
                else:
                    end = 0
            if end or self.written < table.row_count:
                raise DataError("the file changed while it was read", table.source.path)
        self.cuts.clear()
        size = 8 * sum([column.levels for column in table.columns])
        if (
            size > 8192 and budget(None, 2 * size) < 2 * size
        ):  # training seldom reads them, and needs the room
            from .scratch import Arrays

            yield
            try:
                table.lows, table.highs = Arrays(table.lows), Arrays(table.highs)
            except OSError:  # with no room on flash, they may yet fit where they are
                pass
        table.store.rows = table.row_count
        table.class_counts = self.counts[width + 1 : width + 1 + len(table.classes)]
        table.missing = [0 if c.kind == UNUSED else self.counts[slot] for slot, c in enumerate(table.columns)]

    def _cut(self, slot: int, column: Column) -> None:
        table, rises, falls = self.table, 0, 0
        lows: Any = None
        highs: Any = None
        if column.kind == NUMBER:
            survey, self.surveys[slot] = self.surveys[slot], None
            column.low, column.high = survey.extent()
            rises, falls = survey.changes()
            if table.bins and column.low:
                from .options import equal_cuts

                highs = equal_cuts(column, table.bins)
                cuts, unused = highs, highs[:]
                self.cuts.append((slot, cuts, unused, unused))
            else:
                cuts, lows, highs = survey.cuts(column.low)
                self.cuts.append((slot, cuts, lows, highs))
            column.levels = len(cuts)
        table.sizes.append(1 + (len(column.categories) if column.kind else column.levels))
        table.rises.append(rises)
        table.falls.append(falls)
        table.lows.append(None if table.bins else lows)
        table.highs.append(highs)

    def _write(self, values: "Any", end: int) -> "Steps":
        table, width, stride = self.table, self.width, self.stride
        for slot, cuts, lows, highs in self.cuts:
            to_bins(slot, cuts, values, width, end, lows, highs, len(cuts))
        if stride > width:
            from .levels import to_levels

            to_levels(values, end, width, table.label_low, table.label_high)
        size, on_flash = end // width * stride, table.store.on_flash
        if on_flash and len(self.cells) < size:
            self.cells = bytearray(size + (size >> 3))
        first = 0 if on_flash else self.written * stride
        _pack(0, values, self.cells, first, end, width, stride, self.counts)
        self.written += end // width
        if on_flash:
            yield
            table.store.file.write(memoryview(self.cells)[:size])


@micropython.viper
def _pack(at: int, values: ptr32, cells: ptr8, to: int, end: int, width: int, stride: int, counts: ptr32):
    """Narrow rows to bytes, counting missing cells by column and then rows by class."""
    while at < end:
        first = at
        label = at + width - 1
        while label - at:
            cell = values[at] & 255
            cells[at + to] = cell
            if not cell:
                counts[at - first] += 1
            at += 1
        cell = values[at] & 255
        cells[at + to] = cell
        if stride - width:
            to += 1
            cells[at + to] = values[at] >> 8
        else:
            counts[width + cell] += 1
        at += 1
