"""Makes, loads and prunes models, and gets their answers."""

import csv
import hashlib
import posixpath
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import id3
from id3.columns import CODED, NUMBER
from id3.data.options import OPTIONS as READING
from id3.keys import key_of_text
from id3.model import nodes
from id3host.console.errors import Failure
from id3host.console.progress import progress_bar
from id3host.files import Column, Data, Format, Wanted, open_matching
from id3host.recordings.windows import Windows, open_matching_windows
from id3host.runs.runner import Runner

ON_BOARD = ":"  # as in mpremote, `:name` is a file on the board
_MOST_MODELS = 10
_MOST_MODEL_BYTES = 64_000
_BATCH_BYTES = 1500  # of text; parsed, it takes several times that of the board's heap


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
    return Wanted(features, answer, {column.name for column in features} - tested)


def train(runner: Runner, data: Data, options: Mapping[str, Any]) -> Model:
    """`options` are those of `id3.train` and `id3.read_csv`; `label_type` is "text", "int" or "float"."""
    with stages("Training") as show:
        (model,) = train_each(runner, data, data.settled(options), iter([None]), show)
    say_notes(runner, model.tree.notes)
    model.note_units(data.units)
    if isinstance(data, Windows):
        return replace(model, content=data.finish(model.tree).to_bytes(), path=None)
    return model


def train_each(
    runner: Runner,
    data: Data,
    options: Mapping[str, Any],
    masks: Iterator[bytes | None],
    show: Callable[..., None],
    without: int | None = None,
) -> list[Model]:
    """Train on the rows of each bit mask in turn, or with None on all; stop early to spare flash."""
    reading = declared(data) | {name: options[name] for name in READING if name in options}
    learning = {name: value for name, value in options.items() if name not in READING}
    orders: list[tuple[str, bytes | None, int | None]] = []
    made: list[tuple[Any, ...]] = []
    with _StopRequest() as stop:

        def on_event(event: tuple[Any, ...]) -> object:
            if event[0] == "stop?":  # an unfinished search must not be scored as a whole one
                return not orders[-1][1] and stop.asked()
            if event[0] == "model":
                made.append(event[1:])
                if len(made) == _MOST_MODELS or sum(each[-1] for each in made) > _MOST_MODEL_BYTES:
                    return None
            for mask in masks:
                if not mask:
                    describe(runner, data, options, *event[1:])
                # Each batch of folds writes over the last.
                orders.append((f"fold{len(made)}.id3" if mask else runner.place(".id3"), mask, without))
                return orders[-1]
            return None

        arguments = runner.put_data(data), reading, learning, data.coded
        heap = runner.call("train", *arguments, about=data, on_event=on_event, on_progress=show)
    models = []
    for (path, *_), (rows, read_us, train_us, notes, _) in zip(orders, made, strict=True):
        models.append(Model(runner.get(path), path, read_us, train_us, heap or None, rows=rows))
        models[-1].tree.notes = notes
    return models


class _StopRequest(ExitStack):
    """Once a search has begun to ask, the first Ctrl-C is its answer, so that a board keeps its best tree."""

    _listening = _interrupted = False

    def asked(self) -> bool:
        if not self._listening and threading.current_thread() is threading.main_thread():
            self._listening = True
            self._usual = signal.signal(signal.SIGINT, self._interrupt)
            self.callback(signal.signal, signal.SIGINT, self._usual)
        return self._interrupted

    def _interrupt(self, *_: object) -> None:
        self._interrupted = True
        signal.signal(signal.SIGINT, self._usual)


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
    runner: Runner, model: Model, data: Data, on_answer: Callable[[Any, list[str]], object]
) -> tuple[int, int]:
    """Stream the rows to the model, and call `on_answer(prediction, row)` for each.

    Returns the microseconds in `predict`, and the heap.
    """
    with (
        data.path.open(encoding="utf-8", newline="") as stream,
        progress_bar("Predicting", unit="row") as show,
    ):
        rows = csv.reader(stream)
        next(rows)
        batch: list[list[str]] = []

        def exchange(event: tuple[str, list[Any]]) -> list[list[str]]:
            runner.time_left()
            for prediction, row in zip(event[1], batch, strict=True):
                on_answer(prediction, row)
            show(rows.line_num - 1, data.row_count)
            batch.clear()
            size = 0
            while size < _BATCH_BYTES and (following := next(rows, None)):
                batch.append(following)
                size += sum(len(cell) + 3 for cell in following)
            return [row[:-1] for row in batch]

        return runner.call("answer", model.on(runner), about=data, on_event=exchange)


def describe(
    runner: Runner, data: Data, options: Mapping[str, Any], summary: str, classes: list[Any]
) -> None:
    """Say what was understood of the data and, where it could have gone either way, of its label."""
    windows = isinstance(data, Windows) and data.summary()
    runner.say(f"{data.origin.name}: {windows or summary}")
    say_notes(runner, data.notes)
    if (
        "label_type" not in options
        and not windows
        and len(classes) > 2
        and all(key_of_text(str(each).encode()) for each in classes)
    ):
        say_notes(runner, [f"'{data.label}' is predicted as classes; --label-type float makes it a number"])


def declared(data: Data) -> dict[str, Any]:
    """Return the options for `id3.read_csv` that say what the user or the file declared."""
    kinds = data.kinds
    if data.label and data.columns[-1].numeric is False and not data.coded:
        kinds["categorical"].append(data.label)
    kinds = {name: value for name, value in kinds.items() if value}  # any option costs a board some heap
    return kinds | {"label": False} if data.label is None else kinds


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
