"""What the `id3` command asks of a board or of CPython: plain data in and out, time and heap measured here.

`emit(event)` tells the host something and returns its answer; `progress(...)` may be lost on the way.
"""

import gc

import id3
from id3 import errors
from id3.stopwatch import Stopwatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from id3.steps import Status

_ROWS_PER_EVENT = 32
_LONGEST_GAP_US = 500_000


class _Job:
    """Passes on progress and rows, and keeps the most heap seen in use beyond what was at the start."""

    def __init__(self, emit: "Any", progress: "Any", may_stop: bool = False) -> None:
        self.emit, self.progress, self.may_stop = emit, progress, may_stop
        self.rows: list[Any] = []
        self.heap = self.base = 0
        self.measure()
        self.base, self.heap = self.heap, 0
        self.stage = ""
        self.gap = self.due = 0
        self.since_measured = Stopwatch()
        self.watch = Stopwatch()
        self.untimed = self.watch.aside(self.step)

    def measure(self) -> None:
        if hasattr(gc, "mem_alloc"):
            gc.collect()
            self.heap = max(self.heap, gc.mem_alloc() - self.base)

    def step(self, status: "Status") -> None:
        best = (status.accuracy, status.nodes) if status.stage == "evolving" else ()  # type: ignore[attr-defined]
        self.progress(status.stage, status.done, status.total, *best)
        # A collection takes milliseconds, so they are frequent only early in each stage.
        self.due -= self.since_measured.lap()
        if status.stage != self.stage:
            self.stage, self.gap, self.due = status.stage, 1000, 0
        if self.due <= 0:
            self.measure()
            self.due = self.gap = min(4 * self.gap, _LONGEST_GAP_US)
            if best and self.may_stop and self.emit(("stop?",)):
                raise KeyboardInterrupt  # the search then returns its best so far
            self.since_measured.lap()

    def table(self, table: "Any") -> None:
        self.emit(("table", str(table), [str(label) for label in table.classes]))

    def row(self, *row: "Any") -> None:
        self.rows.append(row)
        if len(self.rows) == _ROWS_PER_EVENT:
            self.flush()

    def flush(self) -> None:
        if self.rows:
            self.emit(("rows", self.rows))
            self.rows = []

    def result(self, **facts: "Any") -> "dict[str, Any]":
        self.flush()
        self.measure()
        facts["heap"] = self.heap or None
        return facts


def greet() -> str:
    """Have a board's messages name options as the command does, and return the library's version."""
    errors.as_flags = True
    return id3.__version__


def train(
    path: str, model: str, reading: "Any", learning: "Any", coded: bool, emit: "Any", progress: "Any"
) -> "dict[str, Any]":
    job = _Job(emit, progress, may_stop=True)
    read_csv, train = id3.read_csv, id3.train  # imported before the clock starts
    _load_learner(learning)
    job.watch.lap()
    with read_csv(path, job.untimed, **_typed(reading)) as table:
        read_us = job.watch.lap()
        for column in table.columns if coded else ():
            column.kind = id3.columns.CODED
        job.table(table)
        job.watch.lap()
        tree = train(table, progress=job.untimed, **learning)
        train_us = job.watch.lap()
        job.measure()
    table = None
    tree.save(model)
    return job.result(read_us=read_us, train_us=train_us, notes=list(tree.notes))


def score(model: str, path: str, with_rows: bool, emit: "Any", progress: "Any") -> "dict[str, Any]":
    job = _Job(emit, progress)
    tree, evaluate = id3.load(model), id3.evaluate
    indices = iter(range(1 << 29))
    report = job.watch.aside(lambda pair: job.row(next(indices), *pair))
    job.watch.lap()
    found = evaluate(tree, path, None, (lambda *pair: report(pair)) if with_rows else None, job.untimed)
    return job.result(test_us=job.watch.lap(), score=_plain(found))


def validate(
    path: str, folds: int, sizes: "Any", options: "Any", with_rows: bool, emit: "Any", progress: "Any"
) -> "dict[str, Any]":
    """Cross-validate, unless `sizes` asks for a learning curve."""
    from hashlib import sha256

    job, models = _Job(emit, progress), sha256()
    study = id3.learning_curve if sizes else id3.cross_validate
    _load_learner(options)

    def on_trial(trial: "Any", tree: "Any") -> None:
        from id3.model.save import file_parts, size

        job.flush()
        for part in file_parts(tree):  # a large model has no room for a second copy
            models.update(part)
        emit(("trial", tuple(trial), tree.algorithm, list(tree.notes), size(tree)))

    _typed(options).update(
        progress=job.step, on_table=job.table, on_trial=on_trial, on_row=with_rows and job.row
    )
    found = study(path, sizes, **options) if sizes else [study(path, folds, **options)]
    scores = [(_plain(each), len(each.trials)) for each in found]
    return job.result(scores=scores, folds_by=found[0].folds_by, models_sha256=list(models.digest()))


def prune(model: str, pruned: str, options: "Any", emit: "Any", progress: "Any") -> "dict[str, Any]":
    job = _Job(emit, progress)
    tree = id3.load(model).prune(**options)
    tree.save(pruned)
    return job.result(cut=list(tree.pruned), notes=list(tree.notes))


def answer(model: str, emit: "Any", progress: "Any") -> "dict[str, Any]":
    """Predict rows of text as the host sends them, timing `predict` alone. Nothing is written to flash."""
    from id3.untidy import tidy

    job = _Job(emit, progress)
    tree = id3.load(model)
    predictions: list[Any] = []
    test_us = count = 0
    while rows := emit(("answers", predictions)):
        for index in range(len(rows)):
            count += 1
            try:
                rows[index] = tidy(tree, rows[index])
            except ValueError as error:
                raise errors.DataError(str(error), None, count + 1)  # as a file's line, after its header
        job.watch.lap()
        predictions = [tree.predict(row) for row in rows]
        test_us += job.watch.lap()
    return job.result(test_us=test_us)


def _plain(score: "Any") -> "tuple[Any, ...]":
    return score.labels, score.confusion, score.sums


def _typed(options: "dict[str, Any]") -> "dict[str, Any]":
    if "label_type" in options:
        options["label_type"] = {"int": int, "float": float}.get(options["label_type"], str)
    return options


def _load_learner(options: "dict[str, Any]") -> None:
    """Import now what would otherwise land between large buffers, and split the free heap for good."""
    from id3.learn.options import ALGORITHMS
    from id3.memory import tidy

    with tidy:
        ALGORITHMS[options.get("algorithm", "auto")][0]()
