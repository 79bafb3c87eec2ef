"""Labels readings as they arrive on a pipe, with the stream that a board runs."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from id3.tree import Tree
from id3host.files import Format, feed_rows
from id3host.files.opening import open_stream
from id3host.recordings.clock import is_clock
from id3host.recordings.reading import matching_columns, number_in
from id3host.recordings.recipe import Recipe


def labels_of_feed(name: str | Path, tree: Tree, form: Format) -> Iterator[Any]:
    """Yield a label at each hop. After a missing reading, the window fills anew."""
    axes = Recipe.from_bytes(tree.recipe, len(tree.columns)).axes
    with open_stream(name) as (stream, path):
        names, rows, _ = feed_rows(stream, form, path)
        readings = [name for name in names if not is_clock(name, ())]
        if names[-1] == axes[-1] and set(axes) <= set(
            names
        ):  # as in training, perhaps after an unnamed clock
            readings = list(axes)
        places = [names.index(name) for name in matching_columns(path, names, readings, axes)]
        sample, push = tree.stream("f")
        for row in rows:
            for axis, place in enumerate(places):
                sample[axis] = number_in(row[place])
            if not math.isfinite(sum(sample)):
                sample, push = tree.stream("f")
            elif (label := push()) is not None:
                yield label
