"""Tells whether a reading is like those taught under the label that a model gives it.

Ranges tell more from a few samples, and an anomaly model from many, so a reading must satisfy both.
"""

from ..base import memory
from ..base.untidy import tidy
from ..columns import NUMBER, UNUSED
from ..tree import load
from ..viper import const
from .log import WORDS

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

    from ..tree import Tree
    from .log import Log

_UNSEEN = const(255)
_MANY_SAMPLES = const(100)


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


class Habits:
    """An anomaly model of the samples, with their label as one more column.

    It is slow to learn, so it is kept at `path`, marked with the `seal` of the model that it goes with.
    """

    def __init__(self, path: str, model: "Tree", seal: "Any", log: "Log") -> None:
        self.labels = model.labels
        try:
            self.usual: Any = load(path)
            if self.usual.recipe == seal:
                return
        except (OSError, ValueError):
            pass
        self.usual = None
        taught = [log.tally.count(label) for label in self.labels] or log.tally.counts
        if sum(taught) >= _MANY_SAMPLES:
            self.usual = self._learn(log)
            self.usual.recipe = seal
            try:
                self.usual.save(path)
            except OSError:  # a full disk only costs the time to learn it again
                return

    def admit(self, row: "Any", label: "Any", tolerance: float) -> bool:
        """`row` is in the log's order. One that lacks a value is left to the ranges."""
        if not self.usual:
            return True
        from ..model.rows import encode

        model, answer = self.usual, self.usual.answer
        cells = encode(model, list(row) + [self._word(label)])
        if not all([cells[index] for index in answer.columns_read()]):
            return True
        return 2 * answer.distances(model, cells, len(cells), 1)[0] <= (1 + tolerance) * answer.limit

    def _word(self, label: "Any") -> str:
        return "c%d" % (self.labels.index(label) % 254 if self.labels else 0)  # a column has 254 at most

    def _learn(self, log: "Log") -> "Tree":
        with memory.tidy:
            from ..data.table import Table
            from ..learn.training import train

        names = ["c%d" % index for index in range(len(log.features) + 1)]
        words = [index for index, kind in enumerate(log.tally.kinds) if kind == WORDS] + [-1]
        samples = (sample for _, _, sample in log.kept())
        rows = (
            row + [self._word(label)] for row, label in samples if not self.labels or label in self.labels
        )
        with Table(names, rows, label=False, categorical=words) as table:
            table.source.close()  # the rows as they were collected
            table.as_given = range(len(names))
            return train(table, "anomaly")


def _value(key: int) -> float:
    from ..base.keys import float_of

    return float_of(key)
