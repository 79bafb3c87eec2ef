"""A model as one file of plain Python."""

from decimal import Decimal

from id3.base.keys import float_of, text_of
from id3.base.untidy import fold
from id3.columns import CODED, Column
from id3.model.nodes import Node
from id3.model.routes import ZERO
from id3.tree import Tree
from id3host.export.answers import answer_of
from id3host.export.outline import INDENT, Branch, Words, Writer, addition, summary, template

_WORDS = Words(both=" and ", either=" or ", denied="not ({})", is_nan="{0} != {0}")
_USAGE = "predict(row) takes raw values in the order of COLUMNS, or a dict by name. None is a missing value."


def to_python(tree: Tree) -> str:
    """Return a module whose `predict(row)` answers as `tree.predict` does, on CPython and MicroPython."""
    return _Python(tree).module()


class _Python(Writer):
    largest_block = 400  # MicroPython cannot jump over more than 16 KB of bytecode

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._answer = answer_of(tree)
        self._parameters = "row" if self._answer.direct else "row, totals"
        self._functions = [(f"tree_{number}", root) for number, root in enumerate(self._answer.roots(), 1)]
        self._long_numbers: dict[str, str] = {}

    def module(self) -> str:
        tree = self.tree
        blocks = [self._predict()]
        for name, root in self._functions:  # which grows as large blocks are handed on
            blocks.append("\n".join([f"def {name}({self._parameters}):", *self.statements(root, self._leaf)]))
        _, imports, helpers = template("rows.py").split("\n\n", 2)
        tested = [tree.columns[index] for index in self._answer.columns_read()]
        head = [
            f'"""{summary(tree)}\n\n{_USAGE}\n"""\n\n{imports}\n',
            f"COLUMNS = {tuple(column.name for column in tree.columns)!r}",
            f"LABELS = {tuple(tree.labels)!r}",
            "# The columns that are tested: None for numbers, or else how categories may be given.",
            "TESTED = {",
            *(f"    {column.name!r}: {_spellings(column)!r}," for column in tested),
            "}",
        ]
        tail = ["\n".join(self._long_numbers.values()) + "\n"] if self._long_numbers else []
        return (
            "\n\n\n".join(
                ["\n".join(head), *blocks, *self._answer.python_rest(), helpers.rstrip(), *tail]
            ).rstrip()
            + "\n"
        )

    def _predict(self) -> str:
        lines = ["return tree_1(row)"] if self._functions else self._answer.python_result()
        if self._functions and not self._answer.direct:
            lines = [
                f"totals = {self._answer.starts()}",
                f"for tree in [{', '.join(dict(self._functions))}]:",
                "    tree(row, totals)",
                *self._answer.python_result(),
            ]
        return f"\n{INDENT}".join(["def predict(row):", "row = read(row, COLUMNS, TESTED)", *lines])

    def _leaf(self, node: Node) -> list[str]:
        if self._answer.direct:
            return [f"return {node.label!r}"]
        return [*(addition(f"totals[{at}]", amount) for at, amount in self._answer.adds(node)), "return"]

    def delegate(self, node: Node) -> list[str]:
        self._functions.append((f"node_{node.index}", node.index))
        return [f"return node_{node.index}({self._parameters})"]

    def test(self, branch: Branch) -> str | None:
        column = branch.node.column
        value = f"row[{column.name!r}]"
        if not column.kind:
            return branch.comparison(value, self._literal, _WORDS)
        codes, inside = branch.categories()
        names = tuple(column.categories[code - 1] if code else None for code in codes)
        if not names:
            return None if inside else "True"
        if names == (None,):
            return f"{value} {'is' if inside else 'is not'} None"
        if len(names) == 1:
            return f"{value} {'==' if inside else '!='} {names[0]!r}"
        return f"{value} {'in' if inside else 'not in'} {names!r}"

    def _literal(self, key: int) -> str:
        """A decimal that every board reads exactly, or else a name for the number's bits."""
        text = text_of(key)
        _, digits, exponent = Decimal(text).as_tuple()
        if isinstance(exponent, int) and -8 <= exponent <= 0 and len(digits) <= 6:
            return text
        name = "AT_" + text.replace("-", "MINUS_").replace(".", "_").upper()
        pattern = key - ZERO if float_of(key) >= 0 else 2 * ZERO - key
        self._long_numbers[name] = f"{name} = bits(0x{pattern:08X})"
        return name


def _spellings(column: Column) -> dict[str | int, str] | None:
    if not column.kind:
        return None
    spellings: dict[str | int, str] = {fold(category): category for category in column.categories}
    if column.kind == CODED:
        spellings.update(enumerate(column.categories))
    return spellings
