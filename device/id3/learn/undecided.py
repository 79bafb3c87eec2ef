"""`undecided="random"`: a seeded answer at each branch that no training row reached."""

from ..model.nodes import Node
from ..random import Random
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..tree import Tree


def draw_labels(tree: "Tree", seed: int) -> None:
    """Draw the answers once, into the model, so that every form of it agrees."""
    random = Random(seed)
    labels = [label for label, _ in Node(tree, 0).counts]
    nodes = tree.nodes
    for at in range(4, len(nodes), 4):
        if nodes[at + 3] == nodes[at - 1]:
            nodes[at] = labels[random.below(len(labels))] << 8
