"""Where bins lie among a column's raw values: the gaps between them, and the thresholds that part them."""

from array import array

from ..viper import const, micropython, ptr16, ptr32, uint

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..steps import Steps
    from ..tree import Tree

_THRESHOLD = const(1)
_RANGES = const(2)


def restate(tree: "Tree", table: "Table", short_decimals: bool) -> "Steps":
    """A threshold comes as `above << 8 | below`, the bins either side, and is put midway between them.

    People read a single tree, so there `short_decimals` moves it to a round number near the middle.
    """
    nodes, every_high, every_low = tree.nodes, table.highs, table.lows
    at = _next_on_numbers(nodes, 0, len(nodes))
    while at < len(nodes):
        column, below, above = nodes[at] >> 16, nodes[at + 2] & 255, nodes[at + 2] >> 8
        highs, lows = every_high[column], every_low[column]
        if nodes[at] & 7 == _RANGES:
            nodes[at + 2] = len(tree.extras)
            tree.extras.append(len(highs))
            tree.extras.extend(highs[:-1])
        elif not below or lows is None:  # asks whether the value is missing, or the bins touch
            nodes[at + 2] = below and highs[below - 1]
        elif not _write_middle(nodes, at + 2, highs, below - 1, lows, above - 1) and short_decimals:
            from ..keys import between

            nodes[at + 2] = between(highs[below - 1], lows[above - 1])
            yield
        if not at & 255:
            yield
        at = _next_on_numbers(nodes, at + 4, len(nodes))


def places_of(table: "Table", columns: "Any") -> array:
    """Return how far along its column's range each bin lies, in 32,768ths.

    `places[column]` is where a column's bins start, in eights so as to fit 16 bits; 0 if it has none.
    """
    starts, end = [], len(table.columns)
    for column in columns:
        if table.lows[column] is not None:
            starts.append((column, (end + 7) >> 3))
            end = (starts[-1][1] << 3) + table.sizes[column]
    places = array("H", bytes(2 * end))
    for column, start in starts:
        places[column] = start
        _place(places, (start << 3) + 1, table.lows[column], table.highs[column], table.sizes[column] - 1)
    return places


@micropython.viper
def _place(places: ptr16, at: int, lows: ptr32, highs: ptr32, count: int):
    if count < 2:
        return
    scale = int(_exponent(uint(lows[0]), uint(highs[count - 1])))
    least = int(_scaled(uint(lows[0]), scale))
    span = int(_scaled(uint(highs[count - 1]), scale)) - least
    shift = 0
    while span >> (15 + shift):
        shift += 1
    for index in range(count if span else 0):
        if highs[index]:
            places[at + index] = (int(_scaled(uint(highs[index]), scale)) - least >> shift << 15) // (
                span >> shift
            )


@micropython.viper
def _next_on_numbers(nodes: ptr32, at: int, end: int) -> int:
    while at < end and nodes[at] & 7 != _THRESHOLD and nodes[at] & 7 != _RANGES:
        at += 4
    return at


@micropython.viper
def _write_middle(target: ptr32, at: int, highs: ptr32, below: int, lows: ptr32, above: int) -> int:
    """Write the key midway between two. Return whether both are counts or readings: whole, under 2**22."""
    low = uint(highs[below])
    high = uint(lows[above])
    scale = int(_exponent(low, high))
    total = int(_scaled(low, scale)) + int(_scaled(high, scale))
    fraction = (1 << (154 - scale)) - 1 if scale > 126 and scale < 149 else -1
    whole = int(low >> 31) & int((int(_scaled(low, scale)) | total) & fraction == 0)
    size = total if total > 0 else 0 - total
    while size >> 24:
        size >>= 1
        scale += 1
    while size and not size >> 23:
        size <<= 1
        scale -= 1
    key = uint(1) << 31
    if size and scale > 5:
        size += (scale - 6) << 23
        key = key + uint(size) if total > 0 else key - uint(size)
    target[at] = key if key > low and key < high else low
    return whole


@micropython.viper
def _exponent(low: uint, high: uint) -> int:
    """Return the larger of two keys' float32 exponents. `low` is the lesser key."""
    zero = uint(1) << 31
    negative = int((zero - low) >> 23) if low < zero else 0
    positive = int((high - zero) >> 23) if high > zero else 0
    return negative if negative > positive else positive


@micropython.viper
def _scaled(key: uint, scale: int) -> int:
    """Return a key's value as a signed integer, in which a number whose exponent is `scale` has 28 bits."""
    zero = uint(1) << 31
    size = int(key - zero) if key >> 31 else int(zero - key)
    if not size or scale - (size >> 23) > 27:
        return 0
    size = (size & 0x7FFFFF | 0x800000) << 4 >> (scale - (size >> 23))
    return size if key >> 31 else 0 - size
