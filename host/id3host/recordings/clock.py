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
_TIME_OF_DAY = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:[.,]\d+)?)")
_SAME_RATE = 1.1
_UNIX_TIMES = 9e8  # and above
_SERIAL_DAYS = 36526, 73051  # 2000 to 2100, as spreadsheets count
_DAY = 86400.0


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
    """The seconds in cells such as `2024-12-01 16:05:45.250` or `05:45.2`, if most are so, or else NaN."""
    found = [_TIME_OF_DAY.search(cell) for cell in cells]
    if 2 * found.count(None) >= len(found):
        return None
    return [
        3600 * int(at[1] or 0) + 60 * int(at[2]) + float(at[3].replace(",", ".")) if at else math.nan
        for at in found
    ]


def is_clock(name: str, values: Sequence[float], leads: bool = False) -> bool:
    """A clock is named as one and rises, or under any name rises by steady steps.

    One that `leads` the other columns may be coarse: elsewhere, that is a reading that drifts.
    """
    if _ALWAYS_TIME.fullmatch(name):
        return True
    steps = sorted(step for step in _steps(values) if not math.isnan(step))
    rises = sum(step > 0 for step in steps)
    if _LIKE_TIME.search(name):
        return rises > 10 * sum(step < 0 for step in steps)
    if not rises or sum(step < 0 for step in steps) > 0.01 * len(steps) + 1:
        return False
    if steps[0] >= 0 and values[0] > _UNIX_TIMES:
        return True
    # A clock that is coarse, or read once for a packet of samples, is steady only over longer strides.
    return _rises_steadily(values) or (
        leads and steps[0] >= 0 and _rises_steadily(values[:: len(values) // 12 + 1])
    )


def runs_backwards(name: str, values: Sequence[float]) -> bool:
    """Whether a column is named as a clock and falls, as in a log with the newest sample first."""
    if not (_ALWAYS_TIME.fullmatch(name) or _LIKE_TIME.search(name)):
        return False
    steps = _steps(values)
    return sum(step < 0 for step in steps) > 8 + 10 * sum(step > 0 for step in steps)


def _rises_steadily(values: Sequence[float]) -> bool:
    steps = sorted(step for step in _steps(values) if not math.isnan(step))
    usual = steps[len(steps) // 2] if len(steps) > 8 else 0
    steady = sum(usual / 2 <= step <= 2 * usual for step in steps)
    return (
        usual > 0 and sum(step > 0 for step in steps) >= 0.99 * len(steps) - 1 and steady > 0.8 * len(steps)
    )


def timing(name: str, times: Sequence[float]) -> tuple[Period | None, set[int]]:
    """Return the period, if the clock is fine enough to tell it, and the samples that follow a gap."""
    steps = _steps(times)
    rises = sorted(step for step in steps if step > 0)
    if len(rises) < 2:
        return None, set()
    # Steps that are long but common are a coarse clock's rounding, or jitter. Very long ones must be as
    # common as those between packets of samples.
    common = rises[len(rises) * 19 // 20 if len(rises) > 80 else len(rises) * 3 // 4]
    longest = min(1.75 * rises[min(len(rises) * 49 // 50, len(rises) - 2)], 10 * common)
    gaps = {after for after, step in enumerate(steps, 1) if step < 0 or step > longest}
    usual = [step for step in steps if 0 <= step <= longest]
    length = sum(usual) / len(usual)
    words = re.split(r"[\W_]+", name.lower())
    unit = next((size for text, size in _UNITS.items() if any(re.fullmatch(text, w) for w in words)), None)
    if unit is None and length < 1 and any(time % 1 for time in times):
        unit = _DAY if length < 2 / _DAY and _SERIAL_DAYS[0] < times[0] < _SERIAL_DAYS[1] else 1.0
    if len(rises) < 20 or (unit is None and length == 1):  # the latter only counts the samples
        return None, gaps
    return Period(length * (unit or 1), unit is not None), gaps


def _steps(values: Sequence[float]) -> list[float]:
    return [after - before for before, after in pairwise(values)]
