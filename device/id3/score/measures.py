"""Entropy, Gini impurity and the gain of each column, as floats for people to read.

Training itself compares integers; see `_terms`.
"""

from math import log

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

    from ..data.table import Table
    from ..tree import Tree


def entropy(counts: "Iterable[float]") -> float:
    """Return the entropy, in bits, of class counts."""
    return sum([share * log(1 / share) for share in _shares(counts)]) / log(2)


def gini(counts: "Iterable[float]") -> float:
    """Return the Gini impurity of class counts."""
    return float(sum([share * (1 - share) for share in _shares(counts)]))


def gains(table: "Table", tree: "Tree | None" = None, node: int = 0, **options: "Any") -> "Any":
    """Return every column's best gain among the rows of `table` that reach `node` of `tree`.

    The result is a list of (name, gain), the best first, that prints as a table. `criterion=` and `split=`
    default to the tree's algorithm's, or to ID3's.
    """
    from .gains import measure

    return measure(table, tree, node, **options)


def _shares(counts: "Iterable[float]") -> "list[float]":
    counts = list(counts)
    if any([not count >= 0 for count in counts]):
        raise ValueError("counts cannot be negative")
    total = sum(counts)
    return [count / total for count in counts if count]
