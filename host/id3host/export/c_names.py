"""The identifiers of a C header, and the types and constants that they name."""

from collections.abc import Iterable

from id3.columns import CODED
from id3.model.routes import numbers_of, own_numbers
from id3.tree import Tree
from id3host.export import c_text
from id3host.export.c_text import Part
from id3host.export.outline import INDENT

_MISSING = -32767  # an AVR's int has 16 bits, and no category's number is as low
_SUFFIXES = ("row", "array", "label", "label_at", "labels", "missing", "unseen")


class Names:
    """`suffixes` are of the header's other names, which users' words must avoid."""

    def __init__(self, tree: Tree, name: str, suffixes: Iterable[str]) -> None:
        self.tree = tree
        self.name = name = c_text.model_name(name)
        self._scope = c_text.Scope(name, "row", "noise", *(f"{name}_{s}" for s in (*_SUFFIXES, *suffixes)))
        self.fields = [self._scope.claim(_field(column.name, at)) for at, column in enumerate(tree.columns)]
        self._categories = [
            self._enumerators(field, column.categories)
            for field, column in zip(self.fields, tree.columns, strict=True)
        ]
        self.labels = self._enumerators(c_text.words_of(tree.label_name) or "label", tree.labels)
        self.label_numbers = _label_numbers(tree)

    def _enumerators(self, group: str, values: list[object]) -> list[str]:
        words = [c_text.words_of(str(value)) or f"value_{at}" for at, value in enumerate(values)]
        return [self._scope.claim(f"{self.name}_{group}_{word}") for word in words]

    def category(self, column: int, code: int) -> str:
        """The enumerator for one of the library's codes."""
        names = self._categories[column]
        return names[code - 1] if 0 < code <= len(names) else f"{self.name}_{'unseen' if code else 'missing'}"

    def parameters(self) -> list[str]:
        columns = zip(self.tree.columns, self.fields, strict=True)
        return [f"{'int' if column.kind else 'float'} {field}" for column, field in columns]

    def declarations(self) -> list[Part]:
        tree, name = self.tree, self.name
        parts = [[f"enum {{ {name}_missing = {_MISSING}, {name}_unseen = {-_MISSING} }};"]]
        for column, enumerators in zip(tree.columns, self._categories, strict=True):
            if enumerators:
                parts.append(_enum(column.name, enumerators, numbers_of(column), column.categories))
        members = [
            f"{INDENT}{declared}; {c_text.comment(column.name)}"
            for declared, column in zip(self.parameters(), tree.columns, strict=True)
        ]
        parts.append(["typedef struct {", *members, f"}} {name}_row;"])
        return parts + self._of_labels() if self.labels else parts

    def _of_labels(self) -> list[Part]:
        tree, name, count = self.tree, self.name, len(self.labels)
        pairs = zip(self.labels, tree.labels, strict=True)
        cases = [f"{INDENT}case {each}: return {c_text.string(str(label))};" for each, label in pairs]
        text = ["switch (label) {", *cases, f'{INDENT}default: return "";', "}"]
        label = ["return at;"]
        if self.label_numbers != list(range(count)):
            table = c_text.wrapped(self.labels)
            label = [f"static const int labels[{count}] = {{", *table, "};", "return labels[at];"]
        return [
            _enum(f"The labels: {tree.label_name}", self.labels, self.label_numbers, tree.labels),
            c_text.function("const char *", f"{name}_label", ["int label"], text),
            [
                "/* How many there are, and which stands at each place among the probabilities. */",
                f"enum {{ {name}_labels = {count} }};",
                *c_text.function("int", f"{name}_label_at", ["int at"], label),
            ],
        ]


def _field(name: str, position: int) -> str:
    words = c_text.words_of(name) or str(position + 1)
    return words if words[0].isalpha() else f"column_{words}"


def _label_numbers(tree: Tree) -> list[int]:
    """Whole numbers stand for themselves; other labels, and those of column files, for their position."""
    coded = any(column.kind == CODED for column in tree.columns)
    own = own_numbers([int(label) if isinstance(label, bool) else label for label in tree.labels])
    return own if own and not coded else list(range(len(tree.labels)))


def _enum(title: str, names: list[str], numbers: list[int], values: list[object]) -> Part:
    commas = [","] * (len(names) - 1) + [""]
    members = [
        f"{INDENT}{name} = {number}{comma} {c_text.comment(str(value))}"
        for name, number, comma, value in zip(names, numbers, commas, values, strict=True)
    ]
    return [c_text.comment(title), "enum {", *members, "};"]
