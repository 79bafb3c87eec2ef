"""How a node is packed (see docs/format.md): `Node` reads one, and `Builder` writes them."""

from array import array

from ..viper import const, micropython, ptr32, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator

    from ..columns import Column
    from ..tree import Tree

LEAF = const(0)
THRESHOLD = const(1)  # branch 0 takes keys up to `operand`; an operand of 0 asks "is it missing?"
RANGES = const(2)  # branch n takes keys up to `edges[n]`, and the next branch the rest
EQUALS = const(3)  # branch 0 takes the code `operand`; an operand of 0 asks "is it missing?"
SUBSET = const(4)  # branch 0 takes the codes in `members`
MULTIWAY = const(5)  # branch n takes the code n + 1

UNSEEN = const(255)  # the code of a category that training never saw
NO_VALUE = const(1 << 16)  # added to a leaf's value, which may be negative, to make its operand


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
    def value(self) -> int:
        """What a leaf adds to the total of its label, in a model that has an `answer`."""
        return self.operand - NO_VALUE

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
        """The codes that take branch 0; UNSEEN may be among them."""
        extras, codes = self.tree.extras, list(range(1, len(self.column.categories) + 1)) + [UNSEEN]
        return [code for code in codes if extras[self.operand + (code >> 5)] >> (code & 31) & 1]

    @property
    def question(self) -> "Any":
        """What a test compares with, as `Builder.operand` takes it."""
        if self.kind in (RANGES, SUBSET):
            return tuple(self.edges if self.kind == RANGES else self.members)
        return self.operand

    def step(self, value: int) -> int:
        """Return the child that a key or a code goes to from a test, or this node if it stops here."""
        kind, operand = self.kind, self.operand
        if not value:
            branch = self.missing_branch
        elif kind == THRESHOLD:
            branch = value > operand
        elif kind == EQUALS:
            branch = value != operand
        elif kind == SUBSET:
            branch = self.tree.extras[operand + (value >> 5)] >> (value & 31) & 1 ^ 1
        elif kind == RANGES:
            branch = sum([value > edge for edge in self.edges])
        else:
            branch = value - 1 if value <= operand else None
        return self.index if branch is None else self.children[0] + branch


class Builder:
    """Makes the arrays that `Tree` takes. Add a parent before its children, and these one after another.

    `size` is the number of nodes to come, if known: an array that grows may have to move.
    """

    def __init__(self, size: int = 0) -> None:
        self.nodes = array("I", range(4 * size))  # made from zero bytes, it would need twice the room
        self.counts = array("I")
        self.extras = array("I")
        self.node_count = 0

    def leaf(self, label_index: int, counts: "Any" = (), value: "int | None" = None) -> int:
        """Add a leaf with (label index, count) pairs, and return its index."""
        for label, count in counts:
            if count:
                self.counts.append(count << 8 | label)
        at, operand = 4 * self.node_count, 0 if value is None else value + NO_VALUE
        self.nodes[at : at + 4] = array("I", (label_index << 8, 0, operand, len(self.counts)))
        self.node_count += 1
        return at >> 2

    def operand(self, kind: int, question: "Any") -> int:
        """Return the operand for a test: `question` is a key or a code, or else its edges or its members."""
        if kind not in (RANGES, SUBSET):
            return question
        at = len(self.extras)
        if kind == RANGES:
            self.extras.extend(array("I", [len(question) + 1] + list(question)))
        else:
            self.extras.extend(words(8))
            for code in question:
                self.extras[at + (code >> 5)] |= 1 << (code & 31)
        return at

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
        """Turn a leaf into a test."""
        self.nodes[4 * index] |= column << 16 | missing_branch << 4 | saw_missing << 3 | kind
        self.nodes[4 * index + 1] = child
        self.nodes[4 * index + 2] = operand

    def split_like(self, index: int, node: Node, column: int, question: "Any", child: int) -> None:
        """Turn a leaf into a test of the same kind as `node`, which treats missing values alike."""
        missing_branch = 0 if node.kind in (RANGES, MULTIWAY) else node.missing_branch or 0
        operand = self.operand(node.kind, question)
        self.split(index, node.kind, column, operand, child, missing_branch, node.saw_missing)

    def like(self, tree: "Tree", roots: "Any", columns: "list[Column] | None" = None) -> "Tree":
        """Return a model that has these nodes, and all else from `tree`."""
        model = type(tree)(
            tree.columns if columns is None else columns,
            tree.label_name,
            tree.labels,
            tree.algorithm,
            self.nodes,
            self.counts,
            self.extras,
            roots,
            tree.soft,
            tree.answer,
        )
        model.notes, model.recipe, model.lean = tree.notes, tree.recipe, tree.lean
        return model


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


def set_value(tree: "Tree", index: int, value: int) -> None:
    """Give a leaf a value, from -65,535 to 65,535."""
    tree.nodes[4 * index + 2] = value + NO_VALUE


def tested(tree: "Tree") -> "list[int]":
    """Return the indexes of the columns that some node tests, or that the answer reads, in order."""
    if tree.answer and not tree.answer.summed:
        return tree.answer.columns_read()
    nodes = tree.nodes
    return sorted({nodes[at] >> 16 for at in range(0, len(nodes), 4) if nodes[at] & 7})


def narrow(tree: "Tree", indexes: "Iterable[int]") -> "Tree":
    """Return a copy that has only these columns, which must include all that are `tested`."""
    indexes, builder = list(indexes), Builder()
    builder.counts, builder.extras = tree.counts, tree.extras
    builder.nodes = nodes = tree.nodes[:]
    for at in range(0, len(nodes), 4):
        if nodes[at] & 7:
            nodes[at] = nodes[at] & 0xFFFF | indexes.index(nodes[at] >> 16) << 16
    return builder.like(tree, tree.roots, [tree.columns[index] for index in indexes])


def first_trees(tree: "Tree", count: int) -> "Tree":
    """Return a copy with only the first `count` trees of a model whose trees lie one after another."""
    builder = Builder()
    builder.nodes = tree.nodes[: 4 * tree.roots[count] if count < len(tree.roots) else len(tree.nodes)]
    builder.counts, builder.extras = tree.counts[: builder.nodes[-1]], tree.extras[:]
    return builder.like(tree, tree.roots[:count])


def join(forest: "Tree", tree: "Tree") -> None:
    """Add the trees of `tree` to `forest`."""
    before = forest.node_count
    forest.nodes.extend(tree.nodes)
    _renumber(4 * before, forest.nodes, len(forest.nodes), len(forest.counts), len(forest.extras))
    forest.counts.extend(tree.counts)
    forest.extras.extend(tree.extras)
    forest.roots = list(forest.roots) + [before + root for root in tree.roots]


@micropython.viper
def _renumber(at: int, nodes: ptr32, end: int, counts_before: int, extras_before: int):
    nodes_before = at >> 2
    while at < end:
        kind = nodes[at] & 7
        if kind:
            nodes[at + 1] += nodes_before
        if kind == RANGES or kind == SUBSET:  # noqa: SIM109  (a tuple is an object)
            nodes[at + 2] += extras_before
        nodes[at + 3] += counts_before
        at += 4
