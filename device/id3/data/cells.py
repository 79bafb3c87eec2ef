"""Turns one column of a batch from spans of text into keys or codes, in place.

A span is a cell's length << 16 | its start. Each kernel stops at the first cell that needs Python.
"""

from ..viper import const, micropython, ptr8, ptr32, uint, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Iterator

# `Words.table` starts with the first entry of each bucket, and what the kernel found of a spelling it lacks.
_BUCKETS = const(16)
_LACKING = const(16)  # its bucket, then its signature
_ENTRIES = const(18)

# An entry starts with its signature, length << 8 | first byte.
_PLACE = const(1)  # start in `spellings` << 8 | code
_NEXT = const(2)
_USES = const(3)
_ENTRY = const(4)

_LIMB = const(0xFFFFFF)
_HALF = const(0x800000)
_SLACK = const(8192)  # more than rounding down at every step can lose of the lower limb

# Words for a missing number, as five bits a letter.
_NA = const(14 << 5 | 1)
_NAN = const(_NA << 5 | 14)
_NONE = const(14 << 15 | 15 << 10 | 14 << 5 | 5)


class Words:
    """The spellings of one column and their codes: a hash table with no object for a word."""

    def __init__(self) -> None:
        self.table = words(_ENTRIES)
        self.spellings = bytearray()

    def add(self, spelling: bytes, code: int) -> None:
        """Remember the spelling that `to_codes` stopped at."""
        table = self.table
        bucket = table[_LACKING]
        for word in (table[_LACKING + 1], len(self.spellings) << 8 | code, table[bucket], 1):
            table.append(word)
        table[bucket] = len(table) - _ENTRY
        self.spellings.extend(spelling)

    def entries(self) -> "Iterator[tuple[bytes, int, int]]":
        table = self.table
        for entry in range(_ENTRIES, len(table), _ENTRY):
            start, code = divmod(table[entry + _PLACE], 256)
            yield bytes(self.spellings[start : start + (table[entry] >> 8)]), code, table[entry + _USES]


@micropython.viper
def to_codes(
    entry: int, table: ptr32, text: ptr8, values: ptr32, at: int, step: int, end: int, spellings: ptr8
) -> int:
    # `entry` is a parameter only so that viper gives it a register.
    while at < end:
        entry = values[at]
        start = entry & 0xFFFF
        last = int(uint(entry) >> 16)
        signature = last << 8 | text[start]  # of a blank cell, what ends it
        bucket = signature & (_BUCKETS - 1)
        if last >> 1:
            bucket = (text[start + last - 1] + last) & (_BUCKETS - 1)
        entry = table[bucket]
        while entry:
            if not table[entry] - signature:
                if not last >> 1:
                    break
                left = last - 1
                while left and spellings[(table[entry + _PLACE] >> 8) + left] == text[start + left]:
                    left -= 1
                if not left:
                    break
            entry = table[entry + _NEXT]
        if not entry:
            table[_LACKING] = bucket
            table[_LACKING + 1] = signature
            break
        values[at] = table[entry + _PLACE] & 255
        entry += _USES
        table[entry] = table[entry] + 1
        at += step
    return at


@micropython.viper
def to_keys(at: int, text: ptr8, values: ptr32, step: int, end: int, required: int) -> int:
    """Round decimals to the nearest float32, working to 48 bits in the limbs `high` and `low`.

    That decides all but the nearest ties. Those, the ends of the range and words are left to `keys.py`,
    and so is a missing value if one is `required`.
    """
    while at < end:
        index = values[at] & 0xFFFF
        stop = index + int(uint(values[at]) >> 16)
        first = text[index] if stop - index else 63
        high = 0
        low = 0
        if first > 57:
            while index < stop and low >> 15 == 0 and text[index] >> 6 == 1 and text[index] & 31:
                low = low << 5 | text[index] & 31
                index += 1
            if first == 63 and stop - index < 2:  # blank or ?
                low = _NA
                index = stop
            if required or index < stop or (low != _NA and low != _NAN and low != _NONE):
                break
            values[at] = 0
            at += step
            continue
        if stop - index == 1 and first > 47:  # one digit, as many cells are
            if first > 48:
                while (first - 48) >> (low + 1):
                    low += 1
                high = (126 + low << 23) + (first - 48 << 23 - low)
            values[at] = (uint(1) << 31) + uint(high)
            at += step
            continue
        if first == 45 or first == 43:
            index += 1
        digits = 0
        fraction = 0
        power = 0
        slack = 0
        while index < stop:
            digit = text[index] - 48
            if digit >= 0 and digit <= 9:
                digits = 1
                power -= fraction
                if high >> 20:
                    power += 1
                    slack = _SLACK
                else:
                    low = low * 10 + digit
                    high = high * 10 + (low >> 24)
                    low &= _LIMB
            elif digit == -2 and not fraction:
                fraction = 1
            else:
                break
            index += 1
        if digits and index + 1 < stop and text[index] | 32 == 101:  # e or E
            index += 1
            sign = 1
            if index + 1 < stop and (text[index] == 45 or text[index] == 43):
                sign = 44 - text[index]
                index += 1
            digit = 0
            while index < stop and digit < 100 and text[index] >= 48 and text[index] <= 57:
                digit = digit * 10 + text[index] - 48
                index += 1
            power += sign * digit
        if index < stop or not digits or power > 40 or power < -60:
            break
        if high | low:
            # The value is (high + low / 2**24) * 5**power * 2**(scale - 149).
            scale = 149 + 24 + power
            if not high:
                shift = 0 if low >> 16 else 8 if low >> 8 else 16
                if not low >> (20 - shift):
                    shift += 4
                high = low << shift
                low = 0
                scale -= 24 + shift
            while True:
                while not high >> 19:
                    high = high << 5 | low >> 19
                    low = low << 5 & _LIMB
                    scale -= 5
                while not high >> 23:
                    high = high << 1 | low >> 23
                    low = low << 1 & _LIMB
                    scale -= 1
                while high >> 24:
                    low = (high & 1) << 23 | low >> 1
                    high >>= 1
                    scale += 1
                if not power:
                    break
                slack = _SLACK
                if power > 0:
                    low *= 5
                    high = high * 5 + (low >> 24)
                    low &= _LIMB
                    power -= 1
                else:
                    divisor = 125 if power < -2 else 25 if power < -1 else 5
                    quotient = high // divisor
                    low = ((high - quotient * divisor) << 24 | low) // divisor
                    high = quotient
                    power = power + 3 if power < -2 else 0
            if scale < 0 or scale > 252 or (slack and low <= _HALF and low > _HALF - slack):
                break
            high += (scale << 23) + int(low + (high & 1) > _HALF)
        values[at] = (uint(1) << 31) - uint(high) if first == 45 else (uint(1) << 31) + uint(high)
        at += step
    return at
