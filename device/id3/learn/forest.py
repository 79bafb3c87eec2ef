"""`algorithm="forest"`: trees that differ because each node chooses among a few columns drawn at random."""

from ..random import Random
from ..viper import const, micropython, ptr32
from .grow import Grower
from .identifiers import usable

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..steps import Steps
    from ..tree import Tree

_MOST_TREES = const(1000)
_RANGES = const(2)
_SUBSET = const(4)


class _RandomGrower(Grower):
    random: Random
    drawn = 1

    def draw(self, spent: int) -> int:
        columns, below = self.search.columns, self.random.below
        limit = min(len(columns), spent + self.drawn)
        for position in range(spent, limit):
            other = position + below(len(columns) - position)
            columns[position], columns[other] = columns[other], columns[position]
        return limit


def learn(status: "Any", table: "Table", options: "dict[str, Any]") -> "Steps":
    max_depth, max_nodes = options["max_depth"], options["max_nodes"]
    gini, split = options["criterion"] == "gini", options["split"]
    trees, seed = options["trees"], options["seed"]
    columns, notes = usable(table)
    status.begin("training", trees * table.row_count)
    forest = None
    for number in range(trees):
        grower = _RandomGrower(table, columns, gini, split or "subset", max_depth)
        grower.random = Random(seed, number)
        while grower.drawn * grower.drawn < len(columns):
            grower.drawn += 1
        yield from grower.grow(status)
        tree = grower.tree("forest")
        if max_nodes:
            from ..model.prune import cap

            tree = yield from cap(tree, max_nodes)
        if forest:
            _join(forest, tree)
        else:
            forest = tree
            forest.notes = notes
        yield
    return forest


def _join(forest: "Tree", tree: "Tree") -> None:
    forest.roots = list(forest.roots) + [forest.node_count]
    _renumber(tree.nodes, len(tree.nodes), forest.node_count, len(forest.counts), len(forest.extras))
    forest.nodes.extend(tree.nodes)
    forest.counts.extend(tree.counts)
    forest.extras.extend(tree.extras)


@micropython.viper
def _renumber(nodes: ptr32, end: int, nodes_before: int, counts_before: int, extras_before: int):
    for at in range(0, end, 4):
        kind = nodes[at] & 7
        if kind:
            nodes[at + 1] += nodes_before
        if kind == _RANGES or kind == _SUBSET:  # noqa: SIM109
            nodes[at + 2] += extras_before
        nodes[at + 3] += counts_before
