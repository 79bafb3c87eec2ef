"""Opens a file or shipped dataset, and chooses its columns by name or position."""

import shutil
import tempfile
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import click

from id3host import shipped
from id3host.files.cells import is_number
from id3host.files.clean import Column, Data, clean_form
from id3host.files.layout import Layout, find_layout, name_key
from id3host.files.source import FileError, Format, Source
from id3host.files.text import open_text

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_NAMES_SHOWN = 12
_ROWS_LOOKED_AT = 1000


@dataclass(frozen=True)
class Roles:
    """What the user says of the columns, each given by name or by position from 1."""

    label: str | None = None
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


PLAIN_ROLES = Roles()
PLAIN_FORMAT = Format()


@contextmanager
def open_training(
    name: str | Path, roles: Roles = PLAIN_ROLES, form: Format = PLAIN_FORMAT
) -> Iterator[Data]:
    """Clean a file to learn from. The clean form lasts as long as the `with` block."""
    with _open(name, form) as source:
        layout = find_layout(source, form.header)
        if len(layout.columns) < 2:
            cause = (
                "there is only one column; separate the features and the label by commas, semicolons or tabs"
            )
            raise FileError(source.path, cause)
        ignored = _choose_all(layout, roles.ignore)
        others = [name for name in layout.columns if name not in ignored] or list(layout.columns)
        label = _choose(layout, roles.label) if roles.label else others[-1]
        if label in ignored:
            raise FileError(source.path, f"column {label} cannot be both the label and ignored")

        numeric = dict(source.declared or {})
        numeric.update(dict.fromkeys(_choose_all(layout, roles.categorical), False))
        numeric.update(dict.fromkeys(_choose_all(layout, roles.numeric), True))
        features = [name for name in others if name != label]
        columns = [Column(name, layout.columns[name], numeric.get(name)) for name in (*features, label)]
        if source.levels:
            columns = [replace(each, categories=source.levels[each.name], coded=True) for each in columns]
        with clean_form(layout, columns, label, form) as data:
            if data.one_class and data.row_count > 1 and not roles.label:
                cause = (
                    f"the last column, {label}, has only one value; name the column to predict with --label"
                )
                raise FileError(source.path, cause)
            yield data


@contextmanager
def open_matching(
    name: str | Path,
    features: Sequence[Column],
    label: Column,
    form: Format = PLAIN_FORMAT,
    *,
    labelled: bool = True,
    label_from: str | None = None,
    unused: Container[str] = (),
) -> Iterator[Data]:
    """Clean a file to test or predict on, so that it has these columns in this order.

    The labels are all missing unless `labelled`; `label_from` is its name or position here, if that differs.
    The `unused` features are not read, and the file need not have them.
    """
    with _open(name, form) as source:
        names = [column.name for column in (*features, label)]
        values = [value for column in (*features, label) for value in column.categories]
        layout = find_layout(source, form.header, names, values)
        label_place = (
            layout.columns[_choose(layout, label_from)] if label_from else _place(layout, label.name)
        )
        if layout.named:
            places = [_place(layout, column.name) for column in features]
        else:
            places, label_place = _by_position(layout, features, label_place)
        absent = [column.name for column, place in zip(features, places, strict=True) if place is None]
        absent = [name for name in absent if name not in unused]
        if labelled and label_place is None:
            label_place = _last_with_labels(layout, places, label)
        if labelled and label_place is None:
            absent.append(label.name)
        if absent:
            raise FileError(source.path, f"there is no column {_some(absent)}; {_listing(layout)}")

        columns = [replace(column, place=place) for column, place in zip(features, places, strict=True)]
        columns = [replace(column, place=None) if column.name in unused else column for column in columns]
        columns.append(replace(label, place=label_place if labelled else None))
        with clean_form(layout, columns, label.name if labelled else None, form) as data:
            yield data


def _last_with_labels(layout: Layout, features: Sequence[int | None], label: Column) -> int | None:
    """Take the last column for a label that is named otherwise, if it holds mostly the model's labels."""
    name, place = list(layout.columns.items())[-1]
    known = set(map(name_key, label.categories))
    found = [name_key(cells[place]) in known for _, cells in islice(layout.rows(), _ROWS_LOOKED_AT)]
    # Digits would match by chance in many a column.
    if place in features or 2 * sum(found) <= len(found) or all(map(is_number, label.categories)):
        return None
    layout.source.notes.append(f"column {name} is read as the label")
    return place


def _by_position(
    layout: Layout, features: Sequence[Column], label_place: int | None
) -> tuple[list[int | None], int | None]:
    """Match a file without a header: its columns are the features in order, with or without the label."""
    places: list[int | None] = list(layout.columns.values())
    if len(places) == len(features):
        return places, None
    if all(column.name in layout.columns for column in features):
        return [layout.columns[column.name] for column in features], label_place  # trained on such a file
    if len(places) != len(features) + 1:
        cause = f"with no header it needs the model's {len(features)} columns in order, but has {len(places)}"
        raise FileError(layout.source.path, cause)
    label_place = places[-1] if label_place is None else label_place
    return [place for place in places if place != label_place], label_place


def locate(name: str | Path) -> Path:
    """Return the path that DATA means: a file or folder, a shipped dataset, or `-` for standard input."""
    path, known = Path(name), shipped.datasets()
    if str(name) in known and not path.is_file() and not any(path.glob("*.txt")):
        return known[str(name)]
    if str(name) != "-" and not path.exists():
        raise FileError(path, f"there is no such file, and the shipped datasets are {', '.join(known)}")
    return path


@contextmanager
def _open(name: str | Path, form: Format) -> Iterator[Source]:
    path = locate(name)
    # The parsers are imported here so that a run pays only for the one it needs.
    if path.is_dir():
        from id3host.files.folder import open_folder

        yield open_folder(path, form.levels)
    elif str(path) == "-" or not path.is_file():
        with tempfile.TemporaryDirectory(prefix="id3-") as folder:  # a pipe can be read only once
            copy = Path(folder, "input")
            with copy.open("wb") as target, click.open_file(path, "rb") as pipe:
                shutil.copyfileobj(pipe, target)
            yield replace(open_text(copy, form.encoding), path=path)
    elif path.suffix.lower() in _WORKBOOKS:
        from id3host.files.workbook import open_workbook

        yield open_workbook(path, form.sheet)
    elif path.suffix.lower() == ".arff":
        from id3host.files.weka import open_arff

        yield open_arff(path, form.encoding)
    else:
        yield open_text(path, form.encoding)


def _named(layout: Layout, wanted: str) -> str | None:
    if wanted in layout.columns:
        return wanted
    alike = [name for name in layout.columns if name_key(name) == name_key(wanted)]
    if len(alike) > 1:
        raise FileError(layout.source.path, f"{wanted} could be column {' or '.join(alike)}")
    return alike[0] if alike else None


def _place(layout: Layout, wanted: str) -> int | None:
    name = _named(layout, wanted)
    return None if name is None else layout.columns[name]


def _choose(layout: Layout, wanted: str) -> str:
    """Find a column by name, else by position: 1 or `first`, -1 or `last`."""
    if name := _named(layout, wanted):
        return name
    position = {"first": str(-len(layout.columns)), "last": "-1"}.get(wanted, wanted)
    by_position = {str(place + 1): name for name, place in layout.columns.items()}
    by_position |= {str(-back): name for back, name in enumerate(reversed(layout.columns), 1)}
    if position in by_position:
        return by_position[position]
    raise FileError(layout.source.path, f"there is no column {wanted}; {_listing(layout)}, counted from 1")


def _choose_all(layout: Layout, wanted: Iterable[str]) -> list[str]:
    """Each item is a column, several separated by commas, or `all`."""
    names = []
    for item in wanted:
        if _named(layout, item):
            names.append(_choose(layout, item))
        elif item == "all":
            names.extend(layout.columns)
        else:
            names.extend(_choose(layout, part.strip()) for part in item.split(","))
    return names


def _some(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _listing(layout: Layout) -> str:
    return f"the columns are {_some(list(layout.columns))}"
