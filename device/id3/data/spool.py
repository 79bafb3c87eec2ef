"""Writes Python rows as text, so that the one reader serves them too and can go over them twice."""

import struct
from binascii import hexlify

from .. import memory as _memory
from ..columns import Column
from ..errors import DataError
from ..viper import const
from .choices import position
from .number_lines import NumberLines
from .reader import MOST_ROWS
from .scan import MOST_COLUMNS
from .table import fill, wanted_memory

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

    from ..steps import Status, Steps
    from .table import Table

_RAW_FLOAT = "\1"  # see _numbers
_INTEGER = "\2"  # marks a label that is not text
_BOOLEAN = "\3"
_PIECE = const(512)


def row_steps(
    status: "Status", table: "Table", names: "list[str]", rows: "Iterable[Any]", options: "dict[str, Any]"
) -> "Steps":
    names = [str(name) for name in names]
    if not 2 <= len(names) <= MOST_COLUMNS:
        raise DataError("%d columns, but a table takes from 2 to %d" % (len(names), MOST_COLUMNS))
    label = options.get("label", -1)
    label = -1 if label is False or options.get("label_type") is float else position(names, label, None)
    memory = options.pop("memory", None)
    limit = _memory.budget(memory, 4096) >> 2
    categorical = options.get("categorical")
    if isinstance(categorical, dict):
        options["categorical"] = {
            name: [_level(level, position(names, name, None) == label) for level in levels]
            for name, levels in categorical.items()
        }
    stream: Any = _Pieces()
    numbers = NumberLines(label, _label) if label == len(names) - 1 else None
    size = 0
    status.begin("collecting", len(rows) if isinstance(rows, (list, tuple)) else 0)
    try:
        for row in rows:
            status.done += 1
            if status.done > MOST_ROWS:
                raise DataError("more than the limit of %d rows" % MOST_ROWS)
            line = (numbers and numbers.line(row)) or _line(names, label, row, status.done)
            size += len(line)
            if size > limit > 0:
                # Ask for more; if that is more than is free, carry on in a file.
                limit = _memory.budget(memory, 8 * size) >> 1
                if limit < size + (size >> 3):
                    stream, limit = _spill(stream), 0
            stream.write(line)
            yield
        table.memory = _memory.budget(memory, wanted_memory(size))
        yield from fill(status, table, stream, size, None, names, **options)
    finally:
        stream.close()
    table.classes = [_label_of(name) for name in table.classes]
    for index, column in enumerate(table.columns):
        if any([category[0] == _RAW_FLOAT for category in column.categories]):
            table.columns[index] = Column(column.name, column.kind, [_spelled(c) for c in column.categories])


class _Pieces:
    """A stream in small pieces: one growing buffer soon finds no gap to fit in a board's heap."""

    def __init__(self) -> None:
        self.pieces = [bytearray(_PIECE)]
        self.used = 0  # of the last piece

    def write(self, data: "Any") -> None:
        end = self.used + len(data)
        if end <= _PIECE:
            self.pieces[-1][self.used : end] = data
            self.used = end
        else:
            self.pieces[-1][self.used :] = data
            self.pieces.append(bytearray(_PIECE))
            self.used = 0

    def seek(self, _start: int) -> None:
        """Stop writing, and go back to the start."""
        self.pieces[-1][self.used :] = b""
        self.index = self.at = 0

    def readinto(self, view: memoryview) -> int:
        done = 0
        while done < len(view) and self.index < len(self.pieces):
            part = memoryview(self.pieces[self.index])[self.at : self.at + len(view) - done]
            view[done : done + len(part)] = part
            done += len(part)
            self.at += len(part)
            if self.at == len(self.pieces[self.index]):
                self.index, self.at = self.index + 1, 0
        return done

    def close(self) -> None:
        self.pieces.clear()


def _spill(held: _Pieces) -> "Any":
    from .scratch import Scratch

    held.seek(0)
    file = Scratch()
    try:
        for piece in held.pieces:
            file.write(piece)
    except OSError:
        file.close()
        raise
    return file


def _line(names: "list[str]", label: int, row: "Any", number: int) -> bytes:
    if isinstance(row, dict):
        for name in names:
            if name not in row:
                raise DataError("there is no value; give None for a missing one", None, number, name)
        row = [row[name] for name in names]
    cells: list[str] = []
    try:
        for value in () if isinstance(row, str) else row:
            cells.append(
                _label(value) if len(cells) == label else str(value) if type(value) is int else _cell(value)
            )
    except (TypeError, ValueError, OverflowError):
        cause = (
            "a label is text or a whole number"
            if len(cells) == label
            else "a value is a number, None, or text without NUL"
        )
        raise DataError(cause, None, number, names[len(cells)] if len(cells) < len(names) else None)
    if len(cells) != len(names):
        raise DataError("%d values, but there are %d names" % (len(cells), len(names)), None, number)
    return (",".join(cells) + "\r").encode()


def _cell(value: "Any") -> str:
    if isinstance(value, str):
        if "\0" in value:
            raise ValueError
        return '"' + (value.strip().replace('"', '""') or "?") + '"'
    if value is None or value != value:
        return "?"
    try:
        number = float(value)
        if -1e9 < number < 1e9 and int(number) == number:
            return str(int(number))
        return _RAW_FLOAT + hexlify(struct.pack(">f", number)).decode()
    except OverflowError:
        return "1e99" if value > 0 else "-1e99"


def _label(value: "Any") -> str:
    if isinstance(value, str) or value is None or value != value:
        return _cell(value)
    if int(value) != value:
        raise ValueError
    return (_BOOLEAN if isinstance(value, bool) else _INTEGER) + str(int(value))


def _level(value: "Any", is_label: bool) -> str:
    return value.strip() if isinstance(value, str) else _label(value) if is_label else _cell(value)


def _label_of(name: "Any") -> "Any":
    if not isinstance(name, str) or name[0] not in (_INTEGER, _BOOLEAN):
        return name
    return int(name[1:]) if name[0] == _INTEGER else name[1] == "1"


def _spelled(category: str) -> str:
    from ..keys import key_of_text, text_of

    key = category[0] == _RAW_FLOAT and key_of_text(category.encode())
    return text_of(key) if key else category
