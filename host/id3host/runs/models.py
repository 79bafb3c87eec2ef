"""Makes, loads and prunes models, and gets their answers."""

import csv
import hashlib
import posixpath
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import id3
from id3.columns import CODED, NUMBER
from id3.model import nodes
from id3host.console.errors import Failure
from id3host.console.progress import progress_bar
from id3host.files import Column, Data, Format, Wanted, open_matching
from id3host.recordings.windows import open_matching_windows
from id3host.runs.runner import Runner

ON_BOARD = ":"  # as in mpremote, `:name` is a file on the board
_BATCH_BYTES = 1000  # of text; parsed, it takes several times that of the board's heap


@dataclass
class Model:
    """A model's file, and what was measured where it was made."""

    content: bytes
    path: str | None = None
    """Where the runner has it, once it does."""
    read_us: int = 0
    train_us: int = 0
    heap: int | None = None
    cut: list[int] = field(default_factory=list)
    """The nodes that pruning turned into leaves."""
    rows: int = 0
    """How many it was trained on."""

    def __post_init__(self) -> None:
        self.tree = id3.from_bytes(self.content)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def note_units(self, units: Mapping[str, str]) -> None:
        """Record what the numbers were in, so that a file in other units is refused."""
        columns = [each for each in self.tree.columns if each.name in units and each.kind == NUMBER]
        for column in columns:
            column.unit = units[column.name]
        if columns:
            self.content, self.path = self.tree.to_bytes(), None

    def on(self, runner: Runner) -> str:
        self.path = self.path or runner.put(self.content, ".id3")
        return self.path


def load_model(runner: Runner, name: str | Path) -> Model:
    """Load a model file, or with `:name` one that the board holds."""
    path = None
    if not str(name).startswith(ON_BOARD):
        content = Path(name).read_bytes()
    elif runner.board:
        path = posixpath.join(runner.board.info.home, str(name).removeprefix(ON_BOARD))
        content = runner.get(path)
    else:
        raise Failure(f"{name} is a file on a board; say which with --board")
    try:
        return Model(content, path)
    except ValueError as error:
        raise Failure(f"{name}: {error}") from None


def open_for(
    model: Model,
    name: str | Path,
    form: Format | None = None,
    *,
    labelled: bool = True,
    label: str | None = None,
) -> AbstractContextManager[Data]:
    """Clean a file so that it has the model's columns; `label` is its label column, if named otherwise."""
    if model.tree.recipe:
        return open_matching_windows(name, model.tree, form or Format(), labelled, label)
    return open_matching(name, wanted_by(model), form or Format(), labelled=labelled, label_from=label)


def wanted_by(model: Model) -> Wanted:
    tree = model.tree
    features = [
        Column(each.name, None, each.kind == NUMBER, each.categories, each.kind == CODED, each.unit)
        for each in tree.columns
    ]
    is_number = None if tree.labels else True
    answer = Column(
        tree.label_name, None, is_number, list(map(str, tree.labels)), all(each.coded for each in features)
    )
    tested = {features[index].name for index in nodes.tested(tree)}
    return Wanted(
        features, answer, {column.name for column in features} - tested, tree.algorithm == "anomaly"
    )


def prune(runner: Runner, model: Model, validation: Data, options: Mapping[str, Any]) -> Model:
    """`options` are those of `tree.prune`; without a `count`, pruning is by reduced error."""
    options = {**options, "validation": runner.put_data(validation)}
    target = runner.place(".id3")
    result = runner.call("prune", model.on(runner), target, options, about=validation)
    say_notes(runner, result["notes"])
    return Model(runner.get(target), target, heap=result["heap"] or None, cut=result["cut"])


def predict(runner: Runner, model: Model, data: Data) -> list[Any]:
    """Return a label for each row of data from `open_for`."""
    labels: list[Any] = []
    if runner.board:
        answers(runner, model, data, lambda prediction, row: labels.append(prediction))
        return labels
    with data.located(), stages("Predicting") as show:
        return list(id3.predictions(model.tree, data.path, lambda at: show(at.stage, at.done, at.total)))


def answers(
    runner: Runner, model: Model, data: Data, on_answer: Callable[[Any, list[str]], object], keep: Any = None
) -> tuple[int, int]:
    """Stream the rows whose numbers are in `keep`, or all, and call `on_answer(prediction, row)` for each.

    Returns the microseconds in `predict`, and the heap.
    """
    with (
        data.path.open(encoding="utf-8", newline="") as stream,
        progress_bar("Predicting", unit="row") as show,
    ):
        reader = csv.reader(stream)
        next(reader)
        rows = (row for index, row in enumerate(reader) if not keep or index in keep)
        batch: list[list[str]] = []

        def exchange(event: tuple[str, list[Any]]) -> list[list[str]]:
            runner.time_left()
            for prediction, row in zip(event[1], batch, strict=True):
                on_answer(prediction, row)
            show(reader.line_num - 1, data.row_count)
            batch.clear()
            size = 0
            while size < _BATCH_BYTES and (following := next(rows, None)):
                batch.append(following)
                size += sum(len(cell) + 3 for cell in following)
            return [row[: len(model.tree.columns)] for row in batch]

        return runner.call("answer", model.on(runner), about=data, on_event=exchange)


def say_notes(runner: Runner, notes: list[str], file: str | None = None) -> None:
    for note in notes:
        runner.say(f"note: {file}: {note}" if file else f"note: {note}")


@contextmanager
def stages(description: str) -> Iterator[Callable[..., None]]:
    """A bar for a job's progress, which starts again at each stage."""
    with progress_bar(description) as show:
        yield lambda stage, done, total, *best: show(done, total or None, stage_note(stage, *best))


def stage_note(stage: str, thousandths: int | None = None, nodes: int | None = None) -> str:
    return stage if thousandths is None else f"{stage}: best {thousandths / 1000:.1%} with {nodes} nodes"
