"""Writes a row of plain numbers as `_spool` would, without making an object for each cell."""

import struct

from ..viper import const, micropython, ptr8, ptr32, uint, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

_RAW_FLOAT = const(1)  # see _numbers
_MOST_MISSES = const(8)
_NOT_PLAIN = (TypeError, ValueError, LookupError, OverflowError, getattr(struct, "error", TypeError))


class NumberLines:
    """For rows of `width` numbers and then a label, which `spell_label` turns into a cell."""

    def __init__(self, width: int, spell_label: "Callable[[Any], str]") -> None:
        self.width = width
        self.spell_label = spell_label
        self.layout = "<%df" % width
        self.bits = words(width)
        self.text = bytearray(10 * width)
        self.ends: dict[Any, Any] = {}  # label: (its type, the end of its lines)
        self.misses = 0  # in a row: a table with words soon stops paying for the attempt

    def line(self, row: "Any") -> "Any":
        """Return the line, or None for a row that needs more care."""
        if self.misses > _MOST_MISSES:
            return None
        self.misses += 1
        try:
            values, label = row[:-1], row[-1]
            if len(values) != self.width:
                return None
            struct.pack_into(self.layout, self.bits, 0, *values)
            end = self.ends.get(label)
            if not end or end[0] is not type(label):
                end = type(label), (self.spell_label(label) + "\r").encode()
                if len(self.ends) < 255:
                    self.ends[label] = end
        except _NOT_PLAIN:
            return None
        length = _spell(self.bits, self.width, self.text)
        if not length:
            return None
        self.misses = 0
        return self.text[:length] + end[1]


@micropython.viper
def _spell(floats: ptr32, count: int, text: ptr8) -> int:
    """Write each float and a comma, and return the length; or 0 if one is NaN, or too large to be exact."""
    at = 0
    for index in range(count):
        bits = uint(floats[index])
        scale = int(bits >> 23) & 255
        fraction = int(bits & 0x7FFFFF)
        if scale > 150:
            return 0
        whole = (fraction | 0x800000) >> (150 - scale) if scale > 126 else 0
        if not scale | fraction or (whole and whole << (150 - scale) == fraction | 0x800000):
            if whole and bits >> 31:
                text[at] = 45
                at += 1
            power = 10
            while power <= whole:
                power *= 10
                at += 1
            digit = at
            at += 1
            text[digit] = 48
            while whole:
                tens = whole // 10
                text[digit] = 48 + whole - 10 * tens
                whole = tens
                digit -= 1
        else:
            text[at] = _RAW_FLOAT
            for place in range(8):
                digit = int(bits >> (28 - 4 * place)) & 15
                text[at + 1 + place] = digit + (48 if digit < 10 else 87)
            at += 9
        text[at] = 44
        at += 1
    return at
