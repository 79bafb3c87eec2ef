"""Accuracy on held-out rows: folds, repeated hold-out and learning curves.

Each tree is trained on a new reading of its own rows, so not even a bin's edge comes from a test row.
"""

from collections import namedtuple

from ..data.table import read_csv
from ..keys import key_of_text
from ..learn.training import steps
from ..steps import Status
from ..stopwatch import Stopwatch
from ..viper import const
from . import folds as _splits
from .evaluation import Score, evaluate

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

    from ..data.table import Table
    from ..steps import Progress

_ENOUGH_ROWS = const(8)
_READING = ("label", "categorical", "numeric", "ignore", "bins", "memory", "label_type")

Trial = namedtuple("Trial", ("train_rows", "correct", "wrong", "nodes", "read_us", "train_us", "test_us"))


class Validation(Score):
    """The sum of several trees' scores; `trials` has a `Trial` for each tree."""

    def __init__(self, labels: "list[Any]") -> None:
        super().__init__(labels)
        self.trials: list[Any] = []

    def add(self, labels: "list[Any]", confusion: "list[list[int]]") -> None:
        """Count in a confusion matrix whose labels may be others, or in another order."""
        places = [self.index(label) for label in labels]
        for answer, row in zip(places, confusion):
            for prediction, count in zip(places, row):
                self.confusion[answer][prediction] += count

    def add_row(self, prediction: "Any", answer: "Any") -> None:
        answer, prediction = self.index(answer), self.index(prediction)
        self.confusion[answer][prediction] += 1

    def mean(self, field: str) -> float:
        """Return the mean of one field of the trials, such as "nodes"."""
        return sum([getattr(trial, field) for trial in self.trials]) / len(self.trials)

    @property
    def spread(self) -> float:
        """The standard deviation of the trials' accuracies; of a single trial, its standard error."""
        scores = [trial.correct / (trial.correct + trial.wrong) for trial in self.trials]
        mean = sum(scores) / len(scores)
        if len(scores) == 1:
            return (mean * (1 - mean) / self.total) ** 0.5
        return (sum([(score - mean) ** 2 for score in scores]) / (len(scores) - 1)) ** 0.5


def cross_validate(path: "Any", folds: int = 10, seed: int = 0, **options: "Any") -> Validation:
    """Test each row of a CSV file once, on a tree that was trained on the other folds.

    The options are those of `read_csv` and `train`, and the callbacks of `_Study`.
    """
    study = _Study(path, seed, **options)
    return study.run(_splits.folds(study.rows, folds, seed))


def hold_out(path: "Any", size: "Any", repeats: int = 10, seed: int = 0, **options: "Any") -> Validation:
    """Train on `size` random rows, a count or a fraction, and test on the rest, `repeats` times."""
    return learning_curve(path, (size,), repeats, seed, **options)[0]


def learning_curve(
    path: "Any", sizes: "Iterable[Any]", repeats: int = 10, seed: int = 0, **options: "Any"
) -> "list[Validation]":
    """Return what `hold_out` gives for each size."""
    study = _Study(path, seed, **options)
    counts = [_splits.training_rows(study.rows, size) for size in sizes]
    return [study.run(_splits.samples(study.rows, count, repeats, seed)) for count in counts]


class _Study:
    """One file and one set of options.

    `on_table(table)` is shown the whole file, `on_trial(trial, tree)` each tree, and
    `on_row(index, prediction, answer)` each test row. The time that callbacks take is not counted.
    """

    def __init__(
        self,
        path: "Any",
        seed: int,
        progress: "Progress" = None,
        on_table: "Any" = None,
        on_trial: "Any" = None,
        on_row: "Any" = None,
        **options: "Any",
    ) -> None:
        self.path, self.on_trial, self.on_row = path, on_trial, on_row
        self.watch = Stopwatch()
        self.progress = self.watch.aside(progress)
        self.reading = {name: options.pop(name) for name in _READING if name in options}
        self.learning = options
        options["seed"] = seed
        with read_csv(path, progress, **self.reading) as table:
            self.rows, self.labels = table.row_count, table.classes
            if not isinstance(self.reading.get("categorical"), dict):
                self.reading["categorical"] = _fixed_categorical(table)
            if on_table:
                on_table(table)

    def run(self, masks: "Iterable[bytearray]") -> Validation:
        validation = Validation(self.labels)
        for mask in masks:
            self._trial(mask, validation)
        return validation

    def _trial(self, mask: bytearray, validation: Validation) -> None:
        watch, progress, status = self.watch, self.progress, Status()
        watch.lap()
        with read_csv(self.path, progress, keep=mask, **self.reading) as table:
            rows, read_us = table.row_count, watch.lap()
            # Not `train`: after Ctrl-C it would return an unfinished search, to be scored as a whole one.
            for _ in steps(status, table, **self.learning):
                progress(status)
            tree, train_us = status.result, watch.lap()
        table = None  # type: ignore[assignment]
        _splits.invert(mask, len(mask))
        watch.lap()
        score = evaluate(tree, self.path, mask, self.on_row and self._reporter(mask), progress)
        trial = Trial(rows, score.correct, score.wrong, tree.node_count, read_us, train_us, watch.lap())
        validation.trials.append(trial)
        validation.add(score.labels, score.confusion)
        if self.on_trial:
            self.on_trial(trial, tree)

    def _reporter(self, mask: bytearray) -> "Any":
        indices = _splits.members(mask, self.rows)
        report = self.watch.aside(lambda pair: self.on_row(next(indices), *pair))
        return lambda *pair: report(pair)


def _fixed_categorical(table: "Table") -> "list[str]":
    """Return the columns of words that were declared, or that some of the rows could pass off as numbers."""
    names = []
    for index, column in enumerate(table.columns):
        words, known = column.categories, table.row_count - table.missing[index]
        doubtful = known < table.row_count or any([key_of_text(word.encode()) is not None for word in words])
        # Declaring a column of names would make the learner trust it.
        names_rows = known >= _ENOUGH_ROWS and 10 * len(words) > 9 * known
        if column.kind and (index in table.as_given or (words and doubtful and not names_rows)):
            names.append(column.name)
    return names
