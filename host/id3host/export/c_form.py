"""A model's trees as C functions, for each form that a row can take."""

from collections.abc import Callable
from typing import ClassVar

from id3.model.nodes import Node, walk
from id3.model.routes import LIMITS
from id3host.export import c_text
from id3host.export.c_names import Names
from id3host.export.c_text import Part
from id3host.export.outline import INDENT, Branch, Leaf, Words, Writer, addition, can_stop

_WORDS = Words(both=" && ", either=" || ", denied="!({})", is_nan="isnan({})")

Adds = Callable[[Node], list[tuple[int, int]]]


class Form(Writer):
    """Functions of a struct of floats and categories. Their names are the model's, `infix` and a suffix."""

    block = ("if ({}) {{", "}")
    infix: ClassVar[str] = ""
    whole: ClassVar[bool] = False
    """Whether the inputs are integers, and what is made of them must need no floating point."""

    def __init__(self, names: Names) -> None:
        super().__init__(names.tree)
        self.names = names
        self.parameters = {"row": f"const {names.name}_row *row"}
        self._totals = ""  # their declaration, once `trees` has counted them

    def value(self, column: int) -> str:
        return f"row->{self.names.fields[column]}"

    def name(self, suffix: str) -> str:
        return f"{self.names.name}_{self.infix}{suffix}"

    def call(self, suffix: str, *arguments: str) -> str:
        return f"{self.name(suffix)}({', '.join([*self.parameters, *arguments])})"

    def function(self, returns: str, suffix: str, parameters: list[str], body: list[str]) -> Part:
        return c_text.function(returns, self.name(suffix), [*self.parameters.values(), *parameters], body)

    def from_totals(self, returns: str, suffix: str, parameters: list[str], body: list[str]) -> Part:
        """A function whose body finds the row's `totals` ready. It must follow `trees`."""
        body = [f"{self._totals};", f"{self.call('totals', 'totals')};", *body]
        return self.function(returns, suffix, parameters, body)

    def trees(self, starts: list[int], adds: Adds) -> list[Part]:
        """A function for each tree, and one that sums them."""
        self._totals = f"int32_t totals[{len(starts)}]"
        parts, body = [], [f"totals[{at}] = {start};" for at, start in enumerate(starts)]
        if not any(starts):
            body = ["int at;", f"for (at = 0; at < {len(starts)}; at++) totals[at] = 0;"]
        for number, root in enumerate(self.tree.roots, 1):
            part, statement = self._tree(f"tree_{number}", root, adds)
            parts.append(part)
            body.append(statement)
        return [*parts, self.function("void", "totals", [self._totals], body)]

    def _tree(self, suffix: str, root: int, adds: Adds) -> tuple[Part, str]:
        """A tree's function and its call. Returning a number takes a fraction of the flash of adding it."""
        added = {node.index: adds(node) for node, *_ in walk(self.tree, root) if can_stop(node)}
        if all(len(each) == 1 for each in added.values()):
            places, amounts = map(set, zip(*(each[0] for each in added.values()), strict=True))
            if amounts == {1} and not self.tree.answer:
                vote = self.returning([str(at) for at in range(len(self.tree.labels))])
                return self.tree_function("int", suffix, [], root, vote), f"totals[{self.call(suffix)}]++;"
            if len(places) == 1:
                kind = "int16_t" if max(map(abs, amounts)) <= LIMITS["h"][1] else "int32_t"
                part = self.tree_function(
                    kind, suffix, [], root, lambda n: [f"return {added[n.index][0][1]};"]
                )
                return part, f"totals[{places.pop()}] += {self.call(suffix)};"

        def add(node: Node) -> list[str]:
            return [*(f"{addition(f'totals[{at}]', amount)};" for at, amount in added[node.index]), "return;"]

        part = self.tree_function("void", suffix, ["int32_t *totals"], root, add)
        return part, f"{self.call(suffix, 'totals')};"

    def tree_function(self, returns: str, suffix: str, parameters: list[str], root: int, leaf: Leaf) -> Part:
        body = [line.removeprefix(INDENT) for line in self.statements(root, leaf)]
        uses = {"row": ("row->", "row["), "noise": ("noise %",), "totals": ("totals[",)}
        text = "\n".join(body)
        given = [*self.parameters, *["totals"] * len(parameters)]
        unused = [f"(void){each};" for each in given if not any(use in text for use in uses[each])]
        return self.function(returns, suffix, parameters, unused + body)

    def returning(self, answers: list[str]) -> Leaf:
        """Leaves that return the one of these that stands for their label."""
        return lambda node: [f"return {answers[node.label_index]};"]

    def test(self, branch: Branch) -> str | None:
        at = branch.node.column_index
        if not branch.node.column.kind:
            return self._comparison(branch, self.value(at))
        codes, inside = branch.categories()
        names = [self.names.category(at, code) for code in codes]
        if inside:
            return " || ".join(f"{self.value(at)} == {name}" for name in names) or None
        return " && ".join(f"{self.value(at)} != {name}" for name in names) or "1"

    def _comparison(self, branch: Branch, value: str) -> str | None:
        return branch.comparison(value, c_text.number, _WORDS)


class Int16Form(Form):
    """Functions of an array of 16-bit integers, in which a number equal to `missing` is missing."""

    infix = "int16_"
    whole = True

    def __init__(self, names: Names, missing: int | None) -> None:
        super().__init__(names)
        least, greatest = LIMITS["h"]
        if missing is not None and not least <= missing <= greatest:
            raise ValueError(f"a missing input must be from {least} to {greatest}, not {missing}")
        self.missing = missing
        self.parameters = {"row": f"const int16_t row[{len(names.fields)}]"}

    def value(self, column: int) -> str:
        return f"row[{column}]"

    def _comparison(self, branch: Branch, value: str) -> str | None:
        least, greatest = LIMITS["h"]

        def within(low: int, high: int) -> str:
            if low == high:
                return f"{value} == {low}"
            if low == least:
                return f"{value} <= {high}"
            return f"{value} >= {low}" if high == greatest else f"({value} >= {low} && {value} <= {high})"

        runs = branch.ranges("h", self.missing)
        if runs == [(least, greatest)]:
            return "1"
        return " || ".join(within(*run) for run in runs) or None


class NoisyForm(Form):
    """With an argument that picks the answer at a branch that no training row reached."""

    infix = "noisy_"

    def __init__(self, names: Names) -> None:
        super().__init__(names)
        self.parameters["noise"] = "int noise"

    def returning(self, answers: list[str]) -> Leaf:
        choices = [answers[label] for label, _ in Node(self.tree, 0).counts]
        picks = [f"if (noise % {len(choices)} == {at}) return {each};" for at, each in enumerate(choices)]
        return lambda node: [*picks * (not node.counts), f"return {answers[node.label_index]};"]
