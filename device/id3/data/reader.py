"""Fills a table from a source: a pass to learn what each column is, and one to write the cells.

Every column is numbers until it shows a word, and the label is classes until it proves a quantity.
Each such second thought changes the plan, and the first pass is made again.
"""

from ..base.errors import DataError, option
from ..base.keys import ZERO, key_of_text
from ..base.memory import HEAP, attempt, tidy
from ..base.untidy import fold
from ..columns import CATEGORY, NUMBER, UNUSED, Column
from ..viper import const, words
from .source import MOST_ROWS, Source
from .writer import Writer, code_in

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

    from ..base.steps import Status, Steps

_MOST_CATEGORIES = const(254)  # and one more class, since no label is missing
_FEW_CELLS = const(4096)  # so few leave too little garbage to scatter the table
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
        self.notes: set[str] = set()  # those that outlast a pass
        self.room = max(256, table.memory >> 7)  # for words, in one pass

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
                    is_large: bool = table.row_count * len(self.plan) > _FEW_CELLS
                    with tidy.when(is_large):  # from here on, what is made lasts
                        yield from self._describe()
            except _Again:
                self.again = True
        first, name = table.columns[0], self.names[0]
        if first.kind == UNUSED or name in first.categories or key_of_text(name.encode()) is not None:
            from .doubts import header_is_data

            if header_is_data(table, self.scan.repeats):
                return False
        table.notes = sorted(self.notes) + table.notes + list(self.scan.notes)
        self.scan = None
        source = table.source
        if self.kept:
            table.source, keep, table.keep = self.kept, table.keep, None
        yield from self.writer.finish(status, is_large)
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
        # The batches, while they fit: saves converting text twice. A board's Python rows are keys already.
        self.kept: Any = None if HEAP and not source.path else Source()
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
                    if self.again:  # this pass now only looks for more to change
                        writer.surveys = [None] * width
                    classes = self.counts[-1] if kinds[-1] == CATEGORY else 0
                    yield from writer.survey(scan.values, end, classes)
                yield

    def _code(self, slot: int, word: str) -> "int | None":
        kinds, counts, scan, is_label = self.kinds, self.counts, self.scan, slot == self.last
        if kinds[slot] == NUMBER:
            if is_label or slot in self.declared:
                raise refusal(scan, self.names[slot], word)
            self.first_words[slot] = scan.line(), word
            self.plan[slot] = kinds[slot] = CATEGORY
            if scan.rows or scan.at > slot + scan.blanks:  # the rows above were read as numbers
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
                counts[slot] & 15 == 15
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
        shared: dict[str, str] = {}  # columns often have the same words
        for slot, name in enumerate(self.names):
            kind = self.kinds[slot]
            categories = [shared.setdefault(w, w) for w in self.review(slot)] if kind == CATEGORY else []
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


def refusal(scan: "Any", name: str, word: str) -> DataError:
    """Return the error for a word where a number or a label must be."""
    key = key_of_text(word.encode())
    cause = "'%s' is not a %snumber" % (word, "finite " if key else "")
    return DataError("the label is missing" if key == 0 else cause, scan.source.path, scan.line(), name)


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
