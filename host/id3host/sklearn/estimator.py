"""The library as a scikit-learn classifier."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

import id3
from id3.columns import NUMBER
from id3.data.choices import position
from id3.keys import key_of_text

Columns = str | int | bool | Iterable[str | int] | None


class ID3Classifier(ClassifierMixin, BaseEstimator):
    """A decision tree or forest that takes words, numbers and missing values as they are.

    Parameters
    ----------
    algorithm, criterion, split, max_depth, max_nodes, trees, undecided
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

    def __init__(
        self,
        algorithm: str = "auto",
        *,
        criterion: str | None = None,
        split: str | None = None,
        max_depth: int | None = None,
        max_nodes: int | None = None,
        trees: int | None = None,
        undecided: str = "majority",
        bins: int | None = None,
        categorical: Columns = None,
        numeric: Columns = None,
        evolution: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.algorithm = algorithm
        self.criterion = criterion
        self.split = split
        self.max_depth = max_depth
        self.max_nodes = max_nodes
        self.trees = trees
        self.undecided = undecided
        self.bins = bins
        self.categorical = categorical
        self.numeric = numeric
        self.evolution = evolution
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "ID3Classifier":
        """Learn from a data frame, an array or a list of rows. The library's notes become warnings."""
        label_name = getattr(y, "name", None)
        y = validate_data(self, y=y)
        cells = self._cells(X, reset=True)
        check_consistent_length(cells, y)
        check_classification_targets(y)
        # Classes go in as positions, since the library would merge "Yes" with "yes" and drop "?".
        classes, positions = np.unique(y, return_inverse=True)
        names = list(getattr(self, "feature_names_in_", (f"x{index}" for index in range(cells.shape[1]))))
        label_name = label_name if isinstance(label_name, str) and label_name.strip() else "label"
        while label_name in names:
            label_name += "_"

        options = {name: _plain(value) for name, value in self.get_params(deep=False).items()}
        numeric, categorical = (_places(options.pop(kind), names) for kind in ("numeric", "categorical"))
        typed = {index for index, dtype in enumerate(getattr(X, "dtypes", ())) if str(dtype) == "category"}
        reading = {
            "bins": options.pop("bins"),
            "numeric": numeric,
            "categorical": categorical | typed - numeric,
        }
        state = options.pop("random_state")
        options["seed"] = state if isinstance(state, int) else int(check_random_state(state).randint(1 << 30))
        options |= options.pop("evolution") or {}

        rows = ([*row.tolist(), answer] for row, answer in zip(cells, positions.tolist(), strict=True))
        with id3.Table([*names, label_name], rows, **reading) as table:
            tree = id3.train(table, **options)
        for note in (*table.notes, *tree.notes):
            warnings.warn(note, stacklevel=2)
        labels = [_label(value) for value in classes]
        self._positions = {label: index for index, label in enumerate(labels)}
        tree.labels = [labels[index] for index in tree.labels]
        self._numbers_in_text = [
            index
            for index, column in enumerate(tree.columns)
            if column.kind == NUMBER and cells.dtype.kind in "OU" and any(map(_is_text, cells[:, index]))
        ]
        self.tree_, self.classes_ = tree, classes
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the labels that `tree_` gives, here or on a board."""
        check_is_fitted(self, "tree_")
        predict, positions = self.tree_.predict, self._positions
        return self.classes_[[positions[predict(row)] for row in self._rows(X)]]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each class's share of the training rows where a row ends, or of a forest's votes."""
        check_is_fitted(self, "tree_")
        rows = list(self._rows(X))
        shares = np.zeros((len(rows), len(self.classes_)))
        for row, found in zip(rows, shares, strict=True):
            by_label = self.tree_.predict_proba(row)
            for label, share in by_label.items():
                found[self._positions[label]] = share
            best = max(by_label.values())
            if list(by_label.values()).count(best) > 1:  # argmax must break a tie as `predict` does
                found[self._positions[self.tree_.predict(row)]] = np.nextafter(best, 1)
        return shares

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        check_is_fitted(self, "tree_")
        shares = dict(id3.importance(self.tree_))
        return np.array([shares[column.name] for column in self.tree_.columns])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _rows(self, X: Any) -> Iterator[list[Any]]:
        for cells in self._cells(X, reset=False):
            row = cells.tolist()
            # A fold may train on "2" and "3" alone, and then meet "5more": unseen, but no mistake.
            for index in self._numbers_in_text:
                if _is_text(row[index]) and key_of_text(row[index].strip().encode()) is None:
                    row[index] = None
            yield row

    def _cells(self, X: Any, reset: bool) -> NDArray[Any]:
        if hasattr(X, "iloc"):
            X = X.astype(object)  # scikit-learn would look for one type that holds every column
        # Without dtype=object, a list that mixes words and numbers would become all words.
        dtype = None if isinstance(X, np.ndarray) else object
        cells = validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite=False)
        if cells.dtype == object and (pandas := sys.modules.get("pandas")):
            return np.where(pandas.isna(cells), np.array(None), cells)  # pandas.NA refuses to be compared
        return cells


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


def _label(value: Any) -> str | int:
    """A model's label is text, an integer or a truth value."""
    value = _plain(value)
    return int(value) if isinstance(value, float) else value if isinstance(value, int) else str(value)
