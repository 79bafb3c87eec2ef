"""What only tests on a group of categories need."""

from ..viper import const, micropython, ptr8, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array


@micropython.viper
def sort_by_share(
    visit: ptr8, filled: int, histogram: ptr32, start: int, classes: int, stride: int, majority: int
):
    """Order `visit` by the majority class's share: for two classes, the best group is then a prefix."""
    buffer = words(filled)  # named, so that the collector sees it
    ranks = ptr32(buffer)
    for at in range(filled):
        slot = start + visit[at]
        size = 0
        for label in range(classes):
            size += histogram[slot + label * stride]
        rank = (histogram[slot + majority * stride] << 10) // size << 8 | visit[at]
        place = at
        while place and ranks[place - 1] > rank:
            ranks[place] = ranks[place - 1]
            place -= 1
        ranks[place] = rank
    for at in range(filled):
        visit[at] = ranks[at] & 255


def members(route: bytearray, size: int, bounds: "array") -> "array":
    """Return the codes of branch 0 as 256 bits. Categories that no row here has join the larger side."""
    first_is_larger = bounds[1] - bounds[0] > bounds[2] - bounds[1]
    bits = words(8)
    if first_is_larger:
        for index in range(8):
            bits[index] = 0xFFFFFFFF - (not index)  # code 0 is for the node's own flag to place
    for code in range(1, size):
        if route[code] == first_is_larger:
            bits[code >> 5] ^= 1 << (code & 31)
    return bits
