"""Times work in microseconds, leaving out the time spent in callbacks."""

import sys
import time

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

if sys.implementation.name == "micropython":
    _ticks, _since = time.ticks_us, time.ticks_diff
else:
    _ticks, _since = lambda: time.perf_counter_ns() // 1000, int.__sub__  # type: ignore


class Stopwatch:
    def __init__(self) -> None:
        self._elapsed = 0
        self._started = _ticks()

    def lap(self) -> int:
        """Return the time since the last lap."""
        elapsed = self._elapsed + _since(_ticks(), self._started)
        self._elapsed, self._started = 0, _ticks()
        return elapsed

    def aside(self, callback: "Any") -> "Any":
        """Return a progress callback that is not timed. Its calls also keep the ticks from wrapping."""

        def untimed(argument: "Any") -> None:
            self._elapsed += _since(_ticks(), self._started)
            if callback:
                callback(argument)
            self._started = _ticks()

        return untimed
