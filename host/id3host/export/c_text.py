"""Pieces of C, and users' words as its identifiers, strings and comments."""

import re
import textwrap
import unicodedata

from id3.base.keys import text_of
from id3host.export.outline import INDENT

Part = list[str]
"""Lines that a blank one parts from the next."""

# Keywords of C and C++, and the lower-case names that compilers and standard headers make into macros.
_KEYWORDS = """
alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return
co_yield compl complex concept const const_cast consteval constexpr constinit continue decltype default
delete do double dynamic_cast else enum errno explicit export extern false float for friend goto i386 if
imaginary inline int linux long math_errhandling mips mutable namespace new noexcept noreturn not not_eq
nullptr operator or or_eq private protected public register reinterpret_cast requires restrict return short
signed sizeof sparc static static_assert static_cast stderr stdin stdout struct sun switch template this
thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using virtual
void volatile while xor xor_eq
"""
# Words that could name a model, but name a function or header of the C library or of Arduino's core.
_LIBRARY_NAMES = """
abort abs access acos alarm arduino asin assert atan atan2 binary bit boolean byte cbrt ceil client clock
close constrain cos cosh ctype degrees delay div erf exit exp exp2 fabs features floor fmod free gamma hypot
index init interrupts inttypes isinf isnan j0 j1 jn limits link locale log log10 log2 loop main malloc map
math max memory micros millis min nan open pause pipe pow print printf radians raise rand random read
remainder remove rename round select serial server setup signal significand sin sinh sleep sq sqrt square std
stddef stdint stdio stdlib stream string strings sync system tan tanh time tone trunc udp wait word write y0
y1 yield yn
"""
_SIGNS = {"<": " lt ", ">": " gt ", "=": " eq ", "+": " plus ", "%": " percent "}


def words_of(text: str) -> str:
    """The text in lower-case ASCII, with one underscore between words. It may be empty."""
    text = unicodedata.normalize("NFKD", text).casefold()
    text = "".join(_SIGNS.get(each, each) for each in text if not unicodedata.combining(each))
    return "_".join(re.findall("[a-z0-9]+", re.sub(r"^-(?=[\d.])", "minus ", text)))


def model_name(text: str) -> str:
    """The name of a model's header and function. One that is fit already keeps its capitals."""
    name = (
        text if re.fullmatch(r"[A-Za-z0-9]+(_[A-Za-z0-9]+)*", text) and not text.isupper() else words_of(text)
    )
    taken = name.lower() in (_KEYWORDS + _LIBRARY_NAMES).split() or name.endswith("_t")
    return "_".join(filter(None, ("model", name))) if taken or not name[:1].isalpha() else name


class Scope:
    """Hands out identifiers, each different from the rest."""

    def __init__(self, *taken: str) -> None:
        self._taken = {*_KEYWORDS.split(), *taken}
        self._tries: dict[str, int] = {}

    def claim(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._tries[wanted] = self._tries.get(wanted, 1) + 1
            name = f"{wanted}_{self._tries[wanted]}"
        self._taken.add(name)
        return name


def string(text: str) -> str:
    """A literal of the text in UTF-8. Question marks are escaped too, as two can begin a trigraph."""
    plain = re.compile(r"[ !#-)+->@-\[\]-~]")
    return '"' + "".join(chr(b) if plain.match(chr(b)) else f"\\{b:03o}" for b in text.encode()) + '"'


def comment(text: str) -> str:
    """A comment that no text can end early."""
    shown = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    return "/* " + re.sub(r"\*(?=/)|/(?=\*)|\?(?=\?)", r"\g<0> ", shown) + " */"


def number(key: int) -> str:
    """The float with this key; 0 is a missing value."""
    text = text_of(key) if key else "NAN"
    if not text[-1].isdigit():
        return text.replace("inf", "INFINITY")
    return text + ("f" if "." in text or "e" in text else ".0f")


def function(returns: str, name: str, parameters: list[str], body: list[str]) -> Part:
    head = f"static inline {returns}{' ' * (returns[-1] != '*')}{name}("
    opening = [f"{head}{', '.join(parameters)}) {{"]
    if len(opening[0]) > 110:
        opening = [head, *wrapped(parameters), ") {"]
    return [*opening, *(INDENT + line for line in body), "}"]


def wrapped(items: list[str]) -> list[str]:
    """The items with commas between, on indented lines."""
    text = ", ".join(item.replace(" ", "\0") for item in items)  # so that lines break only between items
    lines = textwrap.wrap(text, 100, break_long_words=False, break_on_hyphens=False)
    return [INDENT + line.replace("\0", " ") for line in lines]
