"""`Tree.prune`: chosen nodes, random nodes, or whatever a validation set does not support."""

from ..random import Random
from ..viper import const, words
from .nodes import only_one_tree
from .trim import Trimmer

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from array import array
    from typing import Any

    from ..tree import Tree


def prune(
    tree: "Tree",
    count: "int | None" = None,
    validation: "Any" = None,
    tries: int = 1,
    seed: int = 0,
    nodes: "Any" = None,
) -> "Tree":
    """Return a copy in which some inner nodes are leaves; its `pruned` lists their numbers in `tree`.

    `nodes` names them. `count` draws that many at random, `tries` times, and keeps the draw that is best
    on `validation` (a CSV path or rows). `validation` alone gives reduced-error pruning.
    """
    only_one_tree(tree, "prune")
    if (nodes is None) == (count is None and validation is None):
        raise ValueError("prune takes nodes=, or count= or validation= or both")
    if count is not None and not (isinstance(count, int) and count >= 0):
        raise ValueError("count must be a whole number from 0 up, not %r" % (count,))
    if not isinstance(tries, int) or tries < 1 or (tries > 1 and (count is None or validation is None)):
        raise ValueError("tries must be 1 or more, and more than 1 needs count= and validation=")
    trimmer = Trimmer(tree)
    inner = [node for node, branches in enumerate(trimmer.branches) if branches]
    notes = []
    if nodes is not None:
        chosen = sorted(set(nodes))
        for node in chosen:
            if not (0 <= node < tree.node_count and trimmer.branches[node]):
                raise ValueError("node %d is not an inner node of this tree" % node)
    elif count is None:
        trimmer.settle(*_validation_errors(trimmer, validation))
        chosen = [
            node for node in _reachable(trimmer) if tree.nodes[4 * node] & 7 and not trimmer.branches[node]
        ]
    elif count >= len(inner):
        chosen = inner
        if count > len(inner):
            notes.append("only %d nodes can be pruned, not %d; one leaf is left" % (len(inner), count))
    else:
        chosen = _best_draw(trimmer, inner[1:], count, validation, tries, Random(seed))
    for node in chosen:
        trimmer.branches[node] = 0
    result: Any = trimmer.rebuild()
    result.pruned = sorted(chosen)
    result.notes = notes
    return result


def _best_draw(
    trimmer: Trimmer, inner: "list[int]", count: int, validation: "Any", tries: int, random: Random
) -> "list[int]":
    """`inner` leaves out the root: pruning it would undo every other choice."""
    if tries > 1:
        as_leaf, stopped = _validation_errors(trimmer, validation)
    whole, best = trimmer.branches, None
    for _ in range(tries):
        random.shuffle(inner)
        score = 0, 0
        if tries > 1:
            trimmer.branches = branches = whole[:]
            for node in inner[:count]:
                branches[node] = 0
            left = _reachable(trimmer)
            score = sum([(stopped if branches[node] else as_leaf)[node] for node in left]), len(left)
        if not best or score < best[0]:
            best = score, inner[:count]
    trimmer.branches = whole
    return best[1] if best else []


def _reachable(trimmer: Trimmer) -> "list[int]":
    nodes = [0]
    for node in nodes:
        child = trimmer.tree.nodes[4 * node + 1]
        nodes.extend(range(child, child + trimmer.branches[node]))
    return nodes


def _validation_errors(trimmer: Trimmer, validation: "Any") -> "tuple[array, array]":
    """Return each node's errors were it a leaf, and those on the rows that stop there as it is."""
    from ..score.evaluation import Score, examples

    tree = trimmer.tree
    nodes, walk = tree.nodes, tree.walk
    as_leaf, stopped = words(tree.node_count), words(tree.node_count)
    for row, cells, first, answer in examples(tree, validation, Score(tree.labels)):
        node, last = 0, -1
        while node != last:
            wrong = nodes[4 * node] >> 8 & 255 != answer
            as_leaf[node] += wrong
            node, last = walk(node, 1, row, cells, first), node
        stopped[node] += wrong
    return as_leaf, stopped
