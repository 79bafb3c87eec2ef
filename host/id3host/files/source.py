"""What every file format is read into: rows of text that know their line."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from id3host.console.errors import Failure

MAX_ROWS = 1_000_000
MAX_COLUMNS = 1024
MAX_CLASSES = 255

Record = tuple[int, list[str]]


def with_flags(message: str) -> str:
    """Restate the library's advice for the command: `categorical=` becomes `--categorical`."""
    message = message.replace(" max_depth", " --max-depth")
    return re.sub(r"(?<= )(categorical|numeric|ignore|memory)=(?!\w)", r"--\1", message)


class FileError(Failure):
    """A fault in a user's file, located as the user sees that file."""

    def __init__(self, path: Path, cause: str, line: int | None = None, column: str | None = None) -> None:
        place = str(path)
        if line is not None:
            place += f", line {line}"
        if column is not None:
            place += f", column {column}"
        super().__init__(f"{place}: {cause}")


@dataclass(frozen=True)
class Format:
    """What the user may say about a file; each None is worked out from the file."""

    header: bool | None = None
    encoding: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    """For column files: `outlook=sunny,overcast,rain` names that file's codes."""


@dataclass
class Source:
    """An opened file. Each call of `records` starts again from its top."""

    path: Path
    records: Callable[[], Iterator[Record]]
    most_rows: int
    """About how many rows it holds at most, known without parsing them."""
    notes: list[str] = field(default_factory=list)
    separator: str | None = None
    declared: dict[str, bool] | None = None
    """Where the format declares its columns: each name, and whether it is numeric."""
    levels: dict[str, list[str]] = field(default_factory=dict)
    """Where the cells are codes: what each column's codes stand for."""
