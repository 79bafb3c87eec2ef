"""What a model's answer is when its leaves hold numbers: the class that scores most, or a quantity."""

from array import array

from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..tree import Tree
    from .nodes import Node

NO_TOTAL = const(1 << 29)  # where totals start, as leaves may subtract from them
_LEVELS = const(65535)  # the steps from a table's least label to its greatest
_MOST = const(1 << 28)  # for a base, and for the sum of a row's leaves: a total then fits 30 bits


class Answer:
    """A `Tree.answer`. Each leaf adds its value to the total of its label, and this says what totals mean.

    The file keeps `kind` and `numbers`, so they must be all of its state.
    """

    kind = 0
    summed = False  # do the totals alone decide? Then `decide_rows` and `predictor` are not asked for

    def __init__(self, numbers: "Any") -> None:
        self.numbers = numbers

    def check(self, tree: "Tree") -> None:
        """Raise ValueError unless the numbers, which came from a file, suit the model."""
        raise NotImplementedError

    def starts(self) -> array:
        """Return the totals before any leaf is added."""
        return array("I", (NO_TOTAL,))

    def decide_rows(self, tree: "Tree", cells: "Any", width: int, count: int) -> array:
        """Return each row's decision: see `rows`."""
        raise NotImplementedError

    def columns_read(self) -> "list[int]":
        """Return `nodes.tested`, where the totals do not decide."""
        raise NotImplementedError

    def probabilities(self, tree: "Tree", cells: array) -> "dict[Any, float]":
        """Return `predict_proba` for one row of keys and codes."""
        raise ValueError("this model has no probabilities for '%s': use predict" % tree.label_name)

    def heading(self, tree: "Tree") -> str:
        """Return what to say above the trees, if anything."""
        return ""

    def leaf_text(self, leaf: "Node") -> str:
        raise NotImplementedError

    def conclusion(self, leaf: "Node") -> str:
        """Return how a rule or an explanation that leads to this leaf ends."""
        return "add " + self.leaf_text(leaf)

    def explain(self, tree: "Tree", cells: array, lines: "list[str]") -> str:
        """Return `Tree.explain` for one row of keys and codes, given a line for each tree."""
        raise NotImplementedError

    def predictor(self, tree: "Tree", typecode: str, missing: "int | None") -> "Any":
        """Return `Tree.predictor`."""
        raise NotImplementedError


class Scores(Answer):
    """Classes by boosting. `numbers` is a unit, then each label's base.

    A label's score is its base plus its leaves' values. Divided by the unit, the scores are log odds.
    """

    kind = 1
    summed = True

    def check(self, tree: "Tree") -> None:
        if not 1 < len(self.numbers) == len(tree.labels) + 1:
            raise ValueError
        if self.numbers[0] < 1 or max(map(abs, self.numbers)) >= _MOST:
            raise ValueError

    def starts(self) -> array:
        return array("I", [NO_TOTAL + base for base in self.numbers[1:]])

    def shares(self, totals: "Any") -> "list[float]":
        from math import exp

        most = int(max(totals))
        odds = [exp((int(total) - most) / self.numbers[0]) for total in totals]
        whole = sum(odds)
        return [each / whole for each in odds]

    def probabilities(self, tree: "Tree", cells: array) -> "dict[Any, float]":
        return dict(zip(tree.labels, self.shares(_totals(tree, cells))))

    def heading(self, tree: "Tree") -> str:
        return "Each tree adds to a score, and the highest wins. They start at " + self._listed(
            tree, self.starts()
        )

    def leaf_text(self, leaf: "Node") -> str:
        return "%s for %s" % (self._odds(leaf.value), leaf.label)

    def explain(self, tree: "Tree", cells: array, lines: "list[str]") -> str:
        totals = _totals(tree, cells)
        label = tree.labels[list(totals).index(max(totals))]
        ending = "The scores are %s, so %s = %s" % (self._listed(tree, totals), tree.label_name, label)
        return "\n".join([self.heading(tree)] + lines + [ending])

    def _listed(self, tree: "Tree", totals: array) -> str:
        pairs = zip(totals, tree.labels)
        return ", ".join(["%s for %s" % (self._odds(total - NO_TOTAL), label) for total, label in pairs])

    def _odds(self, score: int) -> str:
        return _decimal(_nearest(1000 * score, self.numbers[0]), -3, "+")


class Quantity(Answer):
    """A number. `numbers` is an exponent, a step and a base, which is the mean label in training.

    The number is (base + step * the sum of the leaves' values) * 10 ** exponent, so that all forms of a
    model can agree on it without floating point.
    """

    kind = 2
    summed = True

    def check(self, tree: "Tree") -> None:
        exponent, step, base = self.numbers
        if tree.labels or abs(exponent) > 60 or not 0 < step < _MOST or abs(base) >= _MOST:
            raise ValueError

    @property
    def exponent(self) -> int:
        return self.numbers[0]

    @property
    def mean(self) -> float:
        return self.number(NO_TOTAL)

    def scaled(self, decision: int) -> int:
        """Return a decision's number in units of 10 ** exponent."""
        return self.numbers[2] + self.numbers[1] * (decision - NO_TOTAL)

    def number(self, decision: int) -> float:
        exponent, scaled = self.numbers[0], self.scaled(decision)
        return scaled / 10**-exponent if exponent < 0 else float(scaled * 10**exponent)

    def text(self, decision: int) -> str:
        """Return a decision's number, written alike on every board."""
        return _decimal(self.scaled(decision), self.exponent)

    def heading(self, tree: "Tree") -> str:
        if len(tree.roots) == 1:
            return ""
        return "Each tree adds to %s, which starts at %s" % (tree.label_name, self.text(NO_TOTAL))

    def leaf_text(self, leaf: "Node") -> str:
        if len(leaf.tree.roots) == 1:
            return self.text(NO_TOTAL + leaf.value)
        return _decimal(self.numbers[1] * leaf.value, self.exponent, "+")

    def conclusion(self, leaf: "Node") -> str:
        return ("add " if len(leaf.tree.roots) > 1 else leaf.tree.label_name + " = ") + self.leaf_text(leaf)

    def explain(self, tree: "Tree", cells: array, lines: "list[str]") -> str:
        if len(lines) > 1:
            total = self.text(_totals(tree, cells)[0])
            lines = [self.heading(tree)] + lines + ["The sum gives %s = %s" % (tree.label_name, total)]
        return "\n".join(lines)


def as_quantity(tree: "Tree", low: int, high: int, base: int = 0, times: int = 1, over: int = 1) -> None:
    """Make a model answer with a number, by rewriting its leaves in decimal units; none grows.

    Until now base + (the sum of the leaves) * times / over gave a level: 0 for the key `low`, and 65,535
    for the key `high`. `base` should be the level of the mean label.
    """
    from ..base.keys import integers
    from .nodes import Node, set_value

    # In exact fractions: a level is worth `span / unit`, and level 0 is `least / unit`.
    (least, greatest), power = integers(low, high)
    span, unit = (greatest - least) << max(power, 0), _LEVELS << max(-power, 0)
    least = least * _LEVELS << max(power, 0)
    # The finest decimal in which the labels' range has no more steps than levels, and a label fits a base.
    reach = (
        max(span * _LEVELS // (1 + (over // times >> 4)), max(-least, least + span * _LEVELS) >> 11) or unit
    )
    exponent = 0
    while reach * 10 <= unit * _LEVELS:
        reach, span, least, exponent = reach * 10, span * 10, least * 10, exponent - 1
    while reach > unit * _LEVELS:
        unit, exponent = unit * 10, exponent + 1
    step = max(1, -(-span * times // (unit * over)))
    start = _nearest(least + base * span, unit)
    # A lone tree makes up for the rounding of the base, so that its answers are rounded once.
    carried = (least + base * span - start * unit) * over if len(tree.roots) == 1 else 0
    for index in range(tree.node_count):
        leaf = Node(tree, index)
        if not leaf.kind:
            value = _nearest(leaf.value * span * times + carried, unit * over * step)
            set_value(tree, index, max(-_LEVELS, min(value, _LEVELS)))
    tree.answer = Quantity([exponent, step, start])


def _totals(tree: "Tree", cells: array) -> array:
    from .rows import total_rows  # a board that only runs a predictor never needs it

    return total_rows(tree, cells, len(cells), 1)


def _nearest(number: int, divisor: int) -> int:
    return (2 * number + divisor) // (2 * divisor)


def _decimal(whole: int, exponent: int, plus: str = "") -> str:
    """Return whole * 10 ** exponent in digits."""
    digits = str(abs(whole) * 10 ** max(exponent, 0))
    if exponent < 0:
        digits = "0" * (1 - exponent - len(digits)) + digits
        digits = (digits[:exponent] + "." + digits[exponent:]).rstrip("0").rstrip(".")
    return ("-" if whole < 0 else plus) + digits
