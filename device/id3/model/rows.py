"""Answers rows of keys and codes, many in one call, with any kind of model.

`cells` holds `count` rows of `width` words, each starting with the model's columns. A row's answer comes
as a decision: a label's index, or a number's total.
"""

from array import array

from ..base.untidy import tidy
from ..viper import const, expect, micropython, ptr32, uint, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..tree import Tree

_THRESHOLD = const(1)
_EQUALS = const(3)
_SUBSET = const(4)
_MULTIWAY = const(5)
_SAW_MISSING = const(8)
_NO_VALUE = const(1 << 16)

# What `_run` does with the node where a row stops.
_NOTE_NODE = const(0)
_NOTE_LABEL = const(1)
_ADD_VOTE = const(2)
_ADD_COUNTS = const(3)
_ADD_VALUE = const(4)


def predict(tree: "Tree", row: "Any") -> "Any":
    """Return what the model says of a row of raw values."""
    return outcome(tree, decide_rows(tree, encode(tree, row), len(tree.columns), 1)[0])


def predict_proba(tree: "Tree", row: "Any") -> "dict[Any, float]":
    """Return the probability of each label that has any."""
    cells = encode(tree, row)
    if tree.answer:
        return tree.answer.probabilities(tree, cells)
    if len(tree.roots) > 1:
        counts = list(enumerate(total_rows(tree, cells, len(cells), 1)))
    else:
        nodes = path(tree, cells)
        label, counts = nodes[-1].label_index, []
        while nodes and not counts and nodes[-1].label_index == label:  # an empty leaf speaks for its parent
            counts = nodes.pop().counts
        counts = counts or [(label, 1)]
    total = sum([count for _, count in counts])
    return {tree.labels[label]: count / total for label, count in counts if count}


def encode(tree: "Tree", row: "Any") -> array:
    """Return the keys and codes for a row of raw values."""
    columns = tree.columns
    worded = tree.worded
    if worded is None:
        worded = tree.worded = [index for index, column in enumerate(columns) if column.kind]
    floats = None
    if not worded and isinstance(row, (list, tuple, array)) and len(row) == len(columns):
        try:
            floats = array("f", row)
        except (TypeError, OverflowError):
            pass
    if floats is None:
        row, missing = tidy(tree, row), float("nan")
        floats = array("f", [missing if c.kind or value is None else value for c, value in zip(columns, row)])
    cells = array("I", bytes(floats))
    floats_to_keys(len(cells), cells)
    for index in worded:
        cells[index] = columns[index].code(row[index])
    return cells


def outcome(tree: "Tree", decision: int) -> "Any":
    """Return the label or the number that a decision stands for."""
    return tree.labels[decision] if tree.labels else tree.answer.number(decision)


def decide_rows(tree: "Tree", cells: "Any", width: int, count: int) -> array:
    """Return each row's decision."""
    if not tree.answer and len(tree.roots) == 1:
        return _results(tree, tree.roots, cells, width, count, _NOTE_LABEL, words(1))
    if tree.answer and not tree.answer.summed:
        return tree.answer.decide_rows(tree, cells, width, count)
    totals = total_rows(tree, cells, width, count)
    return winners(totals, len(tree.labels)) if tree.labels else totals


def leaf_rows(tree: "Tree", cells: "Any", width: int, count: int, root: int = 0) -> array:
    """Return the node where each row stops in the tree at `root`."""
    return _results(tree, (root,), cells, width, count, _NOTE_NODE, words(1))


def total_rows(tree: "Tree", cells: "Any", width: int, count: int) -> array:
    """Return, row after row, each label's votes; or, if leaves have values, NO_TOTAL plus its score."""
    if tree.answer:
        return _results(tree, tree.roots, cells, width, count, _ADD_VALUE, tree.answer.starts())
    action = _ADD_COUNTS if tree.soft else _ADD_VOTE
    return _results(tree, tree.roots, cells, width, count, action, words(len(tree.labels)))


def winners(totals: array, classes: int) -> array:
    """Return the index of the greatest of each row's totals. A tie goes to the first."""
    found = words(len(totals) // classes)
    _find_winners(0, totals, classes, found, len(found))
    return found


def shares(tree: "Tree", totals: "Any") -> "list[float]":
    """Return the probabilities that one row's totals stand for."""
    if tree.answer:
        return tree.answer.shares(totals)
    whole = sum(totals) or 1
    return [total / whole for total in totals]


def path(tree: "Tree", cells: "Any", root: int = 0) -> "list[Any]":
    """Return each Node that one row passes through, from `root` to where it stops."""
    from .nodes import Node

    nodes = [Node(tree, root)]
    while nodes[-1].kind:
        node = nodes[-1]
        child = node.step(cells[node.column_index])
        if child == node.index:
            break
        nodes.append(Node(tree, child))
    return nodes


def _results(
    tree: "Tree", roots: "Any", cells: "Any", width: int, count: int, action: int, starts: array
) -> array:
    # The kernel checks no index.
    if count and (width < len(tree.columns) or len(cells) < (count - 1) * width + len(tree.columns)):
        raise ValueError("the cells do not hold %d rows for this model" % count)
    expect(count * (width + 8 * len(roots)))
    results = array("I", bytes(starts) * count)
    job = array("I", (action, width, len(starts), len(results), len(roots)))
    _run(0, 0, tree.nodes, tree.counts, tree.extras, array("I", roots), cells, results, job)
    return results


@micropython.viper
def _run(
    at: int,
    head: int,
    nodes: ptr32,
    counts: ptr32,
    extras: ptr32,
    roots: ptr32,
    cells: ptr32,
    results: ptr32,
    job: ptr32,
):
    """Take each row down each tree, as `Node.step` does. The first two are variables, in registers."""
    action = job[0]
    trees = job[4]
    row = result = 0
    while result < job[3]:
        for tree in range(trees):
            at = roots[tree] << 2
            head = nodes[at]
            while head & 7:
                kind = head & 7
                value = uint(cells[(head >> 16) + row])
                operand = uint(nodes[at + 2])
                if kind == _THRESHOLD:
                    branch = int(value > operand) if value else head >> 4 & 1
                elif kind == _EQUALS:
                    branch = int(value != operand) if value else head >> 4 & 1
                elif kind == _SUBSET:
                    code = int(value) & 255
                    branch = (
                        extras[int(operand) + (code >> 5)] >> (code & 31) ^ 1 if code else head >> 4
                    ) & 1
                else:
                    branch = int(operand) if kind == _MULTIWAY else extras[int(operand)]
                    if not value:
                        if not head & _SAW_MISSING:
                            break
                    elif kind == _MULTIWAY:
                        if value > operand:
                            break
                        branch = int(value) - 1
                    else:
                        branch -= 1
                        while branch and value <= uint(extras[int(operand) + branch]):
                            branch -= 1
                at = nodes[at + 1] + branch << 2
                head = nodes[at]
            head = head >> 8 & 255
            if action == _ADD_VALUE:
                results[result + head] += nodes[at + 2] - _NO_VALUE
            elif action == _ADD_VOTE:
                results[result + head] += 1
            elif action == _ADD_COUNTS:
                for entry in range(nodes[at - 1] if at else 0, nodes[at + 3]):
                    results[result + (counts[entry] & 255)] += counts[entry] >> 8
            else:
                results[result] = head if action == _NOTE_LABEL else at >> 2
        row += job[1]
        result += job[2]


@micropython.viper
def _find_winners(at: int, totals: ptr32, classes: int, found: ptr32, count: int):
    for row in range(count):
        first = best = row * classes
        for at in range(first + 1, first + classes):
            if uint(totals[at]) > uint(totals[best]):
                best = at
        found[row] = best - first


@micropython.viper
def floats_to_keys(count: int, cells: ptr32):
    """Replace the bits of float32 numbers by their keys."""
    sign = uint(1) << 31
    while count:
        count -= 1
        bits = uint(cells[count])
        size = bits & (sign - 1)
        if size > uint(255) << 23:  # NaN
            cells[count] = 0
        else:
            cells[count] = sign + size if size == bits else sign - size
