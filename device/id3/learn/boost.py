"""`algorithm="boost"`: small trees, each fitted to what those before it got wrong.

A test must repay a price that follows the noise left in the rows. Boosting ends when no tree has such a test,
so no rows are held back to find out when.
"""

from ..base.random import Random
from ..base.steps import Status
from ..model.nodes import NO_VALUE, THRESHOLD
from ..model.values import Scores, as_quantity
from ..viper import const
from .gradients import MIDDLE, TARGET_UNIT, UNIT, Residuals
from .grow import NODE_COUNT
from .identifiers import usable
from .means import MeanGrower
from .search import DRAWN, LEAST

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Steps
    from ..data.table import Table

_ROUNDS = const(100)  # of a tree for each class
_DEPTH = const(5)
_DOUBTS = const(3)
_PATIENCE = const(3)  # trees in a row without a test, after which a class rests
_REST = const(4)  # rounds
_LEAST_CELLS = const(16)
_MOST_CELLS = const(64)
_SMALL_TABLE = const(16)  # with fewer rows, caution would leave nothing to learn from
_TEST_RAM = const(44)  # bytes, with its leaf and its share of a root
_LOOSEST = const(1 << 12)  # an allowance of so many tests is no limit

# For classes, and for a number:
_CLASS_RATE = const(5)  # the 16ths of its step that a leaf takes
_NUMBER_RATE = const(4)
_CLASS_PRIOR = const(2)  # rows that each leaf has with a step of 0
_NUMBER_PRIOR = const(4)
_CLASS_PRICE = const(2)  # of a test, in variances of the noise
_NUMBER_PRICE = const(4)
_CLASS_SHARE = const(12)  # and at least 2 ** -this of the first error, however long the table
_NUMBER_SHARE = const(15)


def learn(status: "Status", table: "Table", options: "dict[str, Any]") -> "Steps":
    columns, notes = usable(table)
    budget = options["max_bytes"]
    most = budget and budget // 3  # a test and its leaf take three to six bytes, as a rule
    model = yield from _Booster(table, columns, options).boost(status, most)
    if notes and model.node_count == 1:  # what looked like a counter may be a sorted measurement
        columns, notes = usable(table, False)
        model = yield from _Booster(table, columns, options).boost(status, most)
    if budget:
        from ..model.prune import fit

        wanted = _tests(model.node_count, model.roots)
        model = yield from fit(model, budget)
        tests = _tests(model.node_count, model.roots)
        if wanted > most or 4 * tests < 3 * wanted:  # much is cut off: begin again, and spend with care
            model = None
            model = yield from _Booster(table, columns, options, tests + 1).boost(status, 3 * tests >> 1)
            model = yield from fit(model, budget)
    model.notes = notes
    return model


def _tests(node_count: int, roots: "Any") -> int:
    return node_count - len(roots) >> 1


class _Booster(MeanGrower):
    """With an `allowance` of tests it takes longer steps, and asks of each test its share of the error."""

    doubts = _DOUBTS
    first_variance = 0

    def __init__(self, table: "Table", columns: "Any", options: "dict[str, Any]", allowance: int = 0) -> None:
        random, rows = Random(options["seed"]), table.row_count
        depth = _DEPTH if options["max_depth"] is None else min(options["max_depth"], 32)
        while options["max_nodes"] and options["max_nodes"] + 1 >> depth < 2:
            depth -= 1
        cells = max(_LEAST_CELLS, min(rows >> 5, _MOST_CELLS))
        residuals = Residuals(table, random, options.get("weights"))
        super().__init__(residuals, columns, dict(options, max_depth=depth), random=random, cells=cells)
        self.search.work[LEAST] = 1 if rows < _SMALL_TABLE or 1 in list(table.class_counts) else 2
        self.search.work[DRAWN] = min(len(columns), len(columns) + 3 >> 1)
        self.source, self.allowance = table, allowance
        self.rate = (_CLASS_RATE if table.classes else _NUMBER_RATE) << bool(allowance)
        self.prior_rows = min(_CLASS_PRIOR if table.classes else _NUMBER_PRIOR, rows // _SMALL_TABLE)

    def boost(self, status: "Status", most_tests: "int | None") -> "Steps":
        """Return the model. It ends with the first tree that takes it past `most_tests`, if not sooner."""
        labels, self.most_tests = self.table.labels, most_tests
        status.begin("training", (self.options["trees"] or _ROUNDS) * len(labels))
        idle = bytearray(len(labels))
        try:
            for done in range(status.total):
                status.done, turn = done, done % len(labels)
                if idle[turn] < _PATIENCE or not done // len(labels) % _REST:
                    added = yield from self._add_tree(labels[turn])
                    idle[turn] = 0 if added else min(idle[turn] + 1, _PATIENCE)
                if most_tests is not None and _tests(self.path[NODE_COUNT], self.roots) > most_tests:
                    break
                if self.allowance and min(idle):  # there are bytes to spare, so ask less
                    self.allowance = 2 * self.allowance if self.allowance < _LOOSEST else 0
                    idle = bytearray(len(labels))
                elif min(idle) == _PATIENCE:
                    break
        finally:
            status.grown = self.path[NODE_COUNT], 2, len(self.roots)
            self.table.close()
        status.done = status.total
        return (yield from self._conclude())

    def price(self, weight: int) -> int:
        if weight < self.weights[0]:  # the root's holds for the whole tree
            return self.asked
        table, residuals, variance = self.source, self.table, self.root_variance
        if table.classes:
            noise = _CLASS_PRICE * variance * max(256, residuals.heft) >> 8
            # At even odds a row's step is 2, and its weight is the heft.
            first_error = table.row_count * residuals.heft * (2 * TARGET_UNIT) ** 2 >> 8
            least = (2 * first_error >> _CLASS_SHARE) // len(table.classes)
        else:
            if not self.first_variance:
                self.first_variance = variance
                while variance >> 18 > residuals.step**2:  # about a 512th of the labels' spread
                    residuals.step *= 2
            noise = _NUMBER_PRICE * variance
            least = self.first_variance * weight >> _NUMBER_SHARE
        if self.allowance:
            least = max(least, 3 * variance * weight * len(residuals.labels) // (2 * self.allowance))
        return max(noise * min(table.row_count, _SMALL_TABLE) // _SMALL_TABLE, least)

    def _reserve(self, size: int) -> None:
        """Each tree makes buffers anew, so leave them room; and a budget says how much is enough."""
        size = size * 2 // 3
        super()._reserve(min(size, (self.most_tests + 32) * _TEST_RAM) if self.most_tests else size)

    def _add_tree(self, label: int) -> "Steps":
        """Return whether a tree for this label had a test worth its price."""
        if not (yield from self.table.draw(label, self.nodes, self.extras, self.roots)):
            return False
        self.prior = self.table.heft * self.prior_rows >> 8
        yield from self.grow(Status())
        if len(self.means) == 1:
            self.path[NODE_COUNT] = self.roots.pop()
            return False
        self._settle(label)
        return True

    def _settle(self, label: int) -> None:
        """Give the new tree's leaves their values, and leave no bin between the sides of its thresholds.

        Rows outside the sample may lie there, and must go the same way now as in the finished model.
        """
        nodes, residuals = self.nodes, self.table
        # A number's target is half its residual.
        over = 16 * TARGET_UNIT // UNIT if self.source.classes else 8 * residuals.step
        for index, mean in enumerate(self.means):
            at = 4 * (self.root + index)
            nodes[at + 3] = (
                0  # counts of a weighted sample would mislead, and the next tree can have their room
            )
            if not nodes[at] & 7:
                weight = self.weights[index]
                step = (mean - MIDDLE) * weight // (weight + self.prior)
                nodes[at], nodes[at + 2] = label << 8, NO_VALUE + (step * self.rate + (over >> 1)) // over
            elif nodes[at] & 7 == THRESHOLD and nodes[at + 2] & 255:
                above = (nodes[at + 2] & 255) + (nodes[at + 2] >> 8) + 1 >> 1
                below, highs = above - 1, residuals.highs[nodes[at] >> 16]
                while not highs[below - 1]:  # a bin may be empty
                    below -= 1
                while not highs[above - 1]:
                    above += 1
                nodes[at + 2] = above << 8 | below

    def _conclude(self) -> "Steps":
        table, residuals = self.source, self.table
        if not self.roots:
            self._plant()
            self.nodes[2], self.nodes[3] = NO_VALUE, 0
        model = yield from self.model(short_decimals=False)
        del self.nodes, self.extras  # so that they go when the model does
        model.labels, model.lean = table.classes, True
        if table.classes:
            model.answer = Scores([UNIT] + residuals.bases)
        else:
            as_quantity(model, table.label_low, table.label_high, residuals.bases[0], residuals.step)
        return model
