"""Reads a folder of recordings, or one long log, into stretches of unbroken samples of one class."""

import math
import re
from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby
from pathlib import Path

from id3host.console.progress import progress_bar
from id3host.files import FileError, Format, Roles, read_rows
from id3host.files.cells import MISSING, name_key
from id3host.files.folder import class_of, file_order, is_table, without_number
from id3host.recordings.clock import Period, is_clock, runs_backwards, times_of_day, timing

_LABEL_NAME = re.compile(r"(label|class|activity|gesture|target|exercise)(s|es|id|name)?")
_TAG_NAME = re.compile(
    r"(user|subject|person|participant|session|recording|trial|take|run|rep|device|label|class|activity)"
    r"(id|name|code|no|num|number|)"
)
_PARTS = {"train", "training", "test", "testing", "validation", "val"}
_SHORTEST_RUN = 8  # of samples with one label, on average, for a column to pass as labels unasked
_NAMES_SHOWN = 3


@dataclass
class Stretch:
    """Samples with no gap or change of label among them."""

    path: Path
    label: str | None
    recording: int
    """Stretches with the same number are tested together."""
    first: int
    """How many of the file's samples come before it."""
    readings: "array[float]"
    """Sample by sample, a value for each axis."""


@dataclass
class Recordings:
    origin: Path
    axes: list[str]
    label_name: str = "label"
    period: Period | None = None
    stretches: list[Stretch] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def length(self, stretch: Stretch) -> int:
        return len(stretch.readings) // len(self.axes)


class Sheet:
    """One file's columns, sorted into numbers and text."""

    def __init__(self, path: Path, label: str | None, roles: Roles, form: Format) -> None:
        self.path, self.label = path, label
        names, rows, self.notes = read_rows(path, form)
        if not rows:
            raise FileError(path, "there is a header but no rows")
        self.count = len(rows)
        self.cells: dict[str, Sequence[str]] = dict(zip(names, zip(*rows, strict=True), strict=True))
        self.ignored = {self.find(name) for listed in roles.ignore for name in (listed, *listed.split(","))}
        self.trusted = {self.need(name) for listed in roles.numeric for name in listed.split(",")}
        self.numbers = {
            name: values
            for name, cells in self.cells.items()
            if name not in self.ignored and (values := _numbers(cells))
        }
        self.clocks = {
            name: values
            for place, (name, values) in enumerate(self.numbers.items())
            if name not in self.trusted and is_clock(name, values, leads=not place)
        }
        if self.clocks and len(self.clocks) == len(self.numbers) and not is_clock([*self.clocks][-1], ()):
            self.clocks.popitem()  # something was measured, though it only rose
        self.words = []
        for name, cells in self.cells.items():
            if name not in self.numbers and name not in self.ignored:
                if times := times_of_day(cells):
                    self.clocks[f"{name} (s)"] = times
                else:
                    self.words.append(name)
        for name, values in (self.numbers | self.clocks).items():
            if name not in self.trusted and runs_backwards(name, values):
                raise FileError(path, "time runs backwards; put the oldest sample first", None, name)
        # Columns that say who or what was recorded, each with the samples at which that changes.
        self.tags: dict[str, set[int]] = {}
        for name, cells in self.cells.items():
            if _TAG_NAME.fullmatch(name_key(name)) and name not in self.ignored | self.trusted:
                changes = {at for at in range(1, self.count) if cells[at] != cells[at - 1]}
                if len(changes) * _SHORTEST_RUN < self.count:
                    self.tags[name] = changes

    @property
    def named(self) -> bool:
        return _named(self.cells)

    def timing(self) -> tuple[Period | None, set[int]]:
        """The period, and the samples that follow a gap, by the clock that tells most."""
        timings = [timing(name, times) for name, times in self.clocks.items()]
        return max(timings, key=lambda each: (bool(each[0]), len(each[1])), default=(None, set()))

    def find(self, wanted: str) -> str | None:
        """A column by name, else by position from 1 or from -1."""
        names = list(self.cells)
        by_position = {str(n + 1): name for n, name in enumerate(names)} | {"first": names[0]}
        by_position |= {str(-n - 1): name for n, name in enumerate(names[::-1])} | {"last": names[-1]}
        alike = [name for name in names if name_key(name) == name_key(wanted)]
        return wanted if wanted in names else alike[0] if alike else by_position.get(wanted)

    def need(self, wanted: str) -> str:
        if name := self.find(wanted):
            return name
        raise FileError(self.path, f"there is no column {wanted}; the columns are {', '.join(self.cells)}")

    def axes(self, taken: Collection[str | None]) -> list[str]:
        others = {*taken, *self.clocks, *self.tags}
        return [name for name in self.numbers if name not in others]

    def is_steady(self, name: str) -> bool:
        return sum(1 for _ in groupby(self.cells[name])) * _SHORTEST_RUN <= self.count

    def check_rate(self, stretches: Iterable[Stretch], width: int) -> None:
        """Note a rate that changes from one stretch to another."""
        for name, times in list(self.clocks.items())[:1]:
            spans = (times[each.first : each.first + len(each.readings) // width] for each in stretches)
            periods = [period for span in spans if (period := timing(name, span)[0])]
            periods.sort(key=lambda period: period.length)
            if periods and not periods[0].matches(periods[-1]):
                self.notes.append(
                    f"the rate is unequal, which can give a class away: {periods[0]} to {periods[-1]}"
                )

    def check_axes(self, axes: list[str], taken: Collection[str | None]) -> None:
        if not axes:
            raise FileError(self.path, "no column holds readings, which are numbers")
        for name in self.words + [name for name in self.tags if name in self.numbers]:
            if name not in taken:
                self.notes.append(f"column {name} is left out: it does not hold readings")

    def readings(self, wanted: str) -> list[float]:
        name = self.need(wanted)
        if name not in self.numbers:
            raise FileError(self.path, "the column holds no readings, which are numbers", None, name)
        return self.numbers[name]

    def label_column(self, alone: bool) -> str | None:
        """One named so; else words that stay the same for long, or such codes ending a lone log's rows."""
        names = [name for name in reversed(self.cells) if name not in self.ignored]
        for name in names:
            if _LABEL_NAME.fullmatch(name_key(name)):
                return name
        for name in names:
            runs = [cell for cell, _ in groupby(self.cells[name])]
            coded = alone and name == names[0] and all(cell.lstrip("-").isdecimal() for cell in runs)
            if (
                ((name in self.words and name not in self.tags) or coded)
                and len(runs) > 1
                and len(runs) * _SHORTEST_RUN <= self.count
            ):
                return name
        return None


def read_recordings(
    path: Path,
    roles: Roles,
    form: Format,
    *,
    axes: Sequence[str] | None = None,
    classes: Collection[str] = (),
    labelled: bool = True,
    held_out_by: str | None = None,
    usual: str | None = None,
) -> Recordings:
    """`axes` and `classes` are those of a model to match. `held_out_by` is a column, as of people.

    `usual` is the class of a lone file that has no labels.
    """
    files = []
    listed = list_files(path, classes)
    with progress_bar(f"Reading {path.name}", unit="file") as show:
        for each, label in listed:
            files.append(Sheet(each, label or usual, roles, form))
            show(len(files), len(listed))
    if roles.ignore and not any(any(file.ignored) for file in files):
        files[0].need(roles.ignore[0])
    _keep_shared_clocks(files)

    found = Recordings(path, [])
    numbers: dict[object, int] = {}
    layouts, periods = {}, {}
    for file in files:
        label_name = file.need(roles.label) if roles.label else file.label_column(not path.is_dir())
        if axes and label_name in axes:
            label_name = None
        if labelled and label_name is None and file.label is None:
            raise FileError(file.path, "no column holds the labels; name it with --label, or give a folder")
        group_name = held_out_by and file.need(held_out_by)
        names = file.axes({label_name, group_name})
        found.axes = list(axes or found.axes or names)
        if axes:
            if len(names) > len(axes):
                names = [name for name in names if name in axes or not file.is_steady(name)]
            names = matching_columns(file.path, list(file.cells), names, axes)
        else:
            file.check_axes(names, {label_name, group_name})
        layouts[file.path] = names if not axes else found.axes
        if sorted(map(name_key, layouts[file.path])) != sorted(map(name_key, found.axes)):
            continue
        columns = [file.readings(name) for name in (names if axes else found.axes)]
        periods[file.path], gaps = file.timing()
        gaps = gaps.union(
            *(changes for name, changes in file.tags.items() if labelled and name != label_name)
        )
        labels = file.cells[label_name] if label_name else [file.label] * file.count
        groups = file.cells[group_name] if group_name else None
        before = len(found.stretches)
        _cut(found, file, columns, labels if labelled else [None] * file.count, groups, gaps, numbers)
        file.check_rate(found.stretches[before:], len(columns))
        if label_name:
            found.label_name = label_name
    _check_axes(path, layouts)
    found.period = _usual_period(path, {file: period for file, period in periods.items() if period})
    found.notes = _notes(path, files)
    if labelled and not axes:
        _drop_codes(found, files[0].trusted)
    return found


def _drop_codes(found: Recordings, trusted: Collection[str]) -> None:
    """A number that changes only between stretches names the class or the person: no sensor will give it."""
    width = len(found.axes)
    codes = [
        axis
        for axis, name in enumerate(found.axes)
        if name not in trusted
        and len({each.readings[axis] for each in found.stretches}) > 1
        and all(len(set(each.readings[axis::width])) == 1 for each in found.stretches)
    ]
    if len(codes) == width:  # with nothing else to go by, they must be what is meant
        return
    for axis in reversed(codes):
        for each in found.stretches:
            del each.readings[axis :: len(found.axes)]
        cause = "it never changes within a recording; to use it, name it in --numeric"
        found.notes.append(f"column {found.axes.pop(axis)} is left out: {cause}")


def list_files(path: Path, classes: Collection[str] = ()) -> list[tuple[Path, str | None]]:
    """Each recording with its class: its subfolder's name, or its own without the number."""

    def known(file: Path) -> str | None:
        names = (file.stem, without_number(file.stem), file.absolute().parent.name)
        return next(filter(classes.__contains__, names), None)

    if not path.is_dir():
        return [(path, known(path))]
    loose = sorted(filter(is_table, path.iterdir()), key=file_order)
    files: list[tuple[Path, str | None]] = [(file, known(file) or class_of(file, loose)) for file in loose]
    for folder in _subfolders(path):
        inside = sorted(filter(is_table, folder.iterdir()), key=file_order)
        nested = any(any(map(is_table, each.iterdir())) for each in _subfolders(folder))
        if nested or (inside and folder.name.lower() in _PARTS):
            raise FileError(
                path, f"{folder.name} is not one class's recordings; give a folder such as {folder}"
            )
        files += [(file, folder.name) for file in inside]
    if not files:
        raise FileError(path, "the folder holds no recordings, such as shake/1.csv or shake1.csv")
    return files


def _subfolders(path: Path) -> list[Path]:
    return sorted(each for each in path.iterdir() if each.is_dir() and not each.name.startswith((".", "__")))


def _named(names: Iterable[str]) -> bool:
    return not all(re.fullmatch(r"column\d+", name) for name in names)


def _numbers(cells: Sequence[str]) -> list[float] | None:
    """The values, with NaN for any that is not a number, if most are."""
    values = [number_in(cell) for cell in cells]
    known = sum(map(math.isfinite, values))
    return values if known and 2 * known > len(cells) - cells.count(MISSING) else None


def number_in(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan


def _keep_shared_clocks(files: list[Sheet]) -> None:
    """A reading can rise steadily through one recording, but a clock does so in most."""
    votes: Counter[str] = Counter()
    for file in files:
        votes.update({name: 1 if name in file.clocks else -1 for name in (*file.numbers, *file.clocks)})
    for file in files:
        columns = file.numbers | file.clocks
        file.clocks = {name: values for name, values in columns.items() if votes[name] > 0}


def matching_columns(path: Path, names: list[str], readings: list[str], axes: Sequence[str]) -> list[str]:
    """The columns for a model's axes: by name or, if either side has no names, `readings` in order."""
    by_key = {name_key(name): name for name in names}
    if _named(names) and _named(axes):
        if all(name_key(axis) in by_key for axis in axes):
            return [by_key[name_key(axis)] for axis in axes]
    elif len(readings) == len(axes):
        return readings
    raise FileError(
        path, f"the model needs readings of {', '.join(axes)}, but the columns are {', '.join(names)}"
    )


def _cut(
    found: Recordings,
    file: Sheet,
    columns: list[list[float]],
    labels: Sequence[str | None],
    groups: Sequence[str] | None,
    gaps: set[int],
    numbers: dict[object, int],
) -> None:
    """Add a file's stretches. Each run of one label is a recording, unless `groups` says otherwise."""
    samples = list(zip(*columns, strict=True))
    broken = {at for at, sample in enumerate(samples) if not math.isfinite(sum(sample))}
    start = 0
    for (label, group), run in groupby(zip(labels, groups or labels, strict=True)):
        end = start + sum(1 for _ in run)
        recording = numbers.setdefault(group if groups else (file.path, start), len(numbers))
        first = start
        for at in range(start, end + 1):
            if at == end or at in gaps or at in broken:
                if at > first and label != MISSING:
                    readings = array("d", chain.from_iterable(samples[first:at]))
                    found.stretches.append(Stretch(file.path, label, recording, first, readings))
                first = at + (at in broken)
        start = end
    if breaks := gaps | broken:
        file.notes.append(
            f"no window crosses a gap in the recording or a missing reading: {len(breaks)} here"
        )


def _notes(origin: Path, files: list[Sheet]) -> list[str]:
    """Each kind of note once, as the first file that has it words it."""
    kinds: dict[str, list[tuple[Path, str]]] = {}
    for file in files:
        for note in file.notes:
            kinds.setdefault(re.sub(r"\d+|s\b|:.*", "", note), []).append((file.path, note))
    notes = []
    for (path, note), *others in kinds.values():
        more = f" (and the like in {len(others)} more)" * bool(others)
        notes.append(f"{brief(path, origin)}: {note}{more}" if origin.is_dir() else note + more)
    return notes


def _check_axes(folder: Path, layouts: dict[Path, list[str]]) -> None:
    kinds: dict[frozenset[str], list[Path]] = {}
    for path, names in layouts.items():
        kinds.setdefault(frozenset(map(name_key, names)), []).append(path)
    if len(kinds) > 1:
        listed = [f"{', '.join(layouts[paths[0]])} in {_some(paths, folder)}" for paths in kinds.values()]
        raise FileError(folder, "the recordings have unequal axes: " + "; ".join(listed))


def _usual_period(folder: Path, periods: dict[Path, Period]) -> Period | None:
    if not periods:
        return None
    usual = sorted(periods.values(), key=lambda period: period.length)[len(periods) // 2]
    kinds: dict[Period, list[Path]] = {usual: []}
    for path, period in periods.items():
        kinds.setdefault(next(filter(period.matches, kinds), period), []).append(path)
    if len(kinds) > 1:
        listed = [f"{period} in {_some(paths, folder)}" for period, paths in kinds.items()]
        raise FileError(folder, "the recordings have unequal rates: " + "; ".join(listed))
    return usual


def _some(paths: list[Path], folder: Path) -> str:
    more = len(paths) - _NAMES_SHOWN
    return ", ".join(brief(path, folder) for path in paths[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0)


def brief(path: Path, origin: Path) -> str:
    return path.name if path == origin else path.relative_to(origin).as_posix()
