"""Rewrites one column's cells for the library: `?` for missing, decimal points, one spelling a word."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, count, filterfalse, islice

from id3host.files.cells import (
    INFINITY,
    MISSING,
    NOT_AVAILABLE,
    PLAIN_NUMBER,
    decimal_mark,
    has_decimal_point,
    is_failed,
    is_number,
    is_unit,
    readings,
    spelling_key,
    tidy,
    unit_key,
)
from id3host.files.source import MAX_CLASSES, NO_DIGITS

_REMEMBERED = 2000
_EXAMINED = 300  # different cells that are not plain numbers
_REMARKS = 5
_FEW_CATEGORIES = 8
# A mark that is not the column's own becomes a letter, so that its cell is looked at singly.
_TO_POINTS = {".": {}, ",": str.maketrans(",.", ".x"), None: str.maketrans(".", "x")}
_NO_NUMBER = re.compile(r"(?m)\d[-+]|\.\d*\.|^[-+.]+$")  # of digits and signs alone: a date, a range, a dash
_UNIT_IN_NAME = re.compile(r"[(\[]([^()\[\]]+)[)\]]$|[_ ](\w\w+)$")


@dataclass
class Column:
    """A column of the clean form."""

    name: str
    place: int | None
    """Where the user's file has it; with None, every cell is missing."""
    numeric: bool | None = None
    """None leaves it to the cells."""
    categories: Sequence[str] = ()
    """Those that a model knows, whose spellings are preferred."""
    coded: bool = False
    """Whether a cell may give a category by its position, from 0."""
    unit: str = ""
    """What its numbers are in, if the file that a model learned from said so."""


class BadCell(ValueError):
    """A cell that cannot be read safely: (cause, cell)."""


def _has_failed(cell: str, unit: str) -> bool:
    return is_failed(cell) or is_failed(cell.removesuffix(unit).strip())


class Cleaner(dict[str, str]):
    """Maps one column's cells to clean ones; as a dict, it answers a repeated cell at C speed."""

    def __init__(
        self, column: Column, sample: list[str], missing: Sequence[str], names_classes: bool
    ) -> None:
        super().__init__()
        self.column, self.names_classes = column, names_classes
        self.remarks: list[tuple[str, str]] = []
        """What the user should know, and the cell that gave cause. The caller takes them away."""
        self._remarked: set[str] = set()
        self._missing = {"", MISSING, *missing}
        self._gaps = self._missing | {"-", "--", "---"}
        self._missing_numbers = {
            float(number) for text in missing for number in list(readings(text)[0].values())[:1]
        }
        self.unit = column.unit
        self._suffix = ""
        self._examine(sample)
        if self.numeric and (column.numeric or len(set(sample)) > MAX_CLASSES):
            self.names_classes = False  # a number to predict is read as any other is
        self._spellings: dict[str, str] | None = None
        self._known = set(map(spelling_key, column.categories))
        if self.names_classes or not self.numeric:
            self._spellings = {}
            for word in (
                *column.categories,
                *(tidy(cell) for cell, _ in Counter(sample).most_common(_EXAMINED)),
            ):
                self._spellings.setdefault(spelling_key(word), word)

    def _examine(self, sample: list[str]) -> None:
        """Work out whether the column holds numbers, and their unit and decimal mark."""
        text = "\n".join(sample)
        is_plain = not text.translate(NO_DIGITS).strip("\n") and not _NO_NUMBER.search(text[:2000])
        plain = sample if is_plain else list(filter(PLAIN_NUMBER.fullmatch, sample))
        odd: Counter[str] = Counter()
        for cell, times in Counter(() if is_plain else filterfalse(PLAIN_NUMBER.fullmatch, sample)).items():
            if len(odd) < _EXAMINED and (cell := tidy(cell)) not in self._missing:
                odd[cell] += times
        dressed = list(filter(is_number, odd))
        numbers = len(plain) + sum(odd[cell] for cell in dressed)
        units: Counter[str] = Counter()
        for cell in dressed:
            units[readings(cell)[1]] += odd[cell]
        del units[""]
        unit = units.most_common(1)[0][0] if units else self.unit
        words = sum(odd[cell] for cell in odd.keys() - dressed if not (numbers and _has_failed(cell, unit)))

        numeric = self.column.numeric
        if numeric is None:
            numeric = numbers >= words and self._are_measures(units, numbers, dressed)
        self.numeric = numeric
        self._has_words = bool(words) and self.column.numeric is None
        telling = islice(filter(has_decimal_point, plain), 1)
        self.mark = decimal_mark([*dressed, *telling]) if numeric else None
        self.has_commas = numeric and any("," in cell for cell in dressed)
        if numeric and units:
            self._adopt(unit)

    def _are_measures(self, units: Counter[str], numbers: int, dressed: list[str]) -> bool:
        """Tell `5 cm` and `0.3g` from such categories as `2A`, `2B` and `1 day`, `1 week`."""
        if not units:
            return True
        unit, times = units.most_common(1)[0]
        if unit[0].isalpha() and not any(" " in cell for cell in dressed):
            return not self.names_classes and 10 * times >= 9 * (
                numbers if len(dressed) < _EXAMINED else units.total()
            )
        return len(units) == 1 or (len(dressed) > _FEW_CATEGORIES and all(map(is_unit, units)))

    @property
    def keeps_plain_numbers(self) -> bool:
        return self.numeric and self.mark == "." and not self.names_classes and len(self._missing) == 2

    def clean(self, cells: list[str]) -> list[str]:
        text = "\n".join(cells)
        if text.count("\n") >= len(cells):  # a quoted cell has several lines
            return list(map(self.__getitem__, cells))
        if self.numeric and not self.names_classes:
            return self._clean_numbers(cells, text)
        if len(self) >= _REMEMBERED and not self.names_classes and not self._known and text.isascii():
            return cells  # no model uses a column of so many different words
        return list(map(self.__getitem__, cells))

    def _clean_numbers(self, cells: list[str], text: str) -> list[str]:
        """Rewrite the usual form in bulk, and the cells that are then no plain numbers one by one."""
        self[cells[0]]  # this checks its unit, which can then be cut off the others unseen
        if self._suffix:
            text = (text + "\n").replace(self._suffix + "\n", "\n")[:-1]
        text = text.translate(_TO_POINTS[self.mark])
        numbers = text.split("\n")
        shapes = text.translate(NO_DIGITS)
        odd = set(compress(count(), shapes.split("\n")) if len(shapes) >= len(cells) else ())
        if not self._gaps.isdisjoint(numbers):
            odd.update(compress(count(), map(self._gaps.__contains__, numbers)))
        for missing in self._missing_numbers:
            if (start := f"{missing:g}".partition(".")[0].partition("e")[0]) in text:
                odd.update(at for at, number in enumerate(numbers) if start in number)
        for at in sorted(odd):
            numbers[at] = self[cells[at]]
        return numbers

    def __missing__(self, raw: str) -> str:
        cell = tidy(raw)
        if cell not in self._missing and self.numeric:
            cell = self._number(cell, raw)
        if cell in self._missing:
            cell = MISSING
        elif self._spellings is not None:
            cell = self._usual_spelling(cell, raw, self._spellings)
        if len(self) < _REMEMBERED:
            self[raw] = cell
        return cell

    def _number(self, cell: str, raw: str) -> str:
        numbers, unit = readings(cell)
        if not numbers:
            return self._word_among_numbers(cell, raw)
        if unit:
            self._check_unit(unit, raw)
        if self.mark not in numbers and len(set(numbers.values())) > 1:
            either = " or ".join(numbers.values())
            raise BadCell(f"{cell} may be {either}; say --decimal point or --decimal comma", raw)
        number = numbers.get(self.mark or "") or next(iter(numbers.values()))
        if unit and raw.endswith(unit):
            self._suffix = raw[len(raw.removesuffix(unit).rstrip()) :]
        return MISSING if self._missing_numbers and float(number) in self._missing_numbers else number

    def _word_among_numbers(self, cell: str, raw: str) -> str:
        if self.names_classes:  # here `none` may well be a class
            failed = bool(NOT_AVAILABLE.fullmatch(cell)) and spelling_key(cell) not in self._known
        elif infinity := INFINITY.fullmatch(cell):
            return infinity[1] + "1e999"
        else:
            failed = _has_failed(cell, self.unit) and not self._has_words
        if failed:
            self._remark(f"{cell} is read as missing", raw)
        return MISSING if failed else cell  # the library names a word, if the column is numeric

    def _adopt(self, unit: str) -> None:
        """Give the column a unit if it has none. Failing a model's own record, its name for it may tell."""
        match = _UNIT_IN_NAME.search(self.column.name) if self.column.numeric else None
        named = (match[1] or match[2]) if match else ""
        self.unit = self.unit or (named if is_unit(named) else unit)

    def _check_unit(self, unit: str, raw: str) -> None:
        self._adopt(unit)
        if unit_key(unit) != unit_key(self.unit):
            whose = "the model learned this column" if self.column.unit else "the column is"
            raise BadCell(f"{tidy(raw)} is in {unit}, but {whose} in {self.unit}; convert it", raw)
        if not self.column.unit:
            self._remark(f"the numbers are read as {self.unit}", raw)

    def _usual_spelling(self, cell: str, raw: str, spellings: dict[str, str]) -> str:
        key = spelling_key(cell)
        if " # " in cell and (uncommented := spelling_key(cell.partition(" # ")[0])) in spellings:
            key = key if key in self._known else uncommented
        if key not in self._known:  # training may have made a plain number of it
            known = self._known.intersection(map(spelling_key, readings(cell)[0].values()))
            key = known.pop() if len(known) == 1 else key
        if self._known and key not in self._known and not self.names_classes:
            self._remark(f"{cell} is a category that the model does not know", raw)
        elif self.names_classes and not self._known and NOT_AVAILABLE.fullmatch(cell):
            self._remark(f"{cell} is kept as a class; --missing {cell} skips its rows", raw)
        usual = spellings.setdefault(key, cell) if len(spellings) < _REMEMBERED else spellings.get(key, cell)
        if usual.encode().lower() == cell.encode().lower():
            return cell  # the library folds ASCII case itself, and says so
        self._remark(f"{cell} is read as {usual}", raw)
        return usual

    def _remark(self, text: str, raw: str) -> None:
        if text not in self._remarked and len(self._remarked) <= _REMARKS:
            self._remarked.add(text)
            self.remarks.append(
                (text if len(self._remarked) <= _REMARKS else text + "; others go unsaid", raw)
            )
