"""Makes users' text fit to draw, and says how much room it takes."""

import re
import textwrap
import unicodedata

FONT = "Roboto, Arial, Helvetica, sans-serif"
LINE_LENGTH = 32

# What XML cannot hold, and the marks that would reverse the text around them.
_UNDRAWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_EMS = {
    **dict.fromkeys(" !'(),./:;I[]fijlrt{|}", 0.34),
    **dict.fromkeys("%@MWmw…ЖМФШЩЫЮжмфшщыю", 0.95),
}


def drawable(value: object) -> str:
    return _UNDRAWABLE.sub("\ufffd", re.sub(r"\s", " ", str(value)))


def shorten(text: str, length: int = LINE_LENGTH) -> str:
    """Leave out the middle, since names that start alike tend to differ at the end."""
    if len(text) <= length:
        return text
    tail = length // 2 - 1
    return text[: length - tail - 1] + "…" + text[-tail:]


def wrap(text: str) -> list[str]:
    return textwrap.wrap(text, LINE_LENGTH, break_on_hyphens=False) or [""]


def width(text: str, size: float) -> float:
    """A little more than the text takes in any of the fonts; which one the viewer has is not known."""
    return size * sum(map(_ems, text))


def _ems(letter: str) -> float:
    if letter in _EMS:
        return _EMS[letter]
    if unicodedata.combining(letter):
        return 0
    if unicodedata.east_asian_width(letter) in "WF" or unicodedata.category(letter) == "So":
        return 1.2
    return 0.75 if letter.isupper() else 0.58 if letter.isascii() else 0.66
