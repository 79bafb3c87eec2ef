"""What the exporters ask of a kind of answer."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from id3.model.nodes import Node, tested
from id3.tree import Tree
from id3host.export.c_form import Form
from id3host.export.c_text import Part


class Answer:
    """The exporters write trees that add to integer totals, and this says what the totals come to."""

    direct: ClassVar[bool] = False
    """Whether a leaf's label is the answer, which then needs no totals."""
    c_type: ClassVar[str] = "int"
    """What `predict` returns."""
    c_suffixes: ClassVar[tuple[str, ...]] = ()
    """Of the names that it adds to a header, besides `predict`."""
    c_template: ClassVar[str | None] = None
    """A file of device/templates, with functions that models share."""
    viper_function: ClassVar[tuple[str, str]] = ("predict", "object")
    """The name and the type of the function that `viper_result` ends."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree

    def roots(self) -> Sequence[int]:
        """The trees to write."""
        return self.tree.roots

    def landmarks(self) -> Iterable[tuple[int, int]]:
        """(column, key) for numbers worth testing a sketch near, besides the thresholds."""
        return ()

    def avr_bytes(self) -> int:
        """About how much flash it takes besides the trees."""
        return 0

    def starts(self) -> list[int]:
        """The totals before any leaf is added."""
        return [0] * max(1, len(self.tree.labels))

    def adds(self, node: Node) -> list[tuple[int, int]]:
        """(which total, how much) for a row that stops here."""
        return [(node.label_index, node.value)]

    def columns_read(self) -> Sequence[int]:
        return tested(self.tree)

    def c_declarations(self, name: str) -> list[Part]:
        """Constants and tables that the forms share."""
        return []

    def c_predict(self, form: Form) -> list[Part]:
        """The functions up to and including `predict`."""
        raise NotImplementedError

    def c_details(self, form: Form) -> list[Part]:
        """Functions that say more, such as probabilities."""
        return []

    def python_result(self) -> list[str]:
        """Statements that return the answer, from `totals` and from `row`, a dict of the columns read."""
        raise NotImplementedError

    def python_rest(self) -> list[str]:
        """Blocks of code that those statements need."""
        return []

    def viper_result(self, totals: list[str], typecode: str, missing: int | None) -> list[str]:
        """Statements that return it, from the inputs' bits `x` and from totals that include NO_TOTAL."""
        raise NotImplementedError

    def viper_rest(self, typecode: str, missing: int | None) -> list[str]:
        """What follows that function in the module, as bytecode."""
        return []
