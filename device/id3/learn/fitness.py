"""Counts what a subtree costs, over only the rows that reach it.

A leaf costs its errors plus half its entropy in bits, and a test costs its price. Entropy rewards a
step towards purity that changes no answer yet, which errors alone cannot see.
"""

from ..data.store import Rows, tally_cells
from ..viper import const, micropython, ptr8, ptr32, words
from .genomes import COLUMN, MEMBERS, SIZE, TEST, YES, join
from .search import term

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Steps
    from ..data.table import Table
    from .breed import Genes

ERROR = const(32)  # the cost of one; a million rows of 255 classes then stay within 30 bits
_MANY_ROWS = const(512)  # a pass over fewer is too short to yield after


class Fitness:
    """Keeps the rows lined up as the grower's store does: a node's are a run, from `start` to `end`."""

    def __init__(self, table: "Table", cells: bytearray, genes: "Genes", weights: "Any" = None) -> None:
        self.weights = weights
        if weights:
            weights.steer(genes.search)
        self.genes = genes
        self.label_at = len(table.columns)
        self.rows = Rows(cells, self.label_at + 1)
        self.rows.begin()
        self.cells = cells
        self.order: Any = self.rows.order
        self.tally = words(len(table.classes) + 1)  # all zeros between uses
        # Of the run last weighed: how many classes are present and the commonest, and a model's counts.
        self.leaf = words(2)
        self.counts = words(len(table.classes))

    def develop(self, plan: "Any", path: "Any", depth: int) -> "Steps":
        """Return the genome that `plan` becomes at the end of `path`, in a tree of at most `depth` levels.

        A plan is a genome or a sketch of plans, or a number of levels to grow greedily. Tests that
        part no rows, or do not pay their price, are dropped.
        """
        start, end = 0, len(self.order)
        for above, side in path:
            middle = self.divide(above[TEST][COLUMN], above[TEST][MEMBERS], start, end)
            start, end = (start, middle) if side == YES else (middle, end)
            if end - start > _MANY_ROWS:
                yield
        least = self.genes.price
        genomes: list[Any] = []
        stack: list[Any] = [(plan, start, end, depth - len(path))]
        while stack:
            job = stack.pop()
            if len(job) == 2:  # both sides of this test are done
                no = genomes.pop()
                genomes.append(join(job[0], job[1], genomes.pop(), no))
                continue
            plan, start, end, depth = job
            if end - start > _MANY_ROWS:
                yield
            alone, test = self.weigh(start, end), None
            if plan and depth and alone > least:
                if isinstance(plan, int):
                    test = yield from self.genes.greedy(self.rows, start, end, self.counts, *self.leaf)
                    yes = no = plan - 1
                elif plan[SIZE]:
                    _, _, _, test, yes, no = plan
            if not test:
                genomes.append((alone, 0))
                continue
            middle = self.divide(test[COLUMN], test[MEMBERS], start, end)
            if start < middle < end:
                stack.append((alone, test))
                stack.append((no, middle, end, depth - 1))
                stack.append((yes, start, middle, depth - 1))
            else:
                stack.append((yes if middle == end else no, start, end, depth))
        return genomes[0]

    def divide(self, column: int, members: bytes, start: int, end: int) -> int:
        """Move the rows that say yes to the front of a run, and return where they end."""
        return _divide(self.cells, self.order, start, end, column, members)

    def weigh(self, start: int, end: int) -> int:
        """Return the cost of a run as a leaf, and describe it in `leaf` and `counts`."""
        tally_cells(self.cells, self.order, start, end, self.label_at, self.tally)
        present = self.leaf[0] = _list_counts(self.tally, len(self.counts), self.counts)
        counts = self.weights.weighted(self.counts[:present]) if self.weights else self.counts
        return _cost(counts, self.leaf, self.genes.search.work)


@micropython.viper
def _divide(cells: ptr8, order: ptr32, start: int, end: int, column: int, members: ptr8) -> int:
    middle = start
    for at in range(start, end):
        row = order[at]
        cell = cells[row + column]
        if members[cell >> 3] >> (cell & 7) & 1:
            order[at] = order[middle]
            order[middle] = row
            middle += 1
    return middle


@micropython.viper
def _list_counts(tally: ptr32, classes: int, counts: ptr32) -> int:
    present = 0
    for label in range(classes):
        if tally[label + 1]:
            counts[present] = tally[label + 1] << 8 | label
            tally[label + 1] = 0
            present += 1
    return present


@micropython.viper
def _cost(counts: ptr32, leaf: ptr32, work: ptr32) -> int:
    size = 0
    most = 0
    entropy = 0  # in 32nds of a bit
    for at in range(leaf[0]):
        count = counts[at] >> 8
        size += count
        entropy -= int(term(work, count, 11))
        if count > most:
            most = count
            leaf[1] = counts[at] & 255
    return (size - most) * ERROR + (entropy + int(term(work, size, 11)) >> 1)
