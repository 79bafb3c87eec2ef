"""The mutations and crossovers: each replaces one subtree of a parent by a plan for a new one."""

from ..viper import const
from .genomes import COST, NO, SIZE, TEST, YES, find, sketch

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .genes import Genes
    from .genomes import Genome, Path

_LEVELS = const(2)  # grown greedily under a new test: enough to see two columns that only work together
_TRIES = const(4)

# The first four can also split a leaf.
_REGROW = const(0)
_RESTART = const(1)
_BORROW = const(2)
_CROSS = const(3)
_PRUNE = const(4)
_NUDGE = const(5)
_CHANGE = const(6)
_ROTATE = const(7)
_INSERT = const(8)  # drawn twice as often
_DRAWS = const(10)


def vary(parent: "Genome", mate: "Genome", genes: "Genes") -> "tuple[Any, Path]":
    """Return a plan for `Fitness.develop`, and the path to its place in `parent`."""
    below = genes.below
    for _ in range(_TRIES):
        node, path = find(parent, below(2 * parent[SIZE] + 1), 1)
        if node[COST] > genes.price:  # else no test could pay here
            break
    operator = below(_DRAWS if node[SIZE] else _PRUNE)
    plan: Any
    if operator == _REGROW:
        plan = _LEVELS + below(2)
    elif operator == _RESTART:
        plan = sketch(genes.random(), _LEVELS, _LEVELS)
    elif operator == _BORROW:
        plan = sketch(_some_test(mate, genes), _LEVELS, _LEVELS)
    elif operator == _CROSS:
        plan = find(mate, below(2) and below(mate[SIZE]), 0)[0]  # half the time, the whole mate
    elif operator == _PRUNE:
        plan = node[YES + below(2)]
    elif operator == _NUDGE:
        plan = sketch(genes.nudged(node[TEST]), node[YES], node[NO])
    elif operator == _CHANGE:
        plan = sketch(genes.random(), node[YES], node[NO])
    elif operator == _ROTATE:  # each copy loses the tests that the new one makes idle
        plan = sketch(_some_test(node if below(2) else mate, genes), node, node)
    else:
        test = genes.random() if below(2) else _some_test(node, genes)
        plan = sketch(test, node, _LEVELS) if below(2) else sketch(test, _LEVELS, node)
    return plan, path


def _some_test(genome: "Genome", genes: "Genes") -> "Any":
    return find(genome, genes.below(genome[SIZE]), 0)[0][TEST] if genome[SIZE] else genes.random()
