"""Tells whether a reading is like those taught under the label that a model gives it."""

from ..columns import NUMBER, UNUSED
from ..untidy import tidy
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

    from ..tree import Tree

_UNSEEN = const(255)


class Ranges:
    """Each label's least and greatest value of each column. `places` gives the columns' places in a row."""

    def __init__(self, model: "Tree", places: "Any", samples: "Iterable[tuple[Any, Any]]") -> None:
        self.model = model
        self.numeric = [(index, places[index]) for index, c in enumerate(model.columns) if c.kind == NUMBER]
        self.boxes: dict[Any, list[Any]] = {}  # label: [samples, lows, highs]
        self.limits: dict[Any, list[Any]] = {}
        for row, label in samples:
            self.add(row, label)

    def add(self, row: "list[Any]", label: "Any") -> None:
        if label not in self.boxes:
            self.boxes[label] = [0, [None] * len(row), [None] * len(row)]
        box = self.boxes[label]
        box[0] += 1
        _, lows, highs = box
        for _, place in self.numeric:
            value = row[place]
            if isinstance(value, str):
                value = int(value) if value.isdigit() else None
            if value is None:
                continue
            if lows[place] is None:
                lows[place] = highs[place] = value
            elif value < lows[place]:
                lows[place] = value
            elif value > highs[place]:
                highs[place] = value
        self.limits.clear()

    def admit(self, row: "Any", label: "Any", tolerance: float) -> bool:
        """`row` is in the model's order."""
        row = tidy(self.model, row)
        evidence = False
        for column, value in zip(self.model.columns, row):
            if column.kind not in (NUMBER, UNUSED):
                code = column.code(value)
                if code == _UNSEEN:
                    return False
                evidence = evidence or code > 0
        if label not in self.limits:
            self.limits[label] = self._limits(label)
        for index, low, high, slack in self.limits[label]:
            value = row[index]
            if value is not None:
                if not low <= value <= high and max(low - value, value - high) > slack * tolerance:
                    return False
                evidence = True
        return evidence

    def _limits(self, label: "Any") -> "list[Any]":
        limits = []
        for index, place in self.numeric:
            column = self.model.columns[index]
            if not column.low:
                continue  # it has never had a value
            least, most = _value(column.low), _value(column.high)
            box = self.boxes.get(label)
            if box and box[1][place] is not None:
                low, high = box[1][place], box[2][place]
                # The fewer the samples, the less of its true range a label has shown.
                slack = (high - low) * (0.2 + 8 / box[0])
            else:  # a model from elsewhere: all that is known is its range over every label
                low, high, slack = least, most, 0
            limits.append((index, low, high, slack + (most - least) / 16))
        return limits


def _value(key: int) -> float:
    from ..keys import float_of

    return float_of(key)
