"""The cuts that `bins=` asks for: equal parts of a column's range."""

from array import array

from ..errors import DataError
from ..keys import INFINITY, ZERO, integers, nearest_short
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..columns import Column

_GUARD_BITS = const(24)


def equal_cuts(column: "Column", bins: int) -> array:
    """Return the greatest key of each bin: just under a short decimal, which opens the next bin."""
    if column.high == INFINITY or column.low == 2 * ZERO - INFINITY:
        raise DataError("equal bins need finite numbers", None, None, column.name)
    (low, high), exponent = integers(column.low, column.high)
    span = (high - low) << _GUARD_BITS
    cuts = array("I")
    for index in range(1, bins if span else 0):
        centre = (low << _GUARD_BITS) + span * index // bins
        key = nearest_short(centre, span // bins >> 10, exponent - _GUARD_BITS) - 1
        if column.low <= key < column.high and (not cuts or key > cuts[-1]):
            cuts.append(key)
    cuts.append(column.high)
    return cuts
