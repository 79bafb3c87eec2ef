"""Models that are hard to draw."""

import random

import id3
from id3.base.keys import key_of
from id3.columns import NUMBER, Column
from id3.model.nodes import THRESHOLD, Builder
from id3host import shipped

HOSTILE = [
    "<script>alert(1)</script>",
    '"]; 0 -> 0; //',
    "</svg>&amp;]]><!--",
    "\\N \\",
    "{{ 7 * 7 }}",
    "$x^2$",
]


def trained(dataset, **options):
    return id3.train(id3.read_csv(shipped.datasets()[dataset]), **options)


def awkward_model():
    labels = [*HOSTILE, "W" * 300, "企鹅" * 9, "Жёлтый шмель", "bell\a and\nnewline \ufffe"]
    rows = [[f"{label} kind", index % 2, label] for index, label in enumerate(labels)]
    rows += [[rows[0][0], 1, labels[1]]]
    names = ["a very long name " * 20, "<img src=x onerror=alert(1)>", "</title><b>"]
    return id3.train(id3.Table(names, rows * 2), algorithm="id3")


def chain(depth):
    """A tree whose every test has a leaf on one side."""
    builder = Builder()
    test = builder.leaf(0, [(0, depth), (1, 1)])
    for level in range(depth):
        leaf = builder.leaf(0, [(0, 1)])
        rest = builder.leaf(1, [(0, depth - level - 1), (1, 1)])
        builder.split(test, THRESHOLD, 0, key_of(level), leaf)
        test = rest
    return id3.Tree([Column("x", NUMBER)], "y", [0, 1], "cart", builder.nodes, builder.counts, builder.extras)


def generated(seed, rows, classes):
    draw = random.Random(seed)
    words = [None, *(f"category {letter}" for letter in "abcdefghijklmnop")]
    cells = [
        [draw.choice(words), draw.choice([None, *range(6)]), draw.random(), draw.randrange(classes)]
        for _ in range(rows)
    ]
    return id3.Table(["word", "level", "reading", "class"], cells)


def every_kind_of_model():
    return {
        "one leaf": trained("iris", max_depth=0),
        "small": trained("penguins", algorithm="cart", max_depth=3),
        "large": id3.train(generated(1, 200, 3), algorithm="cart"),
        "multiway": id3.train(generated(2, 60, 3), algorithm="id3"),
        "ranges": trained_in_bins(),
        "subsets": id3.train(generated(3, 80, 2), algorithm="cart", split="subset"),
        "many classes": id3.train(generated(4, 150, 60), algorithm="cart", max_depth=2),
        "forest": trained("iris", algorithm="forest", trees=3),
        "awkward": awkward_model(),
    }


def trained_in_bins():
    return id3.train(id3.read_csv(shipped.datasets()["penguins"], bins=4), algorithm="id3")
