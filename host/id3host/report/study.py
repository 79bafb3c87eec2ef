"""The runs behind a report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from id3.score.validation import Validation
from id3host import runs
from id3host.files import Data, Format
from id3host.recordings.windows import Windows
from id3host.report.recordings import Plots, plots

MOST_REPEATS = 10
TRAINING_SHARE = 0.8

_SHARES_OF_TRAINING = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
_FEWEST_HEALTHY_ROWS = 16
_CELLS_A_POINT = 100_000  # a large file needs fewer splits for the same certainty, and has time for fewer
_SLOW_ALGORITHMS = {"forest": 5, "boost": 10, "evolve": 50}


@dataclass
class Study:
    """What was measured. `model` is trained on every row; the scores come from rows held out."""

    data: Data
    options: Mapping[str, Any]
    runner: str
    summary: list[str]
    """What was understood of the file, and any notes."""
    model: runs.Model
    accuracy: runs.Accuracy
    method: str
    folds_by: str
    by_rows: list[Validation] = field(default_factory=list)
    by_size: list[runs.Accuracy] = field(default_factory=list)
    plots: Plots | None = None


def measure(
    runner: runs.Runner,
    data: Data,
    options: Mapping[str, Any],
    folds: int,
    folds_by: str,
    test: str | None,
    form: Format,
) -> Study:
    """Train on every row, and score on the file `test` or else by cross-validation."""
    said: list[str] = []
    say = runner.say
    tested, decisions = data, list[runs.Decision]()
    on_row = decisions.append if isinstance(data, Windows) else None

    def say_once(text: str) -> None:
        if text not in said:
            said.append(text)
            say(text)

    with runner.saying(say_once):
        column = folds_by not in ("auto", "random", "order") and not isinstance(data, Windows)
        model = runs.train(runner, data, {**options, "ignore": [folds_by]} if column else options)
        if test:
            with runs.open_for(model, test, form) as rows:
                runs.say_notes(runner, rows.notes, rows.origin.name)
                tested = rows
                accuracy = runs.score_model(runner, model, rows, on_row)
                method = f"the {rows.row_count:,} rows of {rows.origin.name}"
        else:
            accuracy = runs.validate(runner, data, options, folds=folds, folds_by=folds_by, on_row=on_row)
            method = f"{len(accuracy.result.trials)}-fold cross-validation"
    study = Study(data, options, str(runner), "\n".join(said).splitlines(), model, accuracy, method, folds_by)
    if isinstance(data, Windows) and isinstance(tested, Windows):
        predictions = [each.prediction for each in sorted(decisions, key=lambda each: each.row)]
        study.plots = plots(data, tested, predictions, accuracy.result.labels)
    return study


def measure_curves(runner: runs.Runner, study: Study, repeats: int | None = None) -> None:
    """Add accuracy by training rows and by the model's bytes."""
    data, tree = study.data, study.model.tree
    if data.row_count < 2 or tree.algorithm == "anomaly":  # healthy rows say nothing of what is caught
        return
    work = data.row_count * len(data.columns) * _SLOW_ALGORITHMS.get(tree.algorithm, 1)
    repeats = repeats or max(1, min(MOST_REPEATS, _CELLS_A_POINT // work))
    most_rows = int(TRAINING_SHARE * data.row_count)
    least = min(most_rows, _FEWEST_HEALTHY_ROWS if data.label is None else 1)
    sizes = sorted({max(least, int(most_rows * share)) for share in _SHARES_OF_TRAINING})
    run = partial(runs.validate, runner, data, repeats=repeats, folds_by=study.folds_by)
    with runner.saying(lambda _: None):
        whole = run(study.options, sizes=sizes)
    # Holding out whole groups can leave the same rows for several sizes.
    by_rows = {result.mean("train_rows"): result for result in whole.curve}
    study.by_rows = [by_rows[rows] for rows in sorted(by_rows)]
    study.by_size = runs.by_size(runner, whole, study.options, partial(run, sizes=[most_rows]))
