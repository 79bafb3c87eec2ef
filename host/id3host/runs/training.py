"""Has a runner train: on a whole file, or on each of several choices of its rows."""

import signal
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import id3
from id3.base.keys import key_of_text
from id3.columns import CODED
from id3.data.options import OPTIONS as READING
from id3host.files import Data
from id3host.recordings.windows import Windows
from id3host.runs.models import Model, say_notes, stages
from id3host.runs.runner import Runner, ShortOfMemory

_MOST_MODEL_BYTES = 64_000  # kept on a board's flash at once
# What a learner asks of a table, besides its columns and cells.
_FACTS = (
    "label_name", "classes", "row_count", "label_low", "label_high", "class_counts", "sizes", "missing",
    "rises", "falls", "as_given",
)  # fmt: skip

Mask = bytes | None


def train(runner: Runner, data: Data, options: Mapping[str, Any]) -> Model:
    """`options` are those of `id3.train` and `id3.read_csv`; `label_type` is "text", "int" or "float"."""
    with stages("Training") as show:
        (model,) = Training(runner, data, data.settled(options), show).models([None])
    say_notes(runner, model.tree.notes)
    model.note_units(data.units)
    if isinstance(data, Windows):
        return replace(model, content=data.finish(model.tree).to_bytes(), path=None)
    return model


class Training:
    """The runner reads the file itself. If a board has no room for that too, this computer reads for it."""

    def __init__(
        self,
        runner: Runner,
        data: Data,
        options: Mapping[str, Any],
        show: Callable[..., None],
        without: int | None = None,
        table: Any = None,
    ) -> None:
        """`without` is a column that folds leave out; `table` is the file, if it is read and described."""
        self.runner, self.data, self.options, self.show = runner, data, options, show
        self.without, self.table, self.described = without, table, table is not None
        self.reading = declared(data) | {name: options[name] for name in READING if name in options}
        self.learning = {name: value for name, value in options.items() if name not in READING}
        self.reads_here = False

    def models(self, masks: Sequence[Mask]) -> list[Model]:
        """Return a model for the rows of each bit mask, or with None all; only the first few, if large."""
        with _StopRequest() as self.stop:
            if not self.reads_here:
                try:
                    return self._from_file(masks)
                except ShortOfMemory:
                    self.reads_here = True
                    self._read()
                    note = "the board has no room to both read and learn, so this computer reads for it"
                    say_notes(self.runner, [note])
            made: list[Model] = []
            while len(made) < len(masks) and sum(len(each.content) for each in made) < _MOST_MODEL_BYTES:
                made.append(self._from_table(masks[len(made)], self._place(masks, len(made))))
            return made

    def _from_file(self, masks: Sequence[Mask]) -> list[Model]:
        paths: list[str] = []
        made: list[Any] = []

        def on_event(event: tuple[Any, ...]) -> object:
            if event[0] == "stop?":
                return self._should_stop(masks[0])
            if event[0] == "table":
                self._describe(*event[1:])
            else:
                made.append(event[1:])
            if len(made) == len(masks) or sum(each[-1] for each in made) > _MOST_MODEL_BYTES:
                return None
            paths.append(self._place(masks, len(made)))
            return paths[-1], masks[len(made)], self.without

        arguments = self.runner.put_data(self.data), self.reading, self.learning, self.data.coded
        heap = self.runner.call(
            "train", *arguments, about=self.data, on_event=on_event, on_progress=self.show
        )
        return [self._fetch(path, heap, *facts[:-1]) for path, facts in zip(paths, made, strict=True)]

    def _from_table(self, mask: Mask, path: str) -> Model:
        table = self.table.subset(mask, None, self.without) if mask else self.table
        facts = {name: _plain(getattr(table, name)) for name in _FACTS}
        columns = zip(table.columns, table.lows, table.highs, strict=True)

        def on_event(event: tuple[str]) -> object:
            if event[0] == "stop?":
                return self._should_stop(mask)
            for column, lows, highs in columns:  # one at a time: a board holds a message whole
                kind = CODED if self.data.coded else column.kind
                extent = column.levels, column.low, column.high
                keys = lows and bytes(lows), (lows is not None and lows == highs) or (highs and bytes(highs))
                return column.name, kind, list(column.categories), extent, *keys
            return None

        cells = self.runner.put(bytes(table.store.cells), ".cells", "table")
        arguments = cells, table.store.width, facts, self.options.get("memory"), self.learning, path
        train_us, notes, heap = self.runner.call(
            "learn", *arguments, about=self.data, on_event=on_event, on_progress=self.show
        )
        return self._fetch(path, heap, table.row_count, 0, train_us, notes)

    def _read(self) -> None:
        if self.table is None or "memory" in self.reading:  # its cells must be in RAM here
            reading = {name: value for name, value in typed(self.reading).items() if name != "memory"}
            with self.data.located():
                self.table = id3.read_csv(self.data.path, **reading)
            self._describe(str(self.table), self.table.classes)

    def _describe(self, summary: str, classes: list[Any]) -> None:
        if not self.described:
            describe(self.runner, self.data, self.options, summary, classes)
        self.described = True

    def _should_stop(self, mask: Mask) -> bool:
        return not mask and self.stop.asked()  # an unfinished search must not be scored as a whole one

    def _place(self, masks: Sequence[Mask], index: int) -> str:
        return self.runner.place(".id3", masks[index] and f"fold{index}")  # each batch writes over the last

    def _fetch(self, path: str, heap: int, rows: int, read_us: int, train_us: int, notes: list[str]) -> Model:
        model = Model(self.runner.get(path), path, read_us, train_us, heap or None, rows=rows)
        model.tree.notes = notes
        return model


def typed(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options with `label_type` as the library takes it."""
    kinds = {"int": int, "float": float}
    return {name: kinds.get(value, str) if name == "label_type" else value for name, value in options.items()}


def _plain(value: Any) -> Any:
    return value if isinstance(value, str | int | bytearray) else list(value)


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
