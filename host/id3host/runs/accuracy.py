"""Accuracy runs: the runner trains and scores, or it holds a model and answers streamed rows."""

import csv
import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import id3
from id3.score.validation import Validation, trial_of
from id3host.console.progress import progress_bar
from id3host.files import Data, Format, locate
from id3host.recordings.windows import Windows
from id3host.runs.models import Model, open_for, say_notes, stages
from id3host.runs.runner import Runner
from id3host.runs.training import declared, describe, train, typed
from id3host.runs.trials import Spreader, score_into

_LEAST_BUDGET = 128
_SMALL = 4096  # budgets fall by halves from here, and by quarters above
_MOST_BUDGETS = 6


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
    options = data.settled(options)
    sent = {**typed(options), **declared(data), "folds_by": folds_by}
    if isinstance(data, Windows) and folds_by not in ("random", "order"):
        sent["folds_by"] = data.groups
    models = hashlib.sha256()
    notes: dict[str, None] = {}
    model_bytes: dict[int, list[int]] = {}  # by training rows

    def on_trial(trial: Any, tree: id3.Tree) -> None:
        content = tree.to_bytes()
        models.update(content)
        notes.update(dict.fromkeys(tree.notes))
        model_bytes.setdefault(trial.train_rows, []).append(len(content))
        spreader.show("training")

    def tell(index: int, prediction: Any, answer: Any) -> None:
        assert on_row
        on_row(Decision(data.lines[index], prediction, answer, index))

    with progress_bar("Validating", unit="tree") as bar, data.located():
        spreader = Spreader(runner, data, options, bar, repeats * len(sizes) or folds, on_row and tell)
        sent.update(
            on_table=lambda table: describe(runner, data, options, str(table), table.classes),
            on_trial=on_trial,
            progress=lambda status: spreader.show(status.stage),
            spread_out=spreader,
        )
        if sizes:
            curve = id3.learning_curve(data.path, sizes, repeats, **sent)
        else:
            curve = [id3.cross_validate(data.path, folds, **sent)]
    say_notes(runner, list(notes))
    for found in curve if isinstance(data, Windows) and folds_by != "auto" else ():
        found.folds_by = folds_by
    accuracy = Accuracy(curve, options.get("algorithm", "auto"), spreader.heap or None, models.hexdigest(), 0)
    rows = {trial.train_rows for trial in accuracy.result.trials}
    accuracy.model_bytes = round(fmean(size for count in rows for size in model_bytes[count]))
    return accuracy


def by_size(
    runner: Runner, whole: Accuracy, options: Mapping[str, Any], run: Callable[[Mapping[str, Any]], Accuracy]
) -> list[Accuracy]:
    """Return what `run(options)` finds under several byte budgets, from the smallest model up to `whole`."""
    found = [whole]
    with runner.saying(lambda _: None), suppress(ValueError):  # the budget is less than the names alone take
        while len(found) <= _MOST_BUDGETS and (size := found[0].model_bytes) > _LEAST_BUDGET:
            budget = 1 << (size - 1).bit_length() - (2 if size > _SMALL else 1)  # a round number below
            found.insert(0, replace(run({**options, "max_bytes": budget}), max_bytes=budget))
    return found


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
        accuracy = score_model(runner, model, rows, on_row)
        accuracy.test_sha256 = rows.sha256()
    return accuracy


def score_model(
    runner: Runner,
    model: Model,
    data: Data,
    on_row: OnRow = None,
    *,
    stream: bool = False,
) -> Accuracy:
    """Score a model on data from `open_for`: as a file that the runner reads, or else streamed to it."""
    labels, rows = model.tree.labels, iter(range(data.row_count))
    found = Validation(labels, None if labels else _mean_label(data))

    def tell(prediction: Any, answer: Any) -> None:
        assert on_row
        row = next(rows)
        on_row(Decision(data.lines[row], prediction, answer, row))

    with stages("Scoring") as show:
        test_us, heap = score_into(found, runner, model, data, None, on_row and tell, show, stream)
    found.trials.append(
        trial_of(found, model.rows, model.tree.node_count, model.read_us, model.train_us, test_us)
    )
    heap = max(model.heap or 0, heap)
    return Accuracy([found], model.tree.algorithm, heap or None, model.sha256, len(model.content))


def _mean_label(data: Data) -> float:
    with data.path.open(encoding="utf-8", newline="") as stream:
        rows = csv.reader(stream)
        next(rows)
        labels = [row[-1] for row in rows]
    for line, label in enumerate(labels, 2):
        try:
            float(label)
        except ValueError:
            raise data.fault(
                f"'{label}' is not a number, and the model predicts one", line, data.label
            ) from None
    return fmean(map(float, labels))
