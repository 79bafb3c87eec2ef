"""`trace`: ID3 step by step, with the arithmetic of each choice."""

from ..base.errors import check_names
from ..learn.options import settle
from ..learn.training import train
from ..model.nodes import walk
from ..model.text import Condition
from ..viper import const
from .gains import Examiner

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..data.table import Table
    from ..model.nodes import Node
    from ..tree import Tree
    from .gains import Test


class Step:
    """A node: the `conditions` that lead to it, its rows by class in `counts`, and their `impurity`.

    At a test, `tests` has the best of each column that can divide the rows, and `choice` names the one made.
    """

    tests: "Any" = ()
    choice: "str | None" = None

    def __init__(self, node: "Node", conditions: "list[str]", counts: "list[int]", impurity: float) -> None:
        self.node, self.label = node.index, node.label
        self.conditions, self.counts, self.impurity = conditions, counts, impurity


class Trace(list):
    """A `Step` for each node of `tree`, each before its children. It prints as text."""

    tree: "Tree"
    measure = "entropy"

    def rows(self, counts: "list[int]") -> str:
        parts = ["%d %s" % (count, label) for count, label in zip(counts, self.tree.labels) if count]
        return "%d row%s" % (sum(counts), "s" * (sum(counts) != 1)) + " (%s)" % ", ".join(parts) * any(counts)

    def heading(self, step: Step) -> str:
        where = ", where " + " and ".join(step.conditions) if step.conditions else ""
        return "Node %d%s: %s" % (step.node, where, self.rows(step.counts))

    def impurity_sum(self, step: Step) -> str:
        shares = ["%d/%d" % (count, sum(step.counts)) for count in step.counts if count]
        if self.measure == "gini":
            return "gini = 1 - %s = %.4f" % (" - ".join(["(%s)^2" % s for s in shares]), step.impurity)
        return "entropy = -%s = %.4f" % (" - ".join(["%s log2(%s)" % (s, s) for s in shares]), step.impurity)

    def gain_sums(self, step: Step, test: "Test") -> "list[str]":
        rows = sum(step.counts)
        terms = ["%d/%d * %.4f" % (sum(counts), rows, impurity) for _, counts, impurity in test.branches]
        charge = " - %.4f for choosing the threshold" % test.charge if test.charge else ""
        sums = ["gain = %.4f - (%s)%s = %.4f" % (step.impurity, " + ".join(terms), charge, test.gain)]
        if test.information:
            sums.append(
                "ratio = gain / split information = %.4f / %.4f = %.4f"
                % (test.gain, test.information, test.merit)
            )
        return sums

    def conclusion(self, step: Step) -> str:
        return "A leaf: %s." % (step.label,) if step.choice is None else "Choose %s." % step.choice

    def lines(self) -> "Iterator[str]":
        """Yield the text a line at a time, for a board that has no room for all of it."""
        for step in self:
            yield self.heading(step)
            if step.tests:
                yield "  " + self.impurity_sum(step)
            for test in step.tests:
                yield "  " + test.name
                for condition, counts, impurity in test.branches:
                    yield "    %s: %s, %s %.4f" % (condition, self.rows(counts), self.measure, impurity)
                for line in self.gain_sums(step, test):
                    yield "    " + line
            yield "  " + self.conclusion(step)

    def __str__(self) -> str:
        return "\n".join(self.lines())

    __repr__ = __str__


def trace(table: "Table", **given: "Any") -> Trace:
    """Grow ID3's tree, and return how each of its nodes came about.

    The options are `criterion=`, `split=` and `max_depth=`, as for `train`.
    """
    check_names(given, ("criterion", "split", "max_depth"), "trace")
    steps = Trace()
    steps.tree = tree = train(table, "id3", **given)
    runs = {0: (0, table.row_count)}
    conditions: list[str] = []
    with Examiner(table, settle("id3", given)) as examiner:
        steps.measure = examiner.measure
        for node, depth, parent, branch in walk(tree):
            if parent:
                conditions[depth - 1 :] = [Condition(parent, branch).text()]
            start, end = runs.pop(node.index)
            counts = examiner.classes(start, end)
            step = Step(node, conditions[:], counts, examiner.impurity(counts))
            if node.kind:
                step.tests = [test for test in examiner.tests(start, end, counts) if test.branches]
                step.choice = node.column.name
                runs.update(zip(node.children, examiner.divide(node, start, end)))
            steps.append(step)
    return steps
