"""A model in words: what a branch asks, the trees as text or rules, and why a row got its answer."""

from ..base.errors import refuse
from ..base.keys import ZERO, text_of
from ..columns import NUMBER
from ..viper import const
from .nodes import EQUALS, MULTIWAY, RANGES, SUBSET, THRESHOLD, UNSEEN, Node, walk

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..tree import Tree

_TOP = (1 << 32) - 1
_ONE = ZERO + (127 << 23)


class Condition:
    """The values that take one branch: keys above `low` up to `high`, or the categories in `codes`."""

    def __init__(self, node: Node, branch: int) -> None:
        self.column = column = node.column
        self.takes_missing = branch == node.missing_branch
        self.saw_missing = node.saw_missing
        self.low, self.high = 0, _TOP
        self.codes = every = set(range(1, len(column.categories) + 1))
        self.partial = node.tree.lean and column.kind != NUMBER and node.kind != MULTIWAY
        if self.partial:  # the categories that it no longer names count as never seen
            every.add(UNSEEN)
        if node.kind in (THRESHOLD, RANGES):
            edges = [0] + ([node.operand] if node.kind == THRESHOLD else list(node.edges)) + [_TOP, 0]
            self.low, self.high = edges[branch], edges[branch + 1]
        elif node.kind == MULTIWAY:
            self.codes = every & {branch + 1}
        elif node.kind in (EQUALS, SUBSET):
            chosen = {node.operand} if node.kind == EQUALS else set(node.members)
            self.codes = every - chosen if branch else every & chosen

    def narrow(self, other: "Condition") -> None:
        """Also ask what another condition on the same column does."""
        self.low, self.high = max(self.low, other.low), min(self.high, other.high)
        self.codes = self.codes & other.codes
        self.takes_missing = self.takes_missing and other.takes_missing
        self.saw_missing = self.saw_missing or other.saw_missing

    def text(self, equals: str = "=") -> str:
        name, values = self.column.name, self.values(equals)
        if self.low and _TOP > self.high > self.low and not self._is_zero_or_one():
            strict, number = _edge(self.low)
            name, values = number + (" <= " if strict else " < ") + name, values[values.index("<") :]
        return name + " " + values

    def values(self, equals: str = "=") -> str:
        """Return the condition without its column's name, as for a label on an edge."""
        worded, every = self.column.kind != NUMBER, len(self.column.categories) + self.partial
        if not (self.codes if worded else self.low < self.high):
            return equals + " ?"
        if len(self.codes) == every and (self.low, self.high) == (0, _TOP) and (every != 1 or self.partial):
            return "!= ?"
        if worded:
            text = self._categories(equals)
        elif self._is_zero_or_one():
            text = equals + (" 1" if self.low else " 0")
        else:
            sides = []
            for key, signs in ((self.low, ("> ", ">= ")), (self.high, ("<= ", "< "))):
                if 0 < key < _TOP:
                    strict, number = _edge(key)
                    sides.append(signs[strict] + number)
            text = " and ".join(sides)
        return text + " (or missing)" if self.takes_missing and self.saw_missing else text

    def _categories(self, equals: str) -> str:
        categories = self.column.categories
        names = [name for at, name in enumerate(categories) if at + 1 in self.codes]
        others = [name for at, name in enumerate(categories) if at + 1 not in self.codes]
        if UNSEEN in self.codes if self.partial else len(names) > 1 and len(others) < len(names):
            return "!= " + others[0] if len(others) == 1 else "not in {" + ", ".join(others) + "}"
        return equals + " " + names[0] if len(names) == 1 else "in {" + ", ".join(names) + "}"

    def _is_zero_or_one(self) -> bool:
        return (self.column.levels, self.column.low, self.column.high) == (2, ZERO, _ONE)


def _edge(key: int) -> "tuple[bool, str]":
    """Return whether "up to `key`" is shorter said as "under the next number", and the number to say."""
    own, following = text_of(key), text_of(key + 1)
    strict = len(following) < len(own) and following != "inf"
    return strict, following if strict else own


def lines(tree: "Tree", format: str = "text", numbered: bool = False) -> "Iterator[str]":
    """Yield the lines of `Tree.text`."""
    if format not in ("text", "indented", "questions", "rules"):
        refuse("format", "text, indented, questions or rules", format)
    if tree.answer and tree.answer.heading(tree):
        yield from tree.answer.heading(tree).split("\n")
    for position, root in enumerate(tree.roots):
        if len(tree.roots) > 1:
            yield "Tree %d of %d" % (position + 1, len(tree.roots))
        if format == "text":
            yield from _branches(tree, root, numbered)
        elif format == "rules":
            yield from _rules(tree, root, numbered)
        else:
            yield from _questions(tree, root, numbered, format == "questions")


def explain(tree: "Tree", row: "Any") -> str:
    """Return the tests that `row` meets and what they lead to, a line for each tree."""
    from ..base.untidy import tidy
    from .rows import encode, path

    row = tidy(tree, row)
    cells = encode(tree, row)
    said = [_reasons(path(tree, cells, root), row, cells) for root in tree.roots]
    if tree.answer:
        return tree.answer.explain(tree, cells, said)
    if len(said) > 1:
        said.append("The vote gives %s = %s" % (tree.label_name, tree.predict(row)))
    return "\n".join(said)


def leaf_text(leaf: Node) -> str:
    """Return what a leaf answers, or adds to the answer."""
    return leaf.tree.answer.leaf_text(leaf) if leaf.tree.answer else str(leaf.label)


def _reasons(nodes: "list[Node]", row: "list[Any]", cells: "Any") -> str:
    reasons, last = [], nodes[-1]
    for node, following in zip(nodes, nodes[1:] + [last]):
        if not node.kind:
            break
        column, value = node.column, cells[node.column_index]
        if not value:
            reasons.append(column.name + " is missing")
        elif column.kind and value == UNSEEN and (node is last or not node.tree.lean):
            reasons.append("%s = %s was never seen" % (column.name, row[node.column_index]))
        else:
            reasons.append(Condition(node, following.index - node.children[0]).text())
    return (", ".join(reasons) + ", so " if reasons else "") + _conclusion(last, not last.tree.soft)


def _conclusion(node: Node, supported: bool = True) -> str:
    tree, rows = node.tree, node.rows
    said = tree.answer.conclusion(node) if tree.answer else "%s = %s" % (tree.label_name, node.label)
    if not (supported and tree.counts):
        return said
    if tree.answer:
        return "%s (%d row%s)" % (said, rows, "s" * (rows != 1))
    return "%s (%s)" % (said, _shares(node) if tree.soft else "%d of %d rows" % (rows - node.errors, rows))


def _number(node: Node, numbered: bool) -> str:
    return "[%d] " % node.index if numbered else ""


def _branches(tree: "Tree", root: int, numbered: bool) -> "Iterator[str]":
    for node, depth, parent, branch in walk(tree, root):
        label = "" if node.kind else " " + leaf_text(node)
        if parent:
            yield (
                "| " * (depth - 1) + _number(node, numbered) + Condition(parent, branch).text() + " :" + label
            )
        elif label or numbered:
            yield _number(node, numbered) + (label[1:] or "root")


def _questions(tree: "Tree", root: int, numbered: bool, spelled: bool) -> "Iterator[str]":
    """Yes/no form, the yes side first. A node with more branches asks about each in turn."""
    stack = [(root, 0, 0, "")]
    while stack:
        index, branch, depth, answer = stack.pop()
        node = Node(tree, index)
        if node.kind and branch == len(node.children) - 1:
            stack.append((node.children[branch], 0, depth, answer))
            continue
        start = "   " * depth + answer + _number(node, numbered and not branch)
        if not node.kind:
            yield start + (_shares(node) if spelled and tree.counts and not tree.answer else leaf_text(node))
            continue
        question = Condition(node, branch).text("==")
        yield start + ("Is " + question.rstrip("?") + "?" if spelled else question)
        stack.append((index, branch + 1, depth + 1, "false: " if spelled else ""))
        stack.append((node.children[branch], 0, depth + 1, "true: " if spelled else ""))


def _shares(leaf: Node) -> str:
    rows = leaf.rows
    ranked = sorted([(-count, label != leaf.label_index, label) for label, count in leaf.counts])
    shares = [
        "%s %d%%" % (leaf.tree.labels[label], (rows // 2 - 100 * count) // rows) for count, _, label in ranked
    ]
    return ", ".join(shares) or "%s (no rows)" % leaf.label


def _rules(tree: "Tree", root: int, numbered: bool) -> "Iterator[str]":
    path: list[tuple[Node, int]] = []
    for node, depth, parent, branch in walk(tree, root):
        if parent:
            path[depth - 1 :] = [(parent, branch)]
        if node.kind:
            continue
        merged: list[Condition] = []
        for test, taken in path:
            condition = Condition(test, taken)
            for earlier in merged:
                if earlier.column is condition.column:
                    earlier.narrow(condition)
                    break
            else:
                merged.append(condition)
        premise = (
            "IF " + " AND ".join([condition.text() for condition in merged]) + " THEN" if merged else "ALWAYS"
        )
        yield "%s%s %s" % (_number(node, numbered), premise, _conclusion(node))
