"""Accuracy runs: the runner trains and scores, or it holds a model and answers streamed rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from id3.score.folds import training_rows
from id3.score.validation import Trial, Validation
from id3host.console.progress import progress_bar
from id3host.files import Data, Format, locate
from id3host.runs.models import Model, answers, describe, open_for, say_notes, stage_note, stages, train
from id3host.runs.runner import Runner


class Decision(NamedTuple):
    line: int
    """In the user's own file."""
    prediction: Any
    answer: Any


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
    test_sha256: str | None = None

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
    sizes: Sequence[int | float] = (),
    repeats: int = 10,
    on_row: OnRow = None,
) -> Accuracy:
    """Cross-validate or, given `sizes` as counts or fractions, hold rows out `repeats` times for each."""
    counts = [training_rows(data.row_count, size) for size in sizes]
    each = repeats if counts else folds
    sent = dict(options) | data.kinds | ({"repeats": repeats} if counts else {})
    path = runner.put_data(data)
    trials: list[Any] = []
    algorithms: list[str] = []
    notes: dict[str, None] = {}

    def on_event(event: tuple[Any, ...]) -> None:
        if event[0] == "table":
            describe(runner, data, event[1])
        elif event[0] == "rows":
            _report(data, event[1], on_row)
        else:
            trials.append(Trial(*event[1]))
            algorithms.append(event[2])
            notes.update(dict.fromkeys(event[3]))

    def on_progress(stage: str, _done: int, _total: int, *best: int) -> None:
        show(len(trials), each * max(len(counts), 1), stage_note(stage, *best))

    with progress_bar("Validating", unit="tree") as show:
        result = runner.call(
            "validate", path, folds, counts, sent, bool(on_row),
            about=data, on_event=on_event, on_progress=on_progress,
        )  # fmt: skip
    say_notes(runner, list(notes))
    curve = [
        _validation(labels, confusion, trials[index * each : (index + 1) * each])
        for index, (labels, confusion) in enumerate(result["scores"])
    ]
    return Accuracy(curve, algorithms[0], result["heap"], result["models_sha256"])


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
    found = Validation(model.tree.labels)
    if stream:
        lines = iter(data.lines)

        def on_answer(prediction: Any, row: list[str]) -> None:
            found.add_row(prediction, row[-1])
            if on_row:
                on_row(Decision(next(lines), prediction, found.labels[found.index(row[-1])]))

        result = answers(runner, model, data, on_answer)
    else:
        path = runner.put_data(data)
        with stages("Scoring") as show:
            result = runner.call(
                "score", model.on(runner), path, bool(on_row),
                about=data, on_event=lambda event: _report(data, event[1], on_row), on_progress=show,
            )  # fmt: skip
        found.add(result["labels"], result["confusion"])
    times = model.read_us, model.train_us, result["test_us"]
    found.trials.append(Trial(train_rows, found.correct, found.wrong, model.tree.node_count, *times))
    heap = max(model.heap or 0, result["heap"] or 0) or None
    return Accuracy([found], model.tree.algorithm, heap, model.sha256)


def _validation(labels: list[Any], confusion: list[list[int]], trials: list[Any]) -> Validation:
    validation = Validation(labels)
    validation.confusion, validation.trials = confusion, trials
    return validation


def _report(data: Data, rows: list[tuple[int, Any, Any]], on_row: OnRow) -> None:
    for index, prediction, answer in rows:
        if on_row:
            on_row(Decision(data.lines[index], prediction, answer))
