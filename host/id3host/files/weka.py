"""Weka's ARFF files, which declare each column's name and type."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import arff

from id3host.files.decoding import Text
from id3host.files.source import FileError, Record, Source

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = rf"(?i)^(\s*@attribute +(?:{_QUOTED}|\S+) +)"
# The parser knows no dates, and cuts the decimals off an `integer`, which to Weka is any number.
_DATE = re.compile(_ATTRIBUTE + r"date\b.*")
_INTEGER = re.compile(_ATTRIBUTE + r"(integer|real|numeric)\b.*")
# It needs a space before a list of levels.
_LEVELS = re.compile(rf"(?i)^(\s*@attribute +(?:{_QUOTED}|[^\s{{'\"]+))\{{")
# Nor does it know comments after a line, weights, or white space between values.
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
_WEIGHT = re.compile(r"(?<=\S)[\s,]*\{\s*([-+.\deE]+)\s*\}$")
_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")


def open_arff(text: Text) -> Source:
    line, weighted = 0, False

    def lines() -> Iterator[str]:
        nonlocal line
        in_data = False
        for piece in text:
            for each in piece.removesuffix("\n").split("\n"):
                line += 1
                each = (_BEFORE_COMMENT.findall(each)[0] if "%" in each else each).strip()
                if in_data:
                    yield as_row(each)
                else:
                    in_data = each.lower() == "@data"
                    each = _LEVELS.sub(r"\1 {", each.expandtabs(1))
                    yield _INTEGER.sub(r"\1numeric", _DATE.sub(r"\1string", each))

    def as_row(row: str) -> str:
        nonlocal weighted
        if row.endswith("}") and (weight := _WEIGHT.search(row)):
            row = row[: weight.start()]
            if float(weight[1]) != 1 and not weighted:
                weighted = True
                text.notes.append(f"the rows' weights, from line {line}, are not used")
        if row.startswith("{") or len(values := _VALUE.findall(row)) != len(attributes):
            return row.expandtabs(1)
        return ",".join(values)

    @contextmanager
    def located() -> Iterator[None]:
        try:
            yield
        except arff.ArffException as error:
            error.line = line
            raise FileError(text.path, f"this is not valid ARFF ({str(error).rstrip('.')})", line) from None
        except ValueError:
            raise FileError(text.path, "this is not valid ARFF", line) from None

    def records() -> Iterator[Record]:
        with located():
            for row in parsed["data"]:
                yield line, [_text(value) for value in row]

    with located():
        parsed = arff.load(lines(), return_type=arff.DENSE_GEN)
    attributes = parsed["attributes"]
    source = Source.of(text.path, records())
    source.notes, source.declared = text.notes, {name: kind == "NUMERIC" for name, kind in attributes}
    return source


def _text(value: str | float | None) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "?" if value is None else value
