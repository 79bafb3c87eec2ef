"""Writes a table in the one form that the library and boards are given."""

import csv
import hashlib
import tempfile
from array import array
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from operator import getitem
from pathlib import Path
from typing import Any

from id3.errors import DataError
from id3.untidy import fold
from id3host.console.progress import progress_bar
from id3host.files.cells import MISSING, AmbiguousNumber, Cleaner
from id3host.files.layout import Layout
from id3host.files.source import MAX_CLASSES, MAX_ROWS, FileError, Format, with_flags

_SAMPLE_CELLS = 200_000
_ROWS_BETWEEN_REPORTS = 1000


@dataclass
class Column:
    """A column of the clean form."""

    name: str
    place: int | None
    """Where the user's file has it; with None, every cell is missing."""
    numeric: bool | None = None
    """None leaves it to the cells."""
    categories: Sequence[str] = ()
    """Spellings to prefer."""
    coded: bool = False
    """Whether a cell may give a category by its position, from 0."""


@dataclass
class Data:
    """A user's file in clean form: UTF-8, commas, a header, the label last, `?` missing, decimal points."""

    origin: Path
    path: Path
    columns: list[Column]
    label: str | None
    notes: list[str]
    lines: "array[int]" = field(default_factory=lambda: array("I"))
    """For each row, its line in the user's file."""
    one_class: bool = False

    @property
    def row_count(self) -> int:
        return len(self.lines)

    @property
    def coded(self) -> bool:
        return all(column.coded for column in self.columns)

    @property
    def kinds(self) -> dict[str, Any]:
        """`categorical` and `numeric` for `id3.read_csv`, as the user or the file declared them."""
        if self.coded:
            return {"categorical": {column.name: list(column.categories) for column in self.columns}}
        features = [column for column in self.columns if column.name != self.label]
        return {
            "categorical": [column.name for column in features if column.numeric is False],
            "numeric": [column.name for column in features if column.numeric],
        }

    def sha256(self) -> str:
        digest = hashlib.sha256()
        with self.path.open("rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()

    def fault(self, cause: str, line: int | None, column: str | None) -> FileError:
        """Restate what the library says of the clean form in terms of the user's own file."""
        cause = with_flags(cause).replace("write ? for missing", "declare it --missing")
        return FileError(self.origin, cause, self.lines[line - 2] if line and line > 1 else None, column)

    @contextmanager
    def located(self) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            raise self.fault(error.cause, error.line, error.column) from None


@contextmanager
def clean_form(layout: Layout, columns: list[Column], label: str | None, form: Format) -> Iterator[Data]:
    source = layout.source
    if source.most_rows > MAX_ROWS:
        deque(layout.rows(), maxlen=0)  # counting alone reaches the limit far sooner than cleaning does
    cleaners = _cleaners(layout, columns, label, form)
    with tempfile.TemporaryDirectory(prefix="id3-") as folder:
        data = Data(source.path, Path(folder, "data.csv"), columns, label, source.notes)
        unlabelled = _write(layout, data, cleaners)
        if not data.lines:
            cause = f"no row has a label in column {label}" if unlabelled else "there is a header but no rows"
            raise FileError(source.path, cause)
        _check_classes(data, cleaners[-1])
        if unlabelled:
            data.notes.append(
                f"rows without a label are skipped: {len(unlabelled)}, from line {unlabelled[0]}"
            )
        data.one_class = len(set(cleaners[-1].values()) - {MISSING}) == 1
        for column, cleaner in zip(columns, cleaners, strict=True):
            if cleaner.unit:
                data.notes.append(f"column {column.name} is read as numbers in {cleaner.unit}")
            for spelling, usual in islice(cleaner.merged.items(), 5):
                data.notes.append(f"in column {column.name}, {spelling} is read as {usual}")
        yield data


def _cleaners(layout: Layout, columns: list[Column], label: str | None, form: Format) -> list[Cleaner]:
    sample = [cells for _, cells in islice(layout.rows(), _SAMPLE_CELLS // len(layout.columns))]
    cleaners = []
    for column in columns:
        cells = Counter(row[column.place] for row in sample) if column.place is not None else Counter()
        cleaner = Cleaner(column.name, cells, form.missing, column.numeric)
        if not cleaner.numeric or column.name == label:
            cleaner.merge_spellings(column.categories)
        if column.coded:
            codes = {str(code): category for code, category in enumerate(column.categories)}
            named = () if layout.source.levels else column.categories  # in a table, a name outranks a code
            cleaner.update({code: category for code, category in codes.items() if code not in named})
        cleaners.append(cleaner)

    marks = {cleaner.mark for cleaner in cleaners} - {None}
    if not marks and layout.source.separator != ";" and not any(each.has_commas for each in cleaners):
        marks = {"."}  # nothing suggests a land where 1.234 is a thousand and more
    usual = marks.pop() if len(marks) == 1 else None
    for cleaner in cleaners:
        cleaner.mark = form.decimal or cleaner.mark or usual
    return cleaners


def _write(layout: Layout, data: Data, cleaners: list[Cleaner]) -> Sequence[int]:
    """Return the lines of the rows left out for want of a label."""
    unlabelled = array("I")
    places = [-1 if column.place is None else column.place for column in data.columns]
    with (
        data.path.open("w", encoding="utf-8", newline="") as stream,
        progress_bar(f"Reading {data.origin.name}", unit="row") as show,
    ):
        writer = csv.writer(stream, lineterminator="\n")
        names = [column.name for column in data.columns]
        # The library finds the separator in the header, so a semicolon in a name must not look like one.
        quoted = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_ALL)
        (quoted if ";" in "".join(names) else writer).writerow(names)
        for line, cells in layout.rows_before_total():
            cells.append(MISSING)  # for the columns that have no place
            try:
                row = list(map(getitem, cleaners, map(cells.__getitem__, places)))
            except AmbiguousNumber as error:
                cause, name = error.args
                raise FileError(data.origin, cause, line, name) from None
            if data.label is not None and row[-1] == MISSING:
                unlabelled.append(line)
                continue
            writer.writerow(row)
            data.lines.append(line)
            if len(data.lines) % _ROWS_BETWEEN_REPORTS == 0:
                _check_classes(data, cleaners[-1])
                show(line, layout.source.most_rows)
    return unlabelled


def _check_classes(data: Data, labels: Cleaner) -> None:
    """The library would refuse too, but only once a long file had been cleaned and sent to the board."""
    if len(labels) > MAX_CLASSES and len(set(map(fold, labels.values())) - {MISSING}) > MAX_CLASSES:
        cause = (
            f"more than {MAX_CLASSES} different numbers make a regression problem; group them into classes"
            if labels.numeric
            else f"there are more than {MAX_CLASSES} classes, the limit; merge some"
        )
        raise FileError(data.origin, cause + ", or choose another --label", None, data.label)
