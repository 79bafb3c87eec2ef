"""How a forest's trees vote."""

from ._viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array
    from typing import Any

    from .tree import Tree

_ALL_STEPS = const(1 << 29)


def votes(tree: "Tree", row: "Any", cells: "array", first: int) -> "list[int]":
    """Return each label's votes: one a tree or, in a soft forest, the sum of the leaves' shares."""
    totals = [0] * len(tree.labels)
    nodes, counts, walk, soft = tree.nodes, tree.counts, tree.walk, tree.soft
    for root in tree.roots:
        at = walk(root, _ALL_STEPS, row, cells, first) << 2
        if soft:
            for index in range(nodes[at - 1] if at else 0, nodes[at + 3]):
                totals[counts[index] & 255] += counts[index] >> 8
        else:
            totals[nodes[at] >> 8 & 255] += 1
    return totals
