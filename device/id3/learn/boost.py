"""`algorithm="boost"`: small trees, each fitted to what those before it got wrong.

A test must repay a price that follows the noise left in the rows. Boosting ends when no tree has such a test,
so no rows are held back to find out when.
"""

from array import array

from ..model.nodes import NO_VALUE, THRESHOLD
from ..model.values import Scores, as_quantity
from ..random import Random
from ..steps import Status
from ..viper import const
from .gradients import MIDDLE, TARGET_UNIT, UNIT, Residuals
from .grow import NODE_COUNT
from .identifiers import usable
from .means import MeanGrower
from .search import DRAWN, LEAST

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..steps import Steps

_ROUNDS = const(100)  # of a tree for each class
_DEPTH = const(5)
_PATIENCE = const(2)  # trees in a row without a test, after which a class rests
_DOUBTS = const(1)
_LEAST = const(2)
_LEAST_CELLS = const(16)
_MOST_CELLS = const(64)
_DRAWN = const(16)  # 16ths of the columns

# For classes and for a number:
_CLASS_RATE = const(6)  # the 16ths of its step that a leaf takes
_NUMBER_RATE = const(3)
_CLASS_PRICE = const(32)  # of a test, in 16ths of the variance
_NUMBER_PRICE = const(64)
_CLASS_PRIOR = const(2)  # in rows
_NUMBER_PRIOR = const(4)
_FLOOR = const(0)
_LEAST_SHARE = const(15)  # a test must explain 2 ** -this of a number's variance


def learn(status: "Status", table: "Table", options: "dict[str, Any]") -> "Steps":
    columns, notes = usable(table)
    rounds = options["trees"] or _ROUNDS
    status.begin("training", rounds)
    booster = _Booster(table, columns, options)
    try:
        yield from booster.boost(status, rounds)
    finally:
        booster.table.close()
    model = yield from booster.model(False)
    model.notes = notes
    return model


class _Booster(MeanGrower):
    table: "Any"
    first_variance = 0

    def __init__(self, table: "Table", columns: "list[int]", options: "dict[str, Any]") -> None:
        random = Random(options["seed"])
        depth = _DEPTH if options["max_depth"] is None else options["max_depth"]
        while options["max_nodes"] and options["max_nodes"] + 1 >> depth < 2:
            depth -= 1
        cells = max(_LEAST_CELLS, min(table.row_count >> 5, _MOST_CELLS))
        residuals = Residuals(table, random, options)
        super().__init__(residuals, columns, dict(options, max_depth=depth), random=random, cells=cells)
        self.source, self.doubts = table, _DOUBTS
        self.search.work[LEAST] = _LEAST
        self.search.work[DRAWN] = len(columns) * _DRAWN + 15 >> 4

    def boost(self, status: "Status", rounds: int) -> "Steps":
        residuals, unseen = self.table, Status()
        idle = {label: 0 for label in residuals.labels}
        for status.done in range(rounds):
            for label in residuals.labels:
                if idle[label] < _PATIENCE or not status.done & 3:
                    idle[label] += 1
                    if (yield from residuals.draw(self, label)):
                        self.prior = (
                            residuals.heft * (_CLASS_PRIOR if self.source.classes else _NUMBER_PRIOR) >> 8
                        )
                        yield from self.grow(unseen)
                        if len(self.means) > 1:
                            idle[label] = 0
                            self._settle(label)
                        else:
                            self.path[NODE_COUNT] = self.roots.pop()
            if min(idle.values()) >= _PATIENCE:
                break
        status.done = rounds

    def price(self) -> int:
        residuals, variance = self.table, self.root_variance
        if self.source.classes:
            return (
                _CLASS_PRICE * variance * max(256, residuals.heft) + _FLOOR * residuals.heft * (1 << 28) >> 12
            )
        if not self.first_variance:
            self.first_variance = variance
            while variance >> 18 > residuals.step**2:  # about a 512th of the labels' spread
                residuals.step *= 2
        return (_NUMBER_PRICE * variance >> 4) + (self.first_variance * residuals.weight >> _LEAST_SHARE)

    def model(self, short_decimals: bool = True) -> "Steps":
        table, residuals = self.source, self.table
        if not self.roots:
            self._plant()
            self.nodes[2] = NO_VALUE
        model = yield from super().model(short_decimals)
        # Counts of a weighted sample would only mislead.
        model.counts, model.labels, model.lean = array("I"), table.classes, True
        for at in range(3, len(model.nodes), 4):
            model.nodes[at] = 0
        if table.classes:
            model.answer = Scores([UNIT] + residuals.bases)
        else:
            as_quantity(model, table.label_low, table.label_high, residuals.bases[0], residuals.step)
        return model

    def _settle(self, label: int) -> None:
        """Give the new tree's leaves their values, and leave no bin between the sides of its thresholds."""
        nodes, residuals = self.nodes, self.table
        if self.source.classes:
            times, over = _CLASS_RATE, 16 * TARGET_UNIT // UNIT
        else:
            times, over = _NUMBER_RATE, 8 * residuals.step
        for index, mean in enumerate(self.means):
            at = 4 * (self.root + index)
            if not nodes[at] & 7:
                weight = self.weights[index]
                step = (mean - MIDDLE) * weight // (weight + self.prior)
                nodes[at], nodes[at + 2] = label << 8, NO_VALUE + (step * times + (over >> 1)) // over
            elif nodes[at] & 7 == THRESHOLD and nodes[at + 2] & 255:
                above = (nodes[at + 2] & 255) + (nodes[at + 2] >> 8) + 1 >> 1
                below, highs = above - 1, residuals.highs[nodes[at] >> 16]
                while not highs[below - 1]:  # a bin may be empty
                    below -= 1
                while not highs[above - 1]:
                    above += 1
                nodes[at + 2] = above << 8 | below
