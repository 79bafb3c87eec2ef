"""Builds a table from scanned text: one pass to learn what each column is, one to write the cells."""

from .. import memory as _memory
from ..columns import CATEGORY, NUMBER, UNUSED, Column
from ..errors import DataError
from ..viper import const, words
from . import bins as _bins
from .parser import MOST_CLASSES, Parser
from .store import Rows
from .words import Words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..steps import Status, Steps
    from .scan import Scanner
    from .table import Table

MOST_ROWS = const(1_000_000)
MOST_CATEGORIES = const(254)


class Reader(Parser):
    """Fills `table`. The last field is the label; `declared` holds the columns whose kind is given."""

    def __init__(
        self, table: "Table", scanner: "Scanner", fields: "list[int]", declared: "dict[int, Any]", keep: "Any"
    ) -> None:
        super().__init__(scanner, fields, [None] * len(fields), keep)
        self.table = table
        self.declared = declared
        self.first_words: dict[int, tuple[int, str]] = {}
        self.misread = False  # did a word turn up in a column already taken for numbers?
        self.surveys: Any = None  # of the numeric columns
        self.kept: Any = None  # the batches' values, while they fit: saves parsing twice
        self.tidy = False

    def steps(self, status: "Status", size: int, bins: "Any") -> "Steps":
        table = self.table
        if table.memory < size:
            _memory.tidy.__enter__()
            self.tidy = True
            yield
        yield from self._survey(status, size)
        if self.misread:
            self.scanner.rewind()
            table.row_count = 0
            yield from self._survey(status, size)
        if not table.row_count:
            raise DataError("there are no rows of data", self.scanner.path)
        cuts: list[Any] = []
        for slot in range(len(self.fields) - 1):
            if slot & 7 == 7:
                yield
            cut = self._describe(slot, bins)
            if cut:
                cuts.append(cut)
        label = self.coders[-1]
        if self.fields[-1] is None:
            table.label_name, table.classes, table.class_counts = "label", ["normal"], words(1)
            table.class_counts[0] = table.row_count
        elif label:
            table.label_name, table.classes = self.scanner.names[self.fields[-1]], label.categories
            self._note_merges(table.label_name, label)
            table.class_counts = label.uses[1:]
        else:
            table.label_name = self.scanner.names[self.fields[-1]]
            table.label_low, table.label_high = _bins.extent(self.surveys[-1])
        yield from self._encode(status, cuts)

    def release(self) -> None:
        """Drop what is large: MicroPython's collector may go on seeing the reader through a stale word."""
        if self.tidy:
            _memory.tidy.__exit__()
        self.coders = self.surveys = self.kept = self.values = self.scanner = None  # type: ignore[assignment]

    def _use_words(self, slot: int) -> None:
        most = MOST_CLASSES if slot == len(self.fields) - 1 else MOST_CATEGORIES
        self.coders[slot] = Words(self.declared.get(slot) or (), most)
        self.surveys[slot] = None

    def _on_word(self, slot: int, line: int, word: str) -> None:
        if slot in self.declared:
            raise DataError(
                "'%s' is not a number" % word, self.scanner.path, line, self.scanner.names[self.fields[slot]]
            )
        self.first_words[slot] = line, word
        self._use_words(slot)
        self.misread = self.misread or self.table.row_count > 0

    def _survey(self, status: "Status", size: int) -> "Steps":
        table, scanner, values, width = self.table, self.scanner, self.values, len(self.fields)
        self.misread = False
        self.kept = []
        self.surveys = [None] * width
        surveys = self.surveys
        for slot in range(width):
            if slot in self.first_words or self.declared.get(slot) is not None:
                self._use_words(slot)
        status.begin("reading", size)
        coders, on_word = self.coders, self._on_word
        while True:
            yield from self.batch(on_word)
            end = self.end
            if end < 0:
                return
            self.check_labels()
            table.row_count += end // width
            if table.row_count > MOST_ROWS:
                raise DataError("more than the limit of %d rows" % MOST_ROWS, scanner.path)
            for slot in range(width):
                if coders[slot] is None:
                    survey = surveys[slot] = surveys[slot] or _bins.new_survey()
                    _bins.observe(survey, values, slot, width, end)
                    if not slot & 3:
                        yield  # a sample that is still filling is slow to add to
            rows_in_all = table.row_count * (size // (scanner.bytes_read or 1))
            if self.kept is not None and 6 * width * rows_in_all < table.memory:
                self.kept.append(values[:end])
            else:
                self.kept = None
            status.done = scanner.bytes_read
            yield

    def _describe(self, slot: int, bins: "Any") -> "Any":
        """Give the table a column; if it is numeric, return its slot, cuts, lows, highs and count."""
        table, coder, name = self.table, self.coders[slot], self.scanner.names[self.fields[slot]]
        if coder:
            if coder.has_digits and slot in self.first_words:
                from .doubts import check_for_numbers

                check_for_numbers(coder, self.scanner.path, name, *self.first_words[slot])
            if coder.overflowed:
                table.notes.append("'%s' is not used: it has over %d categories" % (name, MOST_CATEGORIES))
                table.add_column(Column(name, UNUSED), 0, 0, None, None)
                return slot, b"", b"", b"", 0  # with no bins, every cell is missing
            self._note_merges(name, coder)
            table.add_column(Column(name, CATEGORY, coder.categories), coder.uses[0], 0, None, None)
            return None
        survey, self.surveys[slot] = self.surveys[slot], None
        column = Column(name, NUMBER)
        column.low, column.high = _bins.extent(survey)
        if bins and column.low:
            from .equal_bins import equal_cuts

            cuts = equal_cuts(column, bins)
            lows, highs = cuts[:], cuts[:]
        else:
            cuts, lows, highs = _bins.cuts(survey)
        column.levels = len(cuts)
        table.add_column(
            column,
            survey[_bins.MISSING],
            survey[_bins.TRENDS],
            None if bins else lows,
            cuts if bins else highs,
        )
        return slot, cuts, lows, highs, len(cuts)

    def _note_merges(self, name: str, coder: Words) -> None:
        for word, category in coder.merged:
            self.table.notes.append("in '%s', '%s' is read as '%s'" % (name, word, category))

    def _encode(self, status: "Status", cuts: "list[Any]") -> "Steps":
        table, width, kept = self.table, len(self.fields), self.kept
        stride = width + (not table.classes)
        total = table.row_count * stride
        if not kept:
            self.scanner.rewind()
        # The kernels trust the codes and their counts, so a file that has changed must not get by.
        uses = (
            () if kept else [(each, each.recount()) for each in self.coders if each and not each.overflowed]
        )
        cells = None
        if total <= 1024 or total + 4 * table.row_count <= table.memory * 5 >> 3:
            try:
                cells = bytearray(total)
            except MemoryError:  # free, but not in one piece
                pass
        if cells is None:
            from .blocks import Blocks

            blocks = table.store = Blocks(stride, table.row_count)
            cells = bytearray(2 * len(self.values))
            yield  # a file system can take long to find room
        else:
            blocks = None
            table.store = Rows(cells, stride)
        status.begin("storing", total)
        changed = self._changed
        while status.done < total:
            if kept:
                values = kept.pop(0)
                end = len(values)
            else:
                yield from self.batch(changed)
                values, end = self.values, self.end
            if end < 0 or status.done + end // width * stride > total:
                self._changed()
            for slot, edges, lows, highs, count in cuts:
                _bins.to_bins(values, slot, width, end, edges, lows, highs, count)
            if table.classes:
                _bins.narrow(values, end, cells, 0 if blocks else status.done)
            else:
                _bins.narrow_with_number(values, end, width, cells, 0 if blocks else status.done, table)
                end = end // width * stride
            if blocks:
                yield
                blocks.file.write(memoryview(cells)[:end])
            status.done += end
            yield
        for coder, before in uses:
            if coder.uses != before:
                self._changed()

    def _changed(self, *_: "Any") -> None:
        raise DataError("the file changed while it was read", self.scanner.path)
