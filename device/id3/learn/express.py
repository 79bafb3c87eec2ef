"""Turns a genome, whose tests are on cells, into an ordinary tree, whose tests are on raw values."""

from ..columns import NUMBER
from ..data.store import tally_cells
from ..model.nodes import EQUALS, SUBSET, THRESHOLD, Builder
from ..tree import Tree
from ..viper import const, words
from .genomes import COLUMN, MEMBERS, NO, SIZE, TEST, YES
from .grow import write_members
from .thresholds import restate

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Steps
    from ..data.table import Table
    from .fitness import Fitness
    from .genomes import Genome


class _Side:
    """The rows that take one branch of a test, and the cells they have in its column."""

    def __init__(self, fitness: "Fitness", column: int, size: int, genome: "Genome", start: int, end: int):
        self.genome, self.start, self.end = genome, start, end
        seen = words(size)
        tally_cells(fitness.cells, fitness.order, start, end, column, seen)
        self.missing = bool(seen[0])
        self.cells = [cell for cell in range(1, size) if seen[cell]]


def express(table: "Table", fitness: "Fitness", genome: "Genome") -> "Steps":
    builder = Builder()

    def leaf(genome: "Genome", start: int, end: int) -> "Any":
        fitness.weigh(start, end)
        counts = [(entry & 255, entry >> 8) for entry in fitness.counts[: fitness.leaf[0]]]
        return builder.leaf(fitness.leaf[1], counts), genome, start, end

    stack = [leaf(genome, 0, table.row_count)]
    while stack:
        node, genome, start, end = stack.pop()
        if not genome[SIZE]:
            continue
        column = genome[TEST][COLUMN]
        numeric, size = table.columns[column].kind == NUMBER, table.sizes[column]
        middle = fitness.divide(column, genome[TEST][MEMBERS], start, end)
        yes = _Side(fitness, column, size, genome[YES], start, middle)
        no = _Side(fitness, column, size, genome[NO], middle, end)
        if not no.cells or (not numeric and len(no.cells) < len(yes.cells)):  # name the fewer values
            yes, no = no, yes
        # What no row here has, a category or a missing value, joins the larger side.
        larger = int(no.end - no.start >= yes.end - yes.start)
        if numeric:
            kind, operand = THRESHOLD, no.cells[0] << 8 | (yes.cells[-1] if yes.cells else 0)
        elif len(yes.cells) < 2:
            kind, operand = EQUALS, yes.cells[0] if yes.cells else 0
        else:
            kind, operand = SUBSET, len(builder.extras)
            route = bytearray([0 if c in yes.cells else 1 if c in no.cells else 2 for c in range(size)])
            builder.extras.extend(words(8))
            write_members(builder.extras, operand, route, size, larger)
        first, second = leaf(yes.genome, yes.start, yes.end), leaf(no.genome, no.start, no.end)
        missing = bool(yes.missing or no.missing)
        builder.split(node, kind, column, operand, first[0], no.missing if missing else larger, missing)
        stack += (second, first)
        yield
    if fitness.weights:
        fitness.weights.apply(builder.nodes, builder.counts)
    tree = Tree(
        table.columns,
        table.label_name,
        table.classes,
        "evolve",
        builder.nodes,
        builder.counts,
        builder.extras,
    )
    yield from restate(tree, table, True)
    return tree
