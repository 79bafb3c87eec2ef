"""How a forest's trees vote. `row`, `cells` and `first` are as for `Tree.walk`."""

from .viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .tree import Tree


def predict_untidy(tree: "Tree", row: "Any") -> "Any":
    """Return the label for a row that the walk cannot take as it is."""
    return tree.labels[decide(tree, tree.tidy(row), None, -1)]


def decide(tree: "Tree", row: "Any", cells: "Any", first: int) -> int:
    """Return the index of the winning label."""
    if len(tree.roots) == 1:
        return tree.nodes[tree.walk(0, -1, row, cells, first) << 2] >> 8 & 255
    totals = votes(tree, row, cells, first)
    return totals.index(max(totals))


def votes(tree: "Tree", row: "Any", cells: "Any", first: int) -> "list[int]":
    """Return each label's votes: one a tree or, in a soft forest, the sum of the leaves' shares."""
    totals = [0] * len(tree.labels)
    nodes, counts, soft = tree.nodes, tree.counts, tree.soft
    for root in tree.roots:
        at = tree.walk(root, -1, row, cells, first) << 2
        if soft:
            for index in range(nodes[at - 1] if at else 0, nodes[at + 3]):
                totals[counts[index] & 255] += counts[index] >> 8
        else:
            totals[nodes[at] >> 8 & 255] += 1
    return totals
