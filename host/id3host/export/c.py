"""A model as one header of C99, which is C++ too."""

from id3.model.nodes import Node
from id3.tree import Tree
from id3host.export import c_text, windows
from id3host.export.answers import answer_of
from id3host.export.c_form import Form, Int16Form, NoisyForm
from id3host.export.c_names import Names
from id3host.export.c_text import Part
from id3host.export.outline import summary, template
from id3host.recordings.recipe import Recipe


def to_c(tree: Tree, name: str = "model", missing: int | None = None) -> str:
    """Return a header whose function `name` answers as `tree.predict` does.

    Its functions of 16-bit integers take a number equal to `missing` as a missing one.
    """
    return Header(tree, name, missing).text()


class Header:
    """With `noisy`, C++ callers may add an argument that picks the answer at an undecided branch."""

    def __init__(self, tree: Tree, name: str, missing: int | None = None, noisy: bool = False) -> None:
        self.tree, self.answer, self.noisy = tree, answer_of(tree), noisy
        trees = [f"tree_{number + 1}" for number in range(len(tree.roots))]
        suffixes = ("predict", "totals", *trees, *self.answer.c_suffixes)
        taken = [form.infix + suffix for form in (Form, Int16Form, NoisyForm) for suffix in suffixes]
        self.recipe = Recipe.from_bytes(tree.recipe, len(tree.columns)) if tree.recipe else None
        self.names = Names(tree, name, [*taken, *(windows.SUFFIXES if self.recipe else ())])
        self.name = self.names.name
        self.floats, self.int16 = Form(self.names), Int16Form(self.names, missing)

    def text(self) -> str:
        name, answer, missing = self.name, self.answer, self.int16.missing
        absent = "No number" if missing is None else f"A number that is {missing}"
        parts = [
            [
                f"/* {summary(self.tree)}",
                " *",
                f" * {name}() takes a value for each field of {name}_row, and returns a "
                f"{'label' if self.tree.labels else 'number'}.",
                f" * A missing number is NAN, and a missing category {name}_missing.",
                *[f" * Those fields are features of a window: give raw readings to {name}_push()."]
                * bool(self.recipe),
                " */",
                f"#ifndef ID3_MODEL_{name}_H",
                f"#define ID3_MODEL_{name}_H",
            ],
            ["#include <math.h>", "#include <stdint.h>"],
            *([template(answer.c_template).splitlines()] if answer.c_template else []),
            *self.names.declarations(),
            *answer.c_declarations(name),
            *answer.c_predict(self.floats),
            *self._shortcuts(),
            *answer.c_details(self.floats),
            [f"/* The same for 16-bit integers, in the order of the fields. {absent} is missing. */"],
            *answer.c_predict(self.int16),
            *answer.c_details(self.int16),
            *(self._stream(self.recipe) if self.recipe else []),
            *(self._with_noise() if self.noisy else []),
            ["#endif"],
        ]
        return "\n\n".join("\n".join(part) for part in parts) + "\n"

    def _shortcuts(self) -> list[Part]:
        name, fields = self.name, self.names.fields
        call = f"{name}_predict(&row)"
        parts = [self._filling(name, self.names.parameters(), fields, call)]
        if not any(column.kind for column in self.tree.columns):
            cells = [f"values[{at}]" for at in range(len(fields))]
            parts.append(self._filling(f"{name}_array", [f"const float values[{len(cells)}]"], cells, call))
        return parts

    def _stream(self, recipe: Recipe) -> list[Part]:
        waiting = next(number for number in range(-1, -300, -1) if number not in self.names.label_numbers)
        predict = [f"label = {self.int16.name('predict')}(features);"]
        return windows.stream_parts(self.name, recipe, predict, waiting)

    def _with_noise(self) -> list[Part]:
        tree, parts, call = self.tree, [], f"((void)noise, {self.name}_predict(&row))"
        counted = [bool(Node(tree, index).counts) for index in range(tree.node_count)]
        if not (tree.answer or tree.lean or all(counted)):
            form = NoisyForm(self.names)
            parts, call = self.answer.c_predict(form), f"{form.name('predict')}(&row, (int)(noise & 0x7fff))"
        parameters = [*self.names.parameters(), "unsigned long noise"]
        note = "/* `noise`, such as analogRead(0), picks the answer where no training row gave one. */"
        overload = self._filling(self.name, parameters, self.names.fields, call)
        return [*parts, ["#ifdef __cplusplus", note, *overload, "#endif"]]

    def _filling(self, name: str, parameters: list[str], values: list[str], call: str) -> Part:
        """A function that puts these values in a `row`, and returns what `call` makes of it."""
        body = [f"const {self.name}_row row = {{", *c_text.wrapped(values), "};", f"return {call};"]
        return c_text.function(self.answer.c_type, name, parameters, body)
