"""A readable view of a tree's flat arrays, and a way to build them, for printers, exporters and learners."""

from array import array

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..tree import Column, Tree

LEAF = const(0)
THRESHOLD = const(1)  # branch 0 takes keys up to `operand`; an operand of 0 asks "is it missing?"
RANGES = const(2)  # branch n takes keys up to `edges[n]`, and the next branch the rest
EQUALS = const(3)  # branch 0 takes the code `operand`; an operand of 0 asks "is it missing?"
SUBSET = const(4)  # branch 0 takes the codes in `members`
MULTIWAY = const(5)  # branch n takes the code n + 1


class Node:
    """Node `index` of a tree.

    A missing value takes `missing_branch`; where that is None it stops here, as does a category that a
    MULTIWAY node has never seen, and gets this node's label.
    """

    def __init__(self, tree: "Tree", index: int) -> None:
        if not 0 <= index < tree.node_count:
            raise ValueError("there is no node %d; they are numbered 0 to %d" % (index, tree.node_count - 1))
        self.tree = tree
        self.index = index
        head, child, self.operand, _ = tree.nodes[4 * index : 4 * index + 4]
        self.kind = head & 7
        self.label_index = head >> 8 & 255
        self.column_index = head >> 16
        self.saw_missing = bool(head & 8)  # did any training row here lack the value?
        self.missing_branch: int | None = head >> 4 & 1
        branches = 2 if self.kind else 0
        if self.kind in (RANGES, MULTIWAY):
            branches = self.operand if self.kind == MULTIWAY else tree.extras[self.operand]
            self.missing_branch = branches if self.saw_missing else None
            branches += self.saw_missing
        self.children = range(child, child + branches)

    @property
    def column(self) -> "Column":
        return self.tree.columns[self.column_index]

    @property
    def label(self) -> "Any":
        return self.tree.labels[self.label_index]

    @property
    def counts(self) -> "list[tuple[int, int]]":
        """(label index, training rows) for each class that came here; 16-bit shares in a soft forest."""
        nodes, at = self.tree.nodes, 4 * self.index
        entries = self.tree.counts[nodes[at - 1] if at else 0 : nodes[at + 3]]
        return [(entry & 255, entry >> 8) for entry in entries]

    @property
    def rows(self) -> int:
        return sum([count for _, count in self.counts])

    @property
    def errors(self) -> int:
        """The training rows here that this node's label is wrong for."""
        return sum([count for label, count in self.counts if label != self.label_index])

    @property
    def edges(self) -> array:
        extras = self.tree.extras
        return extras[self.operand + 1 : self.operand + extras[self.operand]]

    @property
    def members(self) -> "list[int]":
        """The codes that take branch 0; 255 among them stands for categories never seen."""
        extras = self.tree.extras
        return [code for code in range(1, 256) if extras[self.operand + (code >> 5)] >> (code & 31) & 1]


def walk(tree: "Tree", root: int = 0) -> "Iterator[tuple[Node, int, Node | None, int]]":
    """Yield (node, depth, parent, the parent's branch) from `root` down, each node before its children."""
    stack: list[tuple[int, int, Node | None, int]] = [(root, 0, None, 0)]
    while stack:
        index, depth, parent, branch = stack.pop()
        node = Node(tree, index)
        yield node, depth, parent, branch
        for branch in range(len(node.children) - 1, -1, -1):
            stack.append((node.children[branch], depth + 1, node, branch))


def only_one_tree(tree: "Tree", action: str) -> None:
    if len(tree.roots) > 1:
        raise ValueError("%s needs a single tree, not a forest" % action)


class Builder:
    """Makes the arrays that `Tree` takes. Add a parent before its children, and these one after another."""

    def __init__(self) -> None:
        self.nodes = array("I")
        self.counts = array("I")
        self.extras = array("I")

    def leaf(self, label_index: int, counts: "Any") -> int:
        """Add a leaf with (label index, count) pairs, and return its index."""
        for label, count in counts:
            if count:
                self.counts.append(count << 8 | label)
        self.nodes.extend(array("I", (label_index << 8, 0, 0, len(self.counts))))
        return (len(self.nodes) >> 2) - 1

    def split(
        self,
        index: int,
        kind: int,
        column: int,
        operand: int,
        child: int,
        missing_branch: int = 0,
        saw_missing: bool = False,
    ) -> None:
        """Turn a leaf into a test. RANGES and SUBSET point their operand at words added to `extras`."""
        self.nodes[4 * index] |= column << 16 | missing_branch << 4 | saw_missing << 3 | kind
        self.nodes[4 * index + 1] = child
        self.nodes[4 * index + 2] = operand
