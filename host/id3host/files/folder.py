"""Folders: one file for each class, or one for each column with an integer code a line."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from id3host.files.cells import name_key
from id3host.files.decoding import Text
from id3host.files.layout import find_layout
from id3host.files.sift import Sifter
from id3host.files.source import FileError, Format, Record, Source

_MOST_LEVELS = 254
_LABEL_NAMES = ("output", "outputs", "label", "labels", "class")
_TABLES = (".csv", ".tsv", ".txt", ".tab", ".dat", ".data", ".log", ".jsonl", ".xlsx", ".xls", ".ods")
_NOT_DATA = ("readme", "license", "licence", "notes")

Opener = Callable[[Path, Format], AbstractContextManager[Source]]


def open_folder(path: Path, form: Format, open_file: Opener) -> Source:
    files = sorted(filter(is_table, path.iterdir()), key=file_order)
    columns = {file.stem: file for file in files if file.suffix.lower() == ".txt"}
    if columns and (form.levels or all(map(_starts_with_a_code, columns.values()))):
        return _column_files(path, columns, form.levels)
    classes = [(file, class_of(file, files)) for file in files]
    if not classes:
        folders = sorted(each for each in path.iterdir() if each.is_dir() and not each.name.startswith("."))
        classes = [
            (file, each.name)
            for each in folders
            for file in sorted(filter(is_table, each.iterdir()), key=file_order)
        ]
    if not classes:
        raise FileError(path, "this is a folder, and holds no file for each class or for each column")
    return _class_files(path, classes, form, open_file)


def is_table(file: Path) -> bool:
    is_hidden = file.name.startswith((".", "~$"))
    return file.suffix.lower() in _TABLES and not is_hidden and file.stem.lower() not in _NOT_DATA


def file_order(file: Path) -> tuple[bool, str]:
    """The output last, and attribute2 before attribute10."""
    name = file.stem.lower()
    return name in _LABEL_NAMES, re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)


def class_of(file: Path, files: Sequence[Path]) -> str:
    """`walk_1` and `walk_2` are of one class, unless their numbers are all that tells the files apart."""
    names = {each: without_number(each.stem) for each in files}
    numbered = len(files) > len(set(names.values())) or all(each.stem != names[each] for each in files)
    return names[file] if numbered and len(set(names.values())) > 1 else file.stem


def without_number(stem: str) -> str:
    """The stem without the number or date at its end, or the id that Edge Impulse adds."""
    stem = re.sub(r"(?<=.)\.\d(?=\d*[a-z])[0-9a-z]{7}(\..*)?$", "", stem)
    return re.sub(r"(?<=[^ _.-])[ _.-]*(\d{4}-\d\d-\d\d.*|\(\d+\)|(?<!\d)\d+)$", "", stem)


def _class_files(path: Path, classes: list[tuple[Path, str]], form: Format, open_file: Opener) -> Source:
    names: list[str] = []
    notes = [
        "each row's label is the name of its file" + (" or folder" if classes[0][0].parent != path else ""),
        "each row is learned alone; if these are recordings of movements, add --window N",
    ]

    files: list[tuple[int, Path]] = []

    def records() -> Iterator[Record]:
        rows = 0
        for file, label in classes:
            files.append((rows, file))
            with open_file(file, form) as source:
                layout = find_layout(source, form.header, names)
                names[:] = names or layout.columns
                places = {name_key(name): place for name, place in layout.columns.items()}
                if set(places) != set(map(name_key, names)):
                    own, usual = ", ".join(layout.columns), ", ".join(names)
                    raise FileError(file, f"its columns are {own}, but {classes[0][0].name} has {usual}")
                order = [places[name_key(name)] for name in names]
                for block in Sifter(layout):
                    rows += len(block.lines)
                    for line, cells in block.records():
                        yield line, [*map(cells.__getitem__, order), label]
                notes.extend(f"{file.name}: {note}" for note in source.notes)

    source = Source.of(path, records())
    label = next(name for name in ("label", "class", "file", f"{names[-1]}_label") if name not in names)
    source.files, source.notes, source.declared = files, notes, {**dict.fromkeys(names), label: False}
    return source


def _lines(file: Path) -> list[str]:
    with file.open("rb") as stream:
        return [line.strip() for line in "".join(Text(stream, file, None)).rstrip().split("\n")]


def _starts_with_a_code(file: Path) -> bool:
    with file.open("rb") as stream:
        return next(iter(Text(stream, file, None)), "").strip().partition("\n")[0].strip().isdigit()


def _codes(file: Path, limit: int) -> list[str]:
    codes: list[str] = []
    for line, code in enumerate(_lines(file), 1):
        if code.isdecimal() and len(code) < 9 and int(code) < limit:
            codes.append(str(int(code)))
        elif code:
            raise FileError(file, f"each line must hold one whole number from 0 to {limit - 1}", line)
        elif codes:  # skipping it would shift this column against the others
            raise FileError(file, "an empty line among the values", line)
    if not codes:
        raise FileError(file, "the file is empty")
    return codes


def _column_files(path: Path, files: dict[str, Path], given_levels: Sequence[str]) -> Source:
    names = {name_key(name): name for name in files}
    levels: dict[str, list[str]] = {}
    for given in given_levels:
        name, equals, listed = given.partition("=")
        if not equals or name_key(name) not in names:
            raise FileError(
                path, f"--levels {given} is not COLUMN=A,B,...; the columns are {', '.join(files)}"
            )
        levels[names[name_key(name)]] = [level.strip() for level in listed.split(",")]

    columns = {name: _codes(file, len(levels.get(name, ())) or _MOST_LEVELS) for name, file in files.items()}
    rows = max(map(len, columns.values()))
    for name, codes in columns.items():
        if len(codes) != rows:
            raise FileError(files[name], f"there are {len(codes)} values, but other columns have {rows}")
        levels.setdefault(name, [str(code) for code in range(max(map(int, codes)) + 1)])
    source = Source.of(path, enumerate(map(list, zip(*columns.values(), strict=True)), 1))
    source.declared, source.levels = dict.fromkeys(files, False), levels
    return source
