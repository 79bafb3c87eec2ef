"""Reads scikit-learn's fitted trees, of any estimator, into one shape."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.tree import BaseDecisionTree

from id3.base.keys import key_of, text_of

_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BOOSTED = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
_BINNED = (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor)


@dataclass
class Member:
    """One tree, as lists by node."""

    left: list[int]
    """-1 at a leaf."""
    right: list[int]
    columns: list[int]
    limits: list[float]
    """The greatest float32 that goes left."""
    missing_left: list[bool]
    values: NDArray[np.float64]
    """Each class's share of the node, or else what the node adds to the sum of `label`."""
    label: int = 0
    weights: NDArray[np.float64] | None = None
    """Of the training rows at each node, of which the tree had `rows`."""
    rows: int = 0
    subsets: dict[int, list[int]] = field(default_factory=dict)
    """For tests of categories: the positions of those that go left."""


@dataclass
class Fitted:
    algorithm: str
    members: list[Member]
    bases: NDArray[np.float64] | None = None
    """Where the sum for each label, or for the number, starts. None if the trees vote."""
    categories: dict[int, list[str]] = field(default_factory=dict)
    """By column."""


def read(estimator: Any) -> Fitted:
    if not isinstance(estimator, (BaseDecisionTree, *_FORESTS, *_BOOSTED, *_BINNED)):
        raise ValueError(
            "from_sklearn takes a decision tree, a random forest, extra trees or gradient boosting, "
            f"not a {type(estimator).__name__}"
        )
    if not hasattr(estimator, "n_features_in_"):
        raise ValueError("the estimator has not been fitted")
    if getattr(estimator, "n_outputs_", 1) != 1:
        raise ValueError(f"the estimator predicts {estimator.n_outputs_} outputs; a model predicts one label")
    if isinstance(estimator, _BOOSTED):
        return _boosted(estimator)
    if isinstance(estimator, _BINNED):
        return _binned(estimator)
    members = [_member(each.tree_) for each in getattr(estimator, "estimators_", [estimator])]
    fitted = Fitted("forest" if len(members) > 1 else "cart", members)
    if not is_classifier(estimator):
        fitted.bases = np.mean([member.values[0] for member in members], axis=0)
        for member in members:
            member.values = (member.values[:, 0] - member.values[0]) / len(members)
    return fitted


def _member(tree: Any) -> Member:
    # scikit-learn compares a float32 with a float64, which is to compare it with the float32 just below.
    limits = tree.threshold.astype(np.float32)
    limits = np.where(limits > tree.threshold, np.nextafter(limits, np.float32("-inf")), limits)
    arrays = tree.children_left, tree.children_right, tree.feature, limits, tree.missing_go_to_left
    left, right, columns, tops, missing_left = (each.tolist() for each in arrays)
    weights, rows = tree.weighted_n_node_samples, tree.n_node_samples[0]
    return Member(left, right, columns, tops, missing_left, tree.value[:, 0], weights=weights, rows=rows)


def _boosted(estimator: Any) -> Fitted:
    if estimator.init not in (None, "zero"):
        raise ValueError(
            "gradient boosting that starts from an estimator of its own (init) cannot be converted"
        )
    bases = estimator._raw_predict_init(np.zeros((1, estimator.n_features_in_), np.float32))[0]
    odds = 2 if estimator.loss == "exponential" else 1  # its scores are half the log odds
    rounds = [[_member(each.tree_) for each in trees] for trees in estimator.estimators_]
    for members in rounds:
        for member in members:
            member.values = member.values[:, 0] * estimator.learning_rate * odds
    return _summed(estimator, rounds, bases * odds)


def _binned(estimator: Any) -> Fitted:
    if not is_classifier(estimator) and estimator.loss not in ("squared_error", "absolute_error", "quantile"):
        raise ValueError(f"with the loss {estimator.loss!r} the answer is not the sum of the trees")
    categories, order = {}, np.arange(estimator.n_features_in_)
    if (worded := estimator.is_categorical_) is not None:
        order = np.argsort(~worded, kind="stable")  # its trees number the columns of categories first
        known = estimator._preprocessor.named_transformers_["encoder"].categories_
        for column, values in zip(order.tolist(), known, strict=False):
            categories[column] = [_category(value) for value in values.tolist() if value == value]
    rounds = [[_binned_member(each, order) for each in trees] for trees in estimator._predictors]
    fitted = _summed(estimator, rounds, estimator._baseline_prediction[0])
    fitted.categories = categories
    return fitted


def _binned_member(tree: Any, order: NDArray[Any]) -> Member:
    nodes = tree.nodes
    # These compare float64 values, often with one of them: so round the limit as that value will be.
    with np.errstate(over="ignore"):
        limits = nodes["num_threshold"].astype(np.float32)
    subsets = {}
    for node in np.flatnonzero(nodes["is_categorical"]).tolist():
        words = tree.raw_left_cat_bitsets[nodes["bitset_idx"][node]].tolist()
        subsets[node] = [at for at in range(32 * len(words)) if words[at >> 5] >> (at & 31) & 1]
    return Member(
        np.where(nodes["is_leaf"], -1, nodes["left"].astype(int)).tolist(),
        nodes["right"].tolist(),
        order[nodes["feature_idx"]].tolist(),
        limits.tolist(),
        nodes["missing_go_to_left"].tolist(),
        nodes["value"],
        subsets=subsets,
    )


def _summed(estimator: Any, rounds: list[list[Member]], bases: NDArray[np.float64]) -> Fitted:
    """A round has a tree for each class; of two classes, only for the second."""
    first = int(is_classifier(estimator) and len(bases) == 1)
    for members in rounds:
        for label, member in enumerate(members, first):
            member.label, member.weights = label, None
    return Fitted("boost", [member for members in rounds for member in members], np.r_[[0] * first, bases])


def _category(value: Any) -> str:
    if value is None:
        raise ValueError("the estimator took None for a category, and a model takes it as missing: use NaN")
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else text_of(key_of(value))
    return str(value)
