"""A model as one file of plain Python."""

from decimal import Decimal

from id3.columns import CODED, Column
from id3.keys import float_of, text_of
from id3.model.nodes import Node
from id3.model.routes import ZERO
from id3.tree import Tree
from id3.untidy import fold
from id3host import shipped
from id3host.export.outline import Branch, Words, Writer, splits, summary

_WORDS = Words(both=" and ", either=" or ", denied="not ({})", is_nan="{0} != {0}")
_USAGE = "predict(row) takes raw values in the order of COLUMNS, or a dict by name. None is a missing value."


def to_python(tree: Tree) -> str:
    """Return a module whose `predict(row)` answers as `tree.predict` does, on CPython and MicroPython."""
    return _Python(tree).module()


class _Python(Writer):
    largest_block = 400  # MicroPython cannot jump over more than 16 KB of bytecode

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self._functions = [(f"tree_{number}", root) for number, root in enumerate(tree.roots, 1)]
        self._long_numbers: dict[str, str] = {}

    def module(self) -> str:
        tree = self.tree
        blocks = [self._predict()]
        for name, root in self._functions:  # which grows as large blocks are handed on
            blocks.append("\n".join([f"def {name}(row):", *self.statements(root)]))
        _, imports, helpers = (shipped.TEMPLATES / "rows.py").read_text(encoding="utf-8").split("\n\n", 2)
        tested = [tree.columns[index] for index in sorted({node.column_index for node in splits(tree)})]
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
        return "\n\n\n".join(["\n".join(head), *blocks, helpers.rstrip(), *tail]).rstrip() + "\n"

    def _predict(self) -> str:
        lines = ["def predict(row):", "    row = read(row, COLUMNS, TESTED)"]
        if not self.forest:
            return "\n".join([*lines, "    return tree_1(row)"])
        lines += ["    votes = [0] * len(LABELS)", f"    for tree in {', '.join(dict(self._functions))}:"]
        if self.soft:
            lines += [
                "        for label, share in tree(row):",
                "            votes[LABELS.index(label)] += share",
            ]
        else:
            lines.append("        votes[LABELS.index(tree(row))] += 1")
        return "\n".join([*lines, "    return LABELS[votes.index(max(votes))]"])

    def answer(self, node: Node) -> list[str]:
        shares = tuple((self.tree.labels[label], share) for label, share in node.counts)
        return [f"return {shares if self.soft else node.label!r}"]

    def delegate(self, node: Node) -> list[str]:
        self._functions.append((f"node_{node.index}", node.index))
        return [f"return node_{node.index}(row)"]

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
