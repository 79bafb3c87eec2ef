"""Writes a table in the one form that the library and boards are given."""

import csv
import hashlib
import tempfile
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any, TextIO

from id3 import DataError
from id3host.console.progress import progress_bar
from id3host.files.cells import MISSING
from id3host.files.columns import BadCell, Cleaner, Column
from id3host.files.layout import Layout
from id3host.files.sift import Sifter
from id3host.files.source import MAX_CLASSES, Block, FileError, Format, TextBlock, file_of

_SAMPLE_ROWS = 10_000
_SAMPLE_CELLS = 50_000
_LARGE = 1 << 16
_MANY_CLASSES = 10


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
    unreadable: Sequence[int] = ()
    """When predicting: the lines of damaged rows, which are kept as blanks."""
    units: dict[str, str] = field(default_factory=dict)
    """By column, what the file says that its numbers are in."""
    one_class: bool = False
    files: Sequence[tuple[int, Path]] = ()
    """As in `Source`."""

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

    def settled(self, options: Mapping[str, Any]) -> Mapping[str, Any]:
        """The options to learn this data with. Windows of recordings have defaults of their own."""
        return options

    def sha256(self) -> str:
        digest = hashlib.sha256()
        with self.path.open("rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()

    def fault(self, cause: str, line: int | None, column: str | None) -> FileError:
        """Place what the library says of the clean form in the user's own file."""
        if not line or line < 2:
            return FileError(self.origin, cause, None, column)
        return FileError(file_of(line - 2, self.files, self.origin), cause, self.lines[line - 2], column)

    @contextmanager
    def located(self) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            raise self.fault(error.cause, error.line, error.column) from None


class Cleaning:
    """Cleans a file's blocks as these columns. `label` names the last of them, if its cells are labels."""

    def __init__(self, sifter: Sifter, columns: list[Column], label: str | None, form: Format) -> None:
        self.sifter, self.columns, self.label = sifter, columns, label
        self.source = sifter.source
        blocks = (block for block in sifter if block.lines or sifter.live)
        first = list(islice(blocks, 1))
        self.blocks = chain(first, blocks)
        self.cleaners = _cleaners(sifter.layout, first, columns, label, form)
        self.unlabelled = array("I")
        self.written = 0

    def clean(self, block: Block) -> tuple[Sequence[int], list[list[str]]]:
        """Return the rows' lines and the clean columns, without the rows that lack a label."""
        columns = [self._column(block, cleaner) for cleaner in self.cleaners]
        if self.label is None or MISSING not in columns[-1]:
            return block.lines, columns
        kept = list(map(MISSING.__ne__, columns[-1]))
        self.unlabelled.extend(line for line, keep in zip(block.lines, kept, strict=True) if not keep)
        return list(compress(block.lines, kept)), [list(compress(cells, kept)) for cells in columns]

    def _column(self, block: Block, cleaner: Cleaner) -> list[str]:
        name, place = cleaner.column.name, cleaner.column.place
        if place is None or not block.lines:
            return [MISSING] * len(block.lines)
        cells = block.column(place)
        if _has_plain_numbers(block, cleaner):
            return [cell or MISSING for cell in cells] if "" in cells else cells
        try:
            clean = cleaner.clean(cells)
        except BadCell as error:
            cause, cell = error.args
            row = cells.index(cell)
            file = file_of(self.written + row, self.source.files, self.source.path)
            raise FileError(file, cause, block.lines[row], name) from None
        for remark, cell in cleaner.remarks:
            row = cells.index(cell)
            note = f"column {name}, line {block.lines[row]}: {remark}"
            file = file_of(self.written + row, self.source.files, self.source.path)
            self.source.notes.append(f"{file.name}: {note}" if self.source.files else note)
        cleaner.remarks.clear()
        return clean

    def _is_clean(self, block: TextBlock) -> bool:
        """Whether the block can be copied, blanks and all. Columns of plain numbers are not even cut out."""
        if [column.place for column in self.columns] != list(
            range(block.width or 0)
        ) or block.separator != ",":
            return False
        others = [cleaner for cleaner in self.cleaners if not _has_plain_numbers(block, cleaner)]
        if any(cleaner.numeric and not cleaner.names_classes for cleaner in others):
            return False
        if self.label is not None and not {"", MISSING}.isdisjoint(block.column(len(self.columns) - 1)):
            return False
        return all(self._column(block, each) == block.column(each.column.place or 0) for each in others)

    @contextmanager
    def writing(self, data: Data) -> Iterator[TextIO]:
        with data.path.open("w", encoding="utf-8", newline="") as stream:
            names = [column.name for column in self.columns]
            _write_quoted(stream, [names], ";" in "".join(names))  # a name's semicolon is not the separator
            yield stream

    def write(self, block: Block, stream: TextIO, data: Data) -> None:
        self.written = data.row_count
        if isinstance(block, TextBlock) and len(block.text) > _LARGE and self._is_clean(block):
            stream.write(block.text + "\n")
            data.lines.extend(block.lines)
            return
        lines, columns = self.clean(block)
        data.lines.extend(lines)
        text = "\n".join(map(",".join, zip(*columns, strict=True)))
        if '"' in text or "#" in text or text.count(",") != len(lines) * (len(columns) - 1):
            _write_quoted(stream, list(zip(*columns, strict=True)))
        elif lines:
            stream.write(text + "\n")


def _write_quoted(stream: TextIO, rows: Sequence[Sequence[str]], quote_all: bool = False) -> None:
    quote_all = quote_all or any(row[0].startswith("#") for row in rows)  # else it reads as a comment
    csv.writer(
        stream, lineterminator="\n", quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    ).writerows(rows)


def _has_plain_numbers(block: Block, cleaner: Cleaner) -> bool:
    """Whether the shapes of a block's lines show that a column holds only plain numbers and blanks."""
    return (
        isinstance(block, TextBlock)
        and cleaner.keeps_plain_numbers
        and block.holds_plain_numbers(cleaner.column.place or 0)
    )


def _cleaners(
    layout: Layout, head: list[Block], columns: list[Column], label: str | None, form: Format
) -> list[Cleaner]:
    most = min(_SAMPLE_ROWS, max(_SAMPLE_CELLS // layout.width, 100))
    rows = [cells for block in head for _, cells in block.records(most)]
    cleaners = []
    for column in columns:
        sample = [] if column.place is None else [row[column.place] for row in rows]
        cleaner = Cleaner(column, sample, form.missing, column.name == label)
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


@contextmanager
def _empty_data(cleaning: Cleaning) -> Iterator[Data]:
    source = cleaning.source
    with tempfile.TemporaryDirectory(prefix="id3-") as folder:
        data = Data(source.path, Path(folder, "data.csv"), cleaning.columns, cleaning.label, source.notes)
        data.unreadable, data.files = cleaning.sifter.unreadable, source.files
        yield data


@contextmanager
def clean_form(cleaning: Cleaning) -> Iterator[Data]:
    """Write the whole file. The clean form lasts as long as the `with` block."""
    source, label, labels = cleaning.source, cleaning.label, cleaning.cleaners[-1]
    has_words = labels.names_classes and not labels.numeric  # the library tells numbers from classes
    with _empty_data(cleaning) as data:
        with (
            cleaning.writing(data) as stream,
            progress_bar(f"Reading {source.path.name}", unit="row") as show,
        ):
            for block in cleaning.blocks:
                cleaning.write(block, stream, data)
                if has_words:
                    _check_classes(data, labels)
                show(block.lines[-1], source.most_rows)
        unlabelled = cleaning.unlabelled
        if not data.lines:
            cause = f"no row has a label in column {label}" if unlabelled else "there is a header but no rows"
            raise FileError(source.path, cause)
        if unlabelled:
            data.notes.append(
                f"rows without a label are skipped: {len(unlabelled)}, from line {unlabelled[0]}"
            )
        data.one_class = labels.names_classes and len(_classes(labels)) == 1
        if has_words and not labels.column.categories:
            _doubt_classes(data, labels)
        data.units = {each.column.name: each.unit for each in cleaning.cleaners if each.unit and each.numeric}
        yield data


def clean_parts(cleaning: Cleaning) -> Iterator[Data]:
    """Yield a live feed's rows as they come, with the notes that are new. A part may have no rows."""
    with _empty_data(cleaning) as empty:
        for block in cleaning.blocks:
            data = replace(empty, lines=array("I"))
            with cleaning.writing(data) as stream:
                cleaning.write(block, stream, data)
            yield data
            data.notes.clear()
            cleaning.sifter.unreadable.clear()


def _classes(labels: Cleaner) -> set[str]:
    return set(labels.values()) - {MISSING}


def _check_classes(data: Data, labels: Cleaner) -> None:
    """The library would refuse too, but only once a long file had been cleaned and sent to the board."""
    if len(labels) > MAX_CLASSES and len(set(map(str.lower, _classes(labels)))) > MAX_CLASSES:
        cause = f"there are more than {MAX_CLASSES} classes, the limit; merge some, or choose another --label"
        raise FileError(data.origin, cause, None, data.label)


def _doubt_classes(data: Data, labels: Cleaner) -> None:
    """Say so if the label seems to be a date or a name."""
    count = len(_classes(labels))
    if count >= _MANY_CLASSES and 2 * count > data.row_count:
        data.notes.append(
            f"the label, {data.label}, has {count} different values in {data.row_count} rows, "
            "so few can be learned; --label names another column"
        )
