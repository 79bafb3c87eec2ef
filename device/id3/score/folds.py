"""Seeded choices of training rows, as bit masks: row i is bit i & 7 of byte i >> 3."""

from ..random import Random
from ..viper import const, micropython, ptr8

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

_STREAM = const(0x5B117)  # keeps these draws apart from a learner's under the same seed
_PARTS = const(10_000)


def folds(rows: int, count: int, seed: int) -> "Iterator[bytearray]":
    """Yield `count` masks, which between them leave out each row once."""
    if not isinstance(count, int) or not 2 <= count <= rows:
        raise ValueError("folds must be from 2 to the number of rows, %d, not %r" % (rows, count))
    random, tested = Random(seed, _STREAM), bytearray(rows + 7 >> 3)
    for fold in range(count):
        mask = bytearray(len(tested))
        _draw(random, rows, (rows + count - 1 - fold) // count, tested, mask)
        invert(mask, len(mask))
        yield mask


def samples(rows: int, size: int, repeats: int, seed: int) -> "Iterator[bytearray]":
    """Yield `repeats` masks of `size` rows each."""
    if not isinstance(repeats, int) or repeats < 1:
        raise ValueError("repeats must be a whole number from 1 up, not %r" % (repeats,))
    random = Random(seed, _STREAM)
    for _ in range(repeats):
        mask = bytearray(rows + 7 >> 3)
        _draw(random, rows, min(size, rows - size), mask, mask)  # the smaller side takes fewer draws
        if size > rows - size:
            invert(mask, len(mask))
        yield mask


def training_rows(rows: int, size: "Any") -> int:
    """Return the rows that a count or a fraction means."""
    if isinstance(size, float) and 0 < size < 1:
        # Four decimals survive a board's 32-bit floats, so every runtime gets the same count.
        size = (rows * round(size * _PARTS) + _PARTS // 2) // _PARTS
    if not isinstance(size, int) or not 0 < size < rows:
        raise ValueError("%r training rows of %d leave nothing to train or to test on" % (size, rows))
    return size


def members(mask: bytearray, rows: int) -> "Iterator[int]":
    return (row for row in range(rows) if mask[row >> 3] >> (row & 7) & 1)


@micropython.viper
def invert(mask: ptr8, size: int):
    for at in range(size):
        mask[at] = mask[at] ^ 255


def _draw(random: Random, rows: int, count: int, taken: bytearray, mask: bytearray) -> None:
    """Mark in both masks `count` rows that are not yet `taken`."""
    below = random.below
    while count:
        row = below(rows)
        at, bit = row >> 3, 1 << (row & 7)
        if not taken[at] & bit:
            taken[at] |= bit
            mask[at] |= bit
            count -= 1
