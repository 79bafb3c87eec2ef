"""Anomaly models, which need no trees: a table of states, and a row's distance from the nearest."""

import ast
import inspect
from collections.abc import Iterator, Sequence
from types import ModuleType

from id3.model import anomaly, keying
from id3.tree import Tree
from id3host.export import c_text
from id3host.export.answers.base import Answer
from id3host.export.c_form import Form, Int16Form
from id3host.export.c_text import Part
from id3host.export.outline import INDENT

_AVR_CODE_BYTES = 2000
_AVR_COLUMN_BYTES = 60


class Anomalies(Answer):
    c_suffixes = ("states", "limit", "distance", "score")
    c_template = "states.h"

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.states: anomaly.States = tree.answer
        self.records = [record for record, _ in anomaly.parts(self.states.numbers, 0)]

    def roots(self) -> Sequence[int]:
        return ()

    def starts(self) -> list[int]:
        return []

    def landmarks(self) -> Iterator[tuple[int, int]]:
        for column, (record, at) in zip(
            self.columns_read(), anomaly.parts(self.states.numbers, 0), strict=True
        ):
            if not self.tree.columns[column].kind:
                yield from ((column, self.states.key_at(record, at, spreads)) for spreads in (0, 1, 3))

    def avr_bytes(self) -> int:
        return _AVR_CODE_BYTES + _AVR_COLUMN_BYTES * len(self.records) + 2 * len(self.states.numbers)

    def c_declarations(self, name: str) -> list[Part]:
        numbers = c_text.wrapped(list(map(str, self.states.numbers)))
        return [
            [f"static const uint16_t {name}_states[] ID3_TABLE = {{", *numbers, "};"],
            [
                "/* A row whose distance is above this is an anomaly. Its score is their ratio. */",
                f"static const int32_t {name}_limit = {self.states.limit};",
            ],
        ]

    def c_predict(self, form: Form) -> list[Part]:
        names, body = form.names, [f"int16_t levels[{len(self.records)}];"]
        for slot, (column, record) in enumerate(zip(self.columns_read(), self.records, strict=True)):
            value, categories = form.value(column), len(self.tree.columns[column].categories)
            if self.tree.columns[column].kind:
                cases = (
                    f"{INDENT}case {names.category(column, code)}: levels[{slot}] = {code}; break;"
                    for code in range(categories + 1)
                )
                unseen = f"{INDENT}default: levels[{slot}] = {categories + 1};"
                body += [f"switch ({value}) {{", *cases, unseen, "}"]
                continue
            bits = f"id3_{'whole' if form.whole else 'float'}_bits({value})"
            level = f"id3_level({bits}, {names.name}_states + {record})"
            if isinstance(form, Int16Form) and form.missing is not None:
                level = f"{value} == {form.missing} ? 0 : {level}"
            body.append(f"levels[{slot}] = {level};")
        normal, strange = names.labels
        verdict = f"return {form.call('distance')} > {names.name}_limit ? {strange} : {normal};"
        return [
            form.function(
                "int32_t", "distance", [], [*body, f"return id3_distance({names.name}_states, levels);"]
            ),
            form.function("int", "predict", [], [verdict]),
        ]

    def c_details(self, form: Form) -> list[Part]:
        score = f"return (float){form.call('distance')} / (float){form.names.name}_limit;"
        return [] if form.whole else [form.function("float", "score", [], [score])]

    def python_result(self) -> list[str]:
        return ["return LABELS[measure(row) > FARTHEST]"]

    def python_rest(self) -> list[str]:
        numbers = self.states.numbers
        categories = {column.name: column.categories for column in self.tree.columns if column.kind}
        return [
            "def anomaly_score(row):\n    return measure(read(row, COLUMNS, TESTED)) / FARTHEST",
            _MEASURE,
            "\n".join(
                [
                    f"CATEGORIES = {categories!r}",
                    f"FARTHEST = {self.states.limit}",
                    f"NUMBERS = struct.unpack('<{len(numbers)}H', {bytes(numbers)!r})",
                    f"WORK = {list(anomaly.new_work(numbers))}",
                    "const = ptr16 = ptr32 = uint = int",
                ]
            ),
            *(
                part.removeprefix("@micropython.viper\n")
                for part in _kernels(anomaly, "to_levels", "distance")
            ),
        ]

    def viper_result(self, totals: list[str], typecode: str, missing: int | None) -> list[str]:
        return [
            "to_keys(0, 0, x, plan, cells)",
            "to_levels(0, 0, cells, numbers, work)",
            f"return labels[int(int(distance(0, 0, numbers, work)) > {self.states.limit})]",
        ]

    def viper_rest(self, typecode: str, missing: int | None) -> list[str]:
        arrays = {
            "plan": keying.plan_of(self.tree, typecode, missing),
            "numbers": self.states.numbers,
            "work": anomaly.new_work(self.states.numbers),
        }
        return [
            *(f"{name} = bytearray({bytes(values)!r})" for name, values in arrays.items()),
            f"cells = bytearray({4 * len(self.tree.columns)})",
            f"labels = {tuple(self.tree.labels)!r}",
            *_kernels(keying, "to_keys"),
            *_kernels(anomaly, "to_levels", "distance"),
        ]


_MEASURE = """def measure(row):
    cells, work = [0] * len(COLUMNS), WORK[:]
    for name, value in row.items():
        at = COLUMNS.index(name)
        if isinstance(value, str):
            cells[at] = CATEGORIES[name].index(value) + 1 if value else 255
        elif value is not None and value == value:
            size = struct.unpack("<I", struct.pack("<f", abs(value)))[0] & (1 << 31) - 1
            cells[at] = (1 << 31) + (size if value > 0 else -size)
    to_levels(0, 0, cells, NUMBERS, work)
    return distance(0, 0, NUMBERS, work)"""


def _kernels(module: ModuleType, *names: str) -> list[str]:
    """The library's own source for some kernels, after the constants that they use."""
    source = ast.parse(inspect.getsource(module))
    kernels = [each for each in source.body if isinstance(each, ast.FunctionDef) and each.name in names]
    used = {node.id for kernel in kernels for node in ast.walk(kernel) if isinstance(node, ast.Name)}
    constants = [
        f"{name} = const({value})"
        for name, value in vars(module).items()
        if name in used and type(value) is int
    ]
    return ["\n".join(constants), *map(ast.unparse, kernels)]
