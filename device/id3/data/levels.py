"""Spreads a label that is a number evenly over the two bytes that end each row of its table."""

from array import array

from ..base.errors import DataError
from ..base.keys import ZERO, integers, text_of
from ..viper import const, micropython, ptr32, uint

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

_ENOUGH_VALUES = const(10)
_FEW_LEVELS = const(256)
_TOO_FEW_LEVELS = const(16)


def set_range(table: "Any", survey: "Any") -> None:
    """Take the label's least and greatest keys, unless one is so far out that the rest would be merged."""
    ends = table.label_low, table.label_high = survey.extent()
    keys = survey.cuts(ends[0])[0]
    if len(keys) < _ENOUGH_VALUES:
        return
    low, first, last, high = integers(ends[0], keys[1], keys[-2], ends[1])[0]
    levels = ((last - first) << 16) // (high - low) + 1
    if levels < _FEW_LEVELS:
        cause = "the label %s is so far out that the others share %d of 65536 levels" % (
            text_of(ends[high - last > first - low]),
            levels,
        )
        cause += "; write ? if it means missing, or else learn their logarithm"
        if levels < _TOO_FEW_LEVELS:
            raise DataError(cause, table.source.path, None, table.label_name)
        table.notes.append(cause)


def to_levels(values: array, end: int, width: int, low: int, high: int) -> None:
    """Replace the labels, keys from `low` to `high`, by whole numbers from 0 to 65535."""
    ends, scale = array("I", (low, high)), max(abs(low - ZERO), abs(high - ZERO)) >> 23 or 1
    _to_fixed(0, ends, 1, 2, scale)
    _to_fixed(width - 1, values, width, end, scale)
    _spread(width - 1, values, width, end, ends[0], ends[1] - ends[0] or 1)


@micropython.viper
def _to_fixed(at: int, values: ptr32, step: int, end: int, scale: int):
    """Replace keys, none with an exponent above `scale`, by 2**29 plus their values in fixed point."""
    while at < end:
        key = uint(values[at])
        size = int(key ^ uint(1) << 31 if key >> 31 else (uint(1) << 31) - key)
        shift = scale - (size >> 23 if size >> 23 else 1)
        size = (size & 0x7FFFFF | 0x800000 if size >> 23 else size) << 5
        size = size >> shift if shift < 29 else 0
        values[at] = (1 << 29) + size if key >> 31 else (1 << 29) - size
        at += step


@micropython.viper
def _spread(at: int, values: ptr32, step: int, end: int, low: int, span: int):
    shift = 0
    while span >> 22:
        span >>= 1
        shift += 1
    while at < end:
        part = ((values[at] - low) >> shift) * 255  # 65535 is 255 * 257: two steps keep within 31 bits
        whole = part // span
        values[at] = whole * 257 + ((part - whole * span) * 257 + (span >> 1)) // span
        at += step
