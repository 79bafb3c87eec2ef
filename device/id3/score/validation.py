"""Scores on held-out rows: folds, repeated hold-out and learning curves.

Each tree gets a table of its own rows alone, so not even a bin's edge comes from a test row.
"""

from collections import namedtuple

from ..base.errors import check_count, check_names, option
from ..base.keys import float_of
from ..base.steps import Status
from ..base.stopwatch import Stopwatch
from ..data.table import read_csv
from ..learn.options import OPTIONS, settle
from ..learn.training import steps
from ..viper import const, expect
from .evaluation import Score, batches, tally
from .folds import Plan, cells_of, members

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

    from ..base.steps import Progress
    from ..data.table import Table
    from .folds import Split

_TEN_THOUSAND = const(10_000)

# `figure` is the accuracy or R². For a number, `correct` and `wrong` are 0.
Trial = namedtuple(
    "Trial",
    ("train_rows", "correct", "wrong", "nodes", "read_us", "train_us", "test_us", "test_rows", "figure"),
)


class Validation(Score):
    """The sum of several trees' scores. `trials` has a `Trial` for each; `folds_by` names the splits."""

    def __init__(self, labels: "list[Any]", centre: "float | None" = None, folds_by: "Any" = None) -> None:
        super().__init__(labels, centre)
        self.folds_by = folds_by
        self.trials: list[Any] = []

    def mean(self, field: str) -> float:
        """Return the mean of one field of the trials, such as "nodes"."""
        return sum([getattr(trial, field) for trial in self.trials]) / len(self.trials)

    @property
    def spread(self) -> float:
        """The standard deviation of the trials' figures; of a single accuracy, its standard error."""
        mean = self.mean("figure")
        if len(self.trials) == 1:
            return (mean * (1 - mean) / self.total) ** 0.5 if self.labels else 0
        return (sum([(trial.figure - mean) ** 2 for trial in self.trials]) / (len(self.trials) - 1)) ** 0.5

    def __str__(self) -> str:
        held = "stretches of neighbouring rows" if self.folds_by == "order" else "groups"
        return super().__str__() + ("\nWhole %s were held out." % held) * (
            self.folds_by not in (None, "random")
        )

    def _row_likeness(self) -> float:
        """In a stretch or a group rows are right or wrong together, as the spread of the trials shows."""
        share = self.accuracy
        if self.folds_by in (None, "random") or len(self.trials) < 2 or share in (0, 1):
            return 1
        return max(1, self.spread**2 * self.mean("test_rows") / (share * (1 - share)))


def trial_of(score: Score, train_rows: int, nodes: int, *times: int) -> "Any":
    """Return the `Trial` for one tree's score, given the microseconds to read, train and test."""
    return Trial(train_rows, score.correct, score.wrong, nodes, *(times + (score.total, score.figure)))


def cross_validate(data: "Any", folds: int = 10, seed: int = 0, **options: "Any") -> Validation:
    """Test each row of a CSV file or a table once, on a tree that was trained on the other folds.

    The options are those of `read_csv`, of `train` and of `_Study`.
    """
    with _Study(data, seed, **options) as study:
        return study.run(*study.plan.folds(folds))


def hold_out(data: "Any", size: "Any", repeats: int = 10, seed: int = 0, **options: "Any") -> Validation:
    """Train on `size` rows, a count or a fraction, and test on others, `repeats` times."""
    return learning_curve(data, (size,), repeats, seed, **options)[0]


def learning_curve(
    data: "Any", sizes: "Iterable[Any]", repeats: int = 10, seed: int = 0, **options: "Any"
) -> "list[Validation]":
    """Return what `hold_out` gives for each size."""
    check_count("repeats", repeats or 0, 1)
    with _Study(data, seed, **options) as study:
        counts = [training_rows(study.table.row_count, size) for size in sizes]
        return [study.run(repeats, study.plan.samples(count, repeats)) for count in counts]


def training_rows(rows: int, size: "Any") -> int:
    """Return the rows that a count or a fraction means."""
    if isinstance(size, float) and 0 < size < 1:
        # Four decimals survive a board's 32-bit floats, so every runtime gets the same count.
        size = (rows * round(size * _TEN_THOUSAND) + _TEN_THOUSAND // 2) // _TEN_THOUSAND
    if not isinstance(size, int) or not 0 < size < rows:
        raise ValueError("%r training rows of %d leave nothing to train or to test on" % (size, rows))
    return size


class _Study:
    """One table and one set of options.

    `on_table(table)` is shown the whole table, `on_trial(trial, tree)` each tree, and
    `on_row(index, prediction, answer)` each test row. The time that they take is not counted.
    `spread_out(examiner, splits, count)` may yield each `examiner.examine(split)`, from any process.
    """

    def __init__(
        self,
        data: "Any",
        seed: int,
        folds_by: "Any" = "auto",
        progress: "Progress" = None,
        on_table: "Any" = None,
        on_trial: "Any" = None,
        on_row: "Any" = None,
        spread_out: "Any" = None,
        **options: "Any",
    ) -> None:
        self.progress, self.on_trial, self.on_row, self.spread_out = progress, on_trial, on_row, spread_out
        reading = {
            name: options.pop(name) for name in list(options) if name not in OPTIONS and name != "algorithm"
        }
        if reading:
            from ..data.options import OPTIONS as READING

            check_names(reading, READING + tuple(OPTIONS) + ("algorithm", "folds", "folds_by"), "validation")
        options["seed"] = seed
        settle(options.get("algorithm"), {name: options[name] for name in options if name != "algorithm"})
        self.owned = not hasattr(data, "class_counts")
        if self.owned and not (isinstance(data, str) or hasattr(data, "__fspath__")):
            raise ValueError("validation takes a file's path or a table: make one of rows with id3.Table")
        if reading and not self.owned:
            raise ValueError("%s is for reading a file, and the table is read already" % option(min(reading)))
        self.table = table = read_csv(data, progress, **reading) if self.owned else data
        try:
            if not table.store:
                raise ValueError("the table is closed")
            if on_table:
                on_table(table)
            self.plan = Plan(table, folds_by, seed, self.owned and data)
            self.examiner = _Examiner(table, self.plan.without, options)
            if self.owned:  # each tree's table is read from the source, and needs the room
                table.drop_cells()
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self) -> "_Study":
        return self

    def __exit__(self, *_: object) -> None:
        if self.owned:
            self.table.close()

    def run(self, count: int, splits: "Iterable[Split]") -> Validation:
        examiner = self.examiner
        validation = Validation(self.table.classes, examiner.centre, self.plan.by)
        if self.spread_out:
            results = self.spread_out(examiner, splits, count)
        else:
            results = (examiner.examine(split, self.progress, self.on_row) for split in splits)
        for trial, score, tree in results:
            validation.trials.append(trial)
            validation.add(score.labels, score.confusion, score.sums)
            if self.on_trial:
                self.on_trial(trial, tree)
            score = tree = None  # the next tree needs the room
        return validation


class _Examiner:
    """Trains and tests a tree for any split. It holds no callback, so it can be sent to another process."""

    def __init__(self, table: "Table", without: "int | None", options: "dict[str, Any]") -> None:
        self.table, self.without, self.options = table, without, options
        self.centre = None
        if not table.classes:
            low, high = float_of(table.label_low), float_of(table.label_high)
            level = (256 * sum(cells_of(table, -1)) + sum(cells_of(table, -2))) / table.row_count
            self.centre = low + (high - low) * level / 65535

    def examine(self, split: "Split", progress: "Progress" = None, on_row: "Any" = None) -> "Any":
        """Return the Trial, the score and the tree."""
        expect(self.table.row_count * len(self.table.columns))  # this may be a new process
        watch, status = Stopwatch(), Status()
        progress = watch.aside(progress)
        with self.table.subset(split[0], progress, self.without) as table:
            rows, read_us = table.row_count, watch.lap()
            # Not `train`: after Ctrl-C it would return an unfinished search, to be scored as a whole one.
            for _ in steps(status, table, **self.options):
                progress(status)
            tree, train_us = status.result, watch.lap()
        table = None  # type: ignore[assignment]
        indices = members(split[1])
        report = watch.aside(lambda pair: on_row(next(indices), *pair))
        tested = batches(tree, self.table, split[1], progress)
        score = tally(Score(tree.labels, self.centre), tree, tested, on_row and (lambda *pair: report(pair)))
        return trial_of(score, rows, tree.node_count, read_us, train_us, watch.lap()), score, tree
