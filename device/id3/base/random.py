"""Seeded random numbers that are the same on every runtime, and allocate nothing on a board."""

from array import array

from ..viper import const, micropython, ptr32
from .errors import refuse

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

_MASK = const((1 << 30) - 1)


class Random:
    """A small chaotic generator with a counter, after sfc32, on 30-bit words so that no sum overflows."""

    def __init__(self, seed: int, stream: int = 0) -> None:
        if not isinstance(seed, int):
            refuse("seed", "a whole number", seed)
        self.state = array("I", (seed & _MASK, seed >> 30 & _MASK, stream & _MASK, 1))
        for _ in range(15):  # lets neighbouring seeds drift apart
            self.below(1)

    def below(self, limit: int) -> int:
        """Return a number from 0 to `limit` - 1. `limit` is at least 1."""
        return draw(self.state, limit)

    def fork(self) -> array:
        """Return the state of a new generator, for `draw`."""
        return Random(self.below(_MASK)).state

    def shuffle(self, items: "Any") -> None:
        for last in range(len(items) - 1, 0, -1):
            other = self.below(last + 1)
            items[last], items[other] = items[other], items[last]


@micropython.viper
def draw(state: ptr32, limit: int) -> int:
    """`Random.below`, for kernels."""
    b = state[1]
    c = state[2]
    drawn = (((state[0] + b) & _MASK) + state[3]) & _MASK
    state[0] = b ^ b >> 9
    state[1] = (c + ((c & _MASK >> 3) << 3)) & _MASK
    state[2] = (((c & 1023) << 20 | c >> 10) + drawn) & _MASK
    state[3] = (state[3] + 1) & _MASK
    return drawn % limit if limit > 1 else 0
