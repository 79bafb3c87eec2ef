"""Finds the table in a file: the lines that share the commonest shape, and the header above them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, filterfalse, islice, takewhile

from id3host.files.cells import NOT_AVAILABLE, is_failed, is_missing, is_number, is_unit, name_key, tidy
from id3host.files.source import MAX_COLUMNS, FileError, Record, Source, TextBlock
from id3host.files.text import usual_width

_SAMPLE_ROWS = 300
_SAMPLE_CELLS = 4000  # unless that leaves too few rows
_LONGEST_TITLE = 100
_DECORATION = re.compile(r"```\w*|sep=.?|#(\s.*)?")
# Orange's second and third lines give each column a type and a role.
_TYPES = {"c": True, "continuous": True, "d": False, "discrete": False, "s": False, "string": False}
_TYPES_LEFT_OPEN = ("t", "time", "text", "")
_ROLES_LEFT_OUT = ("meta", "m", "ignore", "i", "weight", "w")
_LABEL_ROLES = ("class", "c")


@dataclass
class Layout:
    source: Source
    columns: dict[str, int]
    """Each column's name and its place in a row."""
    first_line: int
    width: int
    header: list[str] | None = None
    """A name or a blank for each place. A file may have several headers, and then this joins them."""
    header_line: int = 0
    numeric: set[int] = field(default_factory=set)
    """The places that hold numbers."""
    words: list[Counter[str]] = field(default_factory=list)
    """What each place holds in the first sound rows."""
    # What the lines under the header say of the columns, by name:
    kinds: dict[str, bool | None] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    label: str | None = None

    @property
    def named(self) -> bool:
        return self.header is not None or self.source.declared is not None


def find_layout(
    source: Source, has_header: bool | None, names: Collection[str] = (), values: Collection[str] = ()
) -> Layout:
    """`names` are likely in the header and `values` in the rows, if the file is to match a model."""
    lines, rows = _first_rows(source)
    if source.declared is not None:
        _check_width(source, len(source.declared))
        columns = {tidy(name): place for place, name in enumerate(source.declared)}
        layout = Layout(
            source, columns, 1, len(columns), kinds=dict(zip(columns, source.declared.values(), strict=True))
        )
        return _Sample(rows, layout.width).describe(layout)
    if not rows:
        raise FileError(source.path, "the file is empty")

    sample = _Sample(rows, usual_width(rows)[0])
    at, start = _find_header(source, sample, has_header, set(map(name_key, names)), set(values))
    if at is None:
        if has_header is None:
            _check_lost_header(source, lines, rows, start, sample.width)
            source.notes.append(
                f"line {lines[start]} is read as data, not as column names; --header says otherwise"
            )
        places = [place for place in range(sample.width) if any(_column(sample.rows, place))]
        if names and len(places) < len(names) - 1:  # these few rows may lack a value that the model takes
            places = list(range(min(sample.width, len(names))))
        columns = {f"column{number}": place for number, place in enumerate(places, 1)}
        return sample.describe(Layout(source, columns, lines[start], sample.width))

    may_be_greeting = at and (source.separator == " " or all(" " in cell for cell in rows[at]))
    if has_header is None and not names and (may_be_greeting or any(map(is_number, rows[at]))):
        source.notes.append(f"line {lines[at]} is read as column names; --no-header says otherwise")
    header = sample.as_header(rows[at], source.separator) or rows[at]
    layout = Layout(source, {}, lines[at] + 1, len(header), header, lines[at])
    if not _join_headers(layout, header):
        layout.width = sample.width
        layout.header = header = (header + [""] * sample.width)[: max(sample.width, _reach(header))]
    under = [row for row in rows[at + 1 :] if len(row) == len(header)]
    layout.columns = _name_columns(source, layout.header or [], under if layout.header == header else [])
    if skipped := _read_annotations(layout, sample, rows[at + 1 : at + 4], start - at - 1):
        layout.first_line = lines[at + skipped] + 1
        which = ", ".join(map(str, lines[at + 1 : at + 1 + skipped]))
        source.notes.append(f"what stands under the header on line {which} is taken for units or types")
    if layout.header != header or len(header) != sample.width:
        sample = _Sample(rows, len(layout.header or ()))
    return sample.describe(layout)


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def is_decoration(cells: Sequence[str]) -> bool:
    """Whether this is a comment, the fence of a pasted code block or Excel's `sep=` line."""
    return bool(cells and _DECORATION.fullmatch(cells[0].strip()) and is_blank(cells[1:]))


def header_like(cells: Sequence[str], header: Sequence[str]) -> list[str] | None:
    """Return the names in a row that repeats the header, perhaps with columns added, dropped or moved."""
    names = _without_hash([tidy(cell) for cell in cells])
    given, known = set(names) - {""}, set(header) - {""}
    shared = len(given & known)
    alike = shared > 1 and 2 * shared > min(len(given), len(known)) and not any(map(is_number, given))
    return names if alike or (given == known and not all(map(is_number, given))) else None


def _head(source: Source) -> Iterator[Record]:
    return chain.from_iterable(block.records() for block in source.head)


def _first_rows(source: Source) -> tuple[list[int], list[list[str]]]:
    lines: list[int] = []
    rows, size = [], 0
    for line, cells in chain.from_iterable(block.records(3 * _SAMPLE_ROWS) for block in source.head):
        if not is_blank(cells) and not is_decoration(cells):
            _check_width(source, _filled(cells) if len(cells) > MAX_COLUMNS else 0)
            lines.append(line)
            rows.append(list(map(tidy, cells)))
            size += len(cells)
            if len(rows) == _SAMPLE_ROWS or (size > _SAMPLE_CELLS and len(rows) > _LONGEST_TITLE):
                break
    return lines, rows


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _reach(cells: Sequence[str]) -> int:
    """Return the width without the blanks at the end."""
    return max((place for place, cell in enumerate(cells, 1) if cell), default=0)


def _column(rows: Sequence[list[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row)]


def _without_hash(row: list[str]) -> list[str]:
    """NumPy and gnuplot write a header as a comment."""
    return [row[0].removeprefix("# "), *row[1:]] if row else row


def _check_width(source: Source, width: int) -> None:
    if width > MAX_COLUMNS:
        raise FileError(source.path, f"there are {width:,} columns, and the limit is {MAX_COLUMNS:,}")


class _Sample:
    """What the columns hold in the first rows of the usual width."""

    def __init__(self, first_rows: list[list[str]], width: int) -> None:
        self.first_rows, self.width = first_rows, width
        self.rows = [row for row in first_rows if len(row) == width]
        self._counts = [Counter(filterfalse(is_missing, cells)) for cells in zip(*self.rows, strict=True)]
        self._numbers = {cell for counts in self._counts for cell in counts if is_number(cell)}
        self.numeric = list(map(self._is_numeric, self._counts))
        self._reach = max((place for place, counts in enumerate(self._counts, 1) if counts), default=width)

    def _is_numeric(self, counts: Counter[str]) -> bool:
        numbers = sum(counts[cell] for cell in self._numbers.intersection(counts))
        others = counts.keys() - self._numbers
        return numbers >= sum(counts[cell] for cell in others if not is_failed(cell)) and numbers > 0

    def describe(self, layout: Layout) -> Layout:
        layout.numeric = {place for place, numeric in enumerate(self.numeric) if numeric}
        sound = [
            row
            for row in self.rows
            if not layout.numeric or any(row[at] in self._numbers for at in layout.numeric)
        ]
        layout.words = [Counter(_column(sound, place)) for place in range(max(self.width, layout.width))]
        for place in layout.numeric:  # a word that is common among numbers, such as `5more`
            layout.words[place].update(
                {word: n for word, n in self._counts[place].items() if 8 * n > len(self.rows) + 8}
            )
        return layout

    def fits(self, row: list[str]) -> bool:
        return len(row) >= self._reach and _reach(row) <= self.width

    def as_header(self, row: list[str], separator: str | None) -> list[str] | None:
        """Return the row as names for these columns, if it has the right number of them."""
        if row[0] == "#" and len(row) == self.width + 1:
            row = row[1:]
        if len(row) == 1 < self._reach:  # the names may be separated otherwise than the cells
            names = re.split(r"\s*[,;]\s*|\s+" if separator == "\t" else r"[,;]", row[0])
            row = (
                names
                if len(names) == self._reach and all(re.fullmatch(r"[^\s:]*[^\s:.!]", n) for n in names)
                else row
            )
        if self.fits(row):
            return _without_hash(row)
        first = _column(self.rows, 0)
        numbered = all(map(str.isdigit, first)) or not self.numeric[0]
        if len(row) == self.width - 1 > 1 and len(set(first)) == len(first) > 1 and numbered:
            is_sentence = separator == " " and row is not self.first_rows[0]
            return None if is_sentence or re.search("[ :!]", "".join(row)) else ["", *row]  # R's row names
        return None

    def reads_as_names(self, row: list[str]) -> bool:
        """Names are words above numbers, or else words that their columns do not repeat."""
        if len(row) > 3 and row == [str(place) for place in range(len(row))]:
            return True  # a data frame's default names
        cells = [
            each for each in zip(row, self._counts, self.numeric, strict=False) if not is_missing(each[0])
        ]
        copies = max(self.rows.count(row), 1)  # loggers and joined files repeat their header
        words = [
            not is_number(cell) and not is_failed(cell) and counts[cell] <= copies + 2 * is_unit(cell)
            for cell, counts, numeric in cells
            if numeric
        ]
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
            failed = any(is_failed(cell) for cell, _, numeric in cells if numeric)
            return bool(unique) and all(unique) and not failed  # numbers can be names, such as wavelengths
        return 2 * sum(unique) >= len(unique)

    def has_no_values(self, row: list[str]) -> bool:
        """Whether it has words where numbers belong, and none of the table's categories."""
        cells = [each for each in zip(row, self._counts, self.numeric, strict=False) if each[0]]
        return any(numeric and not NOT_AVAILABLE.fullmatch(cell) for cell, _, numeric in cells) and not any(
            is_number(cell) if numeric else counts[cell] > 2 * self.rows.count(row)
            for cell, counts, numeric in cells
        )

    def is_units(self, row: list[str]) -> bool:
        cells = [
            cell for cell, numeric in zip(row, self.numeric, strict=False) if numeric and cell.strip("-")
        ]
        return 3 * sum(is_unit(cell) or cell[0] + cell[-1] in ("()", "[]") for cell in cells) > 2 * len(cells)


def _find_header(
    source: Source, sample: _Sample, has_header: bool | None, names: set[str], values: set[str]
) -> tuple[int | None, int]:
    """Return the index of the header, if there is one, and of the first row that is plainly data."""
    rows = sample.first_rows

    def is_above(row: list[str]) -> bool:
        if not sample.fits(row):
            return True
        if names and 2 * sum(cell in values or is_number(cell) for cell in row) > _filled(row):
            return False
        return sample.has_no_values(row) or (has_header is not False and sample.reads_as_names(row))

    start = len(list(takewhile(is_above, rows)))
    first_fitting = next(index for index, row in enumerate(rows) if sample.fits(row))
    headers = [sample.as_header(row, source.separator) for row in rows[: min(start, _LONGEST_TITLE)]]
    if names and has_header is not False:
        tried = [
            (headers[at] if at < len(headers) else None) or row
            for at, row in enumerate(rows[:_LONGEST_TITLE])
        ]
        matches = [len(names.intersection(map(name_key, row))) for row in tried]
        at = matches.index(max(matches))
        if 2 * matches[at] > min(len(names), _filled(tried[at])) and not values.issuperset(tried[at]):
            return at, max(start, at + 1)

    typical = sorted(map(_filled, sample.rows))[len(sample.rows) // 2]
    scores: dict[int, tuple[bool, int, int]] = {}
    for at, header in enumerate(headers):
        if not header or 2 * _filled(header) <= typical or (at - 1 in scores and sample.is_units(header)):
            continue
        if (
            has_header
            or not any(sample.numeric)
            or not _is_banner(header, source.separator, 0 < at < start - 1 and headers[at + 1] is None)
        ):
            # The first cell does not count, because data frames leave their index column unnamed.
            different = len({cell for cell in header[1:] if cell and not is_number(cell)})
            wordiness = "".join(header).count(" ") if any(sample.numeric) else 0  # a greeting has more
            scores[at] = not rows[at][0].startswith("#"), different, -wordiness - (header != rows[at])
    if has_header is False or not (scores or has_header):
        return None, start if start < len(rows) else first_fitting
    return max(scores, key=scores.__getitem__, default=first_fitting), start


def _is_banner(cells: list[str], separator: str | None, amid_messages: bool) -> bool:
    """Whether a line that has as many parts as the table has columns is plainly a message."""
    settings = sum(bool(re.search(r"(?<!^Unnamed)(?<=[^\W\d]): ?\d", cell)) for cell in cells)
    is_sentence = separator == " " or all(" " in cell for cell in cells[1:])
    return (
        2 * settings >= len(cells)
        or (is_sentence and amid_messages)
        or (separator == " " and ":" in cells[0])
    )


def _check_lost_header(
    source: Source, lines: list[int], rows: list[list[str]], start: int, width: int
) -> None:
    """Refuse names that do not match the rows: decimal commas between commas would pass for more columns."""
    names = rows[start - 1] if start and source.separator != " " else []
    are_names = all(re.fullmatch(r"[^\W\d][^\s:]*( \S+)?(?<![.!])", name) for name in names)
    if are_names and len(names) > 1 + (" " in "".join(names)):
        cause = f"the row has {width} cells, but line {lines[start - 1]} names {len(names)} columns"
        raise FileError(source.path, cause + "; --no-header skips that line", lines[start])


def _join_headers(layout: Layout, header: list[str]) -> bool:
    """A logger that changes its columns writes a new header. Return whether this one did."""
    if all(
        isinstance(block, TextBlock) and block.width and block.text.count(header[-1]) < 2
        for block in layout.source.head
    ):
        return False
    known, records = set(header) - {""}, list(_head(layout.source))
    found = [
        (line, names)
        for (line, cells), (_, below) in zip(records, islice(records, 1, None), strict=False)
        if not known.isdisjoint(cells) and (names := header_like(cells, header))
        if len(below) == len(names) and not header_like(below, header)
    ]
    if all(set(names) - {""} == known for _, names in found):
        return False
    headers = [header, *(names for _, names in found)]
    joined = max(headers, key=len).copy()
    for name in chain.from_iterable(headers):
        if name not in joined:
            joined.insert(-1, name)
    layout.header, layout.width = joined, len(joined)
    layout.first_line = layout.header_line = min(found[0][0], layout.header_line)  # each is read as it comes
    return True


def _name_columns(source: Source, header: list[str], rows: list[list[str]]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for place, name in enumerate(header):
        if not name:
            values = [cell for cell in _column(rows, place) if cell]
            is_index = place == 0 and len(set(values)) == len(values)
            if is_index or 2 * len(values) <= len(rows):
                if values:
                    source.notes.append(f"column {place + 1} has no name and is skipped")
                continue
            name = f"column{place + 1}"
        if name in columns:
            free = (f"{name}_{n}" for n in range(2, len(header) + 2))
            other = next(each for each in free if each not in columns and each not in header)
            source.notes.append(f"column {place + 1} is also named {name}, and is called {other} here")
            name = other
        columns[name] = place
    return columns


def _read_annotations(layout: Layout, sample: _Sample, rows: list[list[str]], most: int) -> int:
    """Take in the lines of units or types under the header, and return how many there are."""
    rows = [row + [""] * (layout.width - len(row)) for row in rows]
    columns = dict(layout.columns)
    types = {name: rows[0][place] for name, place in columns.items()} if len(rows) > 1 else {}
    is_type = [kind in _TYPES or kind in _TYPES_LEFT_OPEN or " " in kind for kind in types.values()]
    if (
        types
        and all(is_type)
        and layout.source.separator == "\t"
        and any(kind in _TYPES for kind in types.values())
    ):
        roles = {name: rows[1][place] for name, place in columns.items()}
        has_roles = all(role in ("", *_LABEL_ROLES, *_ROLES_LEFT_OUT) for role in roles.values())
        if (has_roles and "" in roles.values()) or "class" in roles.values() or sample.has_no_values(rows[0]):
            layout.kinds = {name: _TYPES.get(kind) for name, kind in types.items()}
            for name, role in roles.items() if has_roles else ():
                if role in _LABEL_ROLES:
                    layout.label = name
                elif role in _ROLES_LEFT_OUT:
                    layout.source.notes.append(f"column {name} is marked {role} and is skipped")
                    del layout.columns[name]
            return 1 + has_roles
    found = list(takewhile(lambda row: _filled(row) > 1 and sample.has_no_values(row), rows[: max(most, 0)]))
    if found and header_like(found[0], layout.header or ()):
        return 0
    for name, place in columns.items() if found else ():
        if is_unit(unit := found[0][place].strip("()[]")):
            layout.units[name] = unit
    return len(found)
