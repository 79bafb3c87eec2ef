"""How sure a prediction is, and why it was made."""

from ..untidy import tidy
from ..viper import const
from .nodes import Node

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..tree import Tree


def path(tree: "Tree", row: "list[Any]", root: int = 0) -> "list[int]":
    """Return the nodes that a tidy row passes through, from `root` to where it stops."""
    nodes = [root]
    while True:
        node = tree.walk(nodes[-1], 1, row, None, -1)
        if node == nodes[-1]:
            return nodes
        nodes.append(node)


def predict_proba(tree: "Tree", row: "Any") -> "dict[Any, float]":
    """Return each label's share of the training rows where `row` ends, or of a forest's votes."""
    row = tidy(tree, row)
    if len(tree.roots) > 1:
        from ..votes import votes

        counts = [pair for pair in enumerate(votes(tree, row, None, -1)) if pair[1]]
    else:
        nodes = path(tree, row)
        label = Node(tree, nodes[-1]).label_index
        counts = []
        while nodes and not counts:  # an empty leaf speaks for its parent
            node = Node(tree, nodes.pop())
            counts = node.counts if node.label_index == label else [(label, 1)]
    total = sum([count for _, count in counts])
    return {tree.labels[label]: count / total for label, count in counts}


def explain(tree: "Tree", row: "Any") -> str:
    """Return the tests that `row` meets and the label they lead to, a line for each tree."""
    row = tidy(tree, row)
    lines = [_explain_one(tree, row, root) for root in tree.roots]
    if len(lines) > 1:
        lines.append("The vote gives %s = %s" % (tree.label_name, tree.predict(row)))
    return "\n".join(lines)


def _explain_one(tree: "Tree", row: "list[Any]", root: int) -> str:
    from .conditions import Condition

    nodes = path(tree, row, root)
    reasons = []
    for index, following in zip(nodes, nodes[1:] + [-1]):
        node = Node(tree, index)
        if not node.kind:
            break
        column, value = node.column, row[node.column_index]
        code = column.code(value) if column.kind else value is not None
        if not code:
            reasons.append(column.name + " is missing")
        elif code == 255:
            reasons.append("%s = %s was never seen" % (column.name, value))
        else:
            reasons.append(Condition(node, following - node.children[0]).text())
    support = "" if tree.soft else " (%d of %d rows)" % (node.rows - node.errors, node.rows)
    return "%s%s = %s%s" % (
        ", ".join(reasons) + ", so " if reasons else "",
        tree.label_name,
        node.label,
        support,
    )
