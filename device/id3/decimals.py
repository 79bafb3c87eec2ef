"""Turns decimal text into keys, with integers alone: float() differs between runtimes.

A key orders float32 values as unsigned integers: 2**31 plus or minus the bits of the magnitude. So
-0 is 0, and the key 0 is free to mean a missing value.
"""

from array import array

from .viper import const, micropython, ptr8, ptr16, ptr32, uint

RAW_FLOAT = const(1)  # this byte, then a float32's bits as eight hex digits, is that float exactly

_POINT = const(48)  # room for the zeros that lead the smallest float32
_DIGITS_END = const(168)  # a tie between two float32 values has at most 113 digits

# One-digit cells are the commonest, and skip the arithmetic.
_DIGIT_KEYS = array(
    "I", [top << 20 for top in (0x800, 0xBF8, 0xC00, 0xC04, 0xC08, 0xC0A, 0xC0C, 0xC0E, 0xC10, 0xC11)]
)


@micropython.viper
def parse(
    index: int, text: ptr8, spans: ptr16, span: int, span_step: int,
    keys: ptr32, at: int, step: int, end: int, digits: ptr8,
) -> int:  # fmt: skip
    """Set `keys[at:end:step]` from cells of `text`, rounding to nearest, ties to even.

    Stop at the first cell that is no number, and return its `at`; else return `end` or more.
    `index` is a parameter only so that viper gives it a register.
    """
    digit_keys = ptr32(_DIGIT_KEYS)
    while at < end:
        index = spans[span]
        stop = spans[span + 1]
        span += span_step
        byte = text[index]
        length = stop - index
        if not length - 1 and byte >= 48 and byte <= 57:
            keys[at] = digit_keys[byte - 48]
            at += step
            continue
        negative = 0
        bits = 0
        if length == 0 or (length == 1 and byte == 63):  # blank or ?
            keys[at] = 0
            at += step
            continue
        if byte | 32 == 110:  # NA or NaN, in any case
            if length < 2 or length > 3 or text[index + 1] | 32 != 97:
                return at
            if length == 3 and text[index + 2] | 32 != 110:
                return at
            keys[at] = 0
            at += step
            continue
        if byte == RAW_FLOAT and length == 9:
            for index in range(stop - 8, stop):
                bits = bits << 4 | (text[index] + (text[index] >> 6) * 9) & 15
                if index == stop - 8:
                    negative = bits >> 3
                    bits &= 7
        else:
            if byte == 45 or byte == 43:
                negative = int(byte == 45)
                index += 1
            # Gather the digits from the first that is not zero; `point` is where the fraction starts.
            last = _POINT
            point = _POINT
            fraction = 0
            found = 0
            sticky = 0  # set once anything but zeros has been dropped
            while index < stop:
                byte = text[index] - 48
                if byte >= 0 and byte <= 9:
                    found = 1
                    if byte or last > _POINT:
                        point += 1 - fraction
                        if last < _DIGITS_END:
                            digits[last] = byte
                            last += 1
                        else:
                            sticky |= byte
                    else:
                        point -= fraction
                elif byte == -2 and not fraction:  # the decimal point
                    fraction = 1
                else:
                    break
                index += 1
            if not found:
                return at
            if index < stop:
                if text[index] | 32 != 101:  # e or E
                    return at
                index += 1
                direction = 1
                if index < stop and (text[index] == 45 or text[index] == 43):
                    direction = 44 - text[index]
                    index += 1
                if index == stop:
                    return at
                power = 0
                while index < stop:
                    byte = text[index] - 48
                    if byte < 0 or byte > 9:
                        return at
                    if power < 100000:
                        power = power * 10 + byte
                    index += 1
                point += direction * power
            if last > _POINT and point > _POINT - 46:
                scale = 255  # infinity, unless the number proves smaller
                whole = 0
                if point < _POINT + 40:
                    # The value is (whole + fraction) * 2**(scale - 150). Bring `whole` to 25 bits.
                    scale = 150
                    while last < point:
                        digits[last] = 0
                        last += 1
                    first = _POINT
                    while first > point:
                        first -= 1
                        digits[first] = 0
                    while point - first > 9:
                        carry = 0
                        for index in range(first, point):
                            carry = carry * 10 + digits[index]
                            digits[index] = carry >> 3
                            carry &= 7
                        sticky |= carry
                        scale += 3
                        if not digits[first]:
                            first += 1
                    while first < point:
                        whole = whole * 10 + digits[first]
                        first += 1
                    while whole >> 25:
                        sticky |= whole & 1
                        whole >>= 1
                        scale += 1
                    while scale and not whole >> 24:
                        shift = 25
                        while whole >> (25 - shift):
                            shift -= 1
                        if shift > scale:
                            shift = scale
                        carry = 0
                        index = last
                        while index > point:
                            index -= 1
                            product = (digits[index] << shift) + carry
                            carry = product // 10
                            digits[index] = product - carry * 10
                        whole = (whole << shift) + carry
                        scale -= shift
                    while last > point:
                        last -= 1
                        sticky |= digits[last]
                if scale > 253:  # infinity
                    scale = 255
                    whole = 0
                bits = (scale << 23) + (whole >> 1)
                if whole & 1 and (sticky or whole & 2):
                    bits += 1
        keys[at] = (uint(1) << 31) - uint(bits) if negative else (uint(1) << 31) + uint(bits)
        at += step
    return at


def scratch() -> bytearray:
    """Return the `digits` that `parse` works in."""
    return bytearray(_DIGITS_END)


def key_of_text(text: bytes) -> "int | None":
    """Return the key of one trimmed cell: 0 if it is missing, None if it is no number."""
    if len(text) > 65535:
        return None
    key = array("I", (0,))
    parsed = parse(0, text + b" ", array("H", (0, len(text))), 0, 0, key, 0, 1, 1, scratch())
    return key[0] if parsed else None
