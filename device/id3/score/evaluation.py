"""Scores a model on a CSV file or on rows, a batch at a time."""

from ..errors import DataError
from ..steps import Status
from ..untidy import fold, tidy
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..steps import Progress
    from ..tree import Tree


class Score:
    """`confusion[a][p]` counts the rows whose answer was `labels[a]` and prediction `labels[p]`."""

    label_column: "str | int | None" = None

    def __init__(self, labels: "list[Any]") -> None:
        self.labels = list(labels)
        self.confusion = [[0] * len(labels) for _ in labels]

    def index(self, label: "Any") -> int:
        """Return the position of a label, adding it if the model never saw it."""
        if label in self.labels:
            return self.labels.index(label)
        spelling = fold(str(label))
        for index, known in enumerate(self.labels):
            if fold(str(known)) == spelling:
                return index
        if len(self.labels) >= 510:
            raise DataError("more than 255 labels that the model does not know; is this the label column?")
        self.labels.append(label)
        for row in self.confusion:
            row.append(0)
        self.confusion.append([0] * len(self.labels))
        return len(self.labels) - 1

    @property
    def total(self) -> int:
        return sum([sum(row) for row in self.confusion])

    @property
    def correct(self) -> int:
        return sum([row[index] for index, row in enumerate(self.confusion)])

    @property
    def wrong(self) -> int:
        return self.total - self.correct

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    def matrix(self) -> str:
        """Return the confusion matrix as text."""
        names = [str(label) for label in self.labels]
        table = [["answer \\ predicted"] + names]
        table += [[name] + [str(count) for count in row] for name, row in zip(names, self.confusion)]
        widths = [max([len(row[index]) for row in table]) for index in range(len(names) + 1)]
        return "\n".join(
            ["  ".join([" " * (w - len(cell)) + cell for cell, w in zip(row, widths)]) for row in table]
        )

    def __str__(self) -> str:
        tenths = (1000 * self.correct + self.total // 2) // self.total
        summary = "%d.%d%% accurate: %d correct, %d wrong" % (
            tenths // 10,
            tenths % 10,
            self.correct,
            self.wrong,
        )
        return summary + "\n" + self.matrix()


def evaluate(
    tree: "Tree",
    data: "Any",
    keep: "Any" = None,
    on_row: "Any" = None,
    progress: "Progress" = None,
    label: "str | int | None" = None,
) -> Score:
    """Score `tree` on a CSV file, whose columns are matched by name, or on rows with the label last.

    `keep` is a bit mask of the rows to use; `on_row(prediction, answer)` is told of each.
    `label` names the file's label column, if the model has another name for it.
    """
    score = Score(tree.labels)
    score.label_column = label
    confusion, decide = score.confusion, tree.decide
    for row, cells, first, answer in examples(tree, data, score, keep, progress):
        decision = decide(row, cells, first)
        confusion[answer][decision] += 1
        if on_row:
            on_row(tree.labels[decision], score.labels[answer])
    return score


def predictions(tree: "Tree", path: "Any", progress: "Progress" = None) -> "Iterator[Any]":
    """Yield a label for each row of a CSV file, whose columns are matched by name."""
    for row, cells, first, _ in _from_file(tree, str(path), None, None, progress):
        yield tree.labels[tree.decide(row, cells, first)]


def examples(
    tree: "Tree", data: "Any", score: Score, keep: "Any" = None, progress: "Progress" = None
) -> "Iterator[Any]":
    """Yield, for each row, the last three arguments of `Tree.walk` and its label's index in `score`."""
    if isinstance(data, str) or hasattr(data, "__fspath__"):
        return _from_file(tree, str(data), score, keep, progress)
    if hasattr(data, "class_counts"):
        raise ValueError("a table no longer holds raw values: pass its file's path or its rows")
    return _from_rows(tree, data, score, keep, progress)


def _from_rows(tree: "Tree", rows: "Any", score: Score, keep: "Any", progress: "Progress") -> "Iterator[Any]":
    status = Status()
    status.begin("scoring", 0)
    for index, row in enumerate(rows):
        if keep is not None and not (index >> 3 < len(keep) and keep[index >> 3] >> (index & 7) & 1):
            continue
        try:
            if not isinstance(row, dict) and len(row) != len(tree.columns) + 1:
                raise ValueError(
                    "%d values, but the model takes %d and a label" % (len(row), len(tree.columns))
                )
            label = row.get(tree.label_name) if isinstance(row, dict) else row[-1]
            if label is None:
                raise ValueError("the label is missing")
            values = tidy(tree, row if isinstance(row, dict) else row[:-1])
        except ValueError as error:
            raise DataError(str(error), None, index + 1)
        yield values, None, -1, score.index(label)
        status.done += 1
        if progress:
            progress(status)
    if not status.done:
        raise DataError("there are no rows of data")


def _from_file(
    tree: "Tree", path: str, score: "Score | None", keep: "Any", progress: "Progress"
) -> "Iterator[Any]":
    from ..data.inputs import Inputs

    inputs, status, answers = Inputs(tree, path, score.label_column if score else False, keep), Status(), [0]
    for values, end in inputs.batches(status):
        if score:
            answers += [score.index(name) for name in inputs.labels[len(answers) - 1 :]]
        for first in range(0, end, inputs.width):
            yield None, values, first, answers[values[first + inputs.width - 1]] if score else 0
        if progress:
            progress(status)


def stops(tree: "Tree", data: "Any") -> "Iterator[tuple[int, int]]":
    """Yield the node where each row stops, and its label's index."""
    for row, cells, first, answer in examples(tree, data, Score(tree.labels)):
        yield tree.walk(0, -1, row, cells, first), answer
