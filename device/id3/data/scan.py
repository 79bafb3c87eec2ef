"""Finds the cells of CSV text a buffer at a time, making no object for a row or a cell."""

from array import array

from ..errors import DataError
from ..viper import const, micropython, ptr8, ptr16, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

MOST_COLUMNS = const(1024)
_LONGEST_ROW = const(65000)  # spans are 16-bit

# What a byte is to the scanner; any other is part of a cell.
_BLANK = const(1)
_SEPARATOR = const(2)
_ROW_END = const(4)
_OPENS = const(8)
_STOPS = const(_SEPARATOR | _ROW_END)
_QUOTE = const(34)

# Words of `state`.
_AT = const(0)
_END = const(1)
_LINE = const(2)
_NEWLINE = const(3)  # the byte by which lines are counted
_ROW = const(4)
_CELLS = const(5)  # in the row that did not fit the header

_RAGGED = const(-1)
_STRAY_QUOTE = const(-2)


def open_file(path: str) -> "Any":
    try:
        return open(path, "rb")
    except OSError as error:
        raise OSError(error.args[0], "cannot open " + path)


def buffer_size(memory: int, text_size: int) -> int:
    # The upper bound keeps a step short on a board; the scanner and parser take five times this.
    return max(128, min(4096, memory >> 4, text_size + 1))


class Scanner:
    """After `batch`, cell n lies in `text[spans[2 * n]:spans[2 * n + 1]]`, and row n starts on `lines[n]`.

    A stream with no `path` is rows that `_spool` wrote, and its `names` are given. A file's header must
    have at least `least` names.
    """

    def __init__(
        self, stream: "Any", path: "str | None", size: int, names: "list[str] | None" = None, least: int = 2
    ) -> None:
        self.stream = stream
        self.path = path
        self.text = bytearray(size + 2)  # with room for a last newline and a sentinel
        self.state = words(6)
        self.kinds = kinds = bytearray(256)
        kinds[9] = kinds[32] = _BLANK
        kinds[10] = kinds[13] = _ROW_END
        kinds[_QUOTE] = _OPENS
        self._restart()
        if names is None:
            names = self._header(least)
        else:
            kinds[44] = _SEPARATOR
        self.names = names
        self.most_rows = max(1, (size >> 1) // max(8, len(names)))
        self._make_room(self.most_rows, len(names))

    def rewind(self) -> None:
        """Go back to the first row of data."""
        self._restart()
        if self.path:
            self._first_row(len(self.names))

    def batch(self, keep: "Any") -> int:
        """Scan the next rows and return how many the bit mask `keep` selects, or -1 at the end."""
        more = self._refill()
        before = self.state[_AT]
        rows = self._split(len(self.names), self.most_rows, keep)
        if rows == _RAGGED:
            cause = "%d cells, but the header has %d" % (self.state[_CELLS], len(self.names))
            raise self.error(cause + ("" if self.state[_ROW] else "; is there a title above the header?"))
        if rows == _STRAY_QUOTE:
            raise self.error("text after a closing quote; a quote inside a quoted cell is written twice")
        if self.state[_AT] == before and not self._grow(more):
            return -1
        return rows

    def cell(self, index: int) -> bytes:
        return bytes(memoryview(self.text)[self.spans[2 * index] : self.spans[2 * index + 1]])

    def decode(self, cell: bytes, line: int) -> str:
        try:
            if b"\0" not in cell:
                return (cell.replace(b'""', b'"') if b'"' in cell else cell).decode()
        except UnicodeError:
            pass
        raise DataError("not UTF-8 text; save the file as CSV UTF-8", self.path, line)

    def error(self, cause: str) -> DataError:
        return DataError(cause, self.path, self.state[_LINE])

    def _make_room(self, rows: int, width: int) -> None:
        self.spans = array("H", bytes(4 * rows * width))
        self.lines = words(rows)

    def _restart(self) -> None:
        self.stream.seek(0)
        self.bytes_read = 0
        self.ended = False
        state = self.state
        state[_AT] = state[_END] = state[_ROW] = 0
        state[_LINE] = 1
        self._refill()
        start = bytes(memoryview(self.text)[:200])
        state[_NEWLINE] = 13 if not self.path or (b"\r" in start and b"\n" not in start) else 10
        if self.path and start[:3] == b"\xef\xbb\xbf":
            state[_AT] = 3
        elif self.path and (start[:2] in (b"\xff\xfe", b"\xfe\xff") or start[:4] == b"PK\3\4"):
            raise self.error("not UTF-8 text; save the file as CSV UTF-8")

    def _refill(self) -> bool:
        """Keep what is not yet scanned and read more behind it. Tell whether any more may come."""
        if self.ended:
            return False
        state, view = self.state, memoryview(self.text)
        end = state[_END] - state[_AT]
        view[:end] = view[state[_AT] : state[_END]]
        count = self.stream.readinto(view[end:-2])
        self.bytes_read += count
        end += count
        if end < len(view) - 2:
            self.ended = True
            view[end] = 10
            end += 1
        view[end] = 10
        state[_AT] = 0
        state[_END] = end
        return not self.ended

    def _grow(self, more: bool) -> bool:
        """The buffer holds no whole row: enlarge it, or return False if the text has ended."""
        if not more:
            if self.state[_AT] < self.state[_END]:
                raise self.error("a quote is never closed")
            return False
        if len(self.text) >= _LONGEST_ROW:
            raise self.error("the row is longer than %d bytes, or a quote is never closed" % _LONGEST_ROW)
        self.text = self.text + bytes(min(len(self.text), _LONGEST_ROW - len(self.text)))
        return True

    def _first_row(self, width: int) -> int:
        """Scan up to the first row that is not empty, and return what `_split` does."""
        state = self.state
        found = self._split(width, 1)
        while not found:
            more = self._refill()
            before = state[_AT]
            found = self._split(width, 1)
            if not found and state[_AT] == before and not self._grow(more):
                raise DataError("the file is empty", self.path)
        state[_ROW] = 0
        return found

    def _header(self, least: int) -> "list[str]":
        """Choose the separator that gives the header most names, and return them."""
        self._make_room(1, 0)
        width = separator = 0
        for candidate in b",;\t":
            kind, self.kinds[candidate] = self.kinds[candidate], _SEPARATOR
            if self._first_row(0) == _RAGGED and self.state[_CELLS] > width:
                width, separator = self.state[_CELLS], candidate
            self.kinds[candidate] = kind
        if width < least:
            raise self.error(
                "the first row must name the columns, parted by commas, semicolons or tabs; "
                "remove any title above it"
            )
        if width > MOST_COLUMNS:
            raise self.error("%d columns, but the limit is %d" % (width, MOST_COLUMNS))
        self.kinds[separator] = _SEPARATOR
        self._make_room(1, width)
        self._first_row(width)
        return [self.decode(self.cell(index).strip(), self.lines[0]) for index in range(width)]

    def _split(self, width: int, most: int, keep: "Any" = None) -> int:
        """Scan whole rows, skipping empty ones; return how many were kept, or what stopped the first."""
        state, keep_size = self.state, -1 if keep is None else len(keep)
        return _split(
            state[_AT],
            self.text,
            self.kinds,
            self.spans,
            self.lines,
            state,
            width,
            most,
            keep or b"",
            keep_size,
        )


@micropython.viper
def _split(
    at: int, text: ptr8, kinds: ptr8, spans: ptr16, lines: ptr32, state: ptr32,
    width: int, most: int, keep: ptr8, keep_size: int,
) -> int:  # fmt: skip
    end = state[_END]
    line = state[_LINE]
    newline = state[_NEWLINE]
    rows = 0
    while rows < most and at < end:
        first = rows * width * 2
        limit = first + width * 2
        span = first
        filled = first  # just past the last cell that holds anything
        kind = _SEPARATOR
        while kind & _SEPARATOR:
            kind = kinds[text[at]]
            while kind & _BLANK:
                at += 1
                kind = kinds[text[at]]
            start = at
            if kind & _OPENS:
                start += 1
                while True:
                    at += 1
                    if at >= end:
                        return rows
                    if text[at] == newline:
                        line += 1
                    elif text[at] == _QUOTE:
                        at += 1
                        if text[at] != _QUOTE:
                            break
                stop = at - 1
                while kinds[text[at]] & _BLANK:
                    at += 1
                kind = kinds[text[at]]
                if not kind & _STOPS:
                    return rows if rows else _STRAY_QUOTE
                while kinds[text[start]] & _BLANK:
                    start += 1
            else:
                while not kind & _STOPS:
                    at += 1
                    kind = kinds[text[at]]
                stop = at
            at += 1
            if stop - start:
                while kinds[text[stop - 1]] & _BLANK:
                    stop -= 1
                filled = span + 2
            if span < limit:
                spans[span] = start
                spans[span + 1] = stop
            span += 2
        if at > end:  # that was the sentinel
            break
        if filled > first:
            if span < limit or filled > limit:
                state[_CELLS] = ((span if span < limit else filled) - first) >> 1
                return rows if rows else _RAGGED
            row = state[_ROW]
            state[_ROW] = row + 1
            if keep_size < 0 or (row >> 3 < keep_size and keep[row >> 3] >> (row & 7) & 1):
                lines[rows] = state[_LINE]
                rows += 1
        if text[at - 1] == newline:
            line += 1
        state[_AT] = at
        state[_LINE] = line
    return rows
