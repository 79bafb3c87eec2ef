"""Chooses the bins of a numeric column, in bounded memory and whatever the order of the rows.

Up to 254 distinct values get a bin each. Beyond that the cuts are the values whose hash is lowest,
which sample the distinct values evenly, and each class's least and greatest value, so that classes
which do not overlap never share a bin.
"""

from array import array

from ..viper import const, micropython, ptr8, ptr32, uint, words

_MOST = const(254)
_HASHES = const(1 << 20)
_CLASS_GROUPS = const(16)

# A survey is one array: these words, the least and greatest key of each group of classes, then
# the sorted sample.
_COUNT = const(0)
_CUTOFF = const(1)  # only keys that hash below it are sampled
_PREVIOUS = const(2)
TRENDS = const(3)
MISSING = const(4)
_EXTREMES = const(5)
_KEYS = const(_EXTREMES + 2 * _CLASS_GROUPS)

# Bits of TRENDS: how a value has ever compared with the one before it.
ROSE = const(1)
FELL = const(2)
HELD = const(4)


def new_survey() -> array:
    survey = words(_KEYS + 19)
    survey[_CUTOFF] = _HASHES
    return survey


def observe(survey: array, values: array, at: int, step: int, end: int) -> None:
    """Take note of the keys `values[at:end:step]`, whose rows end with their class."""
    _watch(survey, values, at, step, end, step - 1 - at)
    while True:
        # Wide tables sample fewer values a column, to bound the total.
        most = _MOST if survey[_CUTOFF] == _HASHES else max(64, min(_MOST - 2 * _CLASS_GROUPS, 4096 // step))
        room = min(most, len(survey) - _KEYS)
        if survey[_COUNT] <= room:
            at = _sample(survey, room, values, at, step, end)
            if at >= end:
                return
        if room < most:
            survey.extend(words(min(_MOST - room, 3 * room)))
        else:
            keys = survey[_KEYS : _KEYS + survey[_COUNT]]
            survey[_COUNT] = 0
            survey[_CUTOFF] -= survey[_CUTOFF] >> 3 or 1
            _sample(survey, _MOST, keys, 0, 1, len(keys))


def cuts(survey: array) -> "tuple[array, array, array]":
    """Return the greatest key that each bin admits, and arrays for `to_bins` to note its range in."""
    if survey[_CUTOFF] == _HASHES:
        keys = survey[_KEYS : _KEYS + survey[_COUNT]]
        return keys, keys, keys
    keys = survey[_EXTREMES:_KEYS]
    lowest = min([key for key in keys if key])
    for index in range(0, len(keys), 2):
        keys[index] = keys[index] - 1 if keys[index] > lowest else 0
    survey[_CUTOFF] = _HASHES
    _sample(survey, _MOST, keys, 0, 1, len(keys))
    keys = survey[_KEYS : _KEYS + survey[_COUNT]]
    return keys, keys[:], words(len(keys))


def extent(survey: array) -> "tuple[int, int]":
    """Return the least and greatest key seen, or zeros."""
    if survey[_CUTOFF] == _HASHES:
        return (survey[_KEYS], survey[_KEYS + survey[_COUNT] - 1]) if survey[_COUNT] else (0, 0)
    keys = [key for key in survey[_EXTREMES:_KEYS] if key]
    return min(keys), max(keys)


@micropython.viper
def _watch(survey: ptr32, values: ptr32, at: int, step: int, end: int, to_label: int):
    previous = uint(survey[_PREVIOUS])
    trends = survey[TRENDS]
    while at < end:
        key = uint(values[at])
        if key:
            if previous:
                trends |= (ROSE if key > previous else FELL) if key ^ previous else HELD
            previous = key
            group = _EXTREMES + 2 * (values[at + to_label] & (_CLASS_GROUPS - 1))
            if key < uint(survey[group]) or not survey[group]:
                survey[group] = key
            if key > uint(survey[group + 1]):
                survey[group + 1] = key
        else:
            survey[MISSING] += 1
        at += step
    survey[_PREVIOUS] = previous
    survey[TRENDS] = trends


@micropython.viper
def _sample(survey: ptr32, room: int, values: ptr32, at: int, step: int, end: int) -> int:
    """Add keys to the sorted sample; stop at the first for which there is no room, and return its `at`."""
    cutoff = survey[_CUTOFF]
    thinned = _HASHES - cutoff
    top = _KEYS + survey[_COUNT]
    while at < end:
        key = uint(values[at])
        if thinned:
            mixed = int(key >> 12) * 1597 & (_HASHES - 1)
            mixed = ((mixed ^ mixed >> 10) + int(key & 4095)) * 1237 & (_HASHES - 1)
            if (mixed ^ mixed >> 9) * 1811 & (_HASHES - 1) >= cutoff:
                key = uint(0)
        if key:
            low = _KEYS
            high = top
            while high - low:
                middle = (low + high) >> 1
                if uint(survey[middle]) < key:
                    low = middle + 1
                else:
                    high = middle
            if not top - low or uint(survey[low]) ^ key:
                if top - _KEYS >= room:
                    break
                high = top
                while high - low:
                    survey[high] = survey[high - 1]
                    high -= 1
                survey[low] = key
                top += 1
        at += step
    survey[_COUNT] = top - _KEYS
    return at


@micropython.viper
def to_bins(values: ptr32, at: int, step: int, end: int, cuts: ptr32, lows: ptr32, highs: ptr32, count: int):
    """Replace keys by their bins, from 1, and note the least and greatest key in each."""
    while at < end:
        key = uint(values[at])
        low = -1
        if key and count:
            low = 0
            high = count - 1
            while high - low:
                middle = (low + high) >> 1
                if uint(cuts[middle]) < key:
                    low = middle + 1
                else:
                    high = middle
            if key < uint(lows[low]):
                lows[low] = key
            if key > uint(highs[low]):
                highs[low] = key
        values[at] = low + 1
        at += step


def narrow_with_number(values: array, end: int, width: int, cells: bytearray, at: int, table) -> None:  # type: ignore[no-untyped-def]
    """`narrow` for rows that end in a number, which takes two bytes."""
    from ..keys import integers

    for first in range(0, end, width):
        (low, high, label), _ = integers(table.label_low, table.label_high, values[first + width - 1])
        level = ((label - low) * 131070 // (high - low or 1) + 1) >> 1
        cells[at : at + width + 1] = bytes(
            list(values[first : first + width - 1]) + [level & 255, level >> 8]
        )
        at += width + 1


@micropython.viper
def narrow(values: ptr32, count: int, cells: ptr8, first: int):
    while count:
        count -= 1
        cells[first + count] = values[count]
