"""Converts scikit-learn's trees, forests and gradient boosting into models."""

import math
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from id3.base.keys import key_of
from id3.columns import CATEGORY, NUMBER, Column
from id3.model.nodes import SUBSET, THRESHOLD, UNSEEN, Builder
from id3.model.values import Answer, Quantity, Scores
from id3.tree import Tree
from id3host.sklearn import fitted
from id3host.sklearn.estimator import model_label
from id3host.sklearn.fitted import Fitted, Member

_WHOLE_SHARE = 0xFFFF
_LARGEST_COUNT = (1 << 22) - 1
_LARGEST_VALUE = 0xFFFE  # of a leaf, leaving room for rounding
_LARGEST_SUM = 1 << 26  # of a base, or of a value from each tree: well inside what a file may hold
_FINEST_ODDS = 1 << 16
_COARSEST_ODDS = 64
_MOST_CLASSES = 255
_MOST_COLUMNS = 1024


def from_sklearn(
    estimator: Any, names: Sequence[str] | None = None, label: str = "label", voting: str = "soft"
) -> Tree:
    """Convert a fitted decision tree, random forest, extra trees or gradient boosting, of classes or numbers.

    `names` names the columns, by default as the estimator does, or x0, x1 and so on. A forest of classes
    keeps its soft voting unless `voting` is "hard", which gives each tree one vote and is smaller and faster.
    """
    source = fitted.read(estimator)
    if voting not in ("soft", "hard"):
        raise ValueError(f"voting must be soft or hard, not {voting!r}")
    if voting == "hard" and source.bases is not None:
        raise ValueError("hard voting is for a forest of classes; these trees are summed")
    columns = [
        _column(name, source.categories.get(at)) for at, name in enumerate(_names(estimator, names, label))
    ]
    labels = [model_label(value) for value in getattr(estimator, "classes_", ())]
    if len(labels) > _MOST_CLASSES or len(columns) > _MOST_COLUMNS:
        raise ValueError(
            f"the estimator has {len(labels)} classes and {len(columns)} columns; "
            f"the limits are {_MOST_CLASSES} and {_MOST_COLUMNS:,}"
        )
    builder, answer, alone = Builder(), None, source.algorithm == "cart"
    soft = voting == "soft" and source.bases is None and not alone
    if source.bases is not None:
        answer = (_scores if labels else _quantity)(source, source.bases)
    roots = array("I")
    for member in source.members:
        roots.append(builder.node_count)
        if answer:
            counts = _counts(member, np.ones((len(member.left), 1))) if alone else None
        else:
            counts = np.rint(member.values * _WHOLE_SHARE) if soft else _counts(member, member.values)
        _add(builder, member, counts, bool(answer))
    arrays = builder.nodes, builder.counts, builder.extras
    tree = Tree(columns, label, labels, source.algorithm, *arrays, roots, soft, answer)
    tree.lean = not builder.counts
    return tree


def _names(estimator: Any, names: Sequence[str] | None, label: str) -> list[str]:
    width = estimator.n_features_in_
    if names is None:
        names = getattr(estimator, "feature_names_in_", [f"x{index}" for index in range(width)])
    texts = [str(name) for name in names]
    if len(texts) != width:
        raise ValueError(f"{len(texts)} names for the estimator's {width} columns")
    if len({*texts, label}) <= width:
        raise ValueError(f"each column needs a name of its own, and none can be the label's, {label!r}")
    return texts


def _column(name: str, categories: list[str] | None) -> Column:
    if categories is None:
        return Column(name, NUMBER)
    if len(categories) >= UNSEEN:
        raise ValueError(f"column '{name}' has {len(categories)} categories; the limit is {UNSEEN - 1}")
    return Column(name, CATEGORY, categories)


def _finest_step(source: Fitted, bases: NDArray[np.float64]) -> float:
    """Return the least that a leaf's value of 1 may stand for."""
    sizes = [np.abs(member.values[np.array(member.left) < 0]).max() for member in source.members]
    return float(max(max(sizes) / _LARGEST_VALUE, max(sum(sizes), np.abs(bases).max()) / _LARGEST_SUM))


def _scores(source: Fitted, bases: NDArray[np.float64]) -> Answer:
    """Put the members' values in the unit of the answer that is returned."""
    unit = int(1 / max(_finest_step(source, bases), 1 / _FINEST_ODDS))
    if unit < _COARSEST_ODDS:
        raise ValueError("the estimator's scores are too large to keep; did its training diverge?")
    for member in source.members:
        member.values = member.values * unit
    return Scores([unit, *(round(base * unit) for base in bases.tolist())])


def _quantity(source: Fitted, bases: NDArray[np.float64]) -> Answer:
    """Put the members' values in the unit of the answer that is returned."""
    exponent = math.ceil(math.log10(_finest_step(source, bases) or 1))
    if not -60 <= exponent <= 30:
        raise ValueError("the estimator's numbers are beyond the range of a float32")
    for member in source.members:
        member.values = member.values / 10.0**exponent
    base = float(bases[0]) / 10.0**exponent
    source.members[0].values += base - round(base)  # so that the base's rounding costs nothing
    return Quantity([exponent, 1, round(base)])


def _counts(member: Member, shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return each node's rows by class. Whole weights count as so many rows.

    Others are scaled to add up to about the training rows, as the library's own class weights are.
    """
    assert member.weights is not None
    counts = shares * member.weights[:, None]
    if member.weights[0] > _LARGEST_COUNT or not np.allclose(counts, np.rint(counts), rtol=0, atol=1e-6):
        counts *= min(member.rows, _LARGEST_COUNT // 2) / member.weights[0]
    counts, winners = np.rint(counts), shares.argmax(axis=1)
    for node in reversed(range(len(counts))):  # children follow their parent
        if member.left[node] < 0:
            counts[node, winners[node]] = max(counts[node, winners[node]], 1)
        else:
            counts[node] = counts[member.left[node]] + counts[member.right[node]]
    return counts


def _add(builder: Builder, member: Member, counts: NDArray[np.float64] | None, valued: bool) -> None:
    rows = [[]] * len(member.left) if counts is None else counts.astype(int).tolist()
    labels = [member.label] * len(rows) if valued else member.values.argmax(axis=1).tolist()
    root, order = builder.node_count, [0]  # grows as it is read, so that each pair of children is adjacent
    for node in order:
        left, right = member.left[node], member.right[node]
        value = round(float(member.values[node])) if valued and left < 0 else None
        index = builder.leaf(labels[node], enumerate(rows[node]), value)
        if left < 0:
            continue
        kind, operand, missing_branch = THRESHOLD, 0, int(not member.missing_left[node])
        if node in member.subsets:  # a category that was never seen goes as a missing one does
            codes = [at + 1 for at in member.subsets[node]] + [UNSEEN] * (not missing_branch)
            kind, operand = SUBSET, builder.operand(SUBSET, codes)
        elif member.limits[node] == math.inf and missing_branch:  # only asks whether the value is missing
            left, right, missing_branch = right, left, 0
        else:
            operand = key_of(member.limits[node])
        builder.split(index, kind, member.columns[node], operand, root + len(order), missing_branch)
        order += (left, right)
