"""Finds the table in a file: the lines that share the commonest shape, and the header above them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile

from id3host.files.cells import is_number, is_unit, name_key, tidy
from id3host.files.header import LONGEST_TITLE, check_lost_header, find_header, header_like, late_header
from id3host.files.sample import Sample, cells_at, filled, reach, usual_width
from id3host.files.source import MAX_COLUMNS, FileError, Record, Source, TextBlock

_SAMPLE_ROWS = 300
_SAMPLE_CELLS = 4000  # unless that leaves too few rows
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
        kinds = {tidy(name): numeric for name, numeric in source.declared.items()}
        layout = Layout(source, {name: place for place, name in enumerate(kinds)}, 1, len(kinds), kinds=kinds)
        return _described(layout, Sample(rows, layout.width))
    if not rows:
        raise FileError(source.path, "the file is empty")

    sample = Sample(rows, usual_width(rows))
    at, start = find_header(source, sample, has_header, set(map(name_key, names)), set(values))
    if at is None and has_header is None and (header := late_header(sample, start)):
        columns = _name_columns(source, header, [])
        return _described(Layout(source, columns, lines[start], sample.width, header, lines[start]), sample)
    if at is None:
        if has_header is None:
            check_lost_header(source, lines, rows, start, sample.width)
            source.notes.append(
                f"line {lines[start]} is read as data, not as column names; --header says otherwise"
            )
        places = [place for place in range(sample.width) if any(cells_at(sample.rows, place))]
        if len(places) < len(names) - 1:  # these few rows may lack a value that the model takes
            places = list(range(min(sample.width, len(names))))
        columns = {f"column{number}": place for number, place in enumerate(places, 1)}
        return _described(Layout(source, columns, lines[start], sample.width), sample)

    may_be_greeting = at and (source.separator == " " or all(" " in cell for cell in rows[at]))
    if has_header is None and not names and (may_be_greeting or any(map(is_number, rows[at]))):
        source.notes.append(f"line {lines[at]} is read as column names; --no-header says otherwise")
    layout = _under_header(source, sample, lines[at:], rows[at:], start - at - 1)
    return _described(layout, sample if layout.width == sample.width else Sample(rows, layout.width))


def _described(layout: Layout, sample: Sample) -> Layout:
    layout.numeric = {place for place, numeric in enumerate(sample.numeric) if numeric}
    layout.words = [sample.sound_values(place) for place in range(layout.width)]
    return layout


def _under_header(
    source: Source, sample: Sample, lines: list[int], rows: list[list[str]], doubtful: int
) -> Layout:
    """`rows` start with the header. The `doubtful` ones after it are not plainly data."""
    header = sample.as_header(rows[0], source.separator) or rows[0]
    if joined := _joined_headers(source, header):
        first, header = min(joined[0], lines[0]), joined[1]  # each header is followed as it comes
        return Layout(source, _name_columns(source, header, []), first, len(header), header, first)
    width = max(sample.width, reach(header))
    header = (header + [""] * width)[:width]
    columns = _name_columns(source, header, [row for row in rows[1:] if len(row) == width])
    layout = Layout(source, columns, lines[0] + 1, width, header, lines[0])
    below = [row + [""] * (width - len(row)) for row in rows[1:4]]
    if count := _read_types(layout, sample, below) or _read_units(layout, sample, below[: max(doubtful, 0)]):
        layout.first_line = lines[count] + 1
        which = " and ".join(f"line {line}" for line in lines[1 : count + 1])
        source.notes.append(f"units or types are taken to stand in {which}, under the header")
    return layout


def is_blank(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def is_decoration(cells: Sequence[str]) -> bool:
    """Whether this is a comment, the fence of a pasted code block or Excel's `sep=` line."""
    return bool(cells and _DECORATION.fullmatch(cells[0].strip()) and is_blank(cells[1:]))


def _head(source: Source) -> Iterator[Record]:
    return chain.from_iterable(block.records() for block in source.head)


def _first_rows(source: Source) -> tuple[list[int], list[list[str]]]:
    lines: list[int] = []
    rows, size = [], 0
    for line, cells in chain.from_iterable(block.records(3 * _SAMPLE_ROWS) for block in source.head):
        if not is_blank(cells) and not is_decoration(cells):
            _check_width(source, filled(cells) if len(cells) > MAX_COLUMNS else 0)
            lines.append(line)
            rows.append(list(map(tidy, cells)))
            size += len(cells)
            if len(rows) == _SAMPLE_ROWS or (size > _SAMPLE_CELLS and len(rows) > LONGEST_TITLE):
                break
    return lines, rows


def _check_width(source: Source, width: int) -> None:
    if width > MAX_COLUMNS:
        raise FileError(source.path, f"there are {width:,} columns, and the limit is {MAX_COLUMNS:,}")


def _joined_headers(source: Source, header: list[str]) -> tuple[int, list[str]] | None:
    """A logger that changes its columns writes a new header. If so, return the first's line and all names."""
    if all(
        isinstance(block, TextBlock) and block.width and block.text.count(header[-1]) < 2
        for block in source.head
    ):
        return None
    known, records = set(header) - {""}, list(_head(source))
    found = [
        (line, names)
        for (line, cells), (_, below) in zip(records, islice(records, 1, None), strict=False)
        if not known.isdisjoint(cells) and (names := header_like(cells, header))
        if len(below) == len(names) and not header_like(below, header)
    ]
    if all(set(names) - {""} == known for _, names in found):
        return None
    headers = [header, *(names for _, names in found)]
    joined = max(headers, key=len).copy()
    for name in chain.from_iterable(headers):
        if name not in joined:
            joined.insert(-1, name)
    return found[0][0], joined


def _name_columns(source: Source, header: list[str], rows: list[list[str]]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for place, name in enumerate(header):
        if not name:
            values = [cell for cell in cells_at(rows, place) if cell]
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


def _read_types(layout: Layout, sample: Sample, rows: list[list[str]]) -> int:
    """Follow Orange's lines of types and roles, and return how many there are."""
    if len(rows) < 2 or layout.source.separator != "\t":
        return 0
    types, roles = ({name: row[place] for name, place in layout.columns.items()} for row in rows[:2])
    known = {kind for kind in types.values() if " " not in kind}  # a type may be a list of its values
    if known.isdisjoint(_TYPES) or not known <= {*_TYPES, *_TYPES_LEFT_OPEN}:
        return 0
    given = set(roles.values())
    has_roles = given <= {"", *_LABEL_ROLES, *_ROLES_LEFT_OUT} and not given.isdisjoint(("", "class"))
    if not has_roles and ("s" in known or not sample.reads_as_names(rows[0])):
        return 0  # seconds, or a row of one-letter codes
    layout.kinds = {name: _TYPES.get(kind) for name, kind in types.items()}
    for name, role in roles.items() if has_roles else ():
        if role in _LABEL_ROLES:
            layout.label = name
        elif role in _ROLES_LEFT_OUT:
            layout.source.notes.append(f"column {name} is marked {role} and is skipped")
            del layout.columns[name]
    return 1 + has_roles


def _read_units(layout: Layout, sample: Sample, rows: list[list[str]]) -> int:
    """Return how many of the rows describe the columns, as a logger's units and methods do."""
    found = list(takewhile(lambda row: filled(row) > 1 and sample.has_no_values(row), rows))
    if not found or header_like(found[0], layout.header or ()):
        return 0
    for name, place in layout.columns.items():
        if is_unit(unit := found[0][place].strip("()[]")):
            layout.units[name] = unit
    return len(found)
