"""What a file's first rows show: the commonest shape of a line, and what each column holds."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, filterfalse

from id3host.files.cells import NOT_AVAILABLE, is_failed, is_missing, is_number, is_unit


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """Return the commonest number of cells.

    Rows with a number count for more and single words for less, so that a long banner does not win.
    """
    weights: Counter[int] = Counter()
    for cells in reversed(rows):  # a tie goes to the later rows
        has_number = any(is_number(cell.strip()) for cell in (*cells[:3], *cells[-2:]))
        weights[len(cells)] += 8 if has_number else 4 if len(cells) > 1 else 1
    return weights.most_common(1)[0][0] if weights else 1


def filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def reach(cells: Sequence[str]) -> int:
    """Return the width without the blanks at the end."""
    return max((place for place, cell in enumerate(cells, 1) if cell), default=0)


def cells_at(rows: Sequence[list[str]], place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row)]


def without_hash(row: list[str]) -> list[str]:
    """NumPy and gnuplot write a header as a comment."""
    return [row[0].removeprefix("# "), *row[1:]] if row else row


class Sample:
    """What the columns hold in the first rows of the usual width."""

    def __init__(self, first_rows: list[list[str]], width: int) -> None:
        self.first_rows, self.width = first_rows, width
        self.rows = [row for row in first_rows if len(row) == width]
        self._counts = [Counter(filterfalse(is_missing, cells)) for cells in zip(*self.rows, strict=True)]
        self._numbers = {cell for counts in self._counts for cell in counts if is_number(cell)}
        self.numeric = list(map(self._is_numeric, self._counts))
        places = list(compress(range(width), self.numeric))
        self._sound = [
            row for row in self.rows if not places or any(row[at] in self._numbers for at in places)
        ]
        self._reach = max((place for place, counts in enumerate(self._counts, 1) if counts), default=width)

    def _is_numeric(self, counts: Counter[str]) -> bool:
        numbers = sum(counts[cell] for cell in self._numbers.intersection(counts))
        others = counts.keys() - self._numbers
        return numbers >= sum(counts[cell] for cell in others if not is_failed(cell)) and numbers > 0

    def sound_values(self, place: int) -> Counter[str]:
        """Count a column's cells, leaving out lines that have no number where the table has numbers."""
        counts = Counter(cells_at(self._sound, place))
        if place < len(self.numeric) and self.numeric[place]:  # but keep a common word, such as `5more`
            counts.update({word: n for word, n in self._counts[place].items() if 8 * n > len(self.rows) + 8})
        return counts

    def fits(self, row: list[str]) -> bool:
        return len(row) >= self._reach and reach(row) <= self.width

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
            return without_hash(row)
        first = cells_at(self.rows, 0)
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
        if filled(row) < 2 < self.width or 2 * sum(words) >= len(words) > 0:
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

    def is_unlike(self, row: list[str]) -> bool:
        """Whether no other row has any of its cells, copies of it aside."""
        return all(
            counts[cell] <= self.rows.count(row) for cell, counts in zip(row, self._counts, strict=False)
        )

    def is_units(self, row: list[str]) -> bool:
        cells = [
            cell for cell, numeric in zip(row, self.numeric, strict=False) if numeric and cell.strip("-")
        ]
        return 3 * sum(is_unit(cell) or cell[0] + cell[-1] in ("()", "[]") for cell in cells) > 2 * len(cells)
