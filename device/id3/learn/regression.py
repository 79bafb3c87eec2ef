"""`auto` and `cart` for a label that is a number, and the trees of a forest: leaves answer with means."""

from array import array

from ..base.errors import option
from ..model.nodes import NO_VALUE
from ..model.values import Answer, as_quantity
from ..viper import const
from .identifiers import usable
from .means import MeanGrower

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Status, Steps
    from ..data.table import Table
    from ..tree import Tree

_LEAST_TO_PRUNE = const(20)  # as in `auto`: fewer rows cannot tell noise from what someone meant to teach
_PRICE = const(10)  # what `auto` asks of a test, in variances
_FEW_ROWS = const(8)  # with this many, half of it: a test that leaves no error is then enough
_TABLE_SHARE = const(4)  # and 2 ** -this of the whole table's variance
_DOUBTS = const(2)
_WHOLLY = const(128)
_CAUTION = const(8)  # a test that saves this many times the noise moves answers half way to its sides' means


def learn(status: "Status", table: "Table", options: "dict[str, Any]") -> "Steps":
    notes: list[str] = []
    if options["algorithm"] == "cart":
        grower = Averager(table, range(len(table.columns)), options)
    else:
        columns, notes = usable(table)
        grower = (Averager if table.row_count < _LEAST_TO_PRUNE else _CautiousAverager)(
            table, columns, options
        )
    status.begin("training", table.row_count)
    yield from grower.grow(status)
    tree = yield from grower.model()
    tree.notes = notes
    grower.conclude(tree)
    return tree


class Averager(MeanGrower):
    """A leaf's value is how far its mean is from the table's, until `conclude` has made it a quantity."""

    trusts: "Any" = None

    def __init__(self, table: "Table", columns: "Any", options: "dict[str, Any]", **settings: "Any") -> None:
        if options["given"].get("criterion"):
            raise ValueError("%s needs classes, and the label is a number" % option("criterion"))
        super().__init__(table, columns, options, **settings)
        self.max_nodes = options["max_nodes"]

    def grow(self, status: "Status") -> "Steps":
        yield from super().grow(status)
        nodes, means, root = self.nodes, self.means, self.root
        values = array("i", bytes(4 * len(means)))
        for index, mean in enumerate(means):
            at = 4 * (root + index)
            if nodes[at] & 7:
                trust, child = self.trusts[index] if self.trusts else _WHOLLY, nodes[at + 1] - root
                for side in child, child + 1:
                    values[side] = values[index] + (means[side] - mean) * trust // _WHOLLY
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
    """Prunes as it grows, and follows a test only as far as it stands out from the noise left below it."""

    doubts = _DOUBTS

    def __init__(self, table: "Table", columns: "Any", options: "dict[str, Any]") -> None:
        super().__init__(table, columns, options)
        self.trusts = bytearray()  # by node, in 128ths
        self.errors = [[0, 0, 0]]  # for each test above the open node: its gain, its error, and what is saved

    def price(self, rows: int) -> int:
        return (_PRICE * self.variance + (self.root_variance >> _TABLE_SHARE)) * rows // (rows + _FEW_ROWS)

    def accept(self, node: int) -> bool:
        if not super().accept(node):
            return False
        self.errors.append([self.gain, self.variance * self.weights[node], self.gain])
        return True

    def finish(self, node: int) -> None:
        super().finish(node)
        gain, error, saved = self.errors.pop()
        if self.nodes[4 * node] & 7:
            self.errors[-1][2] += saved
            noise = _CAUTION * max(0, error - saved) // self.weights[node]
            self.trusts.extend(bytes(max(0, node + 1 - len(self.trusts))))
            self.trusts[node] = _WHOLLY - _WHOLLY * noise // (gain + noise + 1)
