"""The library as scikit-learn estimators."""

import copy
import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.utils import Tags, check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

import id3
from id3.base.keys import key_of_text
from id3.columns import NUMBER, UNUSED
from id3.data.options import position
from id3.model import rows

Columns = str | int | bool | Iterable[str | int] | None

_EXACT = np.float32(1 << 24)  # a float32 holds every whole number up to this


@dataclass(repr=False, eq=False)  # writes the explicit __init__ that scikit-learn reads
class _Estimator(BaseEstimator):
    """All but the labels: a subclass gives `_learn` a number for each row, and reads `_decisions`."""

    algorithm: str = "auto"
    _: KW_ONLY
    split: str | None = None
    max_depth: int | None = None
    max_nodes: int | None = None
    max_bytes: int | None = None
    trees: int | None = None
    bins: int | None = None
    categorical: Columns = None
    numeric: Columns = None
    random_state: int | np.random.RandomState | None = 0

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        check_is_fitted(self, "tree_")
        shares = dict(id3.importance(self.tree_))
        return np.array([shares[column.name] for column in self.tree_.columns])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _learn(self, X: Any, y: Any, answers: NDArray[Any], labels: Any = (), **replaced: Any) -> id3.Tree:
        """Return the model. `answers` stand for `y`, as numbers or as positions among `labels`.

        `replaced` stands for the parameters of those names.
        """
        values = self._values(X, reset=True)
        check_consistent_length(values, answers)
        names = list(getattr(self, "feature_names_in_", (f"x{index}" for index in range(values.shape[1]))))
        label_name = getattr(y, "name", None)
        label_name = label_name if isinstance(label_name, str) and label_name.strip() else "label"
        while label_name in names:
            label_name += "_"

        parameters = self.get_params(deep=False) | replaced
        state = _plain(parameters.pop("random_state"))
        seed = state if isinstance(state, int) else check_random_state(state).randint(1 << 30)
        parameters |= {"seed": seed, **(parameters.pop("evolution", None) or {})}
        options = {name: _plain(value) for name, value in parameters.items() if value is not None}
        numeric, categorical = (
            _places(options.pop(kind, None), names) for kind in ("numeric", "categorical")
        )
        typed = {index for index, dtype in enumerate(getattr(X, "dtypes", ())) if str(dtype) == "category"}
        reading = {
            "bins": options.pop("bins", None),
            "numeric": numeric,
            "categorical": categorical | typed - numeric,
        }
        if is_classifier(self):
            reading["categorical"].add(len(names))
        else:
            reading["label_type"] = float

        with id3.Table([*names, label_name], _source(values, answers), **reading) as table:
            table.classes = [labels[at] for at in table.classes]  # now, as their text counts for max_bytes
            tree = id3.train(table, **options)
        for note in (*table.notes, *tree.notes):
            warnings.warn(note, stacklevel=3)
        self._numbers_in_text = [
            index
            for index, column in enumerate(tree.columns)
            if column.kind == NUMBER and values.dtype.kind in "OU" and any(map(_is_text, values[:, index]))
        ]
        return tree

    def _decisions(self, X: Any) -> NDArray[np.uint32]:
        return self._ask(rows.decide_rows, self._cells(self._values(X)))[:, 0]

    def _ask(self, question: Any, cells: NDArray[np.uint32], tree: Any = None) -> NDArray[np.uint32]:
        count, width = cells.shape
        answers = question(tree or self.tree_, cells.ravel().data, width, count)
        return np.frombuffer(answers, np.uint32).reshape(count, -1)

    def _values(self, X: Any, reset: bool = False) -> NDArray[Any]:
        if not reset:
            check_is_fitted(self, "tree_")
        # Without the type object, words and numbers together would become all words.
        if hasattr(X, "iloc"):
            dtype: Any = float if all(_suits_float32(np.asarray(each)) for _, each in X.items()) else object
            X = X.astype(dtype)
        else:
            dtype = None if isinstance(X, np.ndarray) else object
        values = validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite=False)
        if values.dtype == object and (pandas := sys.modules.get("pandas")):
            return np.where(pandas.isna(values), np.array(None), values)  # pandas.NA refuses to be compared
        return values

    def _cells(self, values: NDArray[Any]) -> NDArray[np.uint32]:
        """Return the keys and codes that the model tests."""
        if values.dtype.kind not in "fiub":
            return np.array([rows.encode(self.tree_, self._row(row)) for row in values], np.uint32)
        cells = _float32(values).view(np.uint32)
        rows.floats_to_keys(cells.size, cells.ravel().data)
        for index, column in enumerate(self.tree_.columns):
            if column.kind not in (NUMBER, UNUSED):
                distinct, places = np.unique(values[:, index], return_inverse=True)
                cells[:, index] = np.array([column.code(value) for value in distinct.tolist()])[places]
        return cells

    def _row(self, values: NDArray[Any]) -> list[Any]:
        row = values.tolist()
        # A fold may train on "2" and "3" alone, and then meet "5more": unseen, but no mistake.
        for index in self._numbers_in_text:
            if _is_text(row[index]) and key_of_text(row[index].strip().encode()) is None:
                row[index] = None
        return row


@dataclass(repr=False, eq=False, kw_only=True)
class ID3Classifier(ClassifierMixin, _Estimator):
    """A decision tree, forest or boosted model that takes words, numbers and missing values as they are.

    Parameters
    ----------
    algorithm, criterion, split, max_depth, max_nodes, max_bytes, trees, undecided, class_weight
        As for `id3.train`.
    bins : int, optional
        As for `id3.Table`.
    categorical, numeric : names, positions, a mask, or True for all
        Columns whose kind is not left to their values. Those of pandas's `category` type are categorical.
    evolution : dict, optional
        The further options of `algorithm="evolve"`, such as `{"generations": 50}`.
    random_state : int, RandomState or None, default 0
        An integer is the library's `seed`.

    Attributes
    ----------
    tree_ : id3.Tree
        The model, ready to print, draw, or save for a board.
    classes_, n_features_in_, feature_names_in_, feature_importances_
        As in scikit-learn's own trees.
    """

    criterion: str | None = None
    undecided: str = "majority"
    class_weight: str | Mapping[Any, float] | None = None
    evolution: Mapping[str, Any] | None = None

    def fit(self, X: Any, y: Any) -> "ID3Classifier":
        """Learn from a data frame, an array or a list of rows. The library's notes become warnings."""
        labels = validate_data(self, y=y)
        check_classification_targets(labels)
        # Classes go in as positions, since the library would merge "Yes" with "yes" and drop "?".
        classes, positions = np.unique(labels, return_inverse=True)
        named, weights = [model_label(value) for value in classes], self.class_weight
        if isinstance(weights, Mapping):
            sizes = compute_class_weight(dict(weights), classes=classes, y=classes).tolist()
            weights = dict(zip(named, sizes, strict=True))
        self.tree_ = self._learn(X, y, positions, named, class_weight=weights)
        self.classes_ = classes
        self._positions = np.array([named.index(label) for label in self.tree_.labels])  # in classes_
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the labels that `tree_` gives, here or on a board."""
        decisions = self._decisions(X)
        return self.classes_[self._positions][decisions]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return what `tree_.predict_proba` does, with a column for each of `classes_`."""
        values = self._values(X)
        cells, tree = self._cells(values), self.tree_
        if tree.answer:
            shares = softmax(self._ask(rows.total_rows, cells) / tree.answer.numbers[0], axis=1)
        elif len(tree.roots) > 1:
            votes = self._ask(rows.total_rows, cells)
            shares = votes / votes.sum(axis=1, keepdims=True)
        else:
            shares = self._leaf_shares(values, cells)
        # argmax must break a tie as `predict` does.
        by_class = np.ascontiguousarray(shares.T)  # NumPy is slow along a short last axis
        best = by_class.max(axis=0)
        (tied,) = np.nonzero((by_class == best).sum(axis=0) > 1)
        if len(tied):
            shares[tied, self._ask(rows.decide_rows, cells[tied])[:, 0]] = np.nextafter(best[tied], 1)
        return shares[:, np.argsort(self._positions)]

    def _leaf_shares(self, values: NDArray[Any], cells: NDArray[np.uint32]) -> NDArray[np.float64]:
        """Return each class's share of the training rows where a row stops in a lone tree."""
        tree = self.tree_
        if not tree.counts:
            return np.eye(len(tree.labels))[self._ask(rows.decide_rows, cells)[:, 0]]
        voter = copy.copy(tree)
        voter.soft = True  # its votes are then its leaves' counts
        counts = self._ask(rows.total_rows, cells, voter).astype(np.float64)
        totals = counts @ np.ones(counts.shape[1])  # far quicker than a sum along so short an axis
        (empty,) = np.nonzero(totals == 0)
        if len(empty):  # no training row stopped there: ask the library about one row of each such leaf
            leaves = self._ask(rows.leaf_rows, cells[empty])[:, 0]
            _, firsts, places = np.unique(leaves, return_index=True, return_inverse=True)
            found = (tree.predict_proba(self._row(values[first])) for first in empty[firsts])
            counts[empty] = np.array([[each.get(label, 0) for label in tree.labels] for each in found])[
                places
            ]
            totals[empty] = 1
        return counts / totals[:, None]


@dataclass(repr=False, eq=False)
class ID3Regressor(RegressorMixin, _Estimator):
    """A decision tree, forest or boosted model of a number, which reads its data as `ID3Classifier` does.

    Parameters
    ----------
    algorithm : "auto", "cart", "forest" or "boost"
    split, max_depth, max_nodes, max_bytes, trees, bins, categorical, numeric, random_state
        As for `ID3Classifier`.

    Attributes
    ----------
    tree_, n_features_in_, feature_names_in_, feature_importances_
        As for `ID3Classifier`.
    """

    def fit(self, X: Any, y: Any) -> "ID3Regressor":
        """Learn from a data frame, an array or a list of rows. The library's notes become warnings."""
        self.tree_ = self._learn(X, y, validate_data(self, y=y, y_numeric=True).astype(np.float64))
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Return the numbers that `tree_` gives, here or on a board."""
        decisions = self._decisions(X).astype(np.int64)
        scaled, exponent = self.tree_.answer.scaled(decisions), self.tree_.answer.exponent
        return np.asarray(scaled / 10.0**-exponent if exponent < 0 else scaled * 10.0**exponent)


def _source(values: NDArray[Any], answers: NDArray[Any]) -> Any:
    """Return rows with their answers, for `id3.Table`."""
    if _suits_float32(values):
        return np.column_stack([_float32(values), _float32(answers)]).ravel().data
    return ([*row.tolist(), answer] for row, answer in zip(values, answers.tolist(), strict=True))


def _suits_float32(values: NDArray[Any]) -> bool:
    """Tell whether these are all numbers, with no column of whole ones that a float32 would merge."""
    if values.dtype.kind not in "fiub":
        return False
    large = ((values >= _EXACT) | (values <= -_EXACT)).any(axis=0)
    return not large.any() or not (large & ~(values > np.floor(values)).any(axis=0)).any()


def _float32(values: NDArray[Any]) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):  # too large is infinite, as in a file
        return values.astype(np.float32, order="C")


def _places(columns: Any, names: list[str]) -> set[int]:
    """Find columns among the features alone, so that -1 is not the label."""
    if isinstance(columns, bool):
        columns = [columns] * len(names)
    listed = [columns] if isinstance(columns, str | int) else [] if columns is None else map(_plain, columns)
    return {
        index if column is True else position(names, column, None)
        for index, column in enumerate(listed)
        if column is not False
    }


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _plain(value: Any) -> Any:
    """Grid searches hand over NumPy's values, and the library takes Python's."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def model_label(value: Any) -> str | int:
    """A model's label is text, an integer or a truth value."""
    value = _plain(value)
    return int(value) if isinstance(value, float) else value if isinstance(value, int) else str(value)
