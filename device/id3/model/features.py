"""Measures the latest samples of a signal, in integers, for `Window` and for models trained on recordings.

A plan says what to measure: it is the start of a recipe, as docs/format.md describes it. A state holds 16
words of header, 16 measures for each signal, a ring of samples for each signal, and room for running sums.
"""

from array import array

from ..viper import const, micropython, ptr16, ptr32, words

# A plan's header, and the settings of each signal.
_SIZE = const(2)
_SIGNALS = const(4)
_WIDTHS = const(6)  # of the bands, the first being 1
_SETTINGS = const(11)
_WANTED = const(0)  # a bit for each measure
_PARTNER = const(1)  # the signal that _FOLLOW looks at
_SETTING_COUNT = const(5)

# A state's header.
_NEXT = const(0)  # the place in each ring of the oldest sample, which the next one replaces
_BIAS = const(1)  # added to each sample, as the state holds no negative number; a ring sums to under 2**30
_ZERO = const(1 << 29)  # added to each measure

# docs/recordings.md defines the measures.
_MEAN = const(0)
_TREND = const(1)
_MIN = const(2)
_MAX = const(3)
_RANGE = const(4)
_SPREAD = const(5)
_UPPER = const(6)
_LOWER = const(7)
_ABOVE = const(8)
_FOLLOW = const(9)
_BANDS = const(10)  # five, of which the first is called change

# The measures that each pass over the ring serves.
_EXTREMES = const(1 << _MIN | 1 << _MAX | 1 << _RANGE)
_SIDES = const(1 << _SPREAD | 1 << _UPPER | 1 << _LOWER | 1 << _ABOVE)


def new_state(plan: array, bias: int) -> array:
    state = words((plan[_SIGNALS] + 1) * (16 + plan[_SIZE]) + 1)
    state[_BIAS] = bias
    return state


@micropython.viper
def measure(at: int, value: int, state: ptr32, plan: ptr16, signal: int):
    """Fill in a signal's wanted measures. The first two are working variables: only they get registers.

    This is one function because each more would cost a board as much time and heap as a pass does.
    """
    settings = _SETTINGS + _SETTING_COUNT * signal
    wanted = plan[settings + _WANTED]
    if not wanted:
        return
    size = plan[_SIZE]
    zero = _ZERO
    level = zero - state[_BIAS]
    out = signal + 1 << 4
    first = (plan[_SIGNALS] + 1 << 4) + signal * size
    end = first + size
    sums = first + (plan[_SIGNALS] - signal) * size

    # Running sums, oldest first, turn the sum of any stretch into one subtraction.
    at = oldest = first + state[_NEXT]
    place = sums
    stop = end
    value = 0
    while place - sums - size:  # from the oldest to the ring's end, then from its start
        while at - stop:
            value += state[at]
            at += 1
            place += 1
            state[place] = value
        at = first
        stop = oldest
    total = value
    mean = total // size
    state[out + _MEAN] = mean + level
    half = size >> 1
    state[out + _TREND] = (total - state[place - half] - state[sums + half]) // half + zero

    if wanted & _EXTREMES:
        low = high = mean
        while at - end:
            value = state[at]
            at += 1
            if value < low:
                low = value
            elif value > high:
                high = value
        state[out + _MIN] = low + level
        state[out + _MAX] = high + level
        state[out + _RANGE] = high - low + zero

    if wanted & _SIDES:
        count = value = 0
        at = first
        while at - end:
            if state[at] > mean:
                value += state[at]
                count += 1
            at += 1
        # What lies below the mean equals what lies above, but for the remainder of the division.
        state[out + _SPREAD] = ((value - count * mean << 1) - (total - size * mean)) // size + zero
        state[out + _UPPER] = (value // count if count else mean) + level
        state[out + _LOWER] = (total - value) // (size - count) + level
        state[out + _ABOVE] = count + zero

    if wanted & 1 << _FOLLOW:
        apart = (plan[settings + _PARTNER] - signal) * size
        count = value = rest = 0
        at = first
        while at - end:
            if state[at] > mean:
                value += state[at + apart]
                count += 1
            else:
                rest += state[at + apart]
            at += 1
        state[out + _FOLLOW] = (value - (value + rest) // size * count << 1) // size + zero

    # A band is the mean step between neighbouring stretches of its width.
    band = 5
    while band:
        band -= 1
        if wanted >> _BANDS + band & 1:
            width = plan[_WIDTHS + band]
            count = (size // width - 1) * width
            at = sums + width
            stop = at + count
            before = previous = state[at]
            total = 0
            while at - stop:
                at += width
                value = state[at] - before
                before += value
                value -= previous
                previous += value
                total += value if value > 0 else 0 - value
            state[out + _BANDS + band] = total // count + zero
