"""Weka's ARFF files, which declare each column's name and type."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import arff

from id3host.files.source import FileError, Record, Source
from id3host.files.text import TextFile

_ATTRIBUTE = r"""(?i)^(\s*@attribute +(?:"[^"]*"|'[^']*'|\S+) +)"""
# The parser knows no dates, and cuts the decimals off an `integer`, which to Weka is any number.
_DATE = re.compile(_ATTRIBUTE + r"date\b.*")
_INTEGER = re.compile(_ATTRIBUTE + r"(integer|real|numeric)\b.*")


def open_arff(path: Path, encoding: str | None) -> Source:
    file = TextFile.open(path, encoding)
    line = 0

    def lines() -> Iterator[str]:
        nonlocal line
        for line, text in enumerate(file.lines(), 1):  # noqa: B007 (read by the functions below)
            if text.lstrip().startswith("@"):
                text = _INTEGER.sub(r"\1numeric", _DATE.sub(r"\1string", text.expandtabs(1)))
            yield text

    @contextmanager
    def located() -> Iterator[None]:
        try:
            yield
        except arff.ArffException as error:
            error.line = line
            raise FileError(path, f"this is not valid ARFF ({str(error).rstrip('.')})", line) from None
        except ValueError:
            raise FileError(path, "this is not valid ARFF", line) from None

    def records() -> Iterator[Record]:
        with located():
            for row in arff.load(lines(), return_type=arff.DENSE_GEN)["data"]:
                yield line, [_text(value) for value in row]

    with located():
        attributes = arff.load(lines(), return_type=arff.DENSE_GEN)["attributes"]
    declared = {name: kind == "NUMERIC" for name, kind in attributes}
    return Source(path, records, file.most_lines, file.notes, declared=declared)


def _text(value: str | float | None) -> str:
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "?" if value is None else value
