"""The one walk that turns a tree into statements, for every language.

Each branch ends by leaving the tree, so a node's last branch needs neither a test nor a block of its own.
Below the first few levels the largest branch goes last, which keeps the nesting of any tree shallow.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import ClassVar

from id3.model.nodes import MULTIWAY, UNSEEN, Node
from id3.model.routes import LIMITS, spans
from id3.tree import Tree
from id3host import shipped

INDENT = "    "
_LEVELS_IN_ORDER = 4

Leaf = Callable[[Node], list[str]]
"""Gives the statements for a row that stops at a node, which must leave the tree."""


@dataclass(frozen=True)
class Words:
    """How a language joins comparisons."""

    both: str
    either: str
    denied: str
    is_nan: str


@dataclass(frozen=True)
class Branch:
    """The values that go from `node` to the node `target`, which is itself for those that stop there."""

    node: Node
    target: int
    step: Callable[[int], int]
    spans: Callable[[str, int | None], list[tuple[int, int]]]
    """`Node.step` and `routes.spans` for this node."""

    def takes(self, value: int) -> bool:
        """Whether a key or a code comes this way; 0 is a missing value."""
        return self.step(value) == self.target

    def ranges(self, typecode: str, missing: int | None = None) -> list[tuple[int, int]]:
        """The least and greatest of each run of inputs that comes this way; for floats, their keys."""
        runs = self.spans(typecode, missing)
        starts = [LIMITS[typecode][0], *(top + 1 for top, _ in runs[:-1])]
        return [(start, top) for start, (top, to) in zip(starts, runs, strict=True) if to == self.target]

    def comparison(self, value: str, literal: Callable[[int], str], words: Words) -> str | None:
        """The test of a float `value` that is NaN when missing; `literal` writes the number with a key."""
        least, greatest = LIMITS["f"]
        missing, ranges = self.takes(0), self.ranges("f")
        if not ranges:
            return words.is_nan.format(value) if missing else None
        (low, high), *_ = ranges
        # Every comparison with NaN is false, so a branch that takes it denies the opposite.
        above, up_to = ("<=", ">") if missing else (">", "<=")
        sides = [f"{value} {above} {literal(low - 1)}"] if low > least else []
        if high < greatest or not sides:
            sides.append(f"{value} {up_to} {literal(high)}")
        return words.denied.format(words.either.join(sides)) if missing else words.both.join(sides)

    def categories(self) -> tuple[list[int], bool]:
        """Codes, and whether the branch takes those (True) or all but those (False). 0 is a missing value."""
        inside = not self.takes(UNSEEN)
        codes = [*range(1, len(self.node.column.categories) + 1), 0]
        return [code for code in codes if self.takes(code) == inside], inside


class Writer:
    """Writes a model's trees in the language that a subclass gives."""

    block: ClassVar[tuple[str, str | None]] = ("if {}:", None)
    """How a block opens around its test, and closes."""
    largest_block: ClassVar[int | None] = None
    """A block of more nodes than this is left to `delegate`."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._sizes = [1] * tree.node_count
        for index in reversed(range(tree.node_count)):
            self._sizes[index] += sum(self._sizes[child] for child in Node(tree, index).children)

    def test(self, branch: Branch) -> str | None:
        """The condition for taking a branch, or None if no input can."""
        raise NotImplementedError

    def delegate(self, node: Node) -> list[str]:
        """The statements that hand over to a function written for this node."""
        raise NotImplementedError

    def statements(self, root: int, leaf: Leaf) -> Iterator[str]:
        """The lines for the tree below `root`, indented once."""
        opening, closing = self.block
        pending: list[tuple[int, int | str]] = [(1, root)]  # nodes still to write, and finished lines
        while pending:
            level, item = pending.pop()
            if isinstance(item, str):
                yield INDENT * level + item
                continue
            node = Node(self.tree, item)
            *guarded, last = self._targets(node, level - 1)
            parts: list[tuple[int, int | str]] = []
            step, runs = cache(node.step), cache(partial(spans, node))
            for target in guarded:
                if condition := self.test(Branch(node, target, step, runs)):
                    parts.append((level, opening.format(condition)))
                    parts += [
                        (level + 1, part) for part in self._body(node, target, leaf, self.largest_block)
                    ]
                    if closing:
                        parts.append((level, closing))
            parts += [(level, part) for part in self._body(node, last, leaf, None)]
            pending += reversed(parts)

    def _targets(self, node: Node, nesting: int) -> list[int]:
        children, here = list(node.children), [node.index] * can_stop(node)
        if nesting < _LEVELS_IN_ORDER:
            return children + here
        return here + sorted(children, key=self._sizes.__getitem__)

    def _body(self, node: Node, target: int, leaf: Leaf, largest: int | None) -> list[int] | list[str]:
        if target == node.index:
            return leaf(node)
        if largest and self._sizes[target] > largest:
            return self.delegate(Node(self.tree, target))
        return [target]


def can_stop(node: Node) -> bool:
    """Whether a row may get its answer from this node."""
    return not node.kind or node.kind == MULTIWAY or node.missing_branch is None


def addition(total: str, amount: int) -> str:
    return f"{total} {'-' if amount < 0 else '+'}= {abs(amount)}"


def summary(tree: Tree) -> str:
    """What a model is, for the top of a generated file."""
    if tree.algorithm == "anomaly":
        return "An anomaly model, generated by id3."
    group = "boosted model" if tree.algorithm == "boost" else "forest"
    kind = f"A {group} of {len(tree.roots)} decision trees" if len(tree.roots) > 1 else "A decision tree"
    return f"{kind} with {tree.node_count:,} node{'s' * (tree.node_count > 1)}, generated by id3."


def splits(tree: Tree) -> list[Node]:
    """Every node that tests a column."""
    return [node for index in range(tree.node_count) if (node := Node(tree, index)).kind]


def template(name: str) -> str:
    return (shipped.TEMPLATES / name).read_text(encoding="utf-8")
