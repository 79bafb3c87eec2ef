"""A model as one header of C99, which is C++ too."""

import textwrap

from id3.columns import CODED
from id3.model.nodes import Node
from id3.model.routes import numbers_of, own_numbers
from id3.tree import Tree
from id3host.export import c_text
from id3host.export.outline import INDENT, Branch, Words, Writer, summary

_WORDS = Words(both=" && ", either=" || ", denied="!({})", is_nan="isnan({})")
_MISSING = -32767  # an AVR's int has 16 bits, and no category's number is as low
_SUFFIXES = ("row", "predict", "array", "label", "missing", "unseen", "decide")


def to_c(tree: Tree, name: str = "model") -> str:
    """Return a header whose function `name` answers as `tree.predict` does."""
    return Header(tree, name).text()


class Header(Writer):
    """With `noisy`, C++ callers may add an argument that picks the answer at an undecided branch."""

    block = ("if ({}) {{", "}")

    def __init__(self, tree: Tree, name: str, noisy: bool = False) -> None:
        super().__init__(tree)
        self.name = name = c_text.model_name(name)
        self.noisy = noisy
        self._trees = [f"{name}_tree_{number + 1}" for number in range(len(tree.roots))]
        self._scope = scope = c_text.Scope(
            name, "row", "noise", *self._trees, *(f"{name}_{s}" for s in _SUFFIXES)
        )
        self.fields = [scope.claim(_field(column.name, at)) for at, column in enumerate(tree.columns)]
        self.categories = [
            self._enumerators(field, column.categories)
            for field, column in zip(self.fields, tree.columns, strict=True)
        ]
        self.labels = self._enumerators(c_text.words_of(tree.label_name) or "label", tree.labels)
        self.label_numbers = _label_numbers(tree)

    def _enumerators(self, group: str, values: list[object]) -> list[str]:
        words = [c_text.words_of(str(value)) or f"value_{at}" for at, value in enumerate(values)]
        return [self._scope.claim(f"{self.name}_{group}_{word}") for word in words]

    def text(self) -> str:
        name = self.name
        parts = [
            [
                f"/* {summary(self.tree)}",
                " *",
                f" * {name}() takes a value for each field of {name}_row, and returns a label.",
                f" * A missing number is NAN, and a missing category {name}_missing.",
                " */",
                f"#ifndef ID3_MODEL_{name}_H",
                f"#define ID3_MODEL_{name}_H",
            ],
            ["#include <math.h>"],
            *self._declarations(),
            *map(self._tree, self._trees, self.tree.roots),
            *self._entry_points(),
            self._label_text(),
            ["#endif"],
        ]
        return "\n\n".join("\n".join(part) for part in parts) + "\n"

    def _declarations(self) -> list[list[str]]:
        tree, name = self.tree, self.name
        parts = [[f"enum {{ {name}_missing = {_MISSING}, {name}_unseen = {-_MISSING} }};"]]
        for column, enumerators in zip(tree.columns, self.categories, strict=True):
            if enumerators:
                parts.append(_enum(column.name, enumerators, numbers_of(column), column.categories))
        parts.append(_enum(f"The labels: {tree.label_name}", self.labels, self.label_numbers, tree.labels))
        members = [
            f"{INDENT}{declared}; {c_text.comment(column.name)}"
            for declared, column in zip(self._parameters(), tree.columns, strict=True)
        ]
        return [*parts, ["typedef struct {", *members, f"}} {name}_row;"]]

    def _parameters(self) -> list[str]:
        columns = zip(self.tree.columns, self.fields, strict=True)
        return [f"{'int' if column.kind else 'float'} {field}" for column, field in columns]

    def _tree(self, function: str, root: int) -> list[str]:
        body = list(self.statements(root))
        parameters = {"row": f"const {self.name}_row *row"}
        if self.soft:
            parameters["votes"] = "unsigned long *votes"
        if self.noisy:
            parameters["noise"] = "int noise"
        uses = {"row": "row->", "votes": "votes[", "noise": "noise %"}
        unused = [
            f"{INDENT}(void){each};" for each in parameters if not any(uses[each] in line for line in body)
        ]
        kind = "void" if self.soft else "int"
        return [f"static inline {kind} {function}({', '.join(parameters.values())}) {{", *unused, *body, "}"]

    def answer(self, node: Node) -> list[str]:
        if self.soft:
            return [*(f"votes[{label}] += {share};" for label, share in node.counts), "return;"]
        answers = [str(label) for label in range(len(self.labels))] if self.forest else self.labels
        lines = []
        if self.noisy and not node.counts:
            choices = [label for label, _ in Node(self.tree, 0).counts]
            for at, label in enumerate(choices):
                lines.append(f"if (noise >= 0 && noise % {len(choices)} == {at}) return {answers[label]};")
        return [*lines, f"return {answers[node.label_index]};"]

    def test(self, branch: Branch) -> str | None:
        at = branch.node.column_index
        value = f"row->{self.fields[at]}"
        if not branch.node.column.kind:
            return branch.comparison(value, c_text.number, _WORDS)
        codes, inside = branch.categories()
        names = [self.category(at, code) for code in codes]
        if inside:
            return " || ".join(f"{value} == {name}" for name in names) or None
        return " && ".join(f"{value} != {name}" for name in names) or "1"

    def category(self, column: int, code: int) -> str:
        """The enumerator for one of the library's codes."""
        names = self.categories[column]
        return names[code - 1] if 0 < code <= len(names) else f"{self.name}_{'unseen' if code else 'missing'}"

    def _vote(self) -> list[str]:
        rest = ", noise" if self.noisy else ""
        if not self.forest:
            return [f"return {self._trees[0]}(row{rest});"]
        count = len(self.labels)
        call = "{}(row, votes{});" if self.soft else "votes[{}(row{})]++;"
        return [
            f"static const int labels[{count}] = {{",
            *_wrapped(self.labels),
            "};",
            f"unsigned {'long' if self.soft else 'int'} votes[{count}] = {{0}};",
            "int best = 0, label;",
            *(call.format(function, rest) for function in self._trees),
            f"for (label = 0; label < {count}; label++) {{",
            f"{INDENT}if (votes[label] > votes[best]) best = label;",
            "}",
            "return labels[best];",
        ]

    def _entry_points(self) -> list[list[str]]:
        name, row = self.name, f"const {self.name}_row *row"
        answer, parameters = f"return {name}_predict(&row);", self._parameters()
        parts = []
        if self.noisy:
            parts.append(_function(f"{name}_decide", [row, "int noise"], self._vote()))
        predict = [f"return {name}_decide(row, -1);"] if self.noisy else self._vote()
        parts.append(_function(f"{name}_predict", [row], predict))
        parts.append(_function(name, parameters, [*self._filled(self.fields), answer]))
        if not any(column.kind for column in self.tree.columns):
            cells = [f"values[{at}]" for at in range(len(self.fields))]
            values = f"const float values[{len(cells)}]"
            parts.append(_function(f"{name}_array", [values], [*self._filled(cells), answer]))
        if self.noisy:
            body = [*self._filled(self.fields), f"return {name}_decide(&row, (int)(noise & 0x7fff));"]
            note = "/* `noise`, such as analogRead(0), picks the answer where no training row gave one. */"
            parts.append(
                [
                    "#ifdef __cplusplus",
                    note,
                    *_function(name, [*parameters, "unsigned long noise"], body),
                    "#endif",
                ]
            )
        return parts

    def _filled(self, values: list[str]) -> list[str]:
        return [f"const {self.name}_row row = {{", *_wrapped(values), "};"]

    def _label_text(self) -> list[str]:
        pairs = zip(self.labels, self.tree.labels, strict=True)
        cases = [f"{INDENT}case {each}: return {c_text.string(str(label))};" for each, label in pairs]
        body = ["switch (label) {", *cases, f'{INDENT}default: return "";', "}"]
        return _function(f"{self.name}_label", ["int label"], body, "const char *")


def _field(name: str, position: int) -> str:
    words = c_text.words_of(name) or str(position + 1)
    return words if words[0].isalpha() else f"column_{words}"


def _label_numbers(tree: Tree) -> list[int]:
    """Whole numbers stand for themselves; other labels, and those of column files, for their position."""
    coded = any(column.kind == CODED for column in tree.columns)
    own = own_numbers([int(label) if isinstance(label, bool) else label for label in tree.labels])
    return own if own and not coded else list(range(len(tree.labels)))


def _enum(title: str, names: list[str], numbers: list[int], values: list[object]) -> list[str]:
    commas = [","] * (len(names) - 1) + [""]
    members = [
        f"{INDENT}{name} = {number}{comma} {c_text.comment(str(value))}"
        for name, number, comma, value in zip(names, numbers, commas, values, strict=True)
    ]
    return [c_text.comment(title), "enum {", *members, "};"]


def _function(name: str, parameters: list[str], body: list[str], returns: str = "int ") -> list[str]:
    opening = [f"static inline {returns}{name}({', '.join(parameters)}) {{"]
    if len(opening[0]) > 110:
        opening = [f"static inline {returns}{name}(", *_wrapped(parameters), ") {"]
    return [*opening, *(INDENT + line for line in body), "}"]


def _wrapped(items: list[str]) -> list[str]:
    text = ", ".join(item.replace(" ", "\0") for item in items)  # so that lines break only between items
    return [INDENT + line.replace("\0", " ") for line in textwrap.wrap(text, 100, break_long_words=False)]
