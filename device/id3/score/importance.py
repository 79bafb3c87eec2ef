"""Which columns a model relies on."""

from ..model.nodes import Node
from ..viper import const
from .measures import entropy, gini

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Iterator

    from ..tree import Tree


def importance(tree: "Tree") -> "list[tuple[str, float]]":
    """Return (name, share) for every column, the greatest first.

    A column's share is the part that its tests played in lowering the impurity of the training rows: Gini
    for a "cart" tree and entropy for the rest. If no test lowered it, every share is 0. Where leaves hold
    values, or no counts are kept, it is their part in the variance of the leaves.
    """
    if tree.soft:
        raise ValueError("importance needs each node's row counts, and this forest keeps only shares")
    gains = [0.0] * len(tree.columns)
    for node, gain in _by_leaves(tree) if tree.answer or not tree.counts else _by_counts(tree):
        gains[node.column_index] += gain
    total = sum(gains) or 1
    ranked = sorted([(-gain, index) for index, gain in enumerate(gains)])
    return [(tree.columns[index].name, gains[index] / total) for _, index in ranked]


def _by_counts(tree: "Tree") -> "Iterator[tuple[Node, float]]":
    impurity = gini if tree.algorithm == "cart" else entropy

    def disorder(node: Node) -> float:
        return node.rows * impurity([count for _, count in node.counts])

    for index in range(tree.node_count):
        node = Node(tree, index)
        if node.kind:
            gain = disorder(node) - sum([disorder(Node(tree, child)) for child in node.children])
            if gain > node.rows * 1e-6:  # less is a board's rounding
                yield node, gain


def _by_leaves(tree: "Tree") -> "Iterator[tuple[Node, float]]":
    below = {}  # for each node whose parent is still to come: its weight, and its leaves' sums by label

    def squares(weight: int, sums: "dict[int, int]") -> float:
        return sum([each * each for each in sums.values()]) / (weight or 1)

    for index in range(tree.node_count - 1, -1, -1):
        node = Node(tree, index)
        if not node.kind:
            weight = node.rows if tree.counts else 1
            below[index] = weight, {node.label_index: weight * (node.value if tree.answer else 1)}
            continue
        weight, sums, gain = 0, {}, 0.0  # type: ignore[var-annotated]
        for child in node.children:
            child_weight, child_sums = below.pop(child)
            gain += squares(child_weight, child_sums)
            weight += child_weight
            for label in child_sums:
                sums[label] = sums.get(label, 0) + child_sums[label]
        below[index] = weight, sums
        yield node, max(0, gain - squares(weight, sums))
