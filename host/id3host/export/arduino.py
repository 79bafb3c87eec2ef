"""A model as an Arduino library, with a sketch that validates it on the board."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from string import Template
from typing import Any

import id3
from id3.model.nodes import RANGES, Node
from id3.model.routes import LIMITS, ZERO
from id3.model.rows import decide_rows
from id3.score.evaluation import Score, batches
from id3.tree import Tree
from id3.viper import words
from id3host import shipped
from id3host.export import c_text
from id3host.export.c import Header
from id3host.export.outline import splits, summary

MARK = "author=id3"
"""The line of library.properties by which an earlier export is known."""

_GENERATED_ROWS = 20
# An Uno's flash less Arduino's core and the sketch's code, and about what avr-gcc makes of each statement.
_UNO_BYTES = 28_000
_NUMBER_TEST_BYTES = 52
_CATEGORY_TEST_BYTES = 20
_SHARE_BYTES = 42
_LEAST_ROW_BYTES = 2000

_Row = tuple[list[int], int]  # keys and codes, and the index of the answer


@dataclass(frozen=True)
class Library:
    name: str
    files: dict[str, str]
    """Text by path, inside the library's folder."""
    rows: int
    """How many rows the sketch holds, of `rows_given`."""
    rows_given: int


def to_arduino(tree: Tree, name: str = "model", test: Any = None, rows: int | None = None) -> Library:
    """`test` is a CSV file or rows, as for `id3.evaluate`; without it, rows are generated.

    The sketch holds at most `rows` of them, evenly spread; by default, what should fit an Uno.
    """
    header = Header(tree, name, noisy=True)
    name, score = header.name, Score(tree.labels)
    given = _generated(tree) if test is None else list(_read(tree, test, score))
    count = min(len(given), rows or _room(tree))
    chosen = [given[at * len(given) // count] for at in range(count)]
    origin = "generated, and its answer is the library's" if test is None else "from the test data"
    properties = {
        "name": name,
        "version": "1.0.0",
        "author": "id3",
        "maintainer": "id3",
        "sentence": summary(tree),
        "paragraph": f"Exported by id3 {id3.__version__}. The example checks it on the board.",
        "category": "Data Processing",
        "url": "",
        "architectures": "*",
        "includes": f"{name}.h",
    }
    files = {
        "library.properties": "".join(f"{key}={value}\n" for key, value in properties.items()),
        f"src/{name}.h": header.text(),
        "examples/validate/validate.ino": _sketch(header, chosen, score.labels, origin),
    }
    return Library(name, files, count, len(given))


def _read(tree: Tree, test: Any, score: Score) -> Iterable[_Row]:
    for cells, width, answers in batches(tree, test):
        for row, answer in enumerate(answers):
            yield list(cells[row * width : row * width + len(tree.columns)]), score.index(answer)


def _generated(tree: Tree) -> list[_Row]:
    """Rows of the model's categories, and of numbers on and just above its thresholds."""
    least, greatest = LIMITS["f"]
    pools = [set(range(1, len(column.categories) + 1)) for column in tree.columns]
    for node in splits(tree):
        if not node.column.kind:
            keys = node.edges if node.kind == RANGES else [node.operand]
            pools[node.column_index] |= {
                key + step for key in keys for step in (0, 1) if least <= key < greatest
            }
    choices = [sorted(pool) or [0 if c.kind else ZERO] for pool, c in zip(pools, tree.columns, strict=True)]
    draw, cells, rows = random.Random(0), words(len(choices)), []
    for _ in range(_GENERATED_ROWS):
        for at, pool in enumerate(choices):
            cells[at] = draw.choice(pool)
        rows.append((list(cells), decide_rows(tree, cells, len(cells), 1)[0]))
    return rows


def _room(tree: Tree) -> int:
    """How many rows an Uno holds beside the model, and a few even if it may not hold the model."""
    code = 12 * len(tree.columns) + sum(len(str(label).encode()) + 12 for label in tree.labels)
    for node in splits(tree):
        code += (len(node.children) - 1) * (_CATEGORY_TEST_BYTES if node.column.kind else _NUMBER_TEST_BYTES)
        if tree.soft:
            children = (Node(tree, child) for child in node.children)
            code += _SHARE_BYTES * sum(len(child.counts) for child in children if not child.kind)
    row = 2 + sum(2 if column.kind else 4 for column in tree.columns)
    return max(1, max(_UNO_BYTES - code, _LEAST_ROW_BYTES) // row)


def _sketch(header: Header, rows: Sequence[_Row], labels: list[Any], origin: str) -> str:
    name, columns = header.name, header.tree.columns
    # An answer that the model never saw gets a number that it never gives.
    spare = (number for number in range(1024) if number not in header.label_numbers)
    answers = header.labels + [str(next(spare)) for _ in labels[len(header.labels) :]]

    def initialiser(cells: list[int], answer: int) -> str:
        values = (
            header.category(at, cell) if columns[at].kind else c_text.number(cell)
            for at, cell in enumerate(cells)
        )
        return f"  {{{{{', '.join(values)}}}, {answers[answer]}}},"

    cases = (
        f"    case {each}: Serial.print(F({c_text.string(str(label))})); break;"
        for each, label in zip(answers, labels, strict=True)
    )
    return Template((shipped.TEMPLATES / "validate.ino").read_text(encoding="utf-8")).substitute(
        name=name,
        origin=origin,
        rows="\n".join(initialiser(*row) for row in rows),
        cases="\n".join(cases),
        arguments=", ".join(f"testCase.row.{field}" for field in header.fields),
    )
