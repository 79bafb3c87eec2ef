"""Scores a model on a file, rows or a table, beside the baseline of a model that ignores its inputs."""

from array import array

from ..base.errors import DataError, check_names, refuse
from ..base.keys import float_of
from ..base.memory import tidy
from ..base.steps import Status
from ..base.untidy import fold
from ..model.rows import decide_rows, encode, leaf_rows, outcome
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..base.steps import Progress
    from ..tree import Tree

    Batches = Iterator[tuple[array, int, Any]]

_MOST_LABELS = const(510)
_BATCH_CELLS = const(256)


class Score:
    """`confusion[a][p]` counts the rows whose answer was `labels[a]` and prediction `labels[p]`.

    For a number there are no labels. `sums` then has the rows, the sums of the errors' sizes and squares,
    and the same two sums for always answering `centre`, the mean. `notes` tell of lines that were
    skipped, and of categories that the model never saw.
    """

    def __init__(self, labels: "list[Any]", centre: "float | None" = None) -> None:
        self.labels = list(labels)
        self.confusion = [[0] * len(labels) for _ in labels]
        self.centre = centre
        self.sums: list[Any] = [0] * 5
        self.notes: list[str] = []
        self._places = {label: index for index, label in enumerate(labels)}

    def index(self, label: "Any") -> int:
        """Return the position of a label, adding it if the model never saw it."""
        if label not in self._places:
            spellings = [fold(str(known)) for known in self.labels] + [fold(str(label))]
            index = self._places[label] = spellings.index(spellings[-1])
            if index == _MOST_LABELS:
                raise DataError(
                    "more than 255 labels that the model does not know; is this the label column?"
                )
            if index == len(self.labels):
                self.labels.append(label)
                for row in self.confusion:
                    row.append(0)
                self.confusion.append([0] * len(self.labels))
        return self._places[label]

    def add_row(self, prediction: "Any", answer: "Any") -> None:
        if self.centre is None:
            answer, prediction = self.index(answer), self.index(prediction)
            self.confusion[answer][prediction] += 1
        else:
            error, distance = abs(answer - prediction), abs(answer - self.centre)
            self.add((), (), (1, error, error * error, distance, distance * distance))

    def add(self, labels: "Any", confusion: "Any", sums: "Any") -> None:
        """Count in another score, whose labels may be others, or in another order."""
        places = [self.index(label) for label in labels]
        for answer, row in zip(places, confusion):
            for prediction, count in zip(places, row):
                self.confusion[answer][prediction] += count
        self.sums = [mine + other for mine, other in zip(self.sums, sums)]

    @property
    def total(self) -> int:
        return self.sums[0] + sum([sum(row) for row in self.confusion])

    @property
    def correct(self) -> int:
        return sum([row[index] for index, row in enumerate(self.confusion)])

    @property
    def wrong(self) -> int:
        return self.total - self.correct if self.labels else 0

    @property
    def accuracy(self) -> float:
        self._needs(True, "accuracy")
        return self.correct / self.total

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that occur."""
        self._needs(True, "balanced_accuracy")
        recalls = [row[index] / sum(row) for index, row in enumerate(self.confusion) if any(row)]
        return sum(recalls) / len(recalls)

    @property
    def mae(self) -> float:
        self._needs(False, "mae")
        return self.sums[1] / self.total

    @property
    def r2(self) -> float:
        self._needs(False, "r2")
        return 1 - self.sums[2] / self.sums[4] if self.sums[4] else float(not self.sums[2])

    @property
    def figure(self) -> float:
        """The accuracy or, for a number, R²."""
        return self.accuracy if self.labels else self.r2

    @property
    def baseline(self) -> float:
        """The accuracy of always answering `commonest`, or the mean error of always answering the mean."""
        return (max([sum(row) for row in self.confusion]) if self.labels else self.sums[3]) / self.total

    @property
    def commonest(self) -> "Any":
        sizes = [sum(row) for row in self.confusion]
        return self.labels[sizes.index(max(sizes))]

    @property
    def beats_baseline(self) -> bool:
        """Whether R², accuracy or balanced accuracy is above the baseline's by more than luck gives."""
        if not self.labels:
            return self.r2 > 0.01
        sizes = [sum(row) for row in self.confusion if any(row)]
        base, chance = self.baseline, 1 / len(sizes)
        # Two standard errors of each figure for a model that guesses.
        luck = 2 * (self._row_likeness() * base * (1 - base) / self.total) ** 0.5
        balanced_luck = (
            2 * chance * (self._row_likeness() * sum([chance * (1 - chance) / n for n in sizes])) ** 0.5
        )
        return (
            self.accuracy - base > luck or self.balanced_accuracy - chance > balanced_luck or not self.wrong
        )

    def matrix(self) -> str:
        """Return the confusion matrix as text, with each class's recall."""
        names = [str(label) for label in self.labels]
        table = [["answer \\ predicted"] + names + ["recall"]]
        for index, row in enumerate(self.confusion):
            recall = _percent(row[index] / sum(row)) if any(row) else "n/a"
            table.append([names[index]] + [str(count) for count in row] + [recall])
        widths = [max([len(row[index]) for row in table]) for index in range(len(names) + 2)]
        return "\n".join(
            ["  ".join([" " * (w - len(cell)) + cell for cell, w in zip(row, widths)]) for row in table]
        )

    def __str__(self) -> str:
        if self.labels:
            text = "%s accurate: %d correct, %d wrong\nbalanced accuracy %s; baseline %s (always %s)\n%s" % (
                _percent(self.accuracy), self.correct, self.wrong, _percent(self.balanced_accuracy),
                _percent(self.baseline), self.commonest, self.matrix(),
            )  # fmt: skip
        else:
            text = "R2 %.3f on %d rows\nmean absolute error %.4g; baseline %.4g (always the mean)" % (
                self.r2, self.total, self.mae, self.baseline,
            )  # fmt: skip
        text += "\nThe model does no better than the baseline." * (not self.beats_baseline)
        return "\nnote: ".join([text] + self.notes)

    def _row_likeness(self) -> float:
        """How many rows are worth one independent test."""
        return 1

    def _needs(self, classes: bool, figure: str) -> None:
        if classes != bool(self.labels):
            others = "a number; it has r2 and mae" if classes else "classes; it has accuracy"
            raise AttributeError("no %s: this score is for %s" % (figure, others))


def precision_recall(score: Score) -> "list[tuple[Any, float | None, float | None]]":
    """Return (label, precision, recall) for each label of a score.

    Precision is None for a label that was never predicted, and recall for one that no row had.
    """
    found = []
    for index, row in enumerate(score.confusion):
        correct, predicted = row[index], sum([other[index] for other in score.confusion])
        precision = correct / predicted if predicted else None
        found.append((score.labels[index], precision, correct / sum(row) if any(row) else None))
    return found


def _percent(share: float) -> str:
    return "%d.%d%%" % divmod(int(1000 * share + 0.5), 10)  # boards round "%.1f" in ways of their own


def evaluate(
    tree: "Tree",
    data: "Any",
    keep: "Any" = None,
    on_row: "Any" = None,
    progress: "Progress" = None,
    label: "str | int | None" = None,
    **unknown: "Any",
) -> Score:
    """Score `tree` on a CSV file or a table, matching columns by name, or on rows with the label last.

    `keep` is a bit mask of the rows to use; `on_row(prediction, answer)` is told of each.
    `label` names the label column, if the model has another name for it.
    """
    check_names(unknown, ("keep", "on_row", "progress", "label"), "evaluate")
    if not hasattr(tree, "roots"):
        raise ValueError("the first argument must be a model, not %r" % (tree,))
    if label is False:
        refuse("label", "a column's name or position", label)
    centre = None
    if not tree.labels:  # the baseline needs the mean first
        if not _is_stored(data):
            data = list(data)
        total = rows = 0
        for _, _, answers in batches(tree, data, keep, progress, label):
            if not rows:  # summed from the first, equal labels have an exact mean, and so no spread
                first = answers[0]
            total += sum([answer - first for answer in answers])
            rows += len(answers)
        centre = first + total / rows
    score = Score(tree.labels, centre)
    return tally(score, tree, batches(tree, data, keep, progress, label, score.notes), on_row)


def tally(score: Score, tree: "Tree", batches: "Batches", on_row: "Any") -> Score:
    """Add the tree's answers to `score`, and return it."""
    for cells, width, answers in batches:
        for decision, answer in zip(decide_rows(tree, cells, width, len(answers)), answers):
            prediction = outcome(tree, decision)
            score.add_row(prediction, answer)
            if on_row:
                on_row(prediction, score.labels[score.index(answer)] if score.labels else answer)
    return score


def predictions(tree: "Tree", data: "Any", progress: "Progress" = None) -> "Iterator[Any]":
    """Yield the model's answer for each row of a CSV file or a table, whose columns are matched by name."""
    if not _is_stored(data):
        raise ValueError("predictions takes a file's path or a table; give rows to the model's predict")
    for cells, width, rows in batches(tree, data, None, progress, False):
        for decision in decide_rows(tree, cells, width, len(rows)):
            yield outcome(tree, decision)


def stops(tree: "Tree", data: "Any") -> "Iterator[tuple[int, Any]]":
    """Yield the node where each row stops, and the index of its label or else its number."""
    score = Score(tree.labels)
    for cells, width, answers in batches(tree, data):
        for node, answer in zip(leaf_rows(tree, cells, width, len(answers)), answers):
            yield node, score.index(answer) if tree.labels else answer


def batches(
    tree: "Tree",
    data: "Any",
    keep: "Any" = None,
    progress: "Progress" = None,
    label: "Any" = None,
    notes: "Any" = None,
) -> "Batches":
    """Yield (cells, width, answers) for some rows at a time: `decide_rows` takes the first two."""
    status, any_rows = Status(), False
    if _is_stored(data):
        found = _from_store(status, tree, data, keep, label, notes)
    else:
        found = _from_rows(status, tree, data, keep)
    for batch in found:
        if batch[2]:
            any_rows = True
            yield batch
        if progress:
            progress(status)
    if not any_rows:
        raise DataError("there are no rows of data", data if isinstance(data, str) else None)


def _is_stored(data: "Any") -> bool:
    return isinstance(data, str) or hasattr(data, "__fspath__") or hasattr(data, "class_counts")


def _from_store(
    status: Status, tree: "Tree", data: "Any", keep: "Any", label: "Any", notes: "Any"
) -> "Batches":
    with tidy:  # only now, so that rows can be scored without the reader's code
        from ..data.inputs import Inputs

        if isinstance(data, str):
            from ..data import text  # noqa: F401

    inputs = Inputs(tree, data, label, keep)
    for cells, end in inputs.batches(status):
        width = inputs.width
        lasts: Any = range(width - 1, end, width)
        if label is not False:
            labels = inputs.labels
            lasts = [labels[cells[at] - 1] if tree.labels else float_of(cells[at]) for at in lasts]
        yield cells, width, lasts
    if notes is not None:
        notes.extend(inputs.notes)


def _from_rows(status: Status, tree: "Tree", rows: "Any", keep: "Any") -> "Batches":
    width = len(tree.columns)
    cells, answers = array("I"), []
    status.begin("scoring", 0)
    for index, row in enumerate(rows):
        if keep is not None and not (index >> 3 < len(keep) and keep[index >> 3] >> (index & 7) & 1):
            continue
        try:
            if not isinstance(row, dict) and len(row) != width + 1:
                raise ValueError("%d values, but the model takes %d and a label" % (len(row), width))
            label = row.get(tree.label_name) if isinstance(row, dict) else row[-1]
            if label is None or label != label:
                raise ValueError("the label is missing")
            cells.extend(encode(tree, row if isinstance(row, dict) else row[:-1]))
            answers.append(label if tree.labels else float(label))
        except ValueError as error:
            raise DataError(str(error), None, index + 1)
        status.done += 1
        if len(cells) >= _BATCH_CELLS:
            yield cells, width, answers
            cells, answers = array("I"), []
    yield cells, width, answers
