"""The runs behind a report."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from id3.score.validation import Validation
from id3host import runs
from id3host.console.progress import progress_bar
from id3host.files import Data, Format

MOST_REPEATS = 10
TRAINING_SHARE = 0.8

_SHARES_OF_TRAINING = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
_SIZE_POINTS = 6
_CELLS_A_POINT = 100_000  # a large file needs fewer splits for the same certainty, and has time for fewer
_SLOW_ALGORITHMS = {"forest": 5, "evolve": 50}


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
    by_rows: list[Validation] = field(default_factory=list)
    by_nodes: list[Validation] = field(default_factory=list)


def measure(
    runner: runs.Runner, data: Data, options: Mapping[str, Any], folds: int, test: str | None, form: Format
) -> Study:
    """Train on every row, and score on the file `test` or else by cross-validation."""
    said: list[str] = []
    say = runner.say

    def say_once(text: str) -> None:
        if text not in said:
            said.append(text)
            say(text)

    with _saying(runner, say_once):
        model = runs.train(runner, data, options)
        if test:
            with runs.open_for(model, test, form) as rows:
                runs.say_notes(runner, rows.notes, rows.origin.name)
                accuracy = runs.score_model(runner, model, rows, train_rows=data.row_count)
                method = f"the {rows.row_count:,} rows of {rows.origin.name}"
        else:
            accuracy = runs.validate(runner, data, options, folds=folds)
            method = f"{folds}-fold cross-validation"
    return Study(data, options, str(runner), "\n".join(said).splitlines(), model, accuracy, method)


def measure_curves(runner: runs.Runner, study: Study, repeats: int | None = None) -> None:
    """Add accuracy by training rows and by tree size."""
    data, tree = study.data, study.model.tree
    if data.row_count < 2:
        return
    work = data.row_count * len(data.columns) * _SLOW_ALGORITHMS.get(tree.algorithm, 1)
    repeats = repeats or max(1, min(MOST_REPEATS, _CELLS_A_POINT // work))
    most_rows = int(TRAINING_SHARE * data.row_count)
    sizes = sorted({max(1, int(most_rows * share)) for share in _SHARES_OF_TRAINING})
    most_nodes = tree.node_count // len(tree.roots)
    # Odd, as the size of a yes/no tree is.
    caps = sorted({int(most_nodes ** (point / _SIZE_POINTS)) | 1 for point in range(_SIZE_POINTS)})

    found: list[Validation] = []
    with _saying(runner, lambda _: None), progress_bar("Curves", unit="point") as show:
        study.by_rows = runs.validate(runner, data, study.options, sizes=sizes, repeats=repeats).curve
        for cap in caps:
            show(len(sizes) + len(found), len(sizes) + len(caps))
            options = {**study.options, "max_nodes": cap}
            found.append(runs.validate(runner, data, options, sizes=[most_rows], repeats=repeats).result)
    by_nodes = {result.mean("nodes"): result for result in (*found, study.by_rows[-1])}
    study.by_nodes = [by_nodes[nodes] for nodes in sorted(by_nodes)]


@contextmanager
def _saying(runner: runs.Runner, say: Callable[[str], object]) -> Iterator[None]:
    """Each run describes the file again, and once is enough."""
    before, runner.say = runner.say, say
    try:
        yield
    finally:
        runner.say = before
