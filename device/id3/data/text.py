"""CSV text as a source of rows, read a buffer at a time with no object for a row or a cell.

The table is the lines that have the header's shape. Comments and repeats of the header are passed
over, and so are a few other lines, such as one that a power cut left unfinished.
"""

from array import array
from binascii import crc32

from ..base.errors import DataError
from ..base.keys import key_of_text
from ..base.memory import HEAP
from ..columns import NUMBER, UNUSED
from ..viper import const, expect, micropython, ptr8, ptr16, ptr32, words
from .cells import Words, to_codes, to_keys
from .source import MOST_COLUMNS, UNSEEN, Scan, Source

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

_LONGEST_ROW = const(65000)  # a span has 16 bits for its start
_STRAY = "text after a closing quote; a quote inside a quoted cell is written twice"
_NOT_TEXT = "not UTF-8 text; save the file as CSV UTF-8"

# What a byte is to the kernel; any other is part of a cell.
_BLANK = const(1)
_SEPARATOR = const(2)
_ROW_END = const(4)
_OPENS = const(8)
_STOPS = const(_SEPARATOR | _ROW_END)
_QUOTE = const(34)
_HASH = const(35)
_QUESTION = const(63)

# Words of the kernel's `state`.
_AT = const(0)
_END = const(1)
_LINE = const(2)
_FIELDS = const(3)  # 0 asks only how many cells the next line has
_COMMENT = const(4)  # a line is a comment if it starts with # and a byte below this
_BLANKS = const(5)  # is a row of blank cells a row?
_HEADER_SIZE = const(6)  # its length + 1, or 0
_UNENDED = const(7)  # set if the one row returned ends in NUL, or in nothing
_SKIPPED = const(8)
_FIRST_SKIPPED = const(9)  # its line
_REPEATS = const(10)
_MISFITS = const(11)
_FIRST_MISFIT = const(12)  # its line
_CELLS = const(13)  # and its cells
_STATE = const(14)

_STRAY_QUOTE = const(-1)


def open_file(path: str) -> "Any":
    try:
        return open(path, "rb")
    except OSError as error:
        raise OSError(error.args[0], "cannot open " + path)


class Text(Source):
    """A file whose header has `least` names or more. What is added to it later is not read."""

    path: str
    separator = 0
    checksum: "int | None" = None  # known after a whole pass

    def __init__(self, path: "Any", least: int = 2) -> None:
        self.path = str(path)
        super().__init__()
        self.names = []
        self.cut_lines: list[int] = []
        with open_file(self.path) as file:
            start = file.read(4)
            self.size = file.seek(0, 2)
        if start[:2] in (b"\xff\xfe", b"\xfe\xff") or start == b"PK\3\4" or start[1:2] == b"\0" != start[:1]:
            raise DataError(_NOT_TEXT, self.path, 1)
        self.cells = self.size >> 1
        self.start = (3 if start[:3] == b"\xef\xbb\xbf" else 0), 1  # where the rows begin: offset and line
        expect(self.size >> 2)
        with self.scan([], b"", None, None, 2048) as scan:
            line = scan.next_line()
            if not line:
                raise DataError("the file is empty", self.path)
            if line[0][:1] == b"#":
                from .doubts import below_comments

                line = below_comments(scan, line)
        self.header, self.names, self.separator, self.top, self.start = line
        if len(self.names) < least:
            cause = "the first row must name the columns, parted by commas, semicolons or tabs"
            raise DataError(cause + "; remove any title above it", self.path, self.top[1])

    def scan(self, *plan: "Any") -> Scan:
        return _TextScan(self, *plan)


class _TextScan(Scan):
    """Without a label, the caller wants an answer for each row: blank ones count, and none may be skipped."""

    ended = False
    checksum = lines = 0

    def __enter__(self) -> "Any":
        source, width = self.source, self.width
        # The upper bound keeps a step short on a board.
        size = max(128, min(4096 if HEAP else _LONGEST_ROW, self.memory >> 3, source.size + 1))
        self.text = bytearray(size + 3)  # with room for an end, one byte to look ahead, and a sentinel
        self.values = words(max(width, size >> 1) + 1)
        self.slots = array("H", [width] * len(source.names))  # a cell not wanted falls just past its row
        for slot, field in enumerate(self.fields):
            if field is not None:
                self.slots[field] = slot
        self.bytes = meanings = bytearray(256)
        meanings[9] = meanings[32] = _BLANK
        meanings[source.separator] = _SEPARATOR
        meanings[0] = meanings[10] = meanings[13] = _ROW_END
        meanings[_QUOTE] = _OPENS
        self.state = state = words(_STATE)
        self.done, state[_LINE] = source.start
        if source.names:
            state[_FIELDS], state[_BLANKS], state[_COMMENT] = len(source.names), self.label_slot < 0, 33
        state[_HEADER_SIZE] = len(source.header) + 1 if source.header else 0
        self.file = open_file(source.path)
        self.file.seek(self.done)
        return self

    def __exit__(self, *_: object) -> None:
        self.file.close()
        self.text = self.values = self.code = None  # type: ignore[assignment]

    def next_line(self) -> "Any":
        """Return a line's text and cells, the separator that gives most, and where it starts and ends."""
        state, meanings = self.state, self.bytes
        count = separator = state[_FIELDS] = 0
        for candidate in b",;\t":
            before, meanings[candidate] = meanings[candidate], _SEPARATOR
            found = 0
            while not found:
                found = self._split(0, 1)
                if found is None:
                    return None
            if found > count:
                count, separator = found, candidate
            meanings[candidate] = before
        if count > MOST_COLUMNS:
            raise self._error("%d columns, but the limit is %d" % (count, MOST_COLUMNS))
        if not count:
            raise self._error(_STRAY)
        before, meanings[separator] = meanings[separator], _SEPARATOR
        self.values, self.slots, state[_FIELDS] = words(count + 1), array("H", range(count)), count
        top = self._place()
        self._split(count, count)
        meanings[separator] = before
        names = [self._word(self._cell(at).strip()) for at in range(count)]
        text = bytes(self.text[self.first : state[_AT]]).rstrip(b"\r\n\0")
        return text, names, separator, top, self._place()

    def read(self) -> int:
        state, width = self.state, self.width
        end = self._split(width, len(self.values) - 1)
        if end == _STRAY_QUOTE:
            raise self._error(_STRAY)
        if state[_UNENDED] and self._label_is_cut():
            state[_FIRST_SKIPPED] = state[_FIRST_SKIPPED] or state[_LINE]
            state[_SKIPPED] += 1
            end = 0
        state[_UNENDED] = 0
        self.lines += (end or 0) // width
        if state[_MISFITS] and (self.label_slot < 0 or (end is None and 10 * state[_MISFITS] > self.lines)):
            cause = "%d cells, but the header has %d" % (state[_CELLS], state[_FIELDS])
            cause += "" if self.lines or self.label_slot < 0 else "; is there a title above the header?"
            raise DataError(cause, self.source.path, state[_FIRST_MISFIT])
        if end is not None:
            return end
        if self.source.checksum not in (None, self.checksum):
            raise DataError("the file changed while it was read", self.source.path)
        self.source.checksum, self.repeats = self.checksum, state[_REPEATS]
        if state[_SKIPPED]:
            note = "lines skipped as not whole rows of the table: %d, from line %d"
            self.notes = [note % (state[_SKIPPED], state[_FIRST_SKIPPED])]
        return -1

    def convert(self, end: int) -> "Iterator[int]":
        text, values, width, kinds, slow = self.text, self.values, self.width, self.kinds, 0
        for slot in range(width):
            at = slot
            if not self.rows and slot != self.label_slot:  # blanks and ? at the top are missing in any kind
                while at < end and values[at] >> 16 <= (text[values[at] & 0xFFFF] == _QUESTION):
                    values[at] = 0
                    at += width
                self.blanks = at - slot
            while at < end and kinds[slot] != UNUSED:
                if kinds[slot] == NUMBER:
                    at = to_keys(at, text, values, width, end, slot == self.label_slot)
                    if at >= end:
                        break
                    at = self.number(slot, at, self._word(self._cell(at)))
                else:
                    known = self.words.get(slot) or self.words.setdefault(slot, Words())
                    at = to_codes(0, known.table, text, values, at, width, end, known.spellings)
                    if at >= end:
                        break
                    spelling = self._cell(at)
                    code = self.code(slot, self._word(spelling))
                    if code is not None:
                        known.add(spelling, code)
                    values[at] = UNSEEN if code is None else code
                    at += width
                slow += 1
                if not slow & 7:
                    yield 0

    def line(self) -> int:
        above = bytes(self.text[self.first : self.values[self.at] & 0xFFFF])
        return self.first_line + (above.count(b"\n") or above.count(b"\r"))

    def spellings(self, slot: int) -> "Iterator[tuple[str, int, int]]":
        for spelling, code, uses in self.words[slot].entries() if slot in self.words else ():
            yield self._word(spelling), code, uses

    def _cell(self, at: int) -> bytes:
        self.at = at
        length, start = divmod(self.values[at], 65536)
        return bytes(memoryview(self.text)[start : start + length])

    def _word(self, cell: bytes) -> str:
        try:
            if b"\0" not in cell:
                return (cell.replace(b'""', b'"') if b'"' in cell else cell).decode()
        except UnicodeError:
            pass
        raise DataError(_NOT_TEXT, self.source.path, self.line())

    def _label_is_cut(self) -> bool:
        """Tell whether the one row, which has no line end, stops part of the way through its label."""
        source, slot, line = self.source, self.label_slot, self.state[_LINE]
        if source.checksum is None and self.slots[-1] == slot and self.lines:
            cell, known = self._cell(slot), self.words.get(slot)
            longer = [word for word, _, _ in (known.entries() if known else ()) if word.startswith(cell)]
            # Any number may be whole. Most files that end without a line end are not cut at all.
            if not key_of_text(cell) and (self.kinds[slot] == NUMBER or (longer and cell not in longer)):
                source.cut_lines.append(line)  # a later pass may see too few rows to tell
        return line in source.cut_lines

    def _error(self, cause: str) -> DataError:
        return DataError(cause, self.source.path, self.state[_LINE])

    def _place(self) -> "tuple[int, int]":
        return self.done - (self.state[_END] - 2 * self.ended - self.state[_AT]), self.state[_LINE]

    def _split(self, width: int, limit: int) -> "Any":
        """Read more text behind what is left, and return what the kernel does; None at the end."""
        state, view, size = self.state, memoryview(self.text), len(self.text) - 3
        if not self.ended:
            end = state[_END] - state[_AT]
            view[:end] = view[state[_AT] : state[_END]]
            fresh = view[end : min(size, end + self.source.size - self.done)]
            count = self.file.readinto(fresh)
            self.checksum = crc32(fresh[:count], self.checksum)
            self.done += count
            end += count
            if end < size:
                self.ended = True
                view[end] = view[end + 1] = 0
                end += 2
            view[end] = 10
            state[_AT], state[_END] = 0, end
        self.first, self.first_line = state[_AT], state[_LINE]
        header = self.source.header
        found = _split(
            self.first, self.text, self.bytes, self.values, self.slots, state, header, width, limit
        )
        if found or state[_AT] > self.first:
            return found
        if self.ended:
            if self.first < state[_END] - 1:
                raise self._error("a quote is never closed")
            return None
        if size >= _LONGEST_ROW:
            raise self._error("the row is longer than %d bytes, or a quote is never closed" % _LONGEST_ROW)
        self.text = self.text + bytes(min(size, _LONGEST_ROW - size))
        return 0


@micropython.viper
def _split(
    at: int, text: ptr8, meanings: ptr8, values: ptr32, slots: ptr16, state: ptr32,
    header: ptr8, width: int, limit: int,
) -> int:  # fmt: skip
    """Write the spans of whole rows to `values[:limit]`, and return where they end."""
    end = state[_END]
    fields = state[_FIELDS]
    row = 0
    while row + width <= limit and at < end:
        first = at
        line = state[_LINE]
        field = 0
        filled = 0  # the cells up to the last that holds anything
        meaning = _SEPARATOR
        while meaning & _SEPARATOR:
            start = at
            while not meanings[text[at]]:
                at += 1
            meaning = meanings[text[at]]
            stop = at
            if meaning & (_BLANK | _OPENS):  # the few cells that are not just their bytes
                while meanings[text[start]] & _BLANK:
                    start += 1
                at = start
                if text[at] == _QUOTE:
                    while True:
                        at += 1
                        if at >= end:
                            return row
                        if text[at] == 10:
                            line += 1
                        elif text[at] == _QUOTE:
                            at += 1
                            if text[at] != _QUOTE:
                                break
                    stop = at - 1
                    start += 1
                    while meanings[text[start]] & _BLANK:
                        start += 1
                    while meanings[text[at]] & _BLANK:
                        at += 1
                    if not meanings[text[at]] & _STOPS:
                        return row if row else _STRAY_QUOTE
                else:
                    while not meanings[text[at]] & _STOPS:
                        at += 1
                    stop = at
                while stop - start and meanings[text[stop - 1]] & _BLANK:
                    stop -= 1
                meaning = meanings[text[at]]
            at += 1
            if field < fields:
                values[row + slots[field]] = (stop - start) << 16 | start
            field += 1
            if stop - start:
                filled = field
        if at >= end:  # the line may go on, or end in CR LF
            break
        ending = text[at - 1]
        if filled or (state[_BLANKS] and ending and field >= fields):
            if not fields:
                return filled
            unlike = at - first  # counts down to 1 if this is the header again
            if unlike == state[_HEADER_SIZE]:
                while unlike > 1 and header[unlike - 2] == text[first + unlike - 2]:
                    unlike -= 1
            fits = int(field >= fields and filled <= fields)
            if filled and unlike == 1:
                state[_REPEATS] += 1
                fits = 0
            elif text[first] == _HASH and (text[first + 1] < state[_COMMENT] or not fits):
                fits = 0
            elif not fits and (ending or state[_BLANKS]):
                if not state[_MISFITS]:
                    state[_FIRST_MISFIT] = state[_LINE]
                    state[_CELLS] = field if field < fields else filled
                state[_MISFITS] += 1
            if not fits:
                if not state[_SKIPPED]:
                    state[_FIRST_SKIPPED] = state[_LINE]
                state[_SKIPPED] += 1
            elif ending or not row:
                row += width
                if state[_COMMENT]:  # among numbers, # starts no category
                    state[_COMMENT] = 256 if text[first] > 44 and text[first] < 58 else 33
                if not ending:
                    state[_UNENDED] = 1
                    limit = 0
            else:
                break  # it comes alone next time, for its label to be checked
        if ending == 13 and text[at] == 10:
            at += 1
        state[_AT] = at
        state[_LINE] = line + 1 if ending else line
    return row
