"""Impurity in integers: log2 differs in its last bit between a board and a PC.

With term(c) = c * log2(c), n rows have entropy (term(n) - sum of term(count)) / n. With term(c) = c * c,
the same difference over n * n is their Gini impurity. A node shifts its terms right until they fit 31 bits.
"""

from array import array

from ..viper import const, micropython, ptr16, words

_TABLE_SIZE = const(512)  # these terms need no shift

# 65535 * log2(1 + i / 64); between entries a straight line is off by under 0.00005.
_LOG2 = array("H", (
    0, 1466, 2909, 4331, 5732, 7112, 8473, 9814, 11136, 12440, 13727, 14996, 16248, 17484, 18704, 19908,
    21098, 22272, 23432, 24578, 25711, 26829, 27935, 29028, 30109, 31177, 32234, 33278, 34312, 35334, 36345,
    37345, 38336, 39315, 40285, 41245, 42195, 43136, 44067, 44990, 45903, 46808, 47704, 48592, 49472, 50343,
    51206, 52062, 52910, 53750, 54583, 55409, 56228, 57039, 57844, 58642, 59433, 60218, 60996, 61768, 62533,
    63293, 64046, 64793, 65535,
))  # fmt: skip

_tables = [words(1), words(1)]


@micropython.viper
def term(count: int, shift: int, gini: int) -> int:
    """Return a term >> shift, for a count under 2**20; an entropy term has 16 bits of fraction."""
    weight = count
    if count and not gini:
        top = 8 if count >> 8 else 0
        while count >> (top + 1):
            top += 1
        logs = ptr16(_LOG2)
        fraction = (count << (20 - top)) & 0xFFFFF
        below = logs[fraction >> 14]
        weight = (top << 16) + below + ((logs[(fraction >> 14) + 1] - below) * (fraction & 0x3FFF) >> 14)
    return (count * (weight >> 11) << (11 - shift)) + (count * (weight & 2047) >> shift)


def table(rows: int, gini: int) -> array:
    """Return the terms of small counts, as many as `rows` needs. They are kept for the next tree."""
    known = _tables[gini]
    size = min(_TABLE_SIZE, rows + 1)
    if len(known) < size:
        known = _tables[gini] = words(size)
        for count in range(size):
            known[count] = term(count, 0, gini)
    return known
