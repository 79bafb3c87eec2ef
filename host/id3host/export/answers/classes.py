"""Models of classes: the label with the greatest total wins."""

from functools import cached_property

from id3.model.nodes import Node
from id3host.export.answers.base import Answer
from id3host.export.c_form import Form
from id3host.export.c_text import Part
from id3host.export.outline import splits


class Votes(Answer):
    """A forest, in which a tree gives one vote, or its leaf's shares."""

    c_suffixes = ("probabilities",)
    c_template = "totals.h"

    def adds(self, node: Node) -> list[tuple[int, int]]:
        return node.counts if self.tree.soft else [(node.label_index, 1)]

    def c_predict(self, form: Form) -> list[Part]:
        best = f"id3_best(totals, {len(self.tree.labels)})"
        return [
            *form.trees(self.starts(), self.adds),
            form.from_totals("int", "predict", [], [f"return {form.names.name}_label_at({best});"]),
        ]

    def c_details(self, form: Form) -> list[Part]:
        count = len(self.tree.labels)
        shares = f"{'uint16_t' if form.whole else 'float'} probabilities[{count}]"
        function, arguments = self._c_shares()
        call = f"id3_{'whole_' * form.whole}{function}(totals, {count}, {arguments});"
        return [form.from_totals("void", "probabilities", [shares], [call])]

    def _c_shares(self) -> tuple[str, str]:
        """A function of the template, and its last arguments."""
        return "shares", "probabilities"

    def python_result(self) -> list[str]:
        return ["return LABELS[totals.index(max(totals))]"]

    def viper_result(self, totals: list[str], typecode: str, missing: int | None) -> list[str]:
        lines = ["label = 0", f"most = {totals[0]}"] if totals else []
        for label, total in enumerate(totals[1:], 1):
            lines += [f"if {total} > most:", f"    most = {total}", f"    label = {label}"]
        return [*lines, f"return {tuple(self.tree.labels)!r}[label]"]


class LoneTree(Votes):
    """One tree. Only its probabilities need totals, which are the training rows where a row stops."""

    direct = True

    @cached_property
    def _parents(self) -> dict[int, Node]:
        return {child: node for node in splits(self.tree) for child in node.children}

    def adds(self, node: Node) -> list[tuple[int, int]]:
        label = node.label_index
        while not node.counts and (parent := self._parents.get(node.index)) and parent.label_index == label:
            node = parent  # an empty leaf speaks for its parent
        return node.counts or [(label, 1)]

    def c_predict(self, form: Form) -> list[Part]:
        return [form.tree_function("int", "predict", [], 0, form.returning(form.names.labels))]

    def c_details(self, form: Form) -> list[Part]:
        return [*form.trees(self.starts(), self.adds), *super().c_details(form)]


class Scores(Votes):
    """Boosted trees, whose totals are log odds."""

    adds = Answer.adds

    def starts(self) -> list[int]:
        return list(self.tree.answer.numbers[1:])

    def _c_shares(self) -> tuple[str, str]:
        return "softmax", f"{self.tree.answer.numbers[0]}, probabilities"
