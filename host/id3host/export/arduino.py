"""A model as an Arduino library, with a sketch that validates it on the board."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from string import Template
from typing import Any

import id3
from id3.base.keys import float_of, key_of
from id3.model.nodes import RANGES, Node
from id3.model.routes import LIMITS, ZERO
from id3.model.rows import decide_rows, outcome
from id3.score.evaluation import Score, batches
from id3.tree import Tree
from id3.viper import words
from id3host.export import c_text
from id3host.export.answers import answer_of
from id3host.export.c import Header
from id3host.export.c_form import Form, Int16Form
from id3host.export.outline import splits, summary, template
from id3host.export.windows import stream_sketch

MARK = "author=id3"
"""The line of library.properties by which an earlier export is known."""

_GENERATED_ROWS = 20
# An Uno's flash less Arduino's core and the sketch's code, and about what avr-gcc makes of each statement.
_UNO_BYTES = 28_000
_NUMBER_TEST_BYTES = 52
_WHOLE_TEST_BYTES = 20
_TREE_BYTES = 30
_SHARE_BYTES = 42
_LEAST_ROW_BYTES = 700

_Row = tuple[list[int], Any]  # keys and codes, and a label or a number


@dataclass(frozen=True)
class Library:
    name: str
    files: dict[str, str]
    """Text by path, inside the library's folder."""
    rows: int
    """How many rows the sketch holds, of `rows_given`."""
    rows_given: int


def to_arduino(
    tree: Tree,
    name: str = "model",
    test: Any = None,
    rows: int | None = None,
    typecode: str = "f",
    missing: int | None = None,
) -> Library:
    """`test` is a CSV file or rows, as for `id3.evaluate`; without it, rows are generated.

    The sketch holds at most `rows` of them, evenly spread; by default, what should fit an Uno. With the
    `typecode` "h" it calls the functions of 16-bit integers, for which `missing` is as for `to_c`.
    """
    if typecode not in ("f", "h"):
        raise ValueError(f"a sketch's typecode must be 'f' or 'h', not {typecode!r}")
    header = Header(tree, name, missing, noisy=True)
    name, form = header.name, header.int16 if typecode == "h" or header.recipe else header.floats
    given = _generated(form) if test is None else list(_read(tree, test))
    count = min(len(given), rows or _room(form))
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
        "examples/validate/validate.ino": _sketch(form, chosen, origin),
    }
    if header.recipe:
        files["examples/stream/stream.ino"] = stream_sketch(name, header.recipe)
    return Library(name, files, count, len(given))


def _read(tree: Tree, test: Any) -> Iterable[_Row]:
    for cells, width, answers in batches(tree, test):
        for row, answer in enumerate(answers):
            yield list(cells[row * width : row * width + len(tree.columns)]), answer


def _generated(form: Form) -> list[_Row]:
    """Rows of the model's categories, and of numbers on and just above its thresholds."""
    tree = form.tree
    pools = [set(range(1, len(column.categories) + 1)) for column in tree.columns]
    for node in splits(tree):
        if not node.column.kind:
            for key in node.edges if node.kind == RANGES else [node.operand]:
                pools[node.column_index].update(_beside(form, key))
    for at, key in answer_of(tree).landmarks():
        pools[at].update(_beside(form, key))
    choices = [sorted(pool) or [0 if c.kind else ZERO] for pool, c in zip(pools, tree.columns, strict=True)]
    draw, cells, rows = random.Random(0), words(len(choices)), []
    for _ in range(_GENERATED_ROWS):
        for at, pool in enumerate(choices):
            cells[at] = draw.choice(pool)
        rows.append((list(cells), outcome(tree, decide_rows(tree, cells, len(cells), 1)[0])))
    return rows


def _beside(form: Form, key: int) -> list[int]:
    """The keys of the inputs nearest to a threshold, on each side."""
    least, greatest = LIMITS["f"]
    if not least < key < greatest:
        return []
    if not isinstance(form, Int16Form):
        return [key, key + 1]
    least, greatest = LIMITS["h"]
    below = min(max(math.floor(float_of(key)), least), greatest - 1)
    return [0 if number == form.missing else key_of(number) for number in (below, below + 1)]


def _room(form: Form) -> int:
    """How many rows an Uno holds beside the model, and a few even if it may not hold the model."""
    tree = form.tree
    code = 12 * len(tree.columns) + sum(len(str(label).encode()) + 12 for label in tree.labels)
    code += _TREE_BYTES * len(tree.roots) + answer_of(tree).avr_bytes()
    for node in splits(tree):
        whole = form.whole or node.column.kind
        code += (len(node.children) - 1) * (_WHOLE_TEST_BYTES if whole else _NUMBER_TEST_BYTES)
        if tree.soft:
            children = (Node(tree, child) for child in node.children)
            code += _SHARE_BYTES * sum(len(child.counts) for child in children if not child.kind)
    row = (2 if tree.labels else 4) + sum(2 if form.whole or column.kind else 4 for column in tree.columns)
    return max(1, max(_UNO_BYTES - code, _LEAST_ROW_BYTES) // row)


def _sketch(form: Form, rows: Sequence[_Row], origin: str) -> str:
    tree, names = form.tree, form.names
    answers, scoring = (_labels if tree.labels else _numbers)(form, [answer for _, answer in rows])
    call = f"{form.name('predict' if tree.labels else 'scaled')}({'&' * (not form.whole)}testCase.row)"
    hint = ""
    if tree.labels and not form.whole:
        call = f"{names.name}({', '.join(f'testCase.row.{field}' for field in names.fields)})"
        hint = "\n    // To let noise choose at undecided branches, add analogRead(0) as a last argument."
    values = (", ".join(_value(form, *each) for each in enumerate(cells)) for cells, _ in rows)
    return Template(template("validate.ino")).substitute(
        name=names.name,
        row=f"int16_t row[{len(names.fields)}]" if form.whole else f"{names.name}_row row",
        type="int" if tree.labels else "int32_t",
        origin=origin,
        rows="\n".join(f"  {{{{{row}}}, {answer}}}," for row, answer in zip(values, answers, strict=True)),
        scoring=scoring,
        call=call,
        hint=hint * (not tree.answer),
    )


def _value(form: Form, at: int, cell: int) -> str:
    column = form.tree.columns[at]
    if column.kind:
        return form.names.category(at, cell)
    if not isinstance(form, Int16Form):
        return c_text.number(cell)
    least, greatest = LIMITS["h"]
    number = float_of(cell) if cell else form.missing
    if number is None:
        raise ValueError(f"a test row lacks '{column.name}', and no 16-bit input is named as the missing one")
    if not least <= number <= greatest or number % 1:
        raise ValueError(f"a test row has {number:g} for '{column.name}', which is not a 16-bit integer")
    return str(int(number))


def _labels(form: Form, given: list[Any]) -> tuple[list[str], str]:
    """Each answer as C, and the functions that print and score them."""
    names, score = form.names, Score(form.tree.labels)
    indexes = [score.index(label) for label in given]
    # An answer that the model never saw gets a number that it never gives.
    spare = (number for number in range(1024) if number not in names.label_numbers)
    answers = names.labels + [str(next(spare)) for _ in score.labels[len(names.labels) :]]
    cases = (
        f"    case {each}: Serial.print(F({c_text.string(str(label))})); break;"
        for each, label in zip(answers, score.labels, strict=True)
    )
    scoring = Template(template("validate_labels.ino")).substitute(cases="\n".join(cases))
    return [answers[index] for index in indexes], scoring


def _numbers(form: Form, given: list[float]) -> tuple[list[str], str]:
    most, unit = LIMITS["i"][1], 10.0**form.tree.answer.exponent
    answers = [str(round(min(max(number / unit, -most), most))) for number in given]
    return answers, Template(template("validate_numbers.ino")).substitute(name=form.names.name)
