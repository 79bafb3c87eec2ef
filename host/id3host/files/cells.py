"""Rewrites cells as the library reads them: `?` for missing, decimal points, one spelling of a word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import filterfalse, islice

MISSING = "?"

_REMEMBERED = 2000
_ASCII_FORMS = {0x2212: "-"} | {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_FORMULA_GUARD = re.compile(r"^'(?='*[=+@-])")  # how spreadsheets and `id3 pull` keep such text from running
_PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_DECIMAL_POINT = re.compile(r"[-+]?(?![1-9][0-9]{0,2}\.[0-9]{3}$)[0-9]*\.[0-9]+")
_MEASURE = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥]?) ?(?P<digits>[.,]?[0-9][0-9.,' ]*?)(?P<exponent>([eE][-+]?[0-9]+)?)"
    r"(?P<unit> ?[%$€£¥°][CF]?| [^\W\d]{1,4}(/\w+)?|)"
)
# What the digits look like when the decimal mark is a point, and when it is a comma.
_DIGITS = {
    ".": re.compile(r"([0-9]*|[1-9][0-9]{0,2}([,' ][0-9]{3})+)(\.[0-9]*)?"),
    ",": re.compile(r"([0-9]*|[1-9][0-9]{0,2}([.' ][0-9]{3})+)(,[0-9]+)?"),
}
_TO_PLAIN = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


class AmbiguousNumber(ValueError):
    """A number such as 1,234 in a file that does not show its decimal mark: (cause, column)."""


def tidy(cell: str) -> str:
    """Return the text as it looks: on one line, trimmed, with accents composed."""
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
        cell = re.sub(r"\s*[^\S ]\s*", " ", cell)
    cell = cell.strip()
    return _FORMULA_GUARD.sub("", cell) if cell.startswith("'") else cell


def is_missing(cell: str) -> bool:
    return cell in ("", MISSING)


def is_number(cell: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(cell) or cell.lower() in ("na", "nan") or _readings(cell)[0])


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that these numbers show, unless they show both or neither."""
    marks = {mark for cell in cells if len(readings := _readings(cell)[0]) == 1 for mark in readings}
    return marks.pop() if len(marks) == 1 else None


def _telling(numbers: Iterable[str]) -> list[str]:
    """Return a number whose point can only be a decimal one, if there is any."""
    return list(islice(filter(_DECIMAL_POINT.fullmatch, numbers), 1))


def _readings(cell: str) -> tuple[dict[str, str], str]:
    """Return the plain number under each decimal mark that fits, and the cell's unit."""
    match = _MEASURE.fullmatch(cell if cell.isascii() else cell.translate(_ASCII_FORMS))
    if not match:
        return {}, ""
    readings = {
        mark: match["sign"] + match["digits"].translate(_TO_PLAIN[mark]) + match["exponent"]
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(match["digits"])
    }
    return readings, match["currency"] + match["unit"].strip()


def _spelling_key(word: str) -> str:
    """What two spellings of one category share. One-letter codes keep their case, as in the library."""
    word = word.translate(_ASCII_FORMS)
    if _PLAIN_NUMBER.fullmatch(word):
        return re.sub(r"(?<=[0-9])\.0*$", "", word)
    word = word.removesuffix(".") or word
    return word.casefold() if len(word) > 1 else word


class Cleaner(dict[str, str]):
    """Maps one column's cells to clean ones; as a dict, it answers a repeated cell at C speed."""

    def __init__(self, name: str, sample: Counter[str], missing: Iterable[str], numeric: bool | None) -> None:
        super().__init__()
        self._name = name
        self._missing = {"", MISSING, *missing}
        self._sample: Counter[str] = Counter()
        for cell, count in sample.most_common(_REMEMBERED):
            if (cell := tidy(cell)) not in self._missing:
                self._sample[cell] += count
        numbers = [cell for cell in self._sample if is_number(cell)]
        dressed = list(filterfalse(_PLAIN_NUMBER.fullmatch, numbers))
        units = {_readings(cell)[1] for cell in dressed} - {""}
        if numeric is None:
            numeric = (
                len(units) < 2 and 2 * sum(self._sample[cell] for cell in numbers) >= self._sample.total()
            )
        self.numeric = numeric
        self.unit = units.pop() if numeric and len(units) == 1 else ""
        self.mark = decimal_mark(dressed + _telling(numbers)) if numeric else None
        self.has_commas = numeric and any("," in cell for cell in dressed)
        self.merged: dict[str, str] = {}
        self._spellings: dict[str, str] | None = None

    def merge_spellings(self, preferred: Sequence[str]) -> None:
        """Give each category one spelling: a preferred one, or else its most frequent."""
        self._spellings = {}
        self._preferred = set(map(_spelling_key, preferred))
        for word in (*preferred, *self._sample):
            self._spellings.setdefault(_spelling_key(word), word)

    def __missing__(self, raw: str) -> str:
        if self.mark == "." and _PLAIN_NUMBER.fullmatch(raw):  # by far the commonest case
            cell = raw
        elif (cell := tidy(raw)) not in self._missing and self.numeric:
            cell = self._plain_number(cell)
        if cell in self._missing:
            cell = MISSING
        elif self._spellings is not None:
            cell = self._usual_spelling(cell, self._spellings)
        if len(self) < _REMEMBERED:
            self[raw] = cell
        return cell

    def _plain_number(self, cell: str) -> str:
        readings, unit = _readings(cell)
        if not readings or unit not in ("", self.unit):
            return cell  # the library names it, if the column is numeric
        if self.mark in readings:
            return readings[self.mark]
        if len(set(readings.values())) > 1:
            cause = f"{cell} may be {' or '.join(readings.values())}; say --decimal point or --decimal comma"
            raise AmbiguousNumber(cause, self._name)
        return next(iter(readings.values()))

    def _usual_spelling(self, cell: str, spellings: dict[str, str]) -> str:
        key = _spelling_key(cell)
        if key not in spellings:  # training may have made a plain number of it
            known = self._preferred.intersection(map(_spelling_key, _readings(cell)[0].values()))
            key = known.pop() if len(known) == 1 else key
        usual = spellings.setdefault(key, cell) if len(spellings) < _REMEMBERED else spellings.get(key, cell)
        if usual.encode().lower() == cell.encode().lower():
            return cell  # the library folds ASCII case itself, and says so
        self.merged[cell] = usual
        return usual
