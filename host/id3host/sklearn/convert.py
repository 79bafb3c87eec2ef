"""Converts scikit-learn's tree classifiers into models."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from id3.columns import NUMBER, Column
from id3.keys import key_of
from id3.model.nodes import THRESHOLD, Builder
from id3.tree import Tree

_WHOLE_SHARE = 0xFFFF
_LARGEST_COUNT = (1 << 22) - 1
_MOST_CLASSES = 255
_MOST_COLUMNS = 1024


def from_sklearn(
    estimator: Any, names: Sequence[str] | None = None, label: str = "label", voting: str = "soft"
) -> Tree:
    """Convert a fitted decision tree, random forest or extra-trees classifier.

    `names` names the columns, by default as the estimator does, or x0, x1 and so on. A forest keeps its
    soft voting unless `voting` is "hard", which gives each tree one vote and is smaller and faster.
    """
    members = _members(estimator)
    if voting not in ("soft", "hard"):
        raise ValueError(f"voting must be soft or hard, not {voting!r}")
    columns = [Column(name, NUMBER) for name in _names(estimator, names, label)]
    labels = [_label(value) for value in estimator.classes_.tolist()]
    if len(labels) > _MOST_CLASSES or len(columns) > _MOST_COLUMNS:
        raise ValueError(
            f"the estimator has {len(labels)} classes and {len(columns)} columns; "
            f"the limits are {_MOST_CLASSES} and {_MOST_COLUMNS:,}"
        )
    soft = voting == "soft" and len(members) > 1
    builder = Builder()
    roots = array("I", [_add(builder, member.tree_, soft) for member in members])
    algorithm = "forest" if len(members) > 1 else "cart"
    return Tree(columns, label, labels, algorithm, builder.nodes, builder.counts, builder.extras, roots, soft)


def _members(estimator: Any) -> list[Any]:
    if not isinstance(estimator, DecisionTreeClassifier | RandomForestClassifier | ExtraTreesClassifier):
        raise ValueError(
            "from_sklearn takes a decision tree, random forest or extra-trees classifier, "
            f"not a {type(estimator).__name__}"
        )
    if not hasattr(estimator, "classes_"):
        raise ValueError("the estimator has not been fitted")
    if estimator.n_outputs_ != 1:
        raise ValueError(f"the estimator predicts {estimator.n_outputs_} outputs; a model predicts one label")
    return list(getattr(estimator, "estimators_", [estimator]))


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


def _label(value: Any) -> str | int:
    """Labels are text or integers; scikit-learn's may also be whole numbers held as floats."""
    return value if isinstance(value, str | int) else int(value)


def _add(builder: Builder, source: Any, soft: bool) -> int:
    """Add one fitted tree, and return its root."""
    # scikit-learn compares a float32 with a float64, which is to compare it with the float32 just below.
    limits = source.threshold.astype(numpy.float32)
    limits = numpy.where(limits > source.threshold, numpy.nextafter(limits, numpy.float32("-inf")), limits)
    shares = source.value[:, 0]
    winners = shares.argmax(axis=1).tolist()
    totals = _WHOLE_SHARE if soft else _rows(source)[:, None]
    counts = numpy.rint(shares * totals).astype(int)
    left, right = source.children_left.tolist(), source.children_right.tolist()
    features, missing_left = source.feature.tolist(), source.missing_go_to_left.tolist()

    root = len(builder.nodes) // 4
    order = [0]  # grows as it is read, so that each pair of children is adjacent
    for node in order:
        index = builder.leaf(winners[node], enumerate(counts[node].tolist()))
        if left[node] >= 0:
            limit, child = key_of(float(limits[node])), root + len(order)
            builder.split(index, THRESHOLD, features[node], limit, child, int(not missing_left[node]))
            order += (left[node], right[node])
    return root


def _rows(source: Any) -> Any:
    """What each node's class counts add up to: its rows, or a total fine enough for weighted shares."""
    weights = source.weighted_n_node_samples
    counts = source.value[:, 0] * weights[:, None]
    if weights.min() >= 1 and weights.max() <= _LARGEST_COUNT and numpy.allclose(counts, numpy.rint(counts)):
        return weights
    return numpy.full_like(weights, _WHOLE_SHARE)
