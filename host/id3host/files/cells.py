"""What a cell's text means: a number with its decimal mark and unit, a failed reading, or a word."""

import re
import unicodedata
from collections.abc import Iterable

MISSING = "?"
PLAIN_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
INFINITY = re.compile(r"(?i)([-+]?)(inf|infinity|∞)")
NOT_AVAILABLE = re.compile(r"(?i)na|[-+]?nan(\(\w*\))?|#?n/a|<na>|null")
# What programs, sensors and spreadsheets write where they have no number.
_FAILED = re.compile(
    r"(?i)none|nil|undefined|ovf|overflow|err|error|fail|failed|timeout|invalid|missing|n\.a\.|-+|\u2013|\u2014"
    r"|#(div/0|value|ref|num|null)!|#name\?"
)
_UNIT = re.compile(
    r"[kmcdnuµμhMG]?(m|g|s|l|L|V|A|W|Wh|Ah|Hz|Pa|N|Nm|T|J|B|S|bar|Ω|[oO]hms?|rad|lx)[23²³]?"
    r"|(deg|°|º|\*) ?[CF]?|[CFKG]|%\w*|RH|pp[mb]|dB[mA]?|dps|rpm|RPM|bpm|lux|psi"
    r"|sec|min|h|hr|in|ft|lbs?|mph|kph|mmHg"
)

_ASCII_FORMS = {0x2212: "-"} | {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_FORMULA_GUARD = re.compile(r"^'(?='*[=+@-])")  # how spreadsheets and `id3 pull` keep such text from running
_DECIMAL_POINT = re.compile(r"[-+]?(?![1-9][0-9]{0,2}\.[0-9]{3}$)[0-9]*\.[0-9]+")
_MEASURE = re.compile(
    r"(?P<sign>[-+]?)(?P<currency>[$€£¥]?) ?(?P<digits>[.,]?[0-9][0-9.,' ]{0,40}?)"
    r"(?P<exponent>([eE][-+]?[0-9]+)?)"
    r"(?P<unit> ?(?:[$€£¥]|[%°*] ?[^\W\d]{0,3}|[^\W\d_]{1,5}[23]?)(/[\w^]+)?|)"
)
# What the digits look like when the decimal mark is a point, and when it is a comma.
_DIGITS = {
    ".": re.compile(r"([0-9]*|[1-9][0-9]{0,2}([,' ][0-9]{3})+)(\.[0-9]*)?"),
    ",": re.compile(r"([0-9]*|[1-9][0-9]{0,2}([.' ][0-9]{3})+)(,[0-9]+)?"),
}
_TO_PLAIN = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}


def tidy(cell: str) -> str:
    """Return the text as it looks: on one line, trimmed, with accents composed."""
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", _INVISIBLE.sub("", cell))
        cell = re.sub(r"\s*[^\S ]\s*", " ", cell)
    cell = cell.strip()
    return _FORMULA_GUARD.sub("", cell) if cell.startswith("'") else cell


def is_missing(cell: str) -> bool:
    return cell in ("", MISSING)


def is_failed(cell: str) -> bool:
    """Whether, in a column of numbers, this stands for a reading that could not be taken."""
    return bool(NOT_AVAILABLE.fullmatch(cell) or _FAILED.fullmatch(cell))


def is_number(cell: str) -> bool:
    return bool(PLAIN_NUMBER.fullmatch(cell) or INFINITY.fullmatch(cell) or readings(cell)[0])


def is_unit(text: str) -> bool:
    """Whether this is a unit in common use, or a ratio of them."""
    return all(_UNIT.fullmatch(part.replace("^", "")) for part in text.split("/"))


def unit_key(unit: str) -> str:
    """What the ways of writing one unit share: a sketch that cannot print `°C` prints `*C` or `C`."""
    unit = unicodedata.normalize("NFKC", unit.replace("º", "°")).replace("^", "").replace("μ", "u")
    return re.sub(r"^(deg|°|\*) ?(?=[CF]$)", "", unit)


def readings(cell: str) -> tuple[dict[str, str], str]:
    """Return the plain number under each decimal mark that fits, and the cell's unit."""
    match = _MEASURE.fullmatch(cell if cell.isascii() else cell.translate(_ASCII_FORMS))
    if not match:
        return {}, ""
    digits, unit = match["digits"], match["unit"]
    if unit[:1].isalpha() and digits.isdigit() and not is_unit(unit):
        return {}, ""  # a word such as 3rd or 5more
    numbers = {
        mark: match["sign"] + digits.translate(_TO_PLAIN[mark]) + match["exponent"]
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(digits)
    }
    return numbers, match["currency"] + unit.strip()


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that these numbers show, unless they show both or neither."""
    marks = {mark for cell in cells if len(numbers := readings(cell)[0]) == 1 for mark in numbers}
    return marks.pop() if len(marks) == 1 else None


def has_decimal_point(number: str) -> bool:
    """Whether a plain number has a point that cannot be one between thousands."""
    return bool(_DECIMAL_POINT.fullmatch(number))


def spelling_key(word: str) -> str:
    """What two spellings of one category share. One-letter codes keep their case, as in the library."""
    word = word.translate(_ASCII_FORMS)
    if PLAIN_NUMBER.fullmatch(word):
        return re.sub(r"(?<=[0-9])\.0*$", "", word)
    word = word.removesuffix(".") or word
    return word.casefold() if len(word) > 1 else word


def name_key(name: str) -> str:
    """Reduce a name to what stays when it is typed again: `Petal Width` is `petal_width`."""
    return re.sub(r"(?<=\D)[\s_.-]+|[\s_.-]+(?=\D)", "", tidy(name)).casefold()
