"""Turns the words of one column into codes. Only a spelling not met before leaves the kernel."""

from ._viper import const, micropython, ptr8, ptr16, ptr32, words
from .tree import fold

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array

    from ._scan import Scanner
    from .tree import Column

_UNSEEN = const(255)

# `table` starts with the first entry of each bucket, and what the kernel found of a spelling it lacks.
_BUCKETS = const(16)
_LACKING = const(16)  # its bucket, then its signature
_ENTRIES = const(18)
_MOST_WORDS = const(_ENTRIES + 3 * 1024)
_MOST_TEXT = const(1 << 20)

# An entry is three words.
_SIGNATURE = const(0)  # length << 8 | first byte
_PLACE = const(1)  # start in `spellings` << 8 | code
_NEXT = const(2)


class Words:
    """Codes for `column`, which gains categories until it has `most`; then it has `overflowed`."""

    overflowed = False
    has_digits = False  # might any category be a number?

    def __init__(self, column: "Column", most: int, notes: "list[str] | None" = None) -> None:
        self.column = column
        self.most = most
        self.notes = notes
        self.table = words(_ENTRIES)
        self.spellings = bytearray()
        self.uses = words(len(column.categories) + 1)  # cells by code

    def encode(self, scanner: "Scanner", field: int, values: "array", at: int, step: int, end: int) -> None:
        """Set `values[at:end:step]` to the codes of one field of the scanned rows."""
        width, table, spellings, uses = len(scanner.names), self.table, self.spellings, self.uses
        while not self.overflowed:
            span = 2 * (at // step * width + field)
            at = _find(
                0, scanner.text, scanner.spans, span, 2 * width, values, at, step, end, table, spellings, uses
            )
            if at >= end:
                return
            row = at // step
            spelling = scanner.cell(row * width + field)
            code = self._code(scanner.decode(spelling, scanner.lines[row]))
            if code == len(uses) <= len(self.column.categories):
                uses.append(0)
            if code < len(uses) and len(table) < _MOST_WORDS and len(spellings) < _MOST_TEXT:
                table.append(table[_LACKING + 1])
                table.append(len(spellings) << 8 | code)
                table.append(table[table[_LACKING]])
                table[table[_LACKING]] = len(table) - 3
                spellings.extend(spelling)
                if code and spelling[0] < 58:
                    self.has_digits = True
            else:
                values[at] = code
                at += step
                if code < len(uses):
                    uses[code] += 1

    def recount(self) -> "array":
        """Return `uses`, and count afresh, adding no more categories."""
        uses, self.uses, self.most = self.uses, words(len(self.uses)), 0
        return uses

    def _code(self, word: str) -> int:
        column, notes = self.column, self.notes
        code, known = column.code(word), column.categories
        # The label column can have a real category 255.
        if code == _UNSEEN and (len(known) < _UNSEEN or fold(word) != fold(known[-1])):
            if len(known) < self.most:
                return column.add(word)
            self.overflowed = self.most > 0
        elif code and notes is not None and word != known[code - 1]:
            note = "in '%s', '%s' is read as '%s'" % (column.name, word, known[code - 1])
            if note not in notes and len(notes) < 50:
                notes.append(note)
        return code


@micropython.viper
def _find(
    entry: int, text: ptr8, spans: ptr16, span: int, span_step: int, values: ptr32,
    at: int, step: int, end: int, table: ptr32, spellings: ptr8, uses: ptr32,
) -> int:  # fmt: skip
    while at < end:
        start = spans[span]
        length = spans[span + 1] - start
        signature = 0
        bucket = 0
        if length:
            signature = length << 8 | text[start]
            length -= 1  # the signature covers the first byte
            bucket = (text[start + length] + length) & (_BUCKETS - 1)
        entry = table[bucket]
        while entry:
            if not table[entry] - signature:
                left = length
                while left and spellings[(table[entry + _PLACE] >> 8) + left] == text[start + left]:
                    left -= 1
                if not left:
                    break
            entry = table[entry + _NEXT]
        if not entry:
            table[_LACKING] = bucket
            table[_LACKING + 1] = signature
            break
        entry = table[entry + _PLACE] & 255
        values[at] = entry
        uses[entry] = uses[entry] + 1
        span += span_step
        at += step
    return at
