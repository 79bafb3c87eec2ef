"""Cuts recordings into windows, and writes their features as a table in clean form."""

import csv
import tempfile
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from id3.model import nodes
from id3.tree import Tree
from id3host.console.progress import progress_bar
from id3host.files import Column, Data, FileError, Format, Roles, locate
from id3host.files.cells import MISSING
from id3host.files.source import MAX_ROWS
from id3host.recordings.reading import Recordings, Stretch, read_recordings
from id3host.recordings.recipe import MOST_AXES, Recipe, design

MOST_BYTES = 8192
# Many small trees hold up best on recordings unlike those trained on: each leans on other features.
_TREES = 64
_NODES_A_CLASS = 6
_WINDOWS_A_NODE = 100
_RECIPE_LENGTH_BYTES = 2
_HEALTHY = "normal"


@dataclass(frozen=True)
class Cut:
    """How the user wants recordings cut, in samples. Without a `window`, the data is a table."""

    window: int | None = None
    hop: int | None = None


@dataclass(kw_only=True)
class Windows(Data):
    """A row for each window. Its line is the number of its first sample in its file."""

    recordings: Recordings
    recipe: Recipe
    places: list[tuple[Stretch, int]] = field(default_factory=list)
    """Each window's stretch, and how many of the file's samples come before it."""

    @property
    def groups(self) -> list[int]:
        """Folds hold out whole recordings."""
        return [stretch.recording for stretch, _ in self.places]

    @property
    def classes(self) -> Counter[str]:
        return Counter(stretch.label for stretch, _ in self.places if stretch.label)

    def summary(self) -> str:
        found, recipe = self.recordings, self.recipe
        count = len({(stretch.path, stretch.recording) for stretch, _ in self.places})
        text = f"{count} recording{'s' * (count != 1)} of {', '.join(found.axes)}"
        text += f" ({found.period})" if found.period else ""
        text += f"; {self.row_count:,} windows of {recipe.size} samples, one every {recipe.hop}"
        listed = ", ".join(f"{label} {windows:,}" for label, windows in self.classes.items())
        return f"{text}\n  {listed}" if listed else text

    def settled(self, options: Mapping[str, Any]) -> Mapping[str, Any]:
        """The features' names may take half of the budget. The learner does not know of their recipe."""
        budget = options.get("max_bytes", MOST_BYTES)
        recipe = self.recipe.within(budget // 2)
        settled = {**options, "max_bytes": max(1, budget - len(recipe.to_bytes()) - _RECIPE_LENGTH_BYTES)}
        if spare := self.recipe.names()[len(recipe.features) :]:
            settled["ignore"] = spare
        if self.label and options.get("algorithm", "auto") == "auto":
            nodes = max(_NODES_A_CLASS * len(self.classes), self.row_count // _WINDOWS_A_NODE) - 1
            return {"trees": _TREES, "max_nodes": nodes} | settled | {"algorithm": "forest"}
        return settled

    def finish(self, tree: Tree) -> Tree:
        """Return a model of this table with its recipe, and with only the features that it uses."""
        reads_all = tree.answer and not tree.answer.summed
        used = range(len(tree.columns)) if reads_all else nodes.tested(tree) or [0]
        tree = nodes.narrow(tree, used)
        tree.recipe = self.recipe.narrowed(used).to_bytes()
        return tree


@contextmanager
def open_training_windows(
    name: str | Path, cut: Cut, roles: Roles, form: Format, folds_by: str | None, for_anomalies: bool
) -> Iterator[Windows]:
    """`for_anomalies`, recordings of one class or of none are the healthy ones."""
    size = cut.window or 0
    column = None if folds_by in ("auto", "random", "order") else folds_by
    found = read_recordings(
        locate(name),
        roles,
        form,
        labelled=not roles.no_label,
        held_out_by=column,
        usual=_HEALTHY if for_anomalies else None,
    )
    if len(found.axes) > MOST_AXES:
        cause = f"there are {len(found.axes)} axes, and the limit is {MOST_AXES}; --ignore some"
        raise FileError(found.origin, cause)
    _check_lengths(found, size, every_class=True)
    labels = {stretch.label for stretch in found.stretches}
    labelled = len(labels) > 1
    if not (labelled or for_anomalies or roles.no_label):
        cause = f"every recording is of {labels.pop()}; record another class, such as still"
        raise FileError(found.origin, cause)
    readings = [stretch.readings for stretch in found.stretches]
    recipe = design(found.axes, size, cut.hop or size // 2, readings, found.period)
    with _table(found, recipe, labelled, True) as data:
        yield data


@contextmanager
def open_matching_windows(
    name: str | Path, tree: Tree, form: Format, labelled: bool, label: str | None
) -> Iterator[Windows]:
    """Cut recordings as the model's own were."""
    recipe = Recipe.from_bytes(tree.recipe, len(tree.columns))
    classes, usual = list(map(str, tree.labels)), _HEALTHY if tree.algorithm == "anomaly" else None
    found = read_recordings(
        locate(name), Roles(label), form, axes=recipe.axes, classes=classes, labelled=labelled, usual=usual
    )
    if found.period and recipe.period and not found.period.matches(recipe.period):
        raise FileError(
            found.origin, f"the model was trained at {recipe.period}, but this is at {found.period}"
        )
    _check_lengths(found, recipe.size, every_class=False)
    found.label_name = tree.label_name
    with _table(found, recipe, labelled, False) as data:
        yield data


def _check_lengths(found: Recordings, size: int, every_class: bool) -> None:
    longest = {stretch.label: found.length(stretch) for stretch in sorted(found.stretches, key=found.length)}
    label, length = (min if every_class else max)(
        longest.items(), key=lambda each: each[1], default=(None, 0)
    )
    if length < size:
        cause = f"a window takes {size} samples, but the longest unbroken stretch"
        cause += f" of {label}" * bool(label and every_class) + f" has {length}"
        raise FileError(found.origin, cause + "; record for longer" + ", or lower --window" * every_class)
    if short := sum(found.length(stretch) < size for stretch in found.stretches):
        found.notes.append(f"stretches shorter than a window are left out: {short}")


@contextmanager
def _table(found: Recordings, recipe: Recipe, labelled: bool, training: bool) -> Iterator[Windows]:
    total = sum(max(0, (found.length(each) - recipe.size) // recipe.hop + 1) for each in found.stretches)
    if total > MAX_ROWS:
        raise FileError(found.origin, f"there are {total:,} windows, and the limit is {MAX_ROWS:,}")
    columns = [Column(name, place, True) for place, name in enumerate(recipe.names())]
    has_label = labelled or not training
    columns += [Column(found.label_name, len(columns), False)] * has_label
    with tempfile.TemporaryDirectory(prefix="id3-") as folder:
        path, label = Path(folder, "data.csv"), found.label_name if labelled else None
        data = Windows(found.origin, path, columns, label, found.notes, recordings=found, recipe=recipe)
        with (
            path.open("w", encoding="utf-8", newline="") as file,
            progress_bar("Measuring", "window") as show,
        ):
            writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
            writer.writerow([column.name for column in columns])
            for stretch in found.stretches:
                for number, row in enumerate(recipe.rows(stretch.readings)):
                    writer.writerow([*row, *[stretch.label or MISSING] * has_label])
                    data.places.append((stretch, stretch.first + number * recipe.hop))
                    show(len(data.places), total)
        data.lines = array("I", [start + 1 for _, start in data.places])
        yield data
