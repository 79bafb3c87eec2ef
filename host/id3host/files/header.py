"""Tells a table's header from the titles, banners and greetings above it, and from its first row."""

import re
from collections.abc import Sequence
from itertools import takewhile

from id3host.files.cells import is_failed, is_number, name_key, tidy
from id3host.files.sample import Sample, filled, without_hash
from id3host.files.source import FileError, Source

LONGEST_TITLE = 100


def header_like(cells: Sequence[str], header: Sequence[str]) -> list[str] | None:
    """Return the names in a row that repeats the header, perhaps with columns added, dropped or moved."""
    names = without_hash([tidy(cell) for cell in cells])
    given, known = set(names) - {""}, set(header) - {""}
    shared = len(given & known)
    alike = shared > 1 and 2 * shared > min(len(given), len(known)) and not any(map(is_number, given))
    return names if alike or (given == known and not all(map(is_number, given))) else None


def find_header(
    source: Source, sample: Sample, has_header: bool | None, names: set[str], values: set[str]
) -> tuple[int | None, int]:
    """Return the index of the header, if there is one, and of the first row that is plainly data."""
    rows = sample.first_rows

    def is_above(row: list[str]) -> bool:
        if not sample.fits(row):
            return True
        if names and 2 * sum(cell in values or is_number(cell) for cell in row) > filled(row):
            return False
        return sample.has_no_values(row) or (has_header is not False and sample.reads_as_names(row))

    start = len(list(takewhile(is_above, rows)))
    first_fitting = next(index for index, row in enumerate(rows) if sample.fits(row))
    headers = [sample.as_header(row, source.separator) for row in rows[: min(start, LONGEST_TITLE)]]
    if names and has_header is not False:
        tried = [
            (headers[at] if at < len(headers) else None) or row for at, row in enumerate(rows[:LONGEST_TITLE])
        ]
        matches = [len(names.intersection(map(name_key, row))) for row in tried]
        at = matches.index(max(matches))
        if 2 * matches[at] > min(len(names), filled(tried[at])) and not values.issuperset(tried[at]):
            return at, max(start, at + 1)

    typical = sorted(map(filled, sample.rows))[len(sample.rows) // 2]
    scores: dict[int, tuple[bool, int, int]] = {}
    for at, header in enumerate(headers):
        if not header or 2 * filled(header) <= typical or (at - 1 in scores and sample.is_units(header)):
            continue
        amid_messages = at > 0 and headers[at + 1 : at + 2] == [None]
        if has_header or not any(sample.numeric) or not _is_banner(header, source.separator, amid_messages):
            # The first cell does not count, because data frames leave their index column unnamed.
            different = len({cell for cell in header[1:] if cell and not is_number(cell)})
            wordiness = "".join(header).count(" ") if any(sample.numeric) else 0  # a greeting has more
            scores[at] = not rows[at][0].startswith("#"), different, -wordiness - (header != rows[at])
    if has_header is False or not (scores or has_header):
        return None, start if start < len(rows) else first_fitting
    return max(scores, key=scores.__getitem__, default=first_fitting), start


def late_header(sample: Sample, start: int) -> list[str] | None:
    """A capture that began amid the rows has its header where the board next started."""
    for row in sample.first_rows[start:]:
        is_terse = len(set(row)) == len(row) == sample.width > 2 and all(map(str.isidentifier, row))
        if is_terse and not any(map(is_failed, row)) and sample.has_no_values(row) and sample.is_unlike(row):
            return row
    return None


def _is_banner(cells: list[str], separator: str | None, amid_messages: bool) -> bool:
    """Whether a line that has as many parts as the table has columns is plainly a message."""
    settings = sum(bool(re.search(r"(?<!^Unnamed)(?<=[^\W\d]): ?\d", cell)) for cell in cells)
    is_sentence = separator == " " or all(" " in cell for cell in cells[1:])
    return (
        2 * settings >= len(cells)
        or (is_sentence and amid_messages)
        or (separator == " " and ":" in cells[0])
    )


def check_lost_header(
    source: Source, lines: list[int], rows: list[list[str]], start: int, width: int
) -> None:
    """Refuse names that do not match the rows: decimal commas between commas would pass for more columns."""
    names = rows[start - 1] if start and source.separator != " " else []
    are_names = all(re.fullmatch(r"[^\W\d][^\s:]*( \S+)?(?<![.!])", name) for name in names)
    if are_names and len(names) > 1 + (" " in "".join(names)):
        cause = f"the row has {width} cells, but line {lines[start - 1]} names {len(names)} columns"
        raise FileError(source.path, cause + "; --no-header skips that line", lines[start])
