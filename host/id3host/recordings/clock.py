"""Finds a recording's time column, and from it the sampling rate and the gaps."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

_ALWAYS_TIME = re.compile(r"(date)?[\W_]*(time)?[\W_]*(stamp)?([\W_]+[(\[]?[mnuµ]?s(ec\w*)?[)\]]?)?", re.I)
_LIKE_TIME = re.compile(
    r"time|stamp|epoch|elapsed|tick|clock|milli|micro|sec|sample|index|count|seq|^t(\b|_|s)|(\b|_)[mu]s\b",
    re.I,
)
_UNITS = {r"ms|msec|millis\w*": 1e-3, r"[uµ]s|usec|micros\w*": 1e-6, r"ns|nanos\w*": 1e-9, r"s|sec\w*": 1.0}
_TIME_OF_DAY = re.compile(r"(\d+):(\d\d):(\d\d(?:\.\d+)?)")
_SAME_RATE = 1.1


@dataclass(frozen=True)
class Period:
    """The time from one sample to the next: in seconds if `known`, else in a column's unstated unit."""

    length: float
    known: bool

    def matches(self, other: "Period") -> bool:
        apart = math.log10(self.length / other.length)
        if not (self.known and other.known):
            apart = math.remainder(apart, 3)  # one may be in seconds and the other in milliseconds
        return abs(apart) < math.log10(_SAME_RATE)

    def __str__(self) -> str:
        return f"{1 / self.length:.4g} Hz" if self.known else f"a sample every {self.length:.4g}"


def times_of_day(cells: Sequence[str]) -> list[float] | None:
    """The seconds in cells such as `2024-12-01 16:05:45.250`, if all are so."""
    found = [_TIME_OF_DAY.search(cell) for cell in cells]
    return [3600 * int(at[1]) + 60 * int(at[2]) + float(at[3]) for at in found if at] if all(found) else None


def is_clock(name: str, values: Sequence[float]) -> bool:
    """A clock is named as one and rises, or under any name rises by steady steps."""
    if _ALWAYS_TIME.fullmatch(name):
        return True
    steps = sorted(step for step in _steps(values) if not math.isnan(step))
    rises = sum(step > 0 for step in steps)
    if _LIKE_TIME.search(name):
        return rises > 10 * sum(step < 0 for step in steps)
    usual = steps[len(steps) // 2] if len(steps) > 8 else 0
    steady = sum(usual / 2 <= step <= 2 * usual for step in steps)
    return usual > 0 and rises >= 0.99 * len(steps) - 1 and steady > 0.8 * len(steps)


def timing(name: str, times: Sequence[float]) -> tuple[Period | None, set[int]]:
    """Return the period, if the clock is fine enough to tell it, and the samples that follow a gap."""
    steps = _steps(times)
    rises = sorted(step for step in steps if step > 0)
    if len(rises) < 2:
        return None, set()
    # Steps that are long but common are a coarse clock's rounding, or jitter, unless they are very long.
    longest = min(1.75 * rises[min(len(rises) * 49 // 50, len(rises) - 2)], 10 * rises[len(rises) * 3 // 4])
    gaps = {after for after, step in enumerate(steps, 1) if step < 0 or step > longest}
    usual = [step for step in steps if 0 <= step <= longest]
    length = sum(usual) / len(usual)
    words = re.split(r"[\W_]+", name.lower())
    unit = next((size for text, size in _UNITS.items() if any(re.fullmatch(text, w) for w in words)), None)
    if unit is None and length < 1 and any(time % 1 for time in times):
        unit = 1.0
    if len(rises) < 20 or (unit is None and length == 1):  # the latter only counts the samples
        return None, gaps
    return Period(length * (unit or 1), unit is not None), gaps


def _steps(values: Sequence[float]) -> list[float]:
    return [after - before for before, after in pairwise(values)]
