"""What a model measures in each window, and the bytes in which it says so. docs/format.md describes them."""

import math
import re
import struct
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, islice, zip_longest
from typing import NamedTuple

from id3.model import stream
from id3.viper import expect
from id3host.recordings.clock import Period

MOST_AXES = 32  # at 22 features a signal, these and their magnitudes nearly fill a table

# By their place among a signal's measures. Four more bands follow.
MEASURES = ("mean", "trend", "min", "max", "range", "spread", "upper", "lower", "above", "follow", "change")
_RANGE, _SPREAD, _FOLLOW, CHANGE = map(MEASURES.index, ("range", "spread", "follow", "change"))

_HEADER_WORDS, _SIGNAL_WORDS = 11, 5
_FEATURE_BYTES = 6  # in a model, besides its name
_OFFSET_STEP = 4096
_FINEST = 512  # on a shared scale, a range this many times less than the largest reading has 16 to 32 steps
_DRIFT = 16  # a reading with an offset may later wander over twice this many times its range in training


@dataclass(frozen=True)
class Signal:
    """A sample is its axis's reading * 2**shift - offset; with no axis, the magnitude of the three before."""

    axis: int | None
    partner: int
    shift: int = 0
    offset: int = 0


class Measure(NamedTuple):
    signal: int
    place: int


Feature = tuple[Measure, ...]
"""A measure; with a second, in thousandths of that."""


@dataclass(frozen=True)
class Recipe:
    axes: Sequence[str]
    size: int
    hop: int
    widths: Sequence[int]
    signals: Sequence[Signal]
    features: Sequence[Feature]
    period: Period | None = None

    def plan(self) -> list[int]:
        """The numbers that the kernels read."""
        plan = [stream.VERSION, len(self.axes), self.size, self.hop, len(self.signals), len(self.features)]
        plan += self.widths
        measures = set(chain.from_iterable(self.features))
        for index, each in enumerate(self.signals):
            wanted = sum(1 << place for signal, place in measures if signal == index)
            axis = len(self.axes) if each.axis is None else each.axis
            plan += wanted, each.partner, axis, each.shift + 128, each.offset // _OFFSET_STEP + 32767
        for feature in self.features:
            plan += [*(16 * (signal + 1) + place for signal, place in feature), 0][:2]
        return plan

    def to_bytes(self) -> bytes:
        plan = self.plan()
        period = f"{self.period.length:.4g}{'s' * self.period.known}" if self.period else ""
        return struct.pack(f"<{len(plan)}H", *plan) + "\0".join([period, *self.axes]).encode()

    @classmethod
    def from_bytes(cls, data: bytes, columns: int) -> "Recipe":
        plan = stream.begin(data, columns, "h")[0]  # which checks it
        _, count, size, hop, signal_count, _, *widths = plan[:_HEADER_WORDS]
        middle = _HEADER_WORDS + _SIGNAL_WORDS * signal_count
        end = middle + 2 * columns
        signals = []
        for at in range(_HEADER_WORDS, middle, _SIGNAL_WORDS):
            _, partner, axis, shift, offset = plan[at : at + _SIGNAL_WORDS]
            signals.append(
                Signal(axis if axis < count else None, partner, shift - 128, (offset - 32767) * _OFFSET_STEP)
            )
        features = [
            tuple(Measure(slot // 16 - 1, slot % 16) for slot in plan[at : at + 2] if slot)
            for at in range(middle, end, 2)
        ]
        period, *axes = data[2 * end :].decode().split("\0")
        timing = Period(float(period.rstrip("s")), period.endswith("s")) if period else None
        return cls(axes, size, hop, widths, signals, features, timing)

    def narrowed(self, columns: Sequence[int]) -> "Recipe":
        """Keep only these features, and the signals that they need."""
        kept = [self.features[column] for column in columns]
        needed = {signal for feature in kept for signal, _ in feature}  # a correlation names its partner
        needed |= {index - back for index in needed if self.signals[index].axis is None for back in (1, 2, 3)}
        place = {old: new for new, old in enumerate(sorted(needed))}
        signals = [
            replace(self.signals[old], partner=place.get(self.signals[old].partner, 0)) for old in place
        ]
        features = [tuple(each._replace(signal=place[each.signal]) for each in feature) for feature in kept]
        return replace(self, signals=signals, features=features)

    def within(self, room: int) -> "Recipe":
        """Keep the first features whose names and places in the recipe fit `room` bytes, and one at least."""
        sizes = accumulate(len(name.encode()) + _FEATURE_BYTES for name in self.names())
        return self.narrowed([column for column, size in enumerate(sizes) if size <= room or not column])

    def families(self) -> list[Sequence[int]]:
        """The axes, those that share a magnitude together."""
        triples = _triples(self.axes)
        return [*triples, *([axis] for axis in range(len(self.axes)) if not any(axis in t for t in triples))]

    def names(self) -> list[str]:
        """As in x_mean, x_band8, x_change_per_spread and x_y_correlation."""
        return [self._name(*feature) for feature in self.features]

    def rows(self, readings: Sequence[float]) -> Iterator["array[int]"]:
        """Yield the features of each window of unbroken readings, as a board's stream finds them."""
        whole = all(value % 1 == 0 and abs(value) < 2**31 for value in readings)
        values = array("i", map(int, readings)) if whole else array("f", readings)
        plan, state = stream.begin(self.to_bytes(), len(self.features), values.typecode)
        expect(len(values))
        halves, done = stream.halves(values), 0
        while done := stream.store(done, len(values) // len(self.axes), state, plan, halves):
            row = array("h", bytes(2 * len(self.features)))
            stream.fill_row(state, plan, row)
            yield row

    def _name(self, measure: Measure, divisor: Measure | None = None) -> str:
        signal, band = self._signal_name(measure.signal), measure.place - CHANGE
        what = f"band{2 * self.widths[band]}" if band > 0 else MEASURES[measure.place]
        if divisor is None:
            return f"{signal}_{what}"
        if divisor.signal == measure.signal:
            return f"{signal}_{what}_per_{MEASURES[divisor.place]}"
        other = self._signal_name(divisor.signal)
        return f"{signal}_{other}_correlation" if measure.place == _FOLLOW else f"{signal}_per_{other}_{what}"

    def _signal_name(self, index: int) -> str:
        # A unit would mislead, since features are scaled.
        bare = list(map(_without_unit, self.axes))
        axis = self.signals[index].axis
        if axis is not None:
            return bare[axis] if all(bare) and len(set(bare)) == len(bare) else self.axes[axis]
        first, second = self._signal_name(index - 3), self._signal_name(index - 2)
        shared = "".join(a for a, b in zip(first, second, strict=False) if a == b).strip("_ .-")
        name = f"{shared}_magnitude".lstrip("_")
        is_numbered = first[-1] != second[-1] and first[-1].isdecimal()
        return f"{first}_magnitude" if is_numbered or name in bare else name


def design(
    axes: Sequence[str], size: int, hop: int, stretches: Sequence[Sequence[float]], period: Period | None
) -> Recipe:
    """Return the recipe with every feature, scaled to suit these readings."""
    signals: list[Signal] = []
    ranges = [_range(stretches, axis, len(axes)) for axis in range(len(axes))]
    triples = [triple for triple in _triples(axes) if _share_a_scale([ranges[axis] for axis in triple])]
    for triple in triples:  # a magnitude needs its axes on one scale, with zero where it was
        shift, first = _shift(max(abs(end) for axis in triple for end in ranges[axis])), len(signals)
        signals += [Signal(axis, first + (n + 1) % 3, shift) for n, axis in enumerate(triple)]
        signals.append(Signal(None, first + 3))
    alone, first = sorted(set(range(len(axes))).difference(*triples)), len(signals)
    signals += [
        Signal(axis, first + (n + 1) % len(alone), *_centred(*ranges[axis])) for n, axis in enumerate(alone)
    ]

    # Bands lie evenly, by octaves, between two samples and half the window.
    widths = [max(1, round((size / 4) ** (band / 4))) for band in range(5)]
    bands = [CHANGE + widths.index(width) for width in sorted(set(widths))]
    return Recipe(axes, size, hop, widths, signals, list(_features(signals, bands)), period)


def _features(signals: Sequence[Signal], bands: Sequence[int]) -> Iterator[Feature]:
    """The most widely useful come first. Ratios stay the same when a movement is made more gently."""
    first = [MEASURES.index(name) for name in ("spread", "mean", "change", "upper", "lower", "trend")]
    plain = [(place,) for place in dict.fromkeys([*first, *bands, *range(_FOLLOW)])]
    ratios = [(place, _SPREAD) for place in (*bands, _RANGE)]
    for places in (*plain[:6], *ratios, *plain[6:]):
        for index in range(len(signals)):
            yield tuple(Measure(index, place) for place in places)
    for place in (_SPREAD, _FOLLOW):
        for index, signal in enumerate(signals):
            if signal.partner != index:
                yield Measure(index, place), Measure(signal.partner, _SPREAD)


def _triples(axes: Sequence[str]) -> list[range]:
    """Neighbours whose names differ only in x, y and z; or every three, if the names are only numbered."""
    starts = range(len(axes) - 2)
    if len(axes) % 3 == 0 and len({re.sub(r"\d+$", "", axis) for axis in axes}) == 1:
        return [range(start, start + 3) for start in starts[::3]]

    def differences(names: Sequence[str]) -> list[str]:
        letters = zip_longest(*(_without_unit(name).lower() for name in names), fillvalue="")
        return ["".join(sorted(each)) for each in letters if len(set(each)) > 1]

    triples: list[range] = []
    for start in starts:
        if differences(axes[start : start + 3]) == ["xyz"] and not (triples and start in triples[-1]):
            triples.append(range(start, start + 3))
    return triples


def _without_unit(axis: str) -> str:
    return re.sub(r"\s*[\[(].*[\])]$", "", axis)


def _share_a_scale(ranges: Sequence[tuple[float, float]]) -> bool:
    """Whether each axis keeps its detail on the scale of the largest. If not, they get no magnitude."""
    largest = max(map(abs, chain.from_iterable(ranges)))
    return not any(0 < _FINEST * (high - low) < largest for low, high in ranges)


def _range(stretches: Sequence[Sequence[float]], axis: int, axes: int) -> tuple[float, float]:
    """Without the rarest values, so that a glitch does not set the scale."""
    values = sorted(chain.from_iterable(islice(readings, axis, None, axes) for readings in stretches))
    return values[len(values) // 1000], values[-1 - len(values) // 1000]


def _shift(largest: float) -> int:
    """Put `largest` between a quarter and a half of the greatest sample: later readings may go beyond it."""
    return max(-120, min(120, 14 - math.frexp(largest or 1)[1]))


def _centred(low: float, high: float) -> tuple[int, int]:
    """A shift and an offset. Readings far from zero, as of air pressure, would lose their detail without."""
    largest = max(abs(low), abs(high))
    room = _DRIFT * (high - low)
    if not 0 < room < largest:
        return _shift(largest), 0
    shift = min(_shift(room), _shift(largest) + 12)
    return shift, round(math.ldexp((low + high) / 2, shift) / _OFFSET_STEP) * _OFFSET_STEP
