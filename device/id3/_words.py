"""Turns the words of one column into codes. Only a spelling not met before leaves the kernel."""

from array import array

from ._numbers import key_of_text
from ._viper import const, micropython, ptr8, ptr16, ptr32, words
from .errors import DataError
from .tree import fold

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ._scan import Scanner
    from .tree import Column

UNSEEN = const(255)

_BUCKETS = const(16)
_LAST_BUCKET = const(16)  # where the kernel leaves the bucket of a spelling it lacks
_ENTRIES = const(17)
_MOST_SPELLINGS = const(1024)

# An entry is three words.
_NEXT = const(0)
_START = const(1)
_SHAPE = const(2)  # length << 8 | code


class Words:
    """Codes for `column`, which gains categories until it has `most`; then it has `overflowed`."""

    overflowed = False
    first_word: "tuple[int, str] | None" = None  # the line and text that made a column one of words

    def __init__(self, column: "Column", most: int, notes: "list[str] | None" = None) -> None:
        self.column = column
        self.most = most
        self.notes = notes
        self.table = words(_ENTRIES)
        self.spellings = bytearray()
        self.uses = words(len(column.categories) + 1)  # cells by code

    def encode(self, scanner: "Scanner", field: int, values: array, at: int, step: int, end: int) -> None:
        """Set `values[at:end:step]` to the codes of one field of the scanned rows."""
        width = len(scanner.names)
        while not self.overflowed:
            at = self._find(
                scanner.text,
                scanner.spans,
                2 * (at // step * width + field),
                2 * width,
                values,
                at,
                step,
                end,
            )
            if at >= end:
                return
            spelling = scanner.cell(at // step * width + field)
            code = self._code(scanner.decode(spelling, scanner.lines[at // step]).strip())
            if code == len(self.uses) <= len(self.column.categories):
                self.uses.append(0)
            if code < len(self.uses) and len(self.table) < _ENTRIES + 3 * _MOST_SPELLINGS:
                table, bucket = self.table, self.table[_LAST_BUCKET]
                table.extend(array("I", (table[bucket], len(self.spellings), len(spelling) << 8 | code)))
                table[bucket] = len(table) - 3
                self.spellings.extend(spelling)
            else:
                values[at] = code
                at += step
                if code < len(self.uses):
                    self.uses[code] += 1

    def recount(self) -> array:
        """Return `uses`, and count afresh, adding no more categories."""
        uses, self.uses, self.most = self.uses, words(len(self.uses)), 0
        return uses

    def _code(self, word: str) -> int:
        column = self.column
        code = column.code(word)
        # The label column can have a real category 255.
        if code == UNSEEN and (len(column.categories) < UNSEEN or fold(word) != fold(column.categories[-1])):
            if len(column.categories) < self.most:
                return column.add(word)
            self.overflowed = self.most > 0
        elif code and self.notes is not None and word != column.categories[code - 1]:
            note = "in '%s', '%s' is read as '%s'" % (column.name, word, column.categories[code - 1])
            if note not in self.notes and len(self.notes) < 50:
                self.notes.append(note)
        return code

    @micropython.viper
    def _find(
        self, text: ptr8, spans: ptr16, span: int, span_step: int, values: ptr32, at: int, step: int, end: int
    ) -> int:
        table = ptr32(self.table)
        spellings = ptr8(self.spellings)
        uses = ptr32(self.uses)
        while at < end:
            start = spans[span]
            length = spans[span + 1] - start
            bucket = 0
            shape = 0
            if length:
                bucket = (text[start + (length >> 1)] * 2 + text[start + length - 1] + length) & (
                    _BUCKETS - 1
                )
            entry = table[bucket]
            while entry:
                shape = table[entry + _SHAPE]
                if shape >> 8 == length:
                    known = table[entry + _START]
                    left = length
                    while left and spellings[known + left - 1] == text[start + left - 1]:
                        left -= 1
                    if not left:
                        break
                entry = table[entry + _NEXT]
            if not entry:
                table[_LAST_BUCKET] = bucket
                break
            values[at] = shape & 255
            uses[shape & 255] += 1
            span += span_step
            at += step
        return at


def check_for_numbers(found: Words, path: "str | None") -> None:
    """Refuse a column that looks like numbers spoiled by a few words, rather than guess."""
    column = found.column
    numbers = others = commas = known_cells = word_cells = 0
    for code, category in enumerate(column.categories):
        known_cells += found.uses[code + 1]
        if category[0] in "0123456789+-.,\1" and key_of_text(category.replace(",", ".").encode()):
            numbers += 1
            commas += "," in category
        elif category.upper() not in ("NA", "NAN"):
            others += 1
            word_cells += found.uses[code + 1]
    if found.first_word and numbers > others and (word_cells * 10 <= known_cells or numbers >= 8 * others):
        line, word = found.first_word
        if commas:
            cause = "'%s' has a comma; write numbers with a decimal point and no thousands separator" % word
        else:
            cause = (
                "'%s' is not a number, unlike most of the column; correct it, or write ? for missing" % word
            )
        raise DataError(cause + " (or name the column in categorical=)", path, line, column.name)
