"""Where evolution's variety comes from: the tests that it draws on, and its mutations and crossovers.

Every test is a set of a column's cell values, so one kernel serves thresholds, categories and
missing values (cell 0) alike.
"""

from ..columns import NUMBER
from ..viper import const
from . import search
from .genomes import COLUMN, COST, MEMBERS, NO, SIZE, TEST, YES, find, sketch
from .search import EQUALS, SUBSET, THRESHOLD, Search
from .thresholds import places_of

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.random import Random
    from ..base.steps import Steps
    from ..data.table import Table
    from .genomes import Genome, Path

_BINS_SEARCHED = const(512)
_LEVELS = const(2)  # grown greedily under a new test: enough to see two columns that only work together
_TRIES = const(4)

# The first four can also split a leaf.
_REGROW = const(0)  # two or three greedy levels
_RESTART = const(1)  # a random test over greedy levels
_BORROW = const(2)  # the same with another tree's test
_CROSS = const(3)  # another tree, or a subtree of one
_PRUNE = const(4)  # one of the node's two sides
_NUDGE = const(5)  # the same sides under a slightly moved test
_CHANGE = const(6)  # or under a random one
_ROTATE = const(7)  # a test from below or from another tree, with the old subtree on both sides
_INSERT = const(8)  # a new test, with the old subtree on one side; drawn twice as often
_DRAWS = const(10)


def vary(parent: "Genome", mate: "Genome", genes: "Genes") -> "tuple[Any, Path]":
    """Return a plan for `Fitness.develop`, and the path to its place in `parent`."""
    below = genes.below
    for _ in range(_TRIES):
        node, path = find(parent, below(2 * parent[SIZE] + 1), 1)
        if node[COST] > genes.price:  # else no test could pay here
            break
    operator = below(_DRAWS if node[SIZE] else _PRUNE)
    plan: Any
    if operator == _REGROW:
        plan = _LEVELS + below(2)
    elif operator == _RESTART:
        plan = sketch(genes.random(), _LEVELS, _LEVELS)
    elif operator == _BORROW:
        plan = sketch(_some_test(mate, genes), _LEVELS, _LEVELS)
    elif operator == _CROSS:
        plan = find(mate, below(2) and below(mate[SIZE]), 0)[0]  # half the time, the whole mate
    elif operator == _PRUNE:
        plan = node[YES + below(2)]
    elif operator == _NUDGE:
        plan = sketch(genes.nudged(node[TEST]), node[YES], node[NO])
    elif operator == _CHANGE:
        plan = sketch(genes.random(), node[YES], node[NO])
    elif operator == _ROTATE:  # each copy loses the tests that the new one makes idle
        plan = sketch(_some_test(node if below(2) else mate, genes), node, node)
    else:
        test = genes.random() if below(2) else _some_test(node, genes)
        plan = sketch(test, node, _LEVELS) if below(2) else sketch(test, _LEVELS, node)
    return plan, path


def _some_test(genome: "Genome", genes: "Genes") -> "Any":
    return find(genome, genes.below(genome[SIZE]), 0)[0][TEST] if genome[SIZE] else genes.random()


class Genes:
    """Makes tests on `columns`. The simplest kind of test has the price `price`."""

    def __init__(self, table: "Table", columns: "list[int]", price: int, random: "Random") -> None:
        self.table, self.columns, self.price, self.below = table, columns, price, random.below
        self.shapes = bytearray([THRESHOLD if column.kind == NUMBER else SUBSET for column in table.columns])
        self.search = Search(table, columns, self.shapes, random=random, places=places_of(table, columns))

    def narrow(self) -> None:
        """Let greedy choices on a wide table see only a random few columns: quicker, and more varied."""
        count = len(self.columns)
        few = count * _BINS_SEARCHED // sum([self.table.sizes[column] for column in self.columns])
        while few * few < count:
            few += 1
        self.search.work[search.DRAWN] = min(count, few)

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

    def greedy(
        self, rows: "Any", start: int, end: int, counts: "Any", present: int, majority: int
    ) -> "Steps":
        """Return the test of most information gain for a run of rows, if there is any."""
        yield from self.search.find(rows, start, end, counts, present, majority)
        work, route = self.search.work, self.search.marks
        kind, column = work[search.KIND], work[search.COLUMN]
        if not kind:
            return None
        if kind == THRESHOLD:
            members = _up_to(work[search.BELOW]) | (0 if route[0] else 1)
        elif kind == EQUALS:
            members = 1 << work[search.BELOW]
        else:
            members = sum([1 << cell for cell in range(self.table.sizes[column]) if not route[cell]])
        return self._test(column, members)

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
