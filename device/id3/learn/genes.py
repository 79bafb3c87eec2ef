"""The yes/no tests that evolution draws on: random ones, nudged ones, and the greedy choice.

Every test is a set of a column's cell values, so one kernel serves thresholds, categories and
missing values (cell 0) alike.
"""

from ..columns import NUMBER
from ..viper import const
from .genomes import COLUMN, MEMBERS
from .search import ABOVE, BELOW, EQUALS, KIND, SUBSET, THRESHOLD, Search
from .search import COLUMN as BEST_COLUMN

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..random import Random
    from ..steps import Steps

_BINS_SEARCHED = const(512)


class Genes:
    """Makes tests on `columns`. The simplest kind of test has the price `price`."""

    def __init__(self, table: "Table", columns: "list[int]", price: int, random: "Random") -> None:
        self.table, self.columns, self.price, self.below = table, columns, price, random.below
        self.shapes = bytearray([THRESHOLD if column.kind == NUMBER else SUBSET for column in table.columns])
        self.search = Search(table, columns, self.shapes, 0, 1, self._wider)
        self.searched = len(columns)

    def narrow(self) -> None:
        """Let greedy choices on a wide table see only a random few columns: quicker, and more varied."""
        count = len(self.columns)
        few = count * _BINS_SEARCHED // sum([self.table.sizes[column] for column in self.columns])
        while few * few < count:
            few += 1
        self.searched = min(count, few)

    def random(self) -> "Any":
        below = self.below
        column = self.columns[below(len(self.columns))]
        size = self.table.sizes[column]
        members = _up_to(1 + below(size - 2)) if self.shapes[column] == THRESHOLD else 2 << below(size - 1)
        return self._test(column, members | below(2))

    def nudged(self, test: "Any") -> "Any":
        """Return `test` with its threshold moved a little, or with one value sent the other way."""
        below, column = self.below, test[COLUMN]
        members, size = int.from_bytes(test[MEMBERS], "little"), self.table.sizes[column]
        if self.table.missing[column] and not below(4):
            members ^= 1
        elif self.shapes[column] == THRESHOLD:
            step = 1 + below(1 + (size >> 3 + below(3)))
            last = _count(members) + (step if below(2) else -step)
            members = _up_to(max(0, min(size - 1, last))) | members & 1
        else:
            members ^= 2 << below(size - 1)
        return self._test(column, members)

    def greedy(self, node: "Any", counts: "Any", spans: "Any") -> "Steps":
        """Return the test of most information gain, if there is any, for a leaf in the model's format."""
        search, searched = self.search, self.searched
        state, columns = search.state, search.columns
        if searched < len(columns):
            for place in range(searched):
                other = place + self.below(len(columns) - place)
                columns[place], columns[other] = columns[other], columns[place]
        search.open(0, node, counts, 0)
        while search.plan(searched):
            for cells, order, first, last in spans:
                search.count(cells, order, first, last)
                yield
            search.score()
            search.harvest()
        kind, column, route = state[KIND], state[BEST_COLUMN], search.route
        if not kind:
            return None
        if kind == THRESHOLD:
            members = _up_to(state[BELOW]) | (0 if route[0] else 1)
        elif kind == EQUALS:
            members = 1 << state[BELOW]
        else:
            members = sum([1 << cell for cell in range(self.table.sizes[column]) if not route[cell]])
        return self._test(column, members)

    def _wider(self, column: int, below: int, above: int) -> int:
        """Between equal thresholds, the search takes the one with most bins to spare."""
        state = self.search.state
        return above and state[ABOVE] and above - below - (state[ABOVE] - state[BELOW])

    def _test(self, column: int, members: int) -> "Any":
        # The more tests of its kind there are, the likelier that one fits by chance, so the more it costs.
        size, halves = self.table.sizes[column], 2
        if size > 3:
            if self.shapes[column] == THRESHOLD:
                halves = 4
            else:
                named = _count(members)
                halves = 1 + max(1, min(named, size - 1 - named))
        return column, members.to_bytes((size + 7) >> 3, "little"), self.price * halves >> 1


def _up_to(last: int) -> int:
    return (2 << last) - 2


def _count(members: int) -> int:
    return bin(members >> 1).count("1")
