"""A folder of column files: one text file a column, with one integer code a line."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from id3.data.column_files import _codes
from id3host.files.layout import name_key
from id3host.files.source import FileError, Record, Source

_MOST_LEVELS = 254
_LABEL_NAMES = ("output", "outputs", "label", "labels", "class")


def open_folder(path: Path, given_levels: Sequence[str]) -> Source:
    files = {file.stem: file for file in sorted(path.iterdir(), key=_order) if file.suffix.lower() == ".txt"}
    if not files:
        raise FileError(path, "this is a folder, and holds no column files such as outputs.txt")
    names = {name_key(name): name for name in files}
    levels: dict[str, list[str]] = {}
    for given in given_levels:
        name, equals, listed = given.partition("=")
        if not equals or name_key(name) not in names:
            raise FileError(
                path, f"--levels {given} is not COLUMN=A,B,...; the columns are {', '.join(files)}"
            )
        levels[names[name_key(name)]] = [level.strip() for level in listed.split(",")]

    columns = {
        name: _codes(str(file), len(levels.get(name, ())) or _MOST_LEVELS) for name, file in files.items()
    }
    rows = max(map(len, columns.values()))
    for name, codes in columns.items():
        if len(codes) != rows:
            raise FileError(files[name], f"there are {len(codes)} values, but other columns have {rows}")
        levels.setdefault(name, [str(code) for code in range(max(codes) + 1)])

    def records() -> Iterator[Record]:
        for line, row in enumerate(zip(*columns.values(), strict=True), 1):
            yield line, list(map(str, row))

    return Source(path, records, rows, declared=dict.fromkeys(files, False), levels=levels)


def _order(file: Path) -> tuple[bool, str]:
    """The output last, and attribute2 before attribute10."""
    name = file.stem.lower()
    return name in _LABEL_NAMES, re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)
