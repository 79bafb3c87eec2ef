"""Reads a file to learn from, to test on or to predict for, and chooses its columns by name or position."""

import io
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from id3host.files.cells import is_number, name_key, unit_key
from id3host.files.clean import Cleaning, Data, clean_form, clean_parts
from id3host.files.columns import Column
from id3host.files.layout import Layout, find_layout
from id3host.files.opening import open_feed, open_source, open_stream
from id3host.files.sift import Sifter
from id3host.files.source import STANDARD_INPUT, FileError, Format, Source

_NAMES_SHOWN = 12


@dataclass(frozen=True)
class Roles:
    """What the user says of the columns, each given by name or by position from 1."""

    label: str | None = None
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    regression: bool | None = None
    """Whether the label is a number to predict."""
    no_label: bool | None = None


@dataclass(frozen=True)
class Wanted:
    """The columns that a model takes. The `unused` features are not read, and a file need not have them."""

    features: Sequence[Column]
    label: Column
    unused: Container[str] = ()
    healthy: bool = False
    """Whether rows with no label are taken to be healthy, as for an anomaly model."""


PLAIN_ROLES = Roles()
PLAIN_FORMAT = Format()


@contextmanager
def open_training(
    name: str | Path, roles: Roles = PLAIN_ROLES, form: Format = PLAIN_FORMAT
) -> Iterator[Data]:
    """Clean a file to learn from. The clean form lasts as long as the `with` block."""
    with open_source(name, form) as source:
        layout = find_layout(source, form.header)
        if len(layout.columns) < 2 and not roles.no_label:
            cause = (
                "there is only one column; separate the features and the label by commas, semicolons or tabs"
            )
            raise FileError(source.path, cause)
        ignored = _choose_all(layout, roles.ignore)
        others = [name for name in layout.columns if name not in ignored] or list(layout.columns)
        label = _choose(layout, roles.label) if roles.label else layout.label or others[-1]
        if label in ignored:
            raise FileError(source.path, f"column {label} cannot be both the label and ignored")

        kinds = layout.kinds | dict.fromkeys(_choose_all(layout, roles.categorical), False)
        kinds |= dict.fromkeys(_choose_all(layout, roles.numeric), True)
        if not roles.no_label:
            others = [*(name for name in others if name != label), label]
            kinds[label] = roles.regression or (False if kinds.get(label) is False else None)
        columns = [
            Column(name, layout.columns[name], kinds.get(name), unit=layout.units.get(name, ""))
            for name in others
        ]
        if source.levels:
            columns = [replace(each, categories=source.levels[each.name], coded=True) for each in columns]
        layout.numeric -= {column.place for column in columns if column.numeric is False}
        with clean_form(Cleaning(Sifter(layout), columns, None if roles.no_label else label, form)) as data:
            if data.one_class and data.row_count > 1 and not roles.label:
                cause = (
                    f"the last column, {label}, has only one value; name the column to predict with --label"
                )
                raise FileError(source.path, cause)
            yield data


@contextmanager
def open_matching(
    name: str | Path,
    wanted: Wanted,
    form: Format = PLAIN_FORMAT,
    *,
    labelled: bool = True,
    label_from: str | None = None,
) -> Iterator[Data]:
    """Clean a file to test or predict on, so that it has the wanted columns in their order.

    Unless `labelled`, every row is kept and its label is missing. `label_from` is the label's name or
    position here, if that differs.
    """
    with open_source(name, form) as source:
        layout, columns = _match(source, wanted, form, labelled, label_from)
        sifter = Sifter(layout, every_row=not labelled)
        label = None if columns[-1].place is None else wanted.label.name
        with clean_form(Cleaning(sifter, columns, label, form)) as data:
            yield data


def feed_matching(name: str | Path, wanted: Wanted, form: Format = PLAIN_FORMAT) -> Iterator[Data]:
    """Like `open_matching` without labels, for a pipe or a port: yield the rows as they come."""

    def settle(source: Source) -> tuple[Layout, list[Column]]:
        layout, columns = _match(source, wanted, form, False, None)
        return _with_rows(layout), columns

    with open_stream(name) as (stream, path):
        layout, columns = open_feed(stream, path, form, settle)
        yield from clean_parts(Cleaning(Sifter(layout, every_row=True, live=True), columns, None, form))


def read_rows(name: str | Path, form: Format = PLAIN_FORMAT) -> tuple[list[str], list[list[str]], list[str]]:
    """Return the names of all a file's columns, its clean rows, and notes on how it was read."""
    with open_source(name, form) as source:
        layout = find_layout(source, form.header)
        return list(layout.columns), list(_all_columns(Sifter(layout), form)), source.notes


def feed_rows(
    stream: io.BufferedIOBase, form: Format = PLAIN_FORMAT, path: Path = STANDARD_INPUT
) -> tuple[list[str], Iterator[list[str]], list[str]]:
    """Like `read_rows`, for a live stream. It waits for the first rows; the notes go on growing."""
    layout = open_feed(stream, path, form, lambda source: _with_rows(find_layout(source, form.header), 3))
    return list(layout.columns), _all_columns(Sifter(layout, live=True), form), layout.source.notes


def _all_columns(sifter: Sifter, form: Format) -> Iterator[list[str]]:
    kinds = sifter.layout.kinds
    columns = [Column(name, place, kinds.get(name)) for name, place in sifter.layout.columns.items()]
    cleaning = Cleaning(sifter, columns, None, form)
    for block in cleaning.blocks:
        yield from map(list, zip(*cleaning.clean(block)[1], strict=True))


def _with_rows(layout: Layout, least: int = 1) -> Layout:
    """Refuse what a feed has sent so far, if that is only a header or a banner."""
    head = replace(layout.source, rest=iter(()), notes=[])
    sifter = Sifter(replace(layout, source=head), every_row=least == 1, live=True)
    if sum(len(block.lines) for block in sifter) - len(sifter.unreadable) < least:
        raise FileError(
            head.path, "there is a header but no rows" if least == 1 else "there are too few rows"
        )
    return layout


def _match(
    source: Source, wanted: Wanted, form: Format, labelled: bool, label_from: str | None
) -> tuple[Layout, list[Column]]:
    features, label = wanted.features, wanted.label
    names = [column.name for column in (*features, label)]
    values = [value for column in (*features, label) for value in column.categories]
    layout = find_layout(source, form.header, names, values)
    label_place = layout.columns[_choose(layout, label_from)] if label_from else _place(layout, label.name)
    if layout.named:
        places = [_place(layout, column.name) for column in features]
    else:
        places, label_place = _by_position(layout, features, label_place)
    absent = [column.name for column, place in zip(features, places, strict=True) if place is None]
    absent = [name for name in absent if name not in wanted.unused]
    if labelled and label_place is None:
        label_place = _last_with_labels(layout, places, label)
    if labelled and label_place is None:
        if wanted.healthy:
            source.notes.append("with no label column, every row is taken to be healthy")
        else:
            absent.append(label.name)
    if absent:
        raise FileError(source.path, f"there is no column {_some(absent)}; {_listing(layout)}")

    columns = [replace(column, place=place) for column, place in zip(features, places, strict=True)]
    units = {layout.columns[name]: unit for name, unit in layout.units.items()}
    for column in columns:
        if column.place is None:
            continue
        # The model knows better than a few rows what belongs where.
        (layout.numeric.add if column.numeric else layout.numeric.discard)(column.place)
        layout.words[column.place].update(2 * list(column.categories))
        if column.name in wanted.unused:
            column.place = None
        elif column.unit and unit_key(unit := units.get(column.place, column.unit)) != unit_key(column.unit):
            cause = f"the numbers are in {unit}, but the model learned them in {column.unit}; convert them"
            raise FileError(source.path, cause, None, column.name)
    return layout, [*columns, replace(label, place=label_place if labelled else None)]


def _last_with_labels(layout: Layout, features: Sequence[int | None], label: Column) -> int | None:
    """Take the last column for a label that is named otherwise, if it holds mostly the model's labels."""
    name, place = list(layout.columns.items())[-1]
    known = set(map(name_key, label.categories))
    counts = layout.words[place]
    found = sum(count for word, count in counts.items() if name_key(word) in known)
    # Digits would match by chance in many a column.
    if place in features or 2 * found <= counts.total() or all(map(is_number, label.categories)):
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
