"""Counts what a subtree costs, over only the rows that reach it.

A leaf costs its errors plus half its entropy in bits, and a test costs its price. Entropy rewards a
step towards purity that changes no answer yet, which errors alone cannot see.
"""

from ..data.store import Rows
from ..viper import const, micropython, ptr8, ptr32, words
from .genomes import COLUMN, MEMBERS, SIZE, TEST, YES, join
from .terms import term

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..steps import Steps
    from .genes import Genes

ERROR = const(32)  # the cost of one; a million rows of 255 classes then stay within 30 bits
_MANY_ROWS = const(512)  # a pass over fewer is too short to yield after


class Fitness:
    """Keeps the rows lined up as the grower's store does: a node's are a run, from `start` to `end`."""

    def __init__(self, table: "Table", cells: bytearray, genes: "Genes") -> None:
        self.genes = genes
        self.label_at = len(table.columns)
        self.rows = Rows(cells, self.label_at + 1)
        self.rows.begin()
        self.cells = cells
        self.order: Any = self.rows.order
        self.classes = len(table.classes)
        self.tally = words(self.classes)  # all zeros between uses
        # The leaf last weighed, in the model's format.
        self.leaf = words(4)
        self.counts = words(self.classes)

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
                    test = yield from self.genes.greedy(self.leaf, self.counts, self.rows.spans(start, end))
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

    @micropython.viper
    def divide(self, column: int, members: ptr8, start: int, end: int) -> int:
        """Move the rows that say yes to the front of a run, and return where they end."""
        cells = ptr8(self.cells)
        order = ptr32(self.order)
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
    def weigh(self, start: int, end: int) -> int:
        """Return the cost of a run as a leaf, and describe it in `leaf` and `counts`."""
        cells = ptr8(self.cells)
        order = ptr32(self.order)
        tally = ptr32(self.tally)
        label_at = int(self.label_at)
        for at in range(start, end):
            tally[cells[order[at] + label_at] - 1] += 1
        leaf = ptr32(self.leaf)
        counts = ptr32(self.counts)
        most = 0
        present = 0
        entropy = int(term(end - start, 11, 0))  # in 32nds of a bit
        for label in range(int(self.classes)):
            count = tally[label]
            if count:
                tally[label] = 0
                counts[present] = count << 8 | label
                present += 1
                entropy -= int(term(count, 11, 0))
                if count > most:
                    most = count
                    leaf[0] = label << 8
        leaf[3] = present
        return (end - start - most) * ERROR + (entropy >> 1)
