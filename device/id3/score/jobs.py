"""What the `id3` command asks of a board or of CPython: plain data in and out, time and heap measured here.

`emit(event)` tells the host something and returns its answer; `progress(...)` may be lost on the way.
"""

import gc
from binascii import hexlify

import id3

from ..memory import import_compactly
from ..stopwatch import Stopwatch
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..steps import Status

_ROWS_PER_EVENT = const(32)
_LONGEST_GAP_US = const(500_000)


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

    def load(self, *parts: str) -> None:
        """Import now what would otherwise land between large buffers, and split the free heap for good."""
        for part in parts:
            self.measure()
            import_compactly(part)
        self.measure()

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
        self.emit(("table", str(table)))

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


def version() -> str:
    return id3.__version__


def train(
    path: str, model: str, reading: "Any", learning: "Any", coded: bool, emit: "Any", progress: "Any"
) -> "dict[str, Any]":
    job = _Job(emit, progress, may_stop=True)
    job.load("data.table", "learn.training", "data.text", "model.save", *_parts(learning))
    job.watch.lap()
    with id3.read_csv(path, job.untimed, **_typed(reading)) as table:
        read_us = job.watch.lap()
        for column in table.columns if coded else ():
            column.kind = id3.tree.CODED
        job.table(table)
        job.watch.lap()
        tree = id3.train(table, progress=job.untimed, **learning)
        train_us = job.watch.lap()
        job.measure()
    tree.save(model)
    return job.result(read_us=read_us, train_us=train_us, notes=list(tree.notes))


def score(model: str, path: str, with_rows: bool, emit: "Any", progress: "Any") -> "dict[str, Any]":
    job = _Job(emit, progress)
    tree = id3.load(model)
    indices = iter(range(1 << 29))
    report = job.watch.aside(lambda pair: job.row(next(indices), *pair))
    job.watch.lap()
    found = id3.evaluate(tree, path, None, (lambda *pair: report(pair)) if with_rows else None, job.untimed)
    return job.result(test_us=job.watch.lap(), labels=found.labels, confusion=found.confusion)


def validate(
    path: str, folds: int, sizes: "Any", options: "Any", with_rows: bool, emit: "Any", progress: "Any"
) -> "dict[str, Any]":
    """Cross-validate, unless `sizes` asks for a learning curve."""
    from hashlib import sha256

    job, models = _Job(emit, progress), sha256()
    job.load(
        "data.table", "learn.training", "score.validation", "data.text", "model.save", *_parts(options)
    )

    def on_trial(trial: "Any", tree: "Any") -> None:
        job.flush()
        models.update(tree.to_bytes())
        emit(("trial", tuple(trial), tree.algorithm, list(tree.notes)))

    _typed(options).update(
        progress=job.step, on_table=job.table, on_trial=on_trial, on_row=with_rows and job.row
    )
    if sizes:
        found = id3.learning_curve(path, sizes, **options)
    else:
        found = [id3.cross_validate(path, folds, **options)]
    scores = [(each.labels, each.confusion) for each in found]
    return job.result(scores=scores, models_sha256=hexlify(models.digest()).decode())


def prune(model: str, pruned: str, options: "Any", emit: "Any", progress: "Any") -> "dict[str, Any]":
    job = _Job(emit, progress)
    tree = id3.load(model).prune(**options)
    tree.save(pruned)
    return job.result(cut=list(tree.pruned), notes=list(tree.notes))


def answer(model: str, emit: "Any", progress: "Any") -> "dict[str, Any]":
    """Predict rows of text as the host sends them, timing `predict` alone. Nothing is written to flash."""
    job = _Job(emit, progress)
    tree, tidy = id3.load(model), id3.Tree.tidy
    predictions: list[Any] = []
    test_us = count = 0
    while rows := emit(("answers", predictions)):
        for index in range(len(rows)):
            count += 1
            try:
                rows[index] = tidy(tree, rows[index])
            except ValueError as error:
                raise id3.DataError(str(error), None, count + 1)  # as a file's line, after its header
        job.watch.lap()
        predictions = [tree.predict(row) for row in rows]
        test_us += job.watch.lap()
    return job.result(test_us=test_us)


def _typed(options: "dict[str, Any]") -> "dict[str, Any]":
    options["label_type"] = int if options.get("label_type") == "int" else None
    return options


def _parts(options: "Any") -> "tuple[str, ...]":
    return ("learn.auto",) if options.get("algorithm", "auto") == "auto" else ()
