"""Where bins lie among a column's raw values: the gaps between them, and the thresholds that part them."""

from array import array

from ..viper import const, micropython, ptr8, ptr32, uint, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Steps
    from ..data.table import Table
    from ..tree import Tree

_THRESHOLD = const(1)
_RANGES = const(2)
_STEP = const(4 * 256)  # words of nodes
_ZERO = const(1 << 28)  # see `_to_integers`


def restate(tree: "Tree", table: "Table", short_decimals: bool) -> "Steps":
    """A threshold comes as `above << 8 | below`, the bins either side, and is put midway between them.

    People read a single tree, so there `short_decimals` moves it to a round number near the middle.
    """
    nodes, end, pair = tree.nodes, len(tree.nodes), words(2)
    for start in range(0, end, _STEP):
        at, stop = start - 4, min(end, start + _STEP)
        while (
            at := _write_middles(nodes, at + 4, stop, table.highs, table.lows, pair, short_decimals)
        ) < stop:
            column = nodes[at] >> 16
            highs = table.highs[column]
            if nodes[at] & 7 == _RANGES:
                nodes[at + 2] = len(tree.extras)
                tree.extras.append(len(highs))
                tree.extras.extend(highs[:-1])
            else:
                from ..base.keys import between

                nodes[at + 2] = between(highs[pair[0]], table.lows[column][pair[1]])
            yield
        yield


def places_of(table: "Table", columns: "Any") -> bytearray:
    """Return how far along its column's range each bin lies, from 0 to 255.

    First come two bytes for each column: where its bins start, in eights, or 0 if it has none.
    """
    starts, end = [], 2 * len(table.columns)
    for column in columns:
        if table.lows[column] is not None:
            starts.append((column, (end + 7) >> 3))
            end = (starts[-1][1] << 3) + table.sizes[column]
    places = bytearray(end)
    for column, start in starts:
        places[2 * column], places[2 * column + 1] = start & 255, start >> 8
        values = array("I", bytearray(table.highs[column]))  # a copy of its bytes
        _place(places, (start << 3) + 1, values, len(values))
    return places


@micropython.viper
def _place(places: ptr8, at: int, values: ptr32, count: int):
    if count < 2 or not values[0]:
        return
    for index in range(1, count):
        if not values[index]:  # an empty bin
            values[index] = values[index - 1]
    _to_integers(values, count)
    span = values[count - 1] - values[0]
    shift = 0
    while span >> (15 + shift):
        shift += 1
    while span and count:
        count -= 1
        places[at + count] = (values[count] - values[0] >> shift) * 255 // (span >> shift)


@micropython.viper
def _write_middles(
    nodes: ptr32, at: int, end: int, every_high, every_low, pair: ptr32, only_whole: int
) -> int:  # type: ignore[no-untyped-def]
    """Restate thresholds up to the first test that needs more, and return it; `pair` then has its bins."""
    while at < end:
        kind = nodes[at] & 7
        if kind == _RANGES:
            break
        if kind == _THRESHOLD and nodes[at + 2] & 255:
            below = (nodes[at + 2] & 255) - 1
            above = (nodes[at + 2] >> 8) - 1
            nodes[at + 2] = ptr32(every_high[nodes[at] >> 16])[below]
            lows = every_low[nodes[at] >> 16]
            if lows:  # equal bins have none, and touch
                pair[0] = nodes[at + 2]
                pair[1] = ptr32(lows)[above]
                if int(_write_middle(nodes, at + 2, pair)) < only_whole:
                    pair[0] = below
                    pair[1] = above
                    break
        elif kind == _THRESHOLD:  # asks whether the value is missing
            nodes[at + 2] = 0
        at += 4
    return at


@micropython.viper
def _write_middle(target: ptr32, at: int, pair: ptr32) -> int:
    """Write the key midway between two. Return whether both are counts or readings: whole, under 2**22."""
    low = uint(pair[0])
    high = uint(pair[1])
    scale = int(_to_integers(pair, 2))
    fraction = (1 << (154 - scale)) - 1 if scale > 126 and scale < 149 else -1
    whole = int(low >> 31) & int((pair[0] | pair[1]) & fraction == 0)
    total = pair[0] + pair[1] - 2 * _ZERO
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
def _to_integers(keys: ptr32, count: int) -> int:
    """Replace rising keys by their values plus _ZERO, scaled so that the largest has 28 bits.

    Return the float32 exponent of that one.
    """
    zero = uint(1) << 31
    key = uint(keys[0])
    scale = int((zero - key) >> 23) if key < zero else 0
    key = uint(keys[count - 1])
    if key > zero and int((key - zero) >> 23) > scale:
        scale = int((key - zero) >> 23)
    while count:
        count -= 1
        key = uint(keys[count])
        size = int(key - zero) if key >> 31 else int(zero - key)
        drop = scale - (size >> 23)
        size = (size & 0x7FFFFF | 0x800000) << 4 >> drop if size and drop < 28 and drop >= 0 else 0
        keys[count] = _ZERO + size if key >> 31 else _ZERO - size
    return scale
