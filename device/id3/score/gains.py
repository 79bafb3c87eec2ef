"""The table of every column's gain at a node. The search that training uses finds each one."""

from ..columns import NUMBER, UNUSED
from ..data.store import tally_cells
from ..errors import check_names
from ..learn.grow import Grower
from ..learn.options import ALGORITHMS, settle
from ..learn.search import BRANCHES, KIND
from ..model.nodes import Builder, Node, walk
from ..viper import const, words
from .measures import entropy, gini

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table
    from ..tree import Tree


class Gains(list):
    """(name, gain) pairs that print as a table. `unscored` names the columns that training cannot use."""

    heading = ""
    unscored: "Any" = ()

    def __str__(self) -> str:
        rows = [(name, "%.4f" % gain) for name, gain in self]
        rows += [(name, "not scored: too many different values, or none") for name in self.unscored]
        width = max([len(name) for name, _ in rows])
        return "\n".join(
            [self.heading] + [name + " " * (width + 2 - len(name)) + gain for name, gain in rows]
        )


def gains(table: "Table", tree: "Tree | None" = None, node: int = 0, **given: "Any") -> Gains:
    """Return every column's best gain among the rows of `table` that reach `node` of `tree`.

    The result is a list of (name, gain), the best first, that prints as a table. `criterion=` and `split=`
    default to the tree's algorithm's, or to ID3's.
    """
    check_names(given, ("criterion", "split"), "gains")
    options = settle("id3", given)
    if tree:
        usual = ALGORITHMS[tree.algorithm][1] if tree.algorithm in ALGORITHMS else {}
        options["criterion"] = given.get("criterion") or usual.get("criterion") or "entropy"
        options["split"] = given.get("split") or usual.get("split") or "subset"
    if not table.store or table.busy or not table.classes:
        raise ValueError("gains needs a table of classes that is neither closed nor being trained on")
    if node and not tree:
        raise ValueError("a node other than the root needs its tree")
    table.store.begin(table.memory)
    try:
        start, end = _narrow(table, tree, node) if tree else (0, table.row_count)
        if start == end:
            raise ValueError("no row of the table reaches node %d" % node)
        return _measure(table, options, node, start, end)
    finally:
        table.store.end()


def _measure(table: "Table", options: "dict[str, Any]", node: int, start: int, end: int) -> Gains:
    impurity = gini if options["criterion"] == "gini" else entropy
    totals = _histogram(table, start, end, len(table.columns), len(table.classes) + 1)[1:]
    majority, root = totals.index(max(totals)), Builder()
    root.leaf(majority, enumerate(totals))
    classes = len(root.counts)
    scored = [index for index, column in enumerate(table.columns) if column.kind != UNUSED]
    search = Grower(table, scored, options).search
    ranked = []
    for position, index in enumerate(scored):
        search.only(position)
        for _ in search.find(table.store, start, end, root.counts, classes, majority):
            pass
        gain = 0.0
        if search.work[KIND]:
            gain = impurity(totals)
            for branch in range(search.work[BRANCHES]):
                child = search.tally(branch)
                gain -= sum(child) * impurity(child) / (end - start)
        ranked.append((-max(gain, 0.0), index))
    result = Gains([(table.columns[index].name, abs(gain)) for gain, index in sorted(ranked)])
    result.unscored = [column.name for column in table.columns if column.kind == UNUSED]
    facts = node, end - start, "gini" if impurity is gini else "entropy", impurity(totals)
    result.heading = "Gains at node %d: %d rows, %s %.4f" % facts
    return result


def _narrow(table: "Table", tree: "Tree", target: int) -> "tuple[int, int]":
    """Split the store as the tree does on the way to `target`, and return that node's run of rows."""
    if [column.name for column in tree.columns] != [column.name for column in table.columns]:
        raise ValueError("the tree was not trained on this table's columns")
    start, end = 0, table.row_count
    path = _path(tree, target)
    for node, following in zip(path, path[1:]):
        test = Node(tree, node)
        index = test.column_index
        # Ask the tree itself where a value from each bin goes.
        if table.columns[index].kind == NUMBER:
            values = [0] + list(table.highs[index])
        else:
            values = [0] + [tree.columns[index].code(name) for name in table.columns[index].categories]
        route = bytearray([test.step(value) != following for value in values])
        sizes = _histogram(table, start, end, index, len(values))
        bounds = words(5)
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
    counts = words(size)
    for cells, order, first, last in table.store.spans(start, end) if end > start else ():
        tally_cells(cells, order, first, last, column, counts)
    return list(counts)
