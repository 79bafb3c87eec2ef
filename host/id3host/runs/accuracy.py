"""Accuracy runs: the runner trains and scores, or it holds a model and answers streamed rows."""

import csv
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from id3.score.validation import Trial, Validation, training_rows, trial_of
from id3host.console.progress import progress_bar
from id3host.files import Data, Format, locate
from id3host.recordings.windows import Windows
from id3host.runs.cores import spread_out
from id3host.runs.models import (
    Model,
    answers,
    declared,
    describe,
    open_for,
    say_notes,
    stage_note,
    stages,
    train,
)
from id3host.runs.runner import Runner

_LEAST_BUDGET = 128
_MOST_BUDGETS = 5


class Decision(NamedTuple):
    line: int
    """In the user's own file."""
    prediction: Any
    answer: Any
    row: int
    """How many rows come before it."""


OnRow = Callable[[Decision], object] | None


@dataclass
class Accuracy:
    """What a run found. `curve` has a result for each training size, and otherwise just one."""

    curve: list[Validation]
    algorithm: str
    heap: int | None
    """The most bytes of heap seen in use on a board."""
    model_sha256: str
    """Of the model, or of all the trials' models one after another."""
    model_bytes: int
    """The mean over the trees of `result`."""
    test_sha256: str | None = None
    max_bytes: int | None = None
    """The budget that `by_size` set."""

    @property
    def result(self) -> Validation:
        """The result for the most training rows."""
        return max(self.curve, key=lambda each: each.trials[0].train_rows)


def validate(
    runner: Runner,
    data: Data,
    options: Mapping[str, Any],
    *,
    folds: int = 10,
    folds_by: str = "auto",
    sizes: Sequence[int | float] = (),
    repeats: int = 10,
    on_row: OnRow = None,
) -> Accuracy:
    """Cross-validate or, given `sizes` as counts or fractions, hold rows out `repeats` times for each."""
    counts = [training_rows(data.row_count, size) for size in sizes]
    sent = {**data.settled(options), **declared(data), "folds_by": folds_by}
    if isinstance(data, Windows) and folds_by not in ("random", "order"):
        sent["folds_by"] = data.groups
    if counts:
        sent["repeats"] = repeats
    path = runner.put_data(data)
    trials: list[Any] = []
    model_bytes: list[int] = []
    algorithms: list[str] = []
    notes: dict[str, None] = {}

    def on_event(event: tuple[Any, ...]) -> None:
        if event[0] == "table":
            describe(runner, data, options, *event[1:])
        elif event[0] == "rows":
            _report(data, event[1], on_row)
        else:
            trials.append(Trial(*event[1]))
            algorithms.append(event[2])
            notes.update(dict.fromkeys(event[3]))
            model_bytes.append(event[4])
            on_progress("training", 0, 0)

    def on_progress(stage: str, _done: int, _total: int, *best: int) -> None:
        runner.time_left()
        show(len(trials), repeats * len(counts) or folds, stage_note(stage, *best))

    if not (runner.board or on_row or "memory" in options):  # a scratch file cannot go to another process
        sent["spread_out"] = partial(
            spread_out, progress=lambda status: on_progress(status.stage, 0, 0), time_left=runner.time_left
        )
    with progress_bar("Validating", unit="tree") as show:
        result = runner.call(
            "validate", path, folds, counts, sent, bool(on_row),
            about=data, on_event=on_event, on_progress=on_progress,
        )  # fmt: skip
    say_notes(runner, list(notes))
    curve, mean_bytes = [], {}
    for (labels, confusion, sums), count in result["scores"]:
        found = Validation(labels, None, result["folds_by"] if folds_by == "auto" else folds_by)
        found.confusion, found.sums, found.trials = confusion, sums, trials[:count]
        curve.append(found)
        mean_bytes[found] = round(fmean(model_bytes[:count]))
        del trials[:count], model_bytes[:count]
    accuracy = Accuracy(curve, algorithms[0], result["heap"], bytes(result["models_sha256"]).hex(), 0)
    accuracy.model_bytes = mean_bytes[accuracy.result]
    return accuracy


def by_size(
    runner: Runner, whole: Accuracy, options: Mapping[str, Any], run: Callable[[Mapping[str, Any]], Accuracy]
) -> list[Accuracy]:
    """Return what `run(options)` finds under several byte budgets, from the smallest model up to `whole`."""
    budgets = [size for power in range(24) if (size := _LEAST_BUDGET << power) < whole.model_bytes]
    found = {}
    with runner.saying(lambda _: None):
        for budget in budgets[:: -max(1, -(-len(budgets) // _MOST_BUDGETS))]:
            with suppress(ValueError):  # the names alone may take more
                found[budget] = run({**options, "max_bytes": budget})
                found[budget].max_bytes = budget
    distinct = {each.model_bytes: each for each in (*found.values(), whole)}
    return [distinct[size] for size in sorted(distinct)]


def train_and_test(
    runner: Runner,
    data: Data,
    test: str | Path,
    options: Mapping[str, Any],
    form: Format | None = None,
    on_row: OnRow = None,
) -> Accuracy:
    locate(test)  # a mistyped name should not have to wait for the training
    model = train(runner, data, options)
    with open_for(model, test, form) as rows:
        say_notes(runner, rows.notes, rows.origin.name)
        accuracy = score_model(runner, model, rows, on_row, train_rows=data.row_count)
        accuracy.test_sha256 = rows.sha256()
    return accuracy


def score_model(
    runner: Runner,
    model: Model,
    data: Data,
    on_row: OnRow = None,
    *,
    stream: bool = False,
    train_rows: int = 0,
) -> Accuracy:
    """Score a model on data from `open_for`: as a file that the runner reads, or else streamed to it."""
    labels = model.tree.labels
    found = Validation(labels, _mean_label(data) if stream and not labels else None)
    if stream:
        rows = iter(range(data.row_count))

        def on_answer(prediction: Any, cells: list[str]) -> None:
            answer = found.labels[found.index(cells[-1])] if labels else float(cells[-1])
            found.add_row(prediction, answer)
            if on_row:
                row = next(rows)
                on_row(Decision(data.lines[row], prediction, answer, row))

        result = answers(runner, model, data, on_answer)
    else:
        path = runner.put_data(data)
        with stages("Scoring") as show:
            result = runner.call(
                "score", model.on(runner), path, bool(on_row),
                about=data, on_event=lambda event: _report(data, event[1], on_row), on_progress=show,
            )  # fmt: skip
        found.add(*result["score"])
    times = model.read_us, model.train_us, result["test_us"]
    found.trials.append(trial_of(found, train_rows, model.tree.node_count, *times))
    heap = max(model.heap or 0, result["heap"] or 0) or None
    return Accuracy([found], model.tree.algorithm, heap, model.sha256, len(model.content))


def _mean_label(data: Data) -> float:
    with data.path.open(encoding="utf-8", newline="") as stream:
        rows = csv.reader(stream)
        next(rows)
        return fmean(float(row[-1]) for row in rows)


def _report(data: Data, rows: list[tuple[int, Any, Any]], on_row: OnRow) -> None:
    for index, prediction, answer in rows:
        if on_row:
            on_row(Decision(data.lines[index], prediction, answer, index))
