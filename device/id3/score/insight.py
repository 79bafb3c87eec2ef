"""What accuracy alone does not say: how each class fares, and which columns a model relies on."""

from ..model.nodes import Node
from ..viper import const
from .measures import entropy, gini

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..tree import Tree
    from .evaluation import Score


def precision_recall(score: "Score") -> "list[tuple[Any, float | None, float | None]]":
    """Return (label, precision, recall) for each label of a score.

    Precision is None for a label that was never predicted, and recall for one that no row had.
    """
    found = []
    for index, row in enumerate(score.confusion):
        correct, answers = row[index], sum(row)
        predicted = sum([other[index] for other in score.confusion])
        found.append(
            (
                score.labels[index],
                correct / predicted if predicted else None,
                correct / answers if answers else None,
            )
        )
    return found


def importance(tree: "Tree") -> "list[tuple[str, float]]":
    """Return (name, share) for every column, the greatest first.

    A column's share is the part that its tests played in lowering the impurity of the training rows: Gini
    for a "cart" tree and entropy for the rest. If no test lowered it, every share is 0.
    """
    if tree.soft:
        raise ValueError("importance needs each node's row counts, and this forest keeps only shares")
    impurity = gini if tree.algorithm == "cart" else entropy

    def disorder(node: Node) -> float:
        return node.rows * impurity([count for _, count in node.counts])

    gains = [0.0] * len(tree.columns)
    for index in range(tree.node_count):
        node = Node(tree, index)
        if node.kind:
            gain = disorder(node) - sum([disorder(Node(tree, child)) for child in node.children])
            if gain > node.rows * 1e-6:  # less is a board's rounding
                gains[node.column_index] += gain
    total = sum(gains) or 1
    ranked = sorted([(-gain, index) for index, gain in enumerate(gains)])
    return [(tree.columns[index].name, gains[index] / total) for _, index in ranked]
