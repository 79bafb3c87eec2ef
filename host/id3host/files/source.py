"""What every file format is read into: blocks of rows of text that know their lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, repeat
from operator import itemgetter
from pathlib import Path

from id3host.console.errors import Failure

MAX_ROWS = 1_000_000
MAX_COLUMNS = 1024
MAX_CLASSES = 255
TOO_MANY_ROWS = f"there are more than {MAX_ROWS:,} rows, the limit"
STANDARD_INPUT = Path("standard input")

# What is left of a line without these is its shape. Of a plain number, at most an exponent's letter is left.
NO_DIGITS = str.maketrans("", "", "0123456789+-.")
_NUMBER_SHAPES = frozenset(("", "e", "E", "?"))
_RECORDS_IN_A_BLOCK = 2000

Record = tuple[int, list[str]]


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


class Block:
    """Some rows of a file. It is examined and cleaned a column at a time, which Python does at C's speed."""

    unfinished = False
    """Whether the file ends in this block's last row, with no line end."""

    def __init__(self, lines: Sequence[int], rows: list[list[str]]) -> None:
        self.lines = lines
        self.rows = rows

    def records(self, most: int | None = None) -> Iterator[Record]:
        return zip(self.lines, self.rows[:most], strict=False)

    def column(self, place: int) -> list[str]:
        """The rows must be of one width."""
        return list(map(itemgetter(place), self.rows))


class TextBlock(Block):
    """Lines without quotes, which are cut into cells only as far as is asked. Most never need to be."""

    def __init__(self, first_line: int, text: str, separator: str) -> None:
        self.text, self.separator = text, separator
        shapes = text.translate(NO_DIGITS).split("\n")
        self.lines = range(first_line, first_line + len(shapes))
        self._shapes = [shape.split(separator) for shape in set(shapes)]
        self._edges: dict[int, list[str]] = {}  # the first and last columns, which are cheap to cut off
        widths = set(map(len, self._shapes))
        self.width = widths.pop() if len(widths) == 1 else None

    @cached_property
    def rows(self) -> list[list[str]]:  # type: ignore[override]
        return list(map(str.split, self.text.split("\n"), repeat(self.separator)))

    @cached_property
    def _cells(self) -> list[str]:
        return self.text.replace("\n", self.separator).split(self.separator)

    @cached_property
    def _has_dashes(self) -> bool:
        """A dash for a missing value has the shape of a number."""
        return re.search(f"-[\n{self.separator}]", self.text) is not None or self.text.endswith("-")

    def records(self, most: int | None = None) -> Iterator[Record]:
        lines = self.text.split("\n", most or -1)[:most]
        return zip(self.lines, map(str.split, lines, repeat(self.separator)), strict=False)

    def shapes(self, place: int) -> set[str]:
        return set(map(itemgetter(place), self._shapes))

    def holds_plain_numbers(self, place: int) -> bool:
        return self.shapes(place) <= _NUMBER_SHAPES and not self._has_dashes

    def column(self, place: int) -> list[str]:
        if place in (0, (self.width or 0) - 1) and "_cells" not in vars(self):
            if place not in self._edges:
                cut, part = (str.rpartition, 2) if place else (str.partition, 0)
                parts = map(cut, self.text.split("\n"), repeat(self.separator))
                self._edges[place] = list(map(itemgetter(part), parts))
            return self._edges[place]
        return self._cells[place :: self.width]


def file_of(row: int, files: Sequence[tuple[int, Path]], whole: Path) -> Path:
    """Return which of a source's `files` holds a row, counted from 0."""
    return next((file for first, file in reversed(files) if first <= row), whole)


def in_blocks(records: Iterable[Record]) -> Iterator[Block]:
    records = iter(records)
    while some := list(islice(records, _RECORDS_IN_A_BLOCK)):
        yield Block([line for line, _ in some], [cells for _, cells in some])


@dataclass
class Source:
    """An opened file, which is read once: `head` to work out what it holds, then the `rest`."""

    path: Path
    head: list[Block]
    rest: Iterator[Block]
    notes: list[str] = field(default_factory=list)
    most_rows: int | None = None
    """About how many rows it holds at most, if that is known without parsing them."""
    separator: str | None = None
    declared: dict[str, bool | None] | None = None
    """Where the format names its columns: each name, and whether it is numeric, if it says."""
    levels: dict[str, list[str]] = field(default_factory=dict)
    """Where the cells are codes: what each column's codes stand for."""
    files: list[tuple[int, Path]] = field(default_factory=list)
    """In a folder: each file read so far, and how many rows come before it."""

    @classmethod
    def of(cls, path: Path, records: Iterable[Record]) -> "Source":
        blocks = in_blocks(records)
        return cls(path, list(islice(blocks, 5)), blocks)
