"""Every column's gain at a node, with its arithmetic. The search that training uses finds each one."""

from math import log

from ..base.errors import check_names
from ..columns import NUMBER, UNUSED
from ..data.store import tally_cells
from ..learn.grow import Grower
from ..learn.options import ALGORITHMS, settle
from ..learn.search import ABOVE, BELOW, BRANCHES, CHOICES, KIND, MISSING
from ..learn.thresholds import restate
from ..model.nodes import MULTIWAY, RANGES, SUBSET, THRESHOLD, Builder, Node, walk
from ..model.text import Condition
from ..tree import Tree
from ..viper import const, words
from .measures import entropy, gini

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..data.table import Table


class Gains(list):
    """(name, gain) pairs that print as a table. `unscored` names the columns that training cannot use."""

    heading = ""
    unscored: "Any" = ()

    def __str__(self) -> str:
        rows = [(name, "%.4f" % gain) for name, gain in self]
        rows += [(name, "not scored: too many different values, or none") for name in self.unscored]
        width = max([len(name) for name, _ in rows])
        lines = [name + " " * (width + 2 - len(name)) + gain for name, gain in rows]
        return "\n".join([self.heading] + lines)


class Test:
    """A column's best test. `branches` has (condition, rows by class, impurity) for those that rows take.

    With gain ratio, a threshold's `gain` is less the `charge` for choosing it. `merit` is what ranks tests.
    """

    charge = information = 0.0

    def __init__(self, name: str, branches: "list[Any]", gain: float) -> None:
        self.name, self.branches = name, branches
        self.gain = self.merit = gain


class Examiner:
    """Follows the rows of a table down a tree, and finds each column's best test among those at a node."""

    def __init__(self, table: "Table", options: "dict[str, Any]") -> None:
        if not table.store or table.busy:
            raise ValueError("gains need a table that is neither closed nor being trained on")
        if not table.classes:
            raise ValueError("gains need classes, and the label is a number")
        self.table, self.ratio = table, options["criterion"] == "gain_ratio"
        self.measure = "gini" if options["criterion"] == "gini" else "entropy"
        self.impurity = gini if self.measure == "gini" else entropy
        self.scored = [index for index, column in enumerate(table.columns) if column.kind != UNUSED]
        self.search = Grower(table, self.scored, dict(options, criterion=self.measure)).search

    def __enter__(self) -> "Examiner":
        self.table.store.begin(self.table.memory)
        return self

    def __exit__(self, *_: object) -> None:
        self.table.store.end()

    def classes(self, start: int, end: int) -> "list[int]":
        """Return the rows of each class in a run."""
        return self._histogram(start, end, len(self.table.columns), len(self.table.classes) + 1)[1:]

    def divide(self, node: Node, start: int, end: int) -> "list[tuple[int, int]]":
        """Split a run as a node does, and return each child's run."""
        index, children = node.column_index, node.children
        column = self.table.columns[index]
        # Ask the tree itself where a value from each bin goes. Those that stop here make a last branch.
        values = (
            self.table.highs[index] if column.kind == NUMBER else map(node.column.code, column.categories)
        )
        steps = [node.step(value) for value in [0] + list(values)]
        route = bytearray([len(children) if step == node.index else step - children[0] for step in steps])
        bounds = words(2 * len(children) + 3)
        for size, branch in zip(self._histogram(start, end, index, len(route)), route):
            bounds[branch + 1] += size
        bounds[0] = start
        for branch in range(len(children) + 1):
            bounds[branch + 1] += bounds[branch]
        if end > start:
            self.table.store.split(index, route, bounds, len(children) + 1)
        return [(bounds[branch], bounds[branch + 1]) for branch in range(len(children))]

    def tests(self, start: int, end: int, totals: "list[int]") -> "list[Test]":
        """Return each scored column's best test for a run, whose `classes` are `totals`."""
        search, work, rows = self.search, self.search.work, end - start
        majority, leaf = totals.index(max(totals)), Builder()
        leaf.leaf(majority, enumerate(totals))
        present, found = [label for label, count in enumerate(totals) if count], []
        for position, index in enumerate(self.scored):
            search.only(position)
            for _ in search.find(self.table.store, start, end, leaf.counts, len(present), majority):
                pass
            branches, gain = [], self.impurity(totals) if work[KIND] else 0.0
            for branch, condition in enumerate(self._conditions(index) if work[KIND] else ()):
                counts = [0] * len(totals)
                for label, count in zip(present, search.tally(branch)):
                    counts[label] = count
                if any(counts):
                    branches.append((condition, counts, self.impurity(counts)))
                    gain -= sum(counts) / rows * branches[-1][2]
            test = Test(self.table.columns[index].name, branches, abs(max(gain, 0.0)))
            if self.ratio and branches:
                test.charge = log(work[CHOICES] - 1, 2) / rows if work[KIND] == THRESHOLD else 0.0
                test.information = entropy([sum(counts) for _, counts, _ in branches])
                test.gain -= test.charge
                test.merit = test.gain / test.information
            found.append(test)
        return found

    def _conditions(self, index: int) -> "list[str]":
        """Word the branches of the test just found as a tree that made it would."""
        table, work, route, stump = self.table, self.search.work, self.search.marks, Builder()
        for _ in range(work[BRANCHES] + 1):
            stump.leaf(0)
        kind, missing, operand = work[KIND], work[MISSING], work[ABOVE] << 8 | work[BELOW]
        if kind in (MULTIWAY, RANGES):
            operand = work[BRANCHES] - missing
        elif kind == SUBSET:
            operand = stump.operand(kind, [code for code in range(1, table.sizes[index]) if not route[code]])
        stump.split(0, kind, index, operand, 1, missing and route[0] & 1, missing)
        tree = Tree(table.columns, "", table.classes, "", stump.nodes, stump.counts, stump.extras)
        for _ in restate(tree, table, True):
            pass
        return [Condition(Node(tree, 0), branch).values() for branch in range(work[BRANCHES])]

    def _histogram(self, start: int, end: int, column: int, size: int) -> "list[int]":
        counts = words(size)
        for cells, order, first, last in self.table.store.spans(start, end) if end > start else ():
            tally_cells(cells, order, first, last, column, counts)
        return list(counts)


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
        if [column.name for column in tree.columns] != [column.name for column in table.columns]:
            raise ValueError("the tree was not trained on this table's columns")
    elif node:
        raise ValueError("a node other than the root needs its tree")
    with Examiner(table, options) as examiner:
        start, end = 0, table.row_count
        for above, branch in _path(tree, node) if tree else ():
            start, end = examiner.divide(above, start, end)[branch]
        if start == end:
            raise ValueError("no row of the table reaches node %d" % node)
        totals = examiner.classes(start, end)
        tests = examiner.tests(start, end, totals)
    ranked = sorted([(-test.merit, position) for position, test in enumerate(tests)])
    result = Gains([(tests[position].name, tests[position].merit) for _, position in ranked])
    result.unscored = [column.name for column in table.columns if column.kind == UNUSED]
    title, impurity = "Gain ratios" if examiner.ratio else "Gains", examiner.impurity(totals)
    result.heading = "%s at node %d: %d rows, %s %.4f" % (
        title,
        node,
        end - start,
        examiner.measure,
        impurity,
    )
    return result


def _path(tree: Tree, target: int) -> "list[Any]":
    """Return each node above `target`, and the branch that leads there."""
    path: list[Any] = []
    for root in tree.roots:
        for node, depth, parent, branch in walk(tree, root):
            path[depth:] = [(parent, branch)]
            if node.index == target:
                return path[1:]
    raise ValueError("there is no node %r; they are numbered 0 to %d" % (target, tree.node_count - 1))
