"""Chooses the bins of a numeric column, in bounded memory and whatever the order of the rows.

A few distinct values get a bin each. Otherwise the cuts are the values whose hash is lowest, which
sample the distinct values evenly, and the ends of classes: two that do not overlap never share a bin.
"""

from array import array

from ..viper import const, micropython, ptr32, uint, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Steps

_MOST = const(254)
_LEAST = const(64)
_IN_ALL = const(2048)  # a wide table's columns get fewer bins, since each takes 8 bytes or more
_HASHES = const(1 << 20)

# `Survey.sample` starts with these words; its keys follow, in order.
_COUNT = const(0)
_CUTOFF = const(1)  # only keys that hash below it are sampled
_ROOM = const(2)
_KEYS = const(3)

# `Survey.seen` starts with these; the least and greatest key of each class follow.
_PREVIOUS = const(0)
_RISES = const(1)
_FALLS = const(2)
_EXTREMES = const(3)


class Survey:
    """What is known so far of one column, in rows of `width` values that end with their class."""

    classes = 0  # that `seen` has room for

    def __init__(self, width: int) -> None:
        self.bins = min(_MOST, max(_LEAST, _IN_ALL // width) + 8)
        self.sampled = min(_MOST - 32, self.bins - 8)
        self.sample = words(_KEYS + 17)
        self.sample[_CUTOFF], self.sample[_ROOM] = _HASHES, 17
        self.seen = words(_EXTREMES + 2)

    def make_room(self) -> None:
        """Let the sample take one more key: enlarge it or, once it is as large as it may be, thin it."""
        room = self.sample[_ROOM]
        more = min(min(_MOST, 3 * self.bins >> 1) - room, 3 * room)  # a bin of one value takes less room
        if more and self.sample[_CUTOFF] == _HASHES:
            self.sample = self.sample + words(more)
            self.sample[_ROOM] += more
        else:
            self._thin(self.sampled)
            self.sample = self.sample[: _KEYS + self.sampled]

    def changes(self) -> "tuple[int, int]":
        """Return how often a value was above the one before it, and how often below."""
        return self.seen[_RISES], self.seen[_FALLS]

    def distinct(self) -> int:
        """Return about how many different values there are."""
        return self.sample[_COUNT] * _HASHES // (self.sample[_CUTOFF] or 1)

    def extent(self) -> "tuple[int, int]":
        """Return the least and greatest key, or zeros."""
        keys = [key for key in self.seen[_EXTREMES:] if key] or [0]
        return min(keys), max(keys)

    def cuts(self, lowest: int) -> "tuple[array, array, array]":
        """Return the greatest key that each bin admits, and arrays for `to_bins` to note its range in."""
        sample = self.sample
        if sample[_CUTOFF] == _HASHES:
            keys = sample[_KEYS : _KEYS + sample[_COUNT]]
            return keys, keys, keys
        ends = self.seen[_EXTREMES:]
        has_room = (
            self.sampled >= 2 * _LEAST and len([key for key in ends if key]) <= self.bins - self.sampled
        )
        if has_room:
            for index in range(0, len(ends), 2):
                ends[index] = ends[index] - 1 if ends[index] > lowest else 0
        else:  # keep each greatest key that a least one follows, and the last
            order = sorted([key << 1 | index & 1 for index, key in enumerate(ends) if key]) + [0]
            gaps = [end >> 1 for end, after in zip(order, order[1:]) if end & 1 > after & 1]
            ends = array("I", gaps[-_MOST:])
            room = min(_MOST - len(ends), max(32, self.bins - len(ends)))
            if sample[_COUNT] > room:
                self._thin(room)
        sample = sample + words(len(ends))
        sample[_CUTOFF], sample[_ROOM] = _HASHES, _MOST
        _sample(0, sample, ends, 1, len(ends))
        keys = sample[_KEYS : _KEYS + sample[_COUNT]]
        return keys, keys[:], words(len(keys)) if has_room else keys  # a cut that is a value is the greatest

    def _thin(self, room: int) -> None:
        """Lower the cutoff by a step, and by more until the sample fits in `room`."""
        sample = self.sample
        while True:
            keys = sample[_KEYS : _KEYS + sample[_COUNT]]
            sample[_COUNT], sample[_ROOM] = 0, _MOST
            sample[_CUTOFF] -= sample[_CUTOFF] >> 3 or 1
            _sample(0, sample, keys, 1, len(keys))
            sample[_ROOM] = room
            if sample[_COUNT] <= room:
                return


def observe(surveys: "list[Any]", values: array, end: int, classes: int) -> "Steps":
    """Add a batch to each column's survey, if it has one. With no `classes`, labels are not looked at."""
    width = len(surveys)
    for slot in range(width):
        survey = surveys[slot]
        if survey:
            if survey.classes < classes:
                survey.seen, survey.classes = survey.seen + words(2 * (classes - survey.classes)), classes
            _watch(slot, survey.seen, values, width, end, width - 1 - slot if classes else 0)
            at = _sample(slot, survey.sample, values, width, end)
            while at < end:
                survey.make_room()
                yield  # a sample that is still filling is slow to add to
                at = _sample(at, survey.sample, values, width, end)


@micropython.viper
def _watch(at: int, seen: ptr32, values: ptr32, step: int, end: int, to_label: int):
    previous = uint(seen[_PREVIOUS])
    least = _EXTREMES
    while at < end:
        key = uint(values[at])
        if key:
            if previous and key ^ previous:
                seen[_FALLS - int(key > previous)] += 1
            previous = key
            if to_label:
                least = _EXTREMES + 2 * values[at + to_label]
            if key < uint(seen[least]) or not seen[least]:
                seen[least] = key
            if key > uint(seen[least + 1]):
                seen[least + 1] = key
        at += step
    seen[_PREVIOUS] = previous


@micropython.viper
def _sample(at: int, sample: ptr32, values: ptr32, step: int, end: int) -> int:
    """Add keys to the sample; stop at the first for which there is no room, and return its `at`."""
    cutoff = sample[_CUTOFF]
    thinned = _HASHES - cutoff
    top = _KEYS + sample[_COUNT]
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
                if uint(sample[middle]) < key:
                    low = middle + 1
                else:
                    high = middle
            if not top - low or uint(sample[low]) ^ key:
                if top - _KEYS >= sample[_ROOM]:
                    break
                high = top
                while high - low:
                    sample[high] = sample[high - 1]
                    high -= 1
                sample[low] = key
                top += 1
        at += step
    sample[_COUNT] = top - _KEYS
    return at


@micropython.viper
def to_bins(at: int, cuts: ptr32, values: ptr32, step: int, end: int, lows: ptr32, highs: ptr32, count: int):
    """Replace keys by their bins, from 1, and note the least and greatest key in each."""
    while at < end:
        key = uint(values[at])
        low = -1
        if key and count:
            low = 0
            left = count
            while left > 1:  # no branch in here, which a PC would guess wrongly half of the time
                half = left >> 1
                low += half * int(uint(cuts[low + half - 1]) < key)
                left -= half
            if key < uint(lows[low]):
                lows[low] = key
            if key > uint(highs[low]):
                highs[low] = key
        values[at] = low + 1
        at += step
