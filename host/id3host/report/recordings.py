"""The report's pictures of recordings: signals by class, and labels over time. recordings.html draws them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from id3host.pictures.colours import colour
from id3host.recordings.reading import Stretch, brief
from id3host.recordings.windows import Windows

WIDTH, HEIGHT = 600, 120

_WINDOWS_SHOWN = 4
_MOST_CLASSES = 24
_MOST_FILES = 100


class Trace(NamedTuple):
    axis: str
    colour: str
    points: str


class Panel(NamedTuple):
    label: str
    caption: str
    window: float
    """The width of one window."""
    traces: list[Trace]


class Span(NamedTuple):
    x: float
    width: float
    label: str
    colour: str


class Strip(NamedTuple):
    name: str
    recorded: list[Span]
    predicted: list[Span]
    right: float


@dataclass
class Plots:
    panels: list[Panel]
    strips: list[Strip]
    more_files: int
    key: dict[str, str]
    width: int = WIDTH
    height: int = HEIGHT


def plots(trained: Windows, tested: Windows, predictions: Sequence[Any], labels: Sequence[Any]) -> Plots:
    """`predictions` has one for each window of `tested`, and `labels` sets the order of the colours."""
    names = [
        *map(str, labels),
        *map(str, predictions),
        *(each.label or "normal" for each, _ in tested.places),
    ]
    key = {name: colour(index) for index, name in enumerate(dict.fromkeys(names))}
    strips = list(_strips(tested, list(map(str, predictions)), key))
    return Plots(list(_panels(trained)), strips[:_MOST_FILES], max(0, len(strips) - _MOST_FILES), key)


def _panels(data: Windows) -> Iterator[Panel]:
    """The middle of each class's longest stretch. An axis has the same scale in every panel."""
    found, recipe = data.recordings, data.recipe
    longest: dict[str | None, Stretch] = {
        each.label: each for each in sorted(found.stretches, key=found.length)
    }
    width, span = len(found.axes), _WINDOWS_SHOWN * recipe.size
    shown = []
    for stretch in sorted(longest.values(), key=lambda each: str(each.label))[:_MOST_CLASSES]:
        first = max(0, found.length(stretch) - span) // 2
        readings = stretch.readings[first * width : (first + span) * width]
        shown.append((stretch, first, [readings[axis::width] for axis in range(width)]))
    ranges: dict[int, tuple[float, float]] = {}
    for family in recipe.families():
        values = [value for _, _, axes in shown for axis in family for value in axes[axis]]
        ranges |= dict.fromkeys(family, (min(values), max(values)))
    for stretch, first, axes in shown:
        traces = [
            Trace(found.axes[axis], colour(axis), _points(values, span, *ranges[axis]))
            for axis, values in enumerate(axes)
        ]
        start = stretch.first + first
        caption = f"{brief(stretch.path, found.origin)}, samples {start + 1:,} to {start + len(axes[0]):,}"
        yield Panel(stretch.label or "normal", caption, WIDTH / _WINDOWS_SHOWN, traces)


def _points(values: Sequence[float], span: int, low: float, high: float) -> str:
    """Where samples outnumber the pixels, each pixel keeps its extremes, so that vibration still shows."""
    step = max(1, 2 * span // WIDTH)
    points = []
    for at in range(0, len(values), step):
        for value in dict.fromkeys((min(values[at : at + step]), max(values[at : at + step]))):
            y = HEIGHT * (0.95 - 0.9 * ((value - low) / (high - low) if high > low else 0.5))
            points.append(f"{at * WIDTH / span:.1f},{y:.0f}")
    return " ".join(points)


def _strips(data: Windows, predictions: list[str], key: dict[str, str]) -> Iterator[Strip]:
    """A window's label is drawn over the hop at its middle. Every strip has the same scale."""
    size, hop = data.recipe.size, data.recipe.hop
    scale = WIDTH / max(start + size for _, start in data.places)
    by_file: dict[Path, list[tuple[int, str, str]]] = {}
    for (stretch, start), prediction in zip(data.places, predictions, strict=True):
        by_file.setdefault(stretch.path, []).append((start, stretch.label or "normal", prediction))

    def spans(starts: Sequence[int], labels: Sequence[str]) -> list[Span]:
        found = []
        for (label, _), run in groupby(range(len(starts)), lambda at: (labels[at], starts[at] - at * hop)):
            places = list(run)
            left, length = (
                starts[places[0]] + max(0, size - hop) / 2,
                (len(places) - 1) * hop + min(size, hop),
            )
            found.append(Span(round(left * scale, 2), round(length * scale, 2), label, key[label]))
        return found

    for path, windows in by_file.items():
        starts, recorded, predicted = zip(*windows, strict=True)
        right = sum(map(str.__eq__, recorded, predicted)) / len(windows)
        yield Strip(brief(path, data.origin), spans(starts, recorded), spans(starts, predicted), right)
