"""The coordinates of a chart of accuracy or R²; the page's template draws it."""

from collections.abc import Sequence
from math import floor, log
from typing import NamedTuple

from id3.score.validation import Validation

_ROOM_FOR_A_TICK = 34


class Point(NamedTuple):
    x: float
    y: float
    y_low: float
    y_high: float
    value: float
    result: Validation
    has_tick: bool


class Chart:
    """Accuracy, with its spread, against a quantity on a logarithmic axis."""

    width, height = 500, 270
    left, right, top, bottom = 46, 476, 12, 222

    def __init__(self, results: Sequence[Validation], values: Sequence[float]) -> None:
        lowest = max(0, min(result.figure - result.spread for result in results))
        step = next(step for step in (1, 2, 5, 10, 20) if 100 - 100 * lowest <= 6 * step)
        self._least = min(100 - step, floor(100 * lowest / step) * step)
        self.levels = [(percent, self._y(percent / 100)) for percent in range(self._least, 101, step)]

        start, end = log(values[0]), log(values[-1])
        self.points: list[Point] = []
        next_tick = float(self.width + _ROOM_FOR_A_TICK)
        for result, value in zip(
            results[::-1], values[::-1], strict=True
        ):  # the last point always gets its tick
            along = (log(value) - start) / (end - start) if end > start else 0.5
            x = round(self.left + along * (self.right - self.left), 1)
            has_tick = x <= next_tick - _ROOM_FOR_A_TICK
            next_tick = x if has_tick else next_tick
            y, low, high = (self._y(result.figure + side * result.spread) for side in (0, -1, 1))
            self.points.insert(0, Point(x, y, low, high, value, result, has_tick))

    def _y(self, accuracy: float) -> float:
        above = (100 * min(1, max(0, accuracy)) - self._least) / (100 - self._least)
        return round(self.bottom - above * (self.bottom - self.top), 1)
