"""Fills a table from a source: a pass to learn what each column is, and one to write the cells.

Every column is numbers until it shows a word, and the label is classes until it proves a quantity.
Each such second thought changes the plan, and the first pass is made again.
"""

from ..columns import CATEGORY, NUMBER, UNUSED, Column
from ..errors import DataError, option
from ..keys import ZERO, key_of_text
from ..memory import HEAP, attempt, tidy
from ..untidy import fold
from ..viper import const, micropython, ptr8, ptr32, words
from .bins import Survey, observe, to_bins
from .source import MOST_ROWS, UNSEEN, Source
from .store import Rows

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

    from ..steps import Status, Steps

_MOST_CATEGORIES = const(254)  # and one more class, since no label is missing
_LARGE = const(151 << 23)  # 2**24: from here on float32 skips whole numbers


class _Again(Exception):
    """The plan has changed, and the rest of this pass would be wasted."""


class Reader:
    """`declared` has, by slot, None for numbers or the categories known."""

    scan: "Any" = None

    def __init__(self, table: "Any", declared: "dict[int, Any]") -> None:
        self.table, self.source, self.declared = table, table.source, declared
        self.names = ["label" if field is None else self.source.names[field] for field in table.fields]
        self.last = len(self.names) - 1
        self.plan = bytearray(len(self.names))
        self.plan[-1] = UNUSED if table.fields[-1] is None else NUMBER if self.last in declared else CATEGORY
        self.known: dict[int, Column] = {}
        for slot, levels in declared.items():
            if levels is not None:
                self.plan[slot], self.known[slot] = CATEGORY, Column("", CATEGORY, levels)
        self.first_words: dict[int, Any] = {}  # the line and word that showed a column not to be numbers
        self.large: set[int] = set()  # the slots whose large whole numbers have been tried as words
        self.notes: list[str] = []
        self.room = max(512, table.memory >> 6)  # for words, in one pass

    def steps(self, status: "Status") -> "Steps":
        """Return True when the table is full, or False if the source's first row has proved to be data."""
        table = self.table
        self.again = True
        while self.again:
            table.clear()
            try:
                yield from self._survey(status)
                self.room <<= self.crowded
                if not self.again:
                    if not table.row_count:
                        raise DataError("there are no rows of data", self.source.path)
                    with tidy:  # from here on, what is made lasts
                        yield from self._describe()
            except _Again:
                self.again = True
        first = table.columns[0]
        if (
            first.kind == UNUSED
            or first.name in first.categories
            or key_of_text(first.name.encode()) is not None
        ):
            from .doubts import header_is_data

            if header_is_data(table, self.scan.repeats):
                return False
        table.notes = self.notes + table.notes + list(self.scan.notes)
        self.scan = None
        source = table.source
        if self.kept:
            table.source, keep, table.keep = self.kept, table.keep, None
        yield from self.writer.finish(status)
        if self.kept and HEAP:  # folds can read the source again, and training wants the room
            table.source, table.keep = source, keep
        elif self.kept:
            source.close()
        return True

    def _survey(self, status: "Status") -> "Steps":
        table, source, width = self.table, self.source, len(self.plan)
        self.again = self.crowded = False
        self.kinds = kinds = self.plan[:]
        self.counts = words(width)  # of categories
        for slot, column in self.known.items():
            self.counts[slot] = len(column.categories)
        self.scan = None
        self.kept: Any = Source()  # the batches, while they fit: saves converting twice
        writer = self.writer = Writer(table, kinds)
        status.begin("reading", source.size)
        with source.scan(table.fields, kinds, self._code, table.keep, table.memory) as self.scan:
            scan = self.scan
            for end in scan.batches():
                status.done = scan.done
                if end:
                    rows = (table.row_count + end // width) * source.size // scan.done  # likely, in all
                    if 6 * width * rows >= table.memory:
                        self.kept = None
                    if self.kept:
                        self.kept.add(scan.values[:end])
                    if not table.row_count:
                        if self.again:
                            return
                        if rows > MOST_ROWS >> 1 and source.path and table.keep is None:
                            from .doubts import check_length

                            check_length(source)
                        if all(kinds) and not writer.fits(rows):
                            writer.open(0)  # words need no bins, so this one pass will do
                    yield from writer.survey(
                        scan.values, end, 0 if kinds[-1] != CATEGORY else self.counts[-1]
                    )
                yield

    def _code(self, slot: int, word: str) -> "int | None":
        kinds, counts, scan, is_label = self.kinds, self.counts, self.scan, slot == self.last
        if kinds[slot] == NUMBER:
            if is_label or slot in self.declared:
                raise refusal(scan, self.names[slot], word)
            self.first_words[slot] = scan.line(), word
            self.plan[slot] = kinds[slot] = CATEGORY
            if scan.rows or scan.at > slot:  # the rows above were read as numbers
                self._put_off(slot)
            return None
        code = code_in(self.known.get(slot), word)
        if code == 0 and is_label:
            raise refusal(scan, self.names[slot], "")
        if code is None:
            if counts[slot] >= _MOST_CATEGORIES + is_label:
                self.review(slot, True)
                if self.plan[slot] == NUMBER or self.crowded or self.table.store:
                    raise _Again
                self._put_off(slot, False)
            elif (
                counts[slot] & 31 == 31
                and not is_label
                and sum(counts) > self.room
                and counts[slot] < max(counts[:-1])
            ):
                # Columns of names take turns, each until it has too many to be used.
                self.crowded = True
                self._put_off(slot)
            else:
                code = counts[slot] = counts[slot] + 1
        return code

    def _put_off(self, slot: int, again: bool = True) -> None:
        self.kinds[slot], self.counts[slot] = UNUSED, 0
        self.scan.words.pop(slot, None)
        self.again |= again

    def review(self, slot: int, overflowed: bool = False) -> "list[str]":
        """Return a column's categories, having changed the plan if they are not what they seemed."""
        categories = list(self.known[slot].categories) if slot in self.known else []
        is_odd = overflowed or slot in self.large
        for word, code, _ in self.scan.spellings(slot):
            if code > len(categories):
                categories.append(word)
            is_odd = is_odd or (code and word != categories[code - 1])
        if categories and min(categories) < ":":  # some may be numbers
            # A few whole labels, such as 0 to 9, are too common to load more code for.
            many = len(categories) > max(9, min(20, self.table.row_count >> 1)) or "." in "".join(categories)
            is_odd = is_odd or (many if slot == self.last else slot in self.first_words)
        if is_odd or len({fold(word) for word in categories}) < len(categories):
            from .doubts import reconsider

            reconsider(self, slot, categories, overflowed)
        return categories

    def _describe(self) -> "Steps":
        table = self.table
        for slot, name in enumerate(self.names):
            kind = self.kinds[slot]
            categories = self.review(slot) if kind == CATEGORY else []
            self.scan.words.pop(slot, None)
            if slot == self.last:
                table.label_name, table.classes = name, ["normal"] if kind == UNUSED else categories
            else:
                table.columns.append(Column(name, kind, categories))
            if kind == NUMBER and slot not in self.declared and slot not in self.large and slot < self.last:
                survey = self.writer.surveys[slot]
                low, high = survey.extent()
                if low and max(ZERO - low, high - ZERO) >= _LARGE and survey.distinct() < 512:
                    self.large.add(slot)
                    self.plan[slot], self.again = CATEGORY, True
            yield


def code_in(column: "Column | None", word: str) -> "int | None":
    """Return a word's code among a column's categories: 0 if it is missing, None if it is new."""
    if not column:
        return 0 if fold(word) in "?" else None
    code = column.code(word)
    is_last_class = len(column.categories) == UNSEEN and fold(word) == fold(column.categories[-1])
    return None if code == UNSEEN and not is_last_class else code


def refusal(scan: "Any", name: str, word: str) -> DataError:
    """Return the error for a word where a number or a label must be."""
    key = key_of_text(word.encode())
    cause = (
        "the label is missing" if key == 0 else "'%s' is not a %snumber" % (word, "finite " if key else "")
    )
    return DataError(cause, scan.source.path, scan.line(), name)


def guarded(status: "Status", table: "Any", steps: "Callable[[], Steps]") -> "Steps":
    """Fill a table by `steps()`, with smaller buffers if need be; or else leave nothing of it behind."""
    job = "read " + (table.source.path or "the rows")

    def describe() -> "tuple[str, str]":
        table.clear()
        return job, "each column's bins or categories take room; leave some out with " + option("ignore")

    try:
        yield from attempt(table, steps, describe)
    except BaseException:
        table.close()
        raise
    status.result = table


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
    """Turns batches of keys and codes into a table's bins and cells."""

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

    def finish(self, status: "Status") -> "Steps":
        table, width = self.table, self.width
        table.spellings = table.spellings or table.classes
        with tidy:
            for slot, column in enumerate(table.columns):
                self._cut(slot, column)
                yield
        if not table.classes:
            table.label_low, table.label_high = self.surveys[width - 1].extent()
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
        _pack(
            0, values, self.cells, 0 if on_flash else self.written * stride, end, width, stride, self.counts
        )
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
