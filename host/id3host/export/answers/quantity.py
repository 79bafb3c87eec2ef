"""Models of a number, which is whole in units of a power of ten."""

from id3.model.nodes import walk
from id3.model.values import NO_TOTAL
from id3.tree import Tree
from id3host.export.answers.base import Answer
from id3host.export.c_form import Form
from id3host.export.c_text import Part
from id3host.export.outline import addition


class Quantity(Answer):
    c_type = "double"
    c_suffixes = ("scaled", "exponent")
    viper_function = ("scaled", "int")

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree)
        self.exponent, self.step, self.base = tree.answer.numbers
        reach = sum(max(abs(n.value) for n, *_ in walk(tree, root) if not n.kind) for root in tree.roots)
        if abs(self.base) + self.step * reach >= 1 << 31:
            raise ValueError("this model's numbers do not fit 32 bits, so it cannot be exported")

    def _scaled(self, total: str) -> str:
        return f"{self.base} + {f'{self.step} * ' * (self.step > 1)}{total}"

    def _number(self, scaled: str) -> str:
        """In Python, and rounded as the library rounds it."""
        if self.exponent < 0:
            return f"({scaled}) / {10**-self.exponent}"
        return f"float(({scaled}) * {10**self.exponent})"

    def c_declarations(self, name: str) -> list[Part]:
        note = f"/* {name}_scaled() gives the number in units of ten to this power. */"
        return [[note, f"enum {{ {name}_exponent = {self.exponent} }};"]]

    def c_predict(self, form: Form) -> list[Part]:
        number = f"(double){form.call('scaled')} {'/' if self.exponent < 0 else '*'} 1e{abs(self.exponent)}"
        return [
            *form.trees(self.starts(), self.adds),
            form.from_totals("int32_t", "scaled", [], [f"return {self._scaled('totals[0]')};"]),
            form.function(self.c_type, "predict", [], [f"return {number};"]),
        ]

    def python_result(self) -> list[str]:
        return [f"return {self._number(self._scaled('totals[0]'))}"]

    def viper_result(self, totals: list[str], typecode: str, missing: int | None) -> list[str]:
        (total,) = totals
        return [addition(total, -NO_TOTAL), f"return {self._scaled(total)}"]

    def viper_rest(self, typecode: str, missing: int | None) -> list[str]:
        return [f"exponent = {self.exponent}", "def predict():", f"    return {self._number('scaled()')}"]
