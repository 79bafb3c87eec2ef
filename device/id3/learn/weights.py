"""`class_weight`: rows of some classes count for more, when splitting, labelling and pruning alike."""

from array import array

from ..base.errors import option, refuse
from ..base.keys import integers, key_of
from ..viper import const, micropython, ptr32
from .search import term

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from .search import Search

_HEAVIEST = const(2047)  # times a million rows, this fits 31 bits

# As in `search`: kernels see only their own module's constants.
_CLASSES = const(16)
_SHIFT = const(19)
_SIDES = const(34)
_GINI = const(37)
_CUSTOM = const(38)
_SUMS = const(628)
_TOTAL = const(0)
_LEFT = const(1)
_SLOT_LABEL = const(2)
_WEIGHT = const(6)
_SUM_SIZE = const(7)


class Weights:
    """`by_label` has each class's weight, from 1 to 2,047, and `mean` that of the average row."""

    def __init__(self, table: "Table", given: "Any") -> None:
        if not table.classes:
            raise ValueError("%s needs classes, and the label is a number" % option("class_weight"))
        self.counts = counts = table.class_counts
        if isinstance(given, dict):
            sizes = _exact(given, [str(label) for label in table.classes])
        else:
            sizes = [count and (1 << 29) // count for count in counts]
        most = max([size for size, count in zip(sizes, counts) if count])
        self.by_label = array(
            "I", [max(1, (2 * _HEAVIEST * min(size, most) // most + 1) >> 1) for size in sizes]
        )
        self.total = sum([weight * count for weight, count in zip(self.by_label, counts)])
        self.rows = table.row_count
        self.mean = -(-self.total // self.rows)

    def steer(self, search: "Search") -> None:
        """Make a search weigh its rows."""
        search.criterion = _cost
        search.work[_CUSTOM] = 1
        for label, weight in enumerate(self.by_label):
            search.work[_SUMS + label * _SUM_SIZE + _WEIGHT] = weight

    def least_leaf(self) -> int:
        """Return how many average rows weigh as much as one of the heaviest class, within reason."""
        weight, count = max([pair for pair in zip(self.by_label, self.counts) if pair[1]])
        return max(1, min(weight // self.mean, count >> 2))

    def whole_cost(self, work: array) -> int:
        """Return what the open node costs as a leaf."""
        for at in range(_SUMS, _SUMS + work[_CLASSES] * _SUM_SIZE, _SUM_SIZE):
            work[at + _LEFT] = work[at + _TOTAL]
        work[_SIDES] = 1
        return _cost(work)

    def relabel(self, nodes: array, counts: array, first: int, last: int) -> None:
        """Give each of some nodes the label that weighs most there."""
        _relabel(nodes, counts, self.by_label, first, last)

    def of_an_error(self, entries: array, label: int) -> int:
        """Return the mean weight of a node's rows that lack its label or, with none, of the table's."""
        weight = rows = 0
        for entry in entries:
            if entry & 255 != label:
                weight += (entry >> 8) * self.by_label[entry & 255]
                rows += entry >> 8
        if not rows:
            rows = self.rows - self.counts[label]
            weight = self.total - self.counts[label] * self.by_label[label]
        return weight // (rows or 1)

    def apply(self, nodes: array, counts: array) -> None:
        """Turn a grown model's counts into weighted ones, which add up to about the same."""
        self.relabel(nodes, counts, 0, len(nodes) >> 2)
        self.weighted(counts)

    def weighted(self, counts: array) -> array:
        _weigh(counts, len(counts), self.by_label, self.mean)
        return counts


def _exact(given: "dict[Any, Any]", labels: "list[str]") -> "list[int]":
    """Return the weights as integers in the ratio of their float32 values, the same on every runtime."""
    keys = [key_of(1)] * len(labels)
    for label, weight in given.items():
        if str(label) not in labels:
            refuse("class_weight", "keyed by the labels (%s)" % ", ".join(labels[:10]), label)
        if not (isinstance(weight, (int, float)) and 1e-9 < weight < 1e9):
            refuse("class_weight", "a number above 0 for each label", weight)
        keys[labels.index(str(label))] = key_of(weight)
    return integers(*keys)[0]


@micropython.viper
def _cost(work: ptr32) -> int:
    """Weights are scaled to Kish's effective number of rows, which is the evidence that a test has."""
    end = _SUMS + work[_CLASSES] * _SUM_SIZE
    size = 1
    squares = 0
    for at in range(_SUMS, end, _SUM_SIZE):
        weight = work[_SUMS + work[at + _SLOT_LABEL] * _SUM_SIZE + _WEIGHT]
        count = work[at + _TOTAL] * weight >> work[_SHIFT]
        size += count
        squares += count * weight
    typical = squares // size + 1
    cost = 0
    for side in range(work[_SIDES]):
        size = 0
        terms = 0
        for at in range(_SUMS, end, _SUM_SIZE):
            count = work[at + _TOTAL] - work[at + _LEFT] if side else work[at + _LEFT]
            if count:
                count = count * work[_SUMS + work[at + _SLOT_LABEL] * _SUM_SIZE + _WEIGHT] >> work[_SHIFT]
                count = count * _HEAVIEST // typical
                size += count
                terms += int(term(work, count, 11))
        terms = int(term(work, size, 11)) - terms
        cost += (terms // size << 10) + (terms % size << 10) // size if work[_GINI] and size else terms
    return cost


@micropython.viper
def _relabel(nodes: ptr32, counts: ptr32, weights: ptr32, first: int, last: int):
    for node in range(first, last):
        most = 0
        for at in range(nodes[4 * node - 1] if node else 0, nodes[4 * node + 3]):
            label = counts[at] & 255
            if (counts[at] >> 8) * weights[label] > most:
                most = (counts[at] >> 8) * weights[label]
                nodes[4 * node] += label - (nodes[4 * node] >> 8 & 255) << 8


@micropython.viper
def _weigh(counts: ptr32, end: int, weights: ptr32, mean: int):
    for at in range(end):
        label = counts[at] & 255
        counts[at] = ((counts[at] >> 8) * weights[label] + mean - 1) // mean << 8 | label
