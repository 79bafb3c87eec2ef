"""Entropy and Gini impurity, as floats for people to read. Training itself compares integers."""

from math import log

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Iterable


def entropy(counts: "Iterable[float]") -> float:
    """Return the entropy, in bits, of class counts."""
    return sum([share * log(1 / share) for share in _shares(counts)]) / log(2)


def gini(counts: "Iterable[float]") -> float:
    """Return the Gini impurity of class counts."""
    return float(sum([share * (1 - share) for share in _shares(counts)]))


def _shares(counts: "Iterable[float]") -> "list[float]":
    counts = list(counts)
    if any([not count >= 0 for count in counts]):
        raise ValueError("counts cannot be negative")
    total = sum(counts)
    return [count / total for count in counts if count]
