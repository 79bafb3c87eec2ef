"""The trees of a population: nested tuples that know their own cost.

A genome never changes, so a child shares all but one path with its parent, and the cost of what it
shares is never counted again. A leaf has only the first two fields. Never compare genomes: that recurses.
"""

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    Genome = tuple[Any, ...]
    Path = list[tuple[Genome, int]]  # each node above, and the side taken

COST = const(0)
SIZE = const(1)  # in tests
_ALONE = const(2)  # what the node would cost as a leaf
TEST = const(3)
YES = const(4)
NO = const(5)

# A test is a tuple too.
COLUMN = const(0)
MEMBERS = const(1)  # bytes: bit n is set if a cell that holds n says yes
PRICE = const(2)


def join(alone: int, test: "Any", yes: "Genome", no: "Genome") -> "Genome":
    """Return a test with its two subtrees, or a leaf if that costs no more."""
    cost = test[PRICE] + yes[COST] + no[COST]
    return (cost, 1 + yes[SIZE] + no[SIZE], alone, test, yes, no) if cost < alone else (alone, 0)


def sketch(test: "Any", yes: "Any", no: "Any") -> "Genome":
    """Return a node whose costs are yet to be counted, for `Fitness.develop`."""
    return (0, 1, 0, test, yes, no)


def find(genome: "Genome", index: int, leaves: int) -> "tuple[Genome, Path]":
    """Return node `index` in preorder and the path to it. Leaves are numbered too if `leaves` is 1."""
    path = []
    while index:
        index -= 1
        side, span = YES, (genome[YES][SIZE] << leaves) + leaves
        if index >= span:
            side, index = NO, index - span
        path.append((genome, side))
        genome = genome[side]
    return genome, path


def graft(path: "Path", genome: "Genome") -> "Genome":
    """Return the whole tree, with `genome` in place of the subtree at the end of `path`."""
    while path:
        above, side = path.pop()
        yes, no = (genome, above[NO]) if side == YES else (above[YES], genome)
        genome = join(above[_ALONE], above[TEST], yes, no)
    return genome


def cut_weakest(genome: "Genome") -> "Genome":
    """Return the tree less one test, reached by always taking the side that gains less a test."""
    path = []
    while genome[SIZE] > 1:
        yes, no = genome[YES], genome[NO]
        side = YES if not no[SIZE] or (yes[SIZE] and _worth(yes) < _worth(no)) else NO
        path.append((genome, side))
        genome = genome[side]
    return graft(path, (genome[_ALONE], 0))


def _worth(genome: "Genome") -> int:
    return (genome[_ALONE] - genome[COST]) // genome[SIZE]
