"""Turns the words of one column into codes. Only a spelling not met before leaves the kernel."""

from ..untidy import fold
from ..viper import const, micropython, ptr8, ptr16, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array
    from typing import Any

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
    """Codes from 1 for `categories`, which grow until there are `most`; then the column has `overflowed`."""

    overflowed = False
    has_digits = False  # might any category be a number?
    merged: "Any" = ()  # (spelling, the category it was read as)

    def __init__(self, categories: "Any", most: int) -> None:
        self.categories = list(categories)
        self.most = most
        self.codes: dict[str, int] = {}
        for index, category in enumerate(categories):
            self.codes[fold(category)] = index + 1
        self.table = words(_ENTRIES)
        self.spellings = bytearray()
        self.uses = words(len(categories) + 1)  # cells by code

    def learn(self, spelling: bytes, word: str) -> int:
        """Return the code of the spelling that `find` stopped at, and remember it if there is room."""
        categories, table, folded = self.categories, self.table, fold(word)
        code = 0 if folded in "?" else self.codes.get(folded)
        if code is None:
            if len(categories) >= self.most:
                self.overflowed = self.most > 0
                return _UNSEEN
            categories.append(word)
            code = self.codes[folded] = len(categories)
            self.uses.append(0)
            if spelling[0] < 58:
                self.has_digits = True
        elif code and word != categories[code - 1] and len(self.merged) < 8:
            self.merged += ((word, categories[code - 1]),)
        self.uses[code] += 1
        if len(table) < _MOST_WORDS and len(self.spellings) < _MOST_TEXT:
            bucket = table[_LACKING]
            table.append(table[_LACKING + 1])
            table.append(len(self.spellings) << 8 | code)
            table.append(table[bucket])
            table[bucket] = len(table) - 3
            self.spellings.extend(spelling)
        return code

    def recount(self) -> "array":
        """Return `uses`, and count afresh, adding no more categories."""
        uses, self.uses, self.most = self.uses, words(len(self.uses)), 0
        return uses


@micropython.viper
def find(
    entry: int, text: ptr8, spans: ptr16, span: int, span_step: int, values: ptr32,
    at: int, step: int, end: int, table: ptr32, spellings: ptr8, uses: ptr32,
) -> int:  # fmt: skip
    """Set `values[at:end:step]` to codes, from a `Words`' arrays. Stop at a new spelling; return its `at`."""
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
