"""Finds the table in a file: what stands above it, its header, and its columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse, islice, takewhile
from statistics import median, multimode

from id3host.files.cells import is_missing, is_number, tidy
from id3host.files.source import MAX_COLUMNS, MAX_ROWS, FileError, Record, Source

_SAMPLE_ROWS = 300
_LONGEST_TITLE = 100
_TOTALS = {"Total", "TOTAL", "Totals", "Total:", "Grand Total", "Sum", "Average"}
_DECORATION = re.compile(r"```\w*|sep=.?|#(\s.*)?")


@dataclass
class Layout:
    source: Source
    columns: dict[str, int]
    """Each column's name and its place in a record."""
    first_line: int
    width: int
    header: list[str] | None = None

    @property
    def named(self) -> bool:
        return self.header is not None or self.source.declared is not None

    def rows(self) -> Iterator[Record]:
        """Yield the data rows, each long enough for every column."""
        needed = max(self.columns.values()) + 1
        count = 0
        for line, cells in _content(self.source):
            if line < self.first_line or cells == self.header:  # a logger repeats its header at each start
                continue
            if len(cells) < needed or (len(cells) != self.width and "".join(cells[needed:]).strip()):
                cause = f"the row has {len(cells)} cells, but the table has {len(self.columns)} columns"
                raise FileError(self.source.path, cause, line)
            count += 1
            if count > MAX_ROWS:
                raise FileError(self.source.path, f"there are more than {MAX_ROWS:,} rows, the limit")
            yield line, cells

    def rows_before_total(self) -> Iterator[Record]:
        """Yield the data rows, less a spreadsheet's last row of totals."""
        first = min(self.columns.values())
        rows = self.rows()
        for record in rows:
            if record[1][first] in _TOTALS:
                following = next(rows, None)
                if following is None:
                    self.source.notes.append(f"line {record[0]} is taken for a row of totals and skipped")
                    return
                yield from chain((record, following), rows)  # here the word is a category
            else:
                yield record


def name_key(name: str) -> str:
    """Reduce a name to what stays when it is typed again: `Petal Width` is `petal_width`."""
    return re.sub(r"(?<=\D)[\s_.-]+|[\s_.-]+(?=\D)", "", tidy(name)).casefold()


def find_layout(
    source: Source, has_header: bool | None, names: Iterable[str] = (), values: Iterable[str] = ()
) -> Layout:
    """`names` are likely in the header and `values` in the rows, if the file is to match another."""
    if source.declared is not None:
        _check_width(source, len(source.declared))
        columns = {tidy(name): place for place, name in enumerate(source.declared)}
        return Layout(source, columns, 1, len(columns))

    sample = []
    for line, cells in islice(_content(source), _SAMPLE_ROWS):
        _check_width(source, _filled(cells))
        sample.append((line, cells))
    if not sample:
        raise FileError(source.path, "the file is empty")
    rows = [[tidy(cell) for cell in cells] for _, cells in sample]
    top, found_header = _find_top(rows, set(map(name_key, names)), set(values))
    if top:
        source.notes.append(f"the table starts on line {sample[top][0]}; what stands above it is skipped")
    line, cells = sample[top]
    if found_header if has_header is None else has_header:
        if has_header is None and not names and any(map(is_number, rows[top])):
            source.notes.append(f"line {line} is read as column names; --no-header makes it data")
        return Layout(source, _name_columns(source, rows[top], rows[top + 1 :]), line + 1, len(cells), cells)
    places = [place for place in range(len(cells)) if any(_column(rows[top:], place))]
    if has_header is None:
        source.notes.append(f"line {line} is read as data, not as column names; --header says otherwise")
    return Layout(source, {f"column{n}": place for n, place in enumerate(places, 1)}, line, len(cells))


def _content(source: Source) -> Iterator[Record]:
    """Skip empty rows, comments, the fence of a pasted code block and Excel's `sep=` line."""
    for line, cells in source.records():
        filled = (
            2 if len(cells) > 1 and cells[0].strip() and cells[1].strip() else _filled(cells)
        )  # for speed
        if filled > 1 or (filled and not _DECORATION.fullmatch(cells[0].strip())):
            yield line, cells


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _column(rows: Sequence[list[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row)]


def _check_width(source: Source, width: int) -> None:
    if width > MAX_COLUMNS:
        raise FileError(source.path, f"there are {width:,} columns, and the limit is {MAX_COLUMNS:,}")


def _find_top(rows: list[list[str]], names: set[str], values: set[str]) -> tuple[int, bool]:
    """Return the table's first row, and whether it is a header."""
    if names:
        matches = [len(names.intersection(map(name_key, row))) for row in rows[:_LONGEST_TITLE]]
        if 2 * max(matches) > len(names):
            return matches.index(max(matches)), True
        if 2 * sum(cell in values or is_number(cell) for cell in rows[0]) > max(len(rows[0]), len(names) - 1):
            return 0, False
    sample = _Sample(rows)
    above = list(takewhile(lambda row: len(row) < sample.width or sample.reads_as_names(row), rows))
    typical = median(map(_filled, rows))
    wide = [index for index, row in enumerate(above) if 2 * _filled(row) > typical]
    if not wide:
        return min(len(above), len(rows) - 1), False
    # The first cell does not count, because data frames leave their index column unnamed.
    return max(
        wide, key=lambda index: sum(bool(cell) and not is_number(cell) for cell in above[index][1:])
    ), True


class _Sample:
    """What the columns of the first rows hold."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.width = multimode(map(len, reversed(rows)))[0]
        self._rows = [row for row in rows if len(row) == self.width]
        self._counts = [Counter(filterfalse(is_missing, cells)) for cells in zip(*self._rows, strict=True)]
        self._numeric = [
            2 * sum(counts[cell] for cell in counts if is_number(cell)) >= counts.total() > 0
            for counts in self._counts
        ]

    def reads_as_names(self, row: list[str]) -> bool:
        """Names are words above numbers, or else words that their columns do not repeat."""
        if len(row) > 3 and row == [str(place) for place in range(len(row))]:
            return True  # a data frame's default names
        cells = [
            each for each in zip(row, self._counts, self._numeric, strict=False) if not is_missing(each[0])
        ]
        copies = max(self._rows.count(row), 1)  # loggers and joined files repeat their header
        words = [not is_number(cell) and counts[cell] <= copies for cell, counts, numeric in cells if numeric]
        if _filled(row) < 2 < self.width or 2 * sum(words) >= len(words) > 0:
            return True
        if words or len(row) <= 3:
            copies = 1  # here a data row may just as well repeat
        unique = [
            counts[cell] <= copies
            for cell, counts, numeric in cells
            if not numeric and len(counts) < 0.9 * counts.total()  # an identifier tells nothing
        ]
        if words:
            return bool(unique) and all(unique)  # numbers can be names, such as wavelengths
        return 2 * sum(unique) >= len(unique)


def _name_columns(source: Source, header: list[str], rows: list[list[str]]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for place, name in enumerate(header):
        name = name.removeprefix("# ") if place == 0 else name  # NumPy writes its header as a comment
        if not name:
            values = [cell for cell in _column(rows, place) if cell]
            is_index = place == 0 and len(set(values)) == len(values)
            if is_index or 2 * len(values) <= len(rows):
                if values:
                    source.notes.append(f"column {place + 1} has no name and is skipped")
                continue
            name = f"column{place + 1}"
        if name in columns:
            raise FileError(source.path, f"columns {columns[name] + 1} and {place + 1} are both named {name}")
        columns[name] = place
    return columns
