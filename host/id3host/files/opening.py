"""Opens what DATA names with the reader for its format."""

import io
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from id3host import shipped
from id3host.files.decoding import Text
from id3host.files.folder import is_table, open_folder
from id3host.files.layout import find_layout
from id3host.files.sift import Sifter
from id3host.files.source import MAX_ROWS, STANDARD_INPUT, FileError, Format, Source
from id3host.files.text import open_text

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_LONGEST_BANNER = 100
_PIECE = 1 << 18

T = TypeVar("T")


def locate(name: str | Path) -> Path:
    """Return the path that DATA means: a file or folder, a shipped dataset, or `-` for standard input."""
    path, known = Path(name), shipped.datasets() | {shipped.GESTURES.name: shipped.GESTURES}
    if str(name) in known and not _holds_data(path):
        return known[str(name)]
    if str(name) != "-" and not path.exists():
        raise FileError(path, f"there is no such file, and the shipped datasets are {', '.join(known)}")
    return path


def _holds_data(path: Path) -> bool:
    """A folder may share a dataset's name without being data, as a model exported for Arduino does."""
    return path.is_file() or any(map(is_table, path.rglob("*")))


def is_feed(name: str | Path) -> bool:
    """Whether DATA is standard input, a pipe or a device, whose rows may come slowly and without end."""
    path = locate(name)
    return str(path) == "-" or not (path.is_file() or path.is_dir())


@contextmanager
def open_stream(name: str | Path) -> Iterator[tuple[io.BufferedIOBase, Path]]:
    """Yield the bytes, and what messages call them."""
    if str(name) == "-":
        yield cast(io.BufferedIOBase, sys.stdin.buffer), STANDARD_INPUT
    else:
        with open(name, "rb") as stream:
            yield stream, Path(name)


@contextmanager
def open_source(name: str | Path, form: Format) -> Iterator[Source]:
    path = locate(name)
    # The parsers are imported here so that a run pays only for the one it needs.
    if path.is_dir() and str(path) != "-":
        yield open_folder(path, form, open_source)
    elif path.suffix.lower() in WORKBOOKS:
        from id3host.files.workbook import open_workbook

        yield open_workbook(path, form.sheet)
    else:
        lines = None if is_feed(path) else _count_lines(path)
        if lines and lines > MAX_ROWS + 1:  # sifting alone reaches the limit far sooner than cleaning does
            with _open_text(path, form) as source:
                deque(Sifter(find_layout(source, form.header)), maxlen=0)
        with _open_text(path, form) as source:
            source.most_rows = lines
            yield source


@contextmanager
def _open_text(path: Path, form: Format) -> Iterator[Source]:
    with open_stream(path) as (stream, shown):
        text = Text(stream, shown, form.encoding)
        if path.suffix.lower() == ".arff":
            from id3host.files.weka import open_arff

            yield open_arff(text)
        else:
            yield open_text(text)


def _count_lines(path: Path) -> int:
    """Estimate from the start, unless the file may be near the limit."""
    with path.open("rb") as stream:
        counts = (piece.count(b"\n") for piece in iter(partial(stream.read, _PIECE), b""))
        first = next(counts, 0)
        estimate = first * max(path.stat().st_size, _PIECE) // _PIECE
        return estimate if 2 * estimate < MAX_ROWS else first + sum(counts)


def open_feed(stream: io.BufferedIOBase, path: Path, form: Format, settle: Callable[[Source], T]) -> T:
    """Read a live feed just until `settle` makes sense of it, and return what that does."""
    text = Text(stream, path, form.encoding, live=True)
    head: list[str] = []
    refusal = FileError(path, "the file is empty")
    for piece in text:
        head.append(piece)
        noted = len(text.notes)
        try:
            return settle(open_text(text, head))
        except FileError as error:
            refusal = error
            del text.notes[noted:]
        if sum(each.count("\n") for each in head) > _LONGEST_BANNER:
            break
    raise refusal
