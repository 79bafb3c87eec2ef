"""Refuses what is too long, or could be read in more than one way. Loaded only when a file gives cause."""

from ..decimals import key_of_text
from ..errors import DataError
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .table import Table
    from .words import Words


def check_length(file: "Any", path: str, most: int) -> None:
    """Refuse a file that plainly has too many rows, far sooner than parsing them would."""
    if sum(piece.count(b"\n") for piece in _pieces(file)) <= most + 1:
        return
    rows, rest = -1, b""
    for piece in _pieces(file):
        lines = (rest + piece).split(b"\n")
        rest = lines.pop()[-65536:]  # the scanner refuses a longer row
        for line in lines:
            if line.count(b'"') & 1:  # a cell goes on in the next line: only the scanner can count these
                return
            rows += bool(line.strip(b' ,;"\t\r'))
        if rows > most:
            raise DataError("more than the limit of %d rows" % most, path)


def _pieces(file: "Any") -> "Any":
    size = file.seek(0, 2)
    file.seek(0)
    for _ in range(0, size, 2048):
        yield file.read(2048)


def check_for_numbers(found: "Words", path: "str | None", name: str, line: int, word: str) -> None:
    """Refuse a column that looks like numbers spoiled by a few words, the first of them on `line`."""
    numbers = others = commas = known_cells = word_cells = 0
    for code, category in enumerate(found.categories):
        known_cells += found.uses[code + 1]
        if key_of_text(category.replace(",", ".").encode()):
            numbers += 1
            commas += "," in category
        elif category.upper() not in ("NA", "NAN"):
            others += 1
            word_cells += found.uses[code + 1]
    if numbers > others and (word_cells * 10 <= known_cells or numbers >= 8 * others):
        if commas and "," in word:
            cause = "'%s' has a comma; write numbers with a decimal point and no thousands separator" % word
        else:
            cause = (
                "'%s' is not a number, unlike most of the column; correct it, or write ? for missing" % word
            )
        raise DataError(cause + " (or name the column in categorical=)", path, line, name)


def check_header(table: "Table", names: "list[str]", path: "str | None") -> None:
    """Refuse a header that could be one more row of data, or that names two columns alike."""
    if (
        path
        and table.label_name in table.classes
        and all(
            [
                column.code(column.name) < 255
                if column.kind
                else key_of_text(column.name.encode()) is not None
                for column in table.columns
            ]
        )
    ):
        raise DataError(
            "the first row looks like data; the file needs a header row that names the columns", path
        )
    for name in names:
        if names.count(name) > 1:
            raise DataError(
                "two columns are called '%s'; the header must name each one differently" % name, path
            )
