"""Text files whose cells are separated by commas, semicolons, tabs or spaces."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import chardet

from id3host.files.source import MAX_COLUMNS, FileError, Record, Source

# Offered every encoding it knows, the detector takes a table's few accented letters for rare ones.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_WINDOWS = ("cp1252", "cp1251", "cp932", "gb18030")
_BLOCK = 1 << 16
_LONGEST_LINE = 1 << 20
_SAMPLE_ROWS = 200
_UCI_SUFFIXES = (".data", ".dat", ".test")


@dataclass(frozen=True)
class TextFile:
    """A file of text in a known encoding."""

    path: Path
    encoding: str
    most_lines: int

    @classmethod
    def open(cls, path: Path, encoding: str | None) -> "TextFile":
        telling, line_feeds, returns = b"", 0, 0
        with path.open("rb") as stream:
            for block in iter(partial(stream.read, _BLOCK), b""):
                line_feeds += block.count(b"\n")
                returns += block.count(b"\r")
                if not telling or (telling.isascii() and not block.isascii()):
                    telling = block
        encoding = encoding or chardet.detect(telling, include_encodings=_UNICODE + _WINDOWS)["encoding"]
        if encoding is None:
            raise FileError(path, "this is not a text file; save it as CSV, or name its --encoding")
        return cls(path, encoding, max(line_feeds, returns) + 1)

    @property
    def notes(self) -> list[str]:
        if self.encoding.lower().startswith(("ascii", "utf")):
            return []
        return [f"the text is read as {self.encoding}; --encoding names another"]

    def lines(self) -> Iterator[str]:
        try:
            with self.path.open(encoding=self.encoding) as stream:
                for number, line in enumerate(iter(partial(stream.readline, _LONGEST_LINE), ""), 1):
                    if len(line) == _LONGEST_LINE:
                        cause = f"the line is too long for a table of at most {MAX_COLUMNS:,} columns"
                        raise FileError(self.path, cause, number)
                    yield line.lstrip("\ufeff")
        except (UnicodeError, LookupError):
            raise FileError(self.path, f"the text is not {self.encoding}; name its --encoding") from None


def open_text(path: Path, encoding: str | None) -> Source:
    file = TextFile.open(path, encoding)
    separator = _choose_separator(file)
    return Source(path, partial(_records, file, separator), file.most_lines, file.notes, separator)


def _records(file: TextFile, separator: str) -> Iterator[Record]:
    lines = file.lines()
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    # Unless strict, a quote left open swallows the rows after it without a word.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise FileError(file.path, f"a quoted cell is not closed properly ({error})", line) from None


def _choose_separator(file: TextFile) -> str:
    """Pick the one that cuts the most rows alike. Titles and decimal commas mislead csv.Sniffer."""
    fits = {separator: _fit(file, separator) for separator in "\t;, "}
    best = max("\t;,", key=lambda separator: fits[separator][0])
    aligned = best == "\t" and file.path.suffix.lower() in _UCI_SUFFIXES and fits[" "] > fits[best]
    only_spaces = fits[" "][0] > 2 * fits[best][0] and fits[" "][0] > 0.5
    if aligned or only_spaces:
        return " "
    return best if fits[best][0] else ","


def _fit(file: TextFile, separator: str) -> tuple[float, int]:
    """Return the share of the first rows that have the usual number of cells, and that number."""
    widths: Counter[int] = Counter()
    with suppress(FileError):  # with the wrong separator, quotes fall in the middle of cells
        for _, cells in islice(_records(file, separator), _SAMPLE_ROWS):
            if cells and not cells[0].startswith("#"):
                widths[len(cells)] += 1
    count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))
    return count / max(widths.total(), 1), width
