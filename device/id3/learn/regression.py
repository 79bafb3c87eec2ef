"""`auto` and `cart` for a label that is a number, and the trees of a forest: leaves answer with means."""

from array import array

from ..model.nodes import NO_VALUE
from ..model.values import Answer, as_quantity
from ..viper import const
from .identifiers import usable
from .means import MeanGrower
from .search import LEAST

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..steps import Status, Steps
    from ..tree import Tree

# What `auto` asks of a test, in 16ths of the variance: where it stands, and in the whole table.
_LOCAL_PRICE = const(128)
_TABLE_PRICE = const(3)
_DOUBTS = const(1)
_PRIOR_ROWS = const(8)  # a test on this many rows moves the answer half way to each side's mean
_LEAST = const(2)


def learn(status: "Status", table: "Table", options: "dict[str, Any]") -> "Steps":
    if options["algorithm"] == "cart":
        grower, notes = Averager(table, range(len(table.columns)), options), []
    else:
        columns, notes = usable(table)
        grower = _CautiousAverager(table, columns, options)
        grower.search.work[LEAST] = _LEAST
        grower.doubts, grower.prior_rows = _DOUBTS, _PRIOR_ROWS
    status.begin("training", table.row_count)
    yield from grower.grow(status)
    tree = yield from grower.model()
    tree.notes = notes
    grower.conclude(tree)
    return tree


class Averager(MeanGrower):
    """A leaf's value is how far its mean is from the table's, until `conclude` has made it a quantity."""

    prior_rows = 0

    def __init__(self, table: "Table", columns: "Any", options: "dict[str, Any]", **settings: "Any") -> None:
        super().__init__(table, columns, options, **settings)
        self.max_nodes = options["max_nodes"]

    def grow(self, status: "Status") -> "Steps":
        yield from super().grow(status)
        nodes, means, root = self.nodes, self.means, self.root
        values = array("i", bytes(4 * len(means)))
        for index, mean in enumerate(means):
            at = 4 * (root + index)
            if nodes[at] & 7:
                rows, child = self.weights[index], nodes[at + 1] - root
                for side in child, child + 1:
                    values[side] = values[index] + (means[side] - mean) * rows // (rows + self.prior_rows)
            else:
                nodes[at + 2] = NO_VALUE + values[index]
            if not index & 63:
                yield

    def model(self, short_decimals: bool = True) -> "Steps":
        tree = yield from super().model(short_decimals)
        tree.answer = Answer(())  # so that a test which is cut takes the mean of its leaves
        if self.max_nodes:
            from ..model.prune import cap

            tree = yield from cap(tree, self.max_nodes)
        return tree

    def conclude(self, model: "Tree") -> None:
        table = self.table
        as_quantity(model, table.label_low, table.label_high, self.means[0], over=len(model.roots))


class _CautiousAverager(Averager):
    def price(self) -> int:
        return _LOCAL_PRICE * self.variance + _TABLE_PRICE * self.root_variance >> 4
