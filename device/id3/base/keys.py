"""Keys to and from floats and decimals, in exact integer arithmetic: float() differs between runtimes.

A key orders float32 values as unsigned integers: 2**31 plus or minus the bits of the magnitude. So
-0 is 0, and the key 0 is free to mean a missing value.
"""

import struct

ZERO = 1 << 31
INFINITY = ZERO + (255 << 23)

_DECIDING_DIGITS = 120  # a tie between two float32 values has at most 113


def key_of_text(text: bytes) -> "int | None":
    """Return the key of one trimmed cell: 0 if it is missing, None if it is no number."""
    sign, text = _signed(text.lower())
    if text in (b"na", b"nan", b"none", b"null") or (not sign and text in (b"", b"?")):
        return 0
    if text in (b"inf", b"infinity"):
        return 2 * ZERO - INFINITY if sign < 0 else INFINITY
    parts = text.split(b"e", 1) + [b"0"]
    pieces = parts[0].split(b".", 1) + [b""]
    digits = pieces[0] + pieces[1]
    direction, exponent = _signed(parts[1])
    if not (digits.isdigit() and exponent.isdigit()):
        return None
    power = (direction or 1) * int(exponent.lstrip(b"0")[:7] or b"0") - len(pieces[1])
    digits = digits.lstrip(b"0")
    if len(digits) > _DECIDING_DIGITS:
        power += len(digits) - _DECIDING_DIGITS - 1
        digits = digits[:_DECIDING_DIGITS] + (b"1" if digits[_DECIDING_DIGITS:].strip(b"0") else b"0")
    return _key_of_decimal((sign or 1) * int(digits or b"0"), max(-200, min(power, 40)))


def key_of(number: float) -> int:
    """Return the key of the float32 nearest to `number`; NaN gives 0, the missing key."""
    if number != number:
        return 0
    try:
        size = struct.unpack("<I", struct.pack("<f", abs(float(number))))[0]
    except OverflowError:
        size = INFINITY - ZERO
    return ZERO - size if number < 0 else ZERO + size


def float_of(key: int) -> float:
    """Return the value of a key other than 0."""
    return struct.unpack("<f", struct.pack("<I", key - ZERO if key >= ZERO else 2 * ZERO - key))[0]


def text_of(key: int) -> str:
    """Return the shortest decimal that reads back as `key`."""
    size = abs(key - ZERO)
    sign = "-" if key < ZERO else ""
    if size >= INFINITY - ZERO:
        return sign + "inf"
    if not size:
        return "0"
    mantissa, exponent = _parts(ZERO + size)
    # Just under half the step to the next float; below a power of two the step is half as long.
    radius = (1 << (18 if mantissa == 1 << 23 else 19)) - 1
    number, power = _shortest(mantissa << 20, radius, exponent - 20)
    digits = str(number).rstrip("0")
    point = len(str(number)) + power
    if not -5 < point < 13:
        return "%s%s%s%se%d" % (sign, digits[0], "." if digits[1:] else "", digits[1:], point - 1)
    if point >= len(digits):
        return sign + digits + "0" * (point - len(digits))
    return sign + (digits[:point] + "." + digits[point:] if point > 0 else "0." + "0" * -point + digits)


def between(below: int, above: int) -> int:
    """Return a threshold that parts two keys: the shortest decimal in the middle quarter of their gap."""
    (low, high), exponent = integers(below, above)
    key = nearest_short(4 * (low + high), high - low, exponent - 3)
    return key if below <= key < above else below


def integers(*keys: int) -> "tuple[list[int], int]":
    """Return the keys' exact values as integers, and the power of two that scales them all."""
    parts = [_parts(key) for key in keys]
    least = min([exponent for mantissa, exponent in parts if mantissa] or [0])
    return [mantissa and mantissa << exponent - least for mantissa, exponent in parts], least


def nearest_short(centre: int, radius: int, exponent: int) -> int:
    """Return the key of the shortest decimal within (centre +- radius) * 2**exponent."""
    return _key_of_decimal(*_shortest(centre, radius, exponent))


def _signed(text: bytes) -> "tuple[int, bytes]":
    return (44 - text[0], text[1:]) if text[:1] in (b"+", b"-") else (0, text)


def _key_of_decimal(number: int, power: int) -> int:
    """Return the key nearest to number * 10**power; a tie goes to the even one."""
    if not number:
        return ZERO
    top, bottom = abs(number) * 10 ** max(power, 0), 10 ** max(-power, 0)
    # The quotient gets 25 bits or a few more, unless it is subnormal. A board's int has no bit_length.
    exponent = max(-150, 4 * (len(hex(top)) - len(hex(bottom))) - 28)
    size, rest = divmod(top << max(-exponent, 0), bottom << max(exponent, 0))
    while size >> 25:
        rest |= size & 1
        size >>= 1
        exponent += 1
    size = ((exponent + 150) << 23) + (size >> 1) + (size & 1 if rest or size & 2 else 0)
    size = min(size, INFINITY - ZERO)
    return ZERO - size if number < 0 else ZERO + size


def _parts(key: int) -> "tuple[int, int]":
    size = abs(key - ZERO)
    exponent = size >> 23
    mantissa = size & 0x7FFFFF | (0x800000 if exponent else 0)
    return -mantissa if key < ZERO else mantissa, (exponent or 1) - 150


def _shortest(centre: int, radius: int, exponent: int) -> "tuple[int, int]":
    unit = 1
    if exponent > 0:
        centre <<= exponent
        radius <<= exponent
    else:
        unit <<= -exponent
    power = 0
    while unit <= 2 * radius:
        unit *= 10
        power += 1
    while True:
        number = (2 * centre + unit) // (2 * unit)
        if abs(number * unit - centre) <= radius:
            return number, power
        centre *= 10
        radius *= 10
        power -= 1
