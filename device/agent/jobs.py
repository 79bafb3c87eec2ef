"""What the `id3` command asks of a board or of CPython: plain data in and out, time and heap measured here.

`emit(event)` tells the host something and returns its answer; `progress(...)` may be lost on the way.
A board is reset between jobs of different kinds, and each imports only what it needs, since code takes heap.
"""

import gc
import os
from array import array

import id3
from id3.base import errors
from id3.base.memory import budget, tidy
from id3.base.stopwatch import Stopwatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from id3.base.steps import Status


class _Job:
    """Passes on progress, and keeps the most heap seen in use beyond what was at the start."""

    def __init__(self, emit: "Any", progress: "Any") -> None:
        self.emit, self.progress = emit, progress
        self.heap = self.base = self.gap = self.due = 0
        self.base, self.heap = self.measure(), 0
        self.stage = ""
        self.since_measured = Stopwatch()
        self.watch = Stopwatch()
        self.untimed = self.watch.aside(self.step)

    def measure(self) -> int:
        if hasattr(gc, "mem_alloc"):
            gc.collect()
            self.heap = max(self.heap, gc.mem_alloc() - self.base)
        return self.heap

    def step(self, status: "Status") -> None:
        best = (status.accuracy, status.nodes) if status.stage == "evolving" else ()  # type: ignore[attr-defined]
        self.progress(status.stage, status.done, status.total, *best)
        # A collection takes milliseconds, so they are frequent only early in each stage.
        self.due -= self.since_measured.lap()
        if status.stage != self.stage:
            self.stage, self.gap, self.due = status.stage, 1000, 0
        if self.due <= 0:
            self.measure()
            self.due = self.gap = min(4 * self.gap, 500_000)
            if best and self.emit(("stop?",)):
                raise KeyboardInterrupt  # the search then returns its best so far
            self.since_measured.lap()


def greet() -> str:
    """Have a board's messages name options as the command does, and return the library's version."""
    errors.as_flags = True
    return id3.__version__


def train(path: str, reading: "Any", learning: "Any", coded: bool, emit: "Any", progress: "Any") -> int:
    """Read a file, and train on it for each order: (where to save, a mask of rows, a column to leave out)."""
    job = _Job(emit, progress)
    # Imported now, or they would land between large buffers and split the free heap for good.
    read_csv, train = id3.read_csv, id3.train
    with tidy:
        from id3.learn.options import ALGORITHMS

        ALGORITHMS[learning.get("algorithm", "auto")][0]()
    if "label_type" in reading:
        reading["label_type"] = {"int": int, "float": float}.get(reading["label_type"], str)
    job.watch.lap()
    with read_csv(path, job.untimed, **reading) as whole:
        read_us = job.watch.lap()
        for column in whole.columns if coded else ():
            column.kind = id3.columns.CODED
        order = emit(("table", str(whole), whole.classes))
        while order:
            table, tree = whole, None
            job.watch.lap()
            if order[1]:
                whole.drop_cells()
                table = whole.subset(order[1], job.untimed, order[2])
                read_us = job.watch.lap()
            with table:
                tree = train(table, progress=job.untimed, **learning)
                train_us = job.watch.lap()
                job.measure()
                table.drop_cells()
            tree.save(order[0])
            order = emit(
                ("model", table.row_count, read_us, train_us, list(tree.notes), os.stat(order[0])[6])
            )
    return job.measure()


class _Table:
    """All of a table that a learner uses."""

    busy = False


def learn(
    cells: str,
    width: int,
    facts: "Any",
    memory: "Any",
    learning: "Any",
    model: str,
    emit: "Any",
    progress: "Any",
) -> "Any":
    """Train on a table that the host has read, so that the reader's code takes no heap."""
    job = _Job(emit, progress)
    with tidy:
        from id3.columns import Column
        from id3.learn.options import learner
        from id3.learn.training import train

        learner(learning.get("algorithm", "auto"), not facts["classes"])
        from id3.model import methods, save  # noqa: F401  (after training there may be no room)

        table: Any = _Table()
        table.columns, table.lows, table.highs = [], [], []
        if sum(facts["sizes"]) > 512:
            from id3.data.scratch import Arrays

            table.lows, table.highs = Arrays([]), Arrays([])
        while column := emit(("column",)):
            name, kind, categories, extent, lows, highs = column
            column = Column(name, kind, categories)
            if not kind:
                column.levels, column.low, column.high = extent
            table.columns.append(column)
            lows = lows and array("I", lows)
            table.lows.append(lows)
            table.highs.append(lows if highs is True else highs and array("I", highs))
        for name in facts:
            setattr(table, name, facts[name])
        table.class_counts, table.sizes = array("I", table.class_counts), bytearray(table.sizes)
        facts.clear()
        size = width * table.row_count
        table.memory = budget(memory, 4096 + 4 * size, False)
        with open(cells, "rb") as file:
            if size < 2048:
                from id3.data.store import Rows

                table.store = Rows(bytearray(file.read()), width)
            else:
                from id3.data.blocks import Blocks

                table.store = Blocks(width, table.row_count)
                table.store.file.close()
                table.store.file = file
            job.watch.lap()
            tree = train(table, progress=job.untimed, **learning)
            train_us = job.watch.lap()
        job.measure()
        table = None
        tree.save(model)
    return train_us, list(tree.notes), job.measure()


def score(
    model: str,
    path: str,
    keep: "Any",
    centre: "Any",
    label: "Any",
    with_rows: bool,
    emit: "Any",
    progress: "Any",
) -> "Any":
    """Score the rows in the mask `keep`. `centre` is a number's mean; `label` is every row's, if not None."""
    job, rows = _Job(emit, progress), []
    tree = id3.load(model)
    with tidy:
        from id3.score.evaluation import Score, batches, tally

    def send(row: "Any") -> None:
        rows.append(row)
        if len(rows) == 32:
            emit(rows)
            rows.clear()

    untimed = job.watch.aside(send)
    tested = batches(tree, path, keep, job.untimed, label and False)
    if label:
        tested = ((cells, width, [label] * len(answers)) for cells, width, answers in tested)
    job.watch.lap()
    found = tally(Score(tree.labels, centre), tree, tested, with_rows and (lambda *row: untimed(row)))
    test_us = job.watch.lap()
    emit(rows)
    return (found.labels, found.confusion, found.sums), test_us, job.measure()


def prune(model: str, pruned: str, options: "Any", emit: "Any", progress: "Any") -> "dict[str, Any]":
    job = _Job(emit, progress)
    tree = id3.load(model).prune(**options)
    tree.save(pruned)
    return {"cut": list(tree.pruned), "notes": list(tree.notes), "heap": job.measure()}


def answer(model: str, emit: "Any", progress: "Any") -> "tuple[int, int]":
    """Predict rows of text as the host sends them, timing `predict` alone. Nothing is written to flash."""
    job = _Job(emit, progress)
    with tidy:  # imported among the rows, code would leave the free heap in pieces
        from id3.base import untidy

        tree = id3.load(model)
        tree.predict(["?"] * len(tree.columns))
    predictions: list[Any] = []
    test_us = count = 0
    while rows := emit(("answers", predictions)):
        for index in range(len(rows)):
            count += 1
            try:
                rows[index] = untidy.tidy(tree, rows[index])
            except ValueError as error:
                raise errors.DataError(str(error), None, count + 1)  # as a file's line, after its header
        job.watch.lap()
        predictions = [tree.predict(row) for row in rows]
        test_us += job.watch.lap()
        rows = None
        gc.collect()
    return test_us, job.measure()
