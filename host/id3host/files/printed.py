"""What programs and serial monitors print around the values: times, tags, brackets and names."""

import ast
import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from id3host.files.cells import is_number

_TIME = r"(?:\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d:\d\d(?:[.,:]\d+)?"
_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_MONITOR = re.compile(
    rf"(?m)^(?:{_TIME} *-?> ?|\[ *(?:{_TIME}|\d+(?:\.\d+)?) *\] +(?=\S)|[EWIDV] \(\d+\) [^\s:]+: )"
)
_TAG = re.compile(r"[^\W\d][\w ]*?(?:(?<!\d):|: +|[=>] *|(?<=\w) *(?=[(\[]))(?=[-+.\d(\[{][^:=]*$|\{)")
_BRACKETS = re.compile(r"(?m)^ *[(\[<]([^\n()\[\]<>]*)[)\]>],? *$")
_BYTES = re.compile(r"(?m)^b'(.*?)(?:\\r)?(?:\\n)?'$")  # print(port.readline())
_LINE_END = re.compile(r"(?m);[ \t]*$")

_NAME = r"[^\W\d][\w ()/%°.\[\]-]*?"
_NAMED = re.compile(rf"\s*({_NAME})\s*[:=]\s*(.*?)\s*")
_BETWEEN = re.compile(r"[,;|\t](?<!\d,(?=\d))|(?<=\d),(?=\d+\.)")  # not a decimal comma
_BEFORE_NAME = re.compile(r"(?<![:=\s])\s+(?=[^\W\d][\w.()/]*\s*[:=])")


@dataclass
class Unwrapper:
    """Takes off each line of a text what most lines of its file are wrapped in."""

    steps: list[tuple[re.Pattern[str], str]] = field(default_factory=list)

    @property
    def strips_brackets(self) -> bool:
        return any(pattern is _BRACKETS for pattern, _ in self.steps)

    def __call__(self, text: str) -> str:
        if "\x1b" in text:
            text = _COLOURS.sub("", text)
        for pattern, kept in self.steps:
            text = pattern.sub(kept, text)
        return text


def unwrapper(lines: Sequence[str], notes: list[str]) -> Unwrapper:
    unwrap = Unwrapper()

    def strip_if_usual(pattern: re.Pattern[str], kept: str = "", note: str = "") -> None:
        found = [match for line in lines if (match := pattern.search(unwrap(line)))]
        if _most(len(found), lines):
            unwrap.steps.append((pattern, kept))
            if note:
                notes.append(note.format(found[-1][0].strip()))

    strip_if_usual(_MONITOR, note="what a monitor put before each line, such as '{}', is skipped")
    strip_if_usual(_BYTES, r"\1")
    tags = Counter(match[0] for line in lines if (match := _TAG.match(unwrap(line))))
    for tag, _ in tags.most_common(1):
        strip_if_usual(re.compile("(?m)^" + re.escape(tag)), note="the '{}' before each line is skipped")
    strip_if_usual(_BRACKETS, r"\1")
    if _most(sum(line.count(";") == 1 for line in map(unwrap, lines)), lines) and "," in lines[-1]:
        strip_if_usual(_LINE_END)
    return unwrap


def _most(count: int, lines: Sequence[str]) -> bool:
    return 2 * count > len(lines)


def named_values(lines: Sequence[str]) -> tuple[list[str], Callable[[str], list[str]]] | None:
    """If most lines name their values, as `x:1,y:2` and JSON do, return the names and what cuts a line."""
    found = [values for line in lines if (values := _values(line))]
    if not _most(len(found), lines):
        return None
    counts = Counter(name for values in found for name in values)
    # A banner has names too, but they are rare. The fullest line gives the order.
    usual = {name for name, count in counts.items() if 5 * count > len(found) and count >= min(2, len(found))}
    fullest = max(reversed(found), key=lambda values: len(usual.intersection(values)))
    known = usual.union(*(values for values in found if usual.issubset(values) and len(values) > 1))
    names = [name for name in counts if name in known and name not in fullest and counts[name] > 1]
    names += [name for name in fullest if name in usual]
    is_object = sum(line.lstrip().startswith("{") for line in lines) >= len(found)
    has_numbers = any(
        is_number(fullest[name]) and not name.startswith("column") for name in usual & set(fullest)
    )
    if not is_object and not has_numbers:
        return None

    def cut(line: str) -> list[str]:
        values = _values(line)
        if 2 * len(values.keys() & names) < max(len(values), len(usual), 1):
            return [line]
        return [values.get(name, "") for name in names]

    return names, cut


def _values(line: str) -> dict[str, str]:
    """Return a line's values by name, or nothing if most of them have none."""
    if line.lstrip().startswith("{"):
        return _object(line.strip().removesuffix(","))
    if ":" not in line and "=" not in line:
        return {}
    cells = [cell for part in _BETWEEN.split(line) for cell in _cut_before_names(part) if cell.strip()]
    matches = list(map(_NAMED.fullmatch, cells))
    if 2 * sum(map(bool, matches)) <= len(cells):
        return {}
    return dict(
        (match[1], match[2]) if match else (f"column{place}", cell.strip())
        for place, (cell, match) in enumerate(zip(cells, matches, strict=True), 1)
    )


def _cut_before_names(part: str) -> list[str]:
    """`x=1 y=2` is two cells, and `Air temp: 20` one."""
    cells = _BEFORE_NAME.split(part.strip())
    return cells if len(cells) > 2 or re.search("[:=]", cells[0]) else [part]


def _object(line: str) -> dict[str, str]:
    """Read an object of JSON, or a dict as Python prints it."""
    try:
        found = ast.literal_eval(line) if line.startswith("{'") else json.loads(line, parse_float=str)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return {}
    values: dict[str, str] = {}
    waiting = list(found.items())[::-1] if isinstance(found, dict) else []
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, dict | list | tuple):
            parts = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += [(f"{name}.{key}", part) for key, part in parts][::-1]
        else:
            values[str(name)] = "" if value is None else str(value)
    return values
