"""Measures the latest samples of a signal, in integers, for `Window` and for models trained on recordings.

All that a kernel needs is in one array, the state: a header, then a block for each signal, then room for
running sums. A block holds the signal's settings, its measures, and a ring of its samples.
"""

from array import array

from ..viper import const, micropython, ptr32, words

MOST_SAMPLES = const(4096)
ZERO = const(1 << 29)  # added to every measure, since the state holds no negative number

# The header.
NEXT = const(0)  # the place in each ring of the oldest sample, which the next one replaces
SIZE = const(1)
BIAS = const(2)  # added to every sample, for the same reason; `size` samples then sum to less than 2**30
SUMS = const(3)
WIDTHS = const(4)  # of the four bands
OWN = const(8)  # four words that the state's owner may use
BLOCKS = const(12)

# A block starts with its measures. docs/gestures.md defines them.
MEAN = const(0)
SPREAD = const(1)
MIN = const(2)
MAX = const(3)
CROSSINGS = const(4)
CHANGE = const(5)
TREND = const(6)
RANGE = const(7)
UPPER = const(8)
LOWER = const(9)
ABOVE = const(10)
FOLLOW = const(11)
BANDS = const(12)
WANTED = const(16)  # a bit for each measure
PARTNER = const(17)  # the block of the signal that FOLLOW looks at
SOURCE = const(18)  # four words that the state's owner may use
RING = const(22)

# The measures that each pass over the ring serves.
_EXTREMES = const(1 << MIN | 1 << MAX | 1 << RANGE)
_SIDES = const(1 << SPREAD | 1 << CROSSINGS | 1 << UPPER | 1 << LOWER | 1 << ABOVE | 1 << FOLLOW)


def new_state(signals: int, size: int, bias: int) -> "tuple[array, tuple[int, ...]]":
    """Return a state in which nothing is wanted yet, and where each signal's block starts."""
    sums = BLOCKS + signals * (RING + size)
    state = words(sums + size + 1)
    state[SIZE], state[BIAS], state[SUMS] = size, bias, sums
    return state, tuple(range(BLOCKS, sums, RING + size))


@micropython.viper
def measure(at: int, value: int, state: ptr32, block: int):
    """Fill in a block's wanted measures. The first two are working variables: only they get registers.

    This is one function because a call would cost as much as a short pass.
    """
    size = state[SIZE]
    wanted = state[block + WANTED]
    level = ZERO - state[BIAS]
    first = block + RING
    end = first + size

    # Running sums, oldest first, turn the sum of any stretch into one subtraction.
    sums = state[SUMS]
    oldest = first + state[NEXT]
    place = sums
    stop = end
    at = oldest
    value = 0
    for _ in range(2):
        while at != stop:
            value += state[at]
            at += 1
            place += 1
            state[place] = value
        at = first
        stop = oldest
    total = value
    mean = total // size
    state[block + MEAN] = mean + level
    half = size >> 1
    state[block + TREND] = (total - state[place - half] - state[sums + half]) // half + ZERO

    if wanted & _EXTREMES:
        low = high = mean
        while at != end:
            value = state[at]
            at += 1
            if value < low:
                low = value
            elif value > high:
                high = value
        state[block + MIN] = low + level
        state[block + MAX] = high + level
        state[block + RANGE] = high - low + ZERO

    if wanted & _SIDES:
        count = upper = 0
        at = first
        while at != end:
            value = state[at]
            at += 1
            if value > mean:
                upper += value
                count += 1
        # What lies below the mean equals what lies above, but for the remainder of the division.
        spread = ((upper - count * mean << 1) - (total - size * mean)) // size
        state[block + SPREAD] = spread + ZERO
        state[block + ABOVE] = count + ZERO
        state[block + UPPER] = (upper // count if count else mean) + level
        state[block + LOWER] = (total - upper) // (size - count) + level

        if wanted & 1 << FOLLOW:
            apart = state[block + PARTNER] - block
            value = lower = 0
            at = first
            while at != end:
                if state[at] > mean:
                    value += state[at + apart]
                else:
                    lower += state[at + apart]
                at += 1
            value = value // count - lower // (size - count) if count else 0
            state[block + FOLLOW] = (value >> 1) + ZERO

        if wanted & 1 << CROSSINGS:
            # A crossing must clear a band around the mean, so that noise on a slow movement does not count.
            side = count = 0
            for at in range(sums, place):
                value = state[at + 1] - state[at] - mean
                if value > spread >> 1 or value + (spread >> 1) < 0:
                    value = 1 if value > 0 else -1
                    count += int(value + side == 0)
                    side = value
            state[block + CROSSINGS] = count + ZERO

    # A band is the mean step between neighbouring stretches of its width; CHANGE is the band of width 1.
    for band in range(5):
        slot = BANDS + band - 1 if band else CHANGE
        if wanted >> slot & 1:
            width = state[WIDTHS + band - 1] if band else 1
            count = size // width - 1
            at = sums + width
            stop = at + count * width
            before = previous = state[at]
            total = 0
            while at != stop:
                at += width
                value = state[at] - before
                before += value
                value -= previous
                previous += value
                if value < 0:
                    total -= value
                else:
                    total += value
            state[block + slot] = total // (count * width) + ZERO
