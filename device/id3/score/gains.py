"""The table of every column's gain at a node. The search that training uses finds each one."""

from ..columns import NUMBER
from ..learn.grow import SPLITS, Grower
from ..learn.search import BRANCHES, KIND
from ..model.nodes import Builder, walk
from ..viper import const, words
from .measures import entropy, gini

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..tree import Tree


class Gains(list):
    """(name, gain) pairs that print as a table."""

    heading = ""

    def __str__(self) -> str:
        width = max([len(name) for name, _ in self])
        return "\n".join(
            [self.heading] + ["%s%s  %.4f" % (name, " " * (width - len(name)), gain) for name, gain in self]
        )


def measure(
    table: "Table", tree: "Tree | None", node: int, criterion: "str | None" = None, split: "str | None" = None
) -> Gains:
    algorithm = tree.algorithm if tree else "id3"
    criterion = criterion or ("gini" if algorithm == "cart" else "entropy")
    split = split or {"id3": "multiway", "cart": "binary"}.get(algorithm, "subset")
    if criterion not in ("entropy", "gini") or split not in SPLITS:
        raise ValueError("criterion must be entropy or gini, and split multiway, binary or subset")
    if not table.store or table.busy:
        raise ValueError("the table is closed, or being trained on")
    if node and not tree:
        raise ValueError("a node other than the root needs its tree")
    impurity = gini if criterion == "gini" else entropy
    table.store.begin(table.memory)
    try:
        start, end = _narrow(table, tree, node) if tree else (0, table.row_count)
        totals = _histogram(table, start, end, len(table.columns), len(table.classes) + 1)[1:]
        if start == end:
            raise ValueError("no row of the table reaches node %d" % node)
        root = Builder()
        root.leaf(totals.index(max(totals)), enumerate(totals))
        search = Grower(table, range(len(table.columns)), criterion == "gini", split, None).search
        ranked = []
        for index, column in enumerate(table.columns):
            search.columns[0] = index
            search.open(0, root.nodes, root.counts, 0)
            search.plan(1)
            for span in table.store.spans(start, end):
                search.count(*span)
            search.score()
            search.harvest()
            gain, classes = 0.0, len(root.counts)
            if search.state[KIND]:
                children = [
                    search.tally[at * classes : (at + 1) * classes] for at in range(search.state[BRANCHES])
                ]
                gain = impurity(totals) - sum([sum(child) * impurity(child) for child in children]) / (
                    end - start
                )
            ranked.append((-max(gain, 0.0), index, column.name))
    finally:
        table.store.end()
    gains = Gains([(name, abs(gain)) for gain, _, name in sorted(ranked)])
    gains.heading = "Gains at node %d: %d rows, %s %.4f" % (node, end - start, criterion, impurity(totals))
    return gains


def _narrow(table: "Table", tree: "Tree", target: int) -> "tuple[int, int]":
    """Split the store as the tree does on the way to `target`, and return that node's run of rows."""
    if [column.name for column in tree.columns] != [column.name for column in table.columns]:
        raise ValueError("the tree was not trained on this table's columns")
    start, end = 0, table.row_count
    path = _path(tree, target)
    for node, following in zip(path, path[1:]):
        index = tree.nodes[4 * node] >> 16
        # Ask the tree itself where a value from each bin goes.
        if table.columns[index].kind == NUMBER:
            values = [0] + list(table.highs[index])
        else:
            values = [0] + [tree.columns[index].code(name) for name in table.columns[index].categories]
        row = words(len(tree.columns))
        route = bytearray(len(values))
        for cell, value in enumerate(values):
            row[index] = value
            route[cell] = tree.walk(node, 1, None, row, 0) != following
        sizes = _histogram(table, start, end, index, len(values))
        bounds = words(3)
        bounds[0], bounds[2] = start, end
        bounds[1] = end = start + sum([size for size, branch in zip(sizes, route) if not branch])
        if end > start:
            table.store.split(index, route, bounds, 2)
    return start, end


def _path(tree: "Tree", target: int) -> "list[int]":
    path: list[int] = []
    for root in tree.roots:
        for node, depth, _, _ in walk(tree, root):
            path[depth:] = [node.index]
            if node.index == target:
                return path
    raise ValueError("there is no node %r; they are numbered 0 to %d" % (target, tree.node_count - 1))


def _histogram(table: "Table", start: int, end: int, column: int, size: int) -> "list[Any]":
    counts = [0] * size
    for cells, order, first, last in table.store.spans(start, end) if end > start else ():
        for at in range(first, last):
            counts[cells[order[at] + column]] += 1
    return counts
