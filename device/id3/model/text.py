"""A tree as text, a line at a time, so that a board can print one too large to hold as a string."""

from ..viper import const
from .conditions import Condition
from .nodes import Node, walk

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Iterator

    from ..tree import Tree


def text(tree: "Tree", format: str = "text", numbered: bool = False) -> str:
    """Return the model as "text", "indented", "questions" or "rules"; `numbered` adds node numbers."""
    return "\n".join(lines(tree, format, numbered))


def rules(tree: "Tree") -> "list[str]":
    """Return an IF ... THEN rule for each leaf, with its training counts."""
    return list(lines(tree, "rules"))


def lines(tree: "Tree", format: str = "text", numbered: bool = False) -> "Iterator[str]":
    """Yield the lines of `text`."""
    if format not in ("text", "indented", "questions", "rules"):
        raise ValueError("format must be text, indented, questions or rules, not %r" % (format,))
    for position, root in enumerate(tree.roots):
        if len(tree.roots) > 1:
            yield "Tree %d of %d" % (position + 1, len(tree.roots))
        if format == "text":
            yield from _branches(tree, root, numbered)
        elif format == "rules":
            yield from _rules(tree, root, numbered)
        else:
            yield from _questions(tree, root, numbered, format == "questions")


def _number(node: Node, numbered: bool) -> str:
    return "[%d] " % node.index if numbered else ""


def _branches(tree: "Tree", root: int, numbered: bool) -> "Iterator[str]":
    for node, depth, parent, branch in walk(tree, root):
        label = "" if node.kind else " " + str(node.label)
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
            yield start + (_shares(node) if spelled else str(node.label))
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
        rows = node.rows
        support = _shares(node) if tree.soft else "%d of %d rows" % (rows - node.errors, rows)
        yield "%s%s %s = %s (%s)" % (_number(node, numbered), premise, tree.label_name, node.label, support)
