"""What a branch asks of a row, in words."""

from ..keys import ZERO, text_of
from ..viper import const
from .nodes import EQUALS, MULTIWAY, RANGES, SUBSET, THRESHOLD

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .nodes import Node

_TOP = (1 << 32) - 1
_ONE = ZERO + (127 << 23)


class Condition:
    """The values that take one branch: keys above `low` up to `high`, or the categories in `codes`."""

    def __init__(self, node: "Node", branch: int) -> None:
        self.column = column = node.column
        self.takes_missing = branch == node.missing_branch
        self.saw_missing = node.saw_missing
        self.low, self.high = 0, _TOP
        self.codes = every = set(range(1, len(column.categories) + 1))
        if node.kind in (THRESHOLD, RANGES):
            edges = [0] + ([node.operand] if node.kind == THRESHOLD else list(node.edges)) + [_TOP, 0]
            self.low, self.high = edges[branch], edges[branch + 1]
        elif node.kind == MULTIWAY:
            self.codes = every & {branch + 1}
        elif node.kind in (EQUALS, SUBSET):
            chosen = {node.operand} if node.kind == EQUALS else set(node.members)
            self.codes = every - chosen if branch else every & chosen

    def narrow(self, other: "Condition") -> None:
        """Also ask what another condition on the same column does."""
        self.low, self.high = max(self.low, other.low), min(self.high, other.high)
        self.codes = self.codes & other.codes
        self.takes_missing = self.takes_missing and other.takes_missing
        self.saw_missing = self.saw_missing or other.saw_missing

    def text(self, equals: str = "=") -> str:
        name, values = self.column.name, self.values(equals)
        if self.low and _TOP > self.high > self.low and not self._is_zero_or_one():
            strict, number = _edge(self.low)
            name, values = number + (" <= " if strict else " < ") + name, values[values.index("<") :]
        return name + " " + values

    def values(self, equals: str = "=") -> str:
        """Return the condition without its column's name, as for a label on an edge."""
        categories = self.column.categories
        if not (self.codes if categories else self.low < self.high):
            return equals + " ?"
        if len(self.codes) == len(categories) and (self.low, self.high) == (0, _TOP) and len(categories) != 1:
            return "!= ?"
        if categories:
            others = [name for code, name in enumerate(categories) if code + 1 not in self.codes]
            names = [categories[code - 1] for code in sorted(self.codes)]
            if len(names) == 1:
                text = equals + " " + names[0]
            elif len(others) == 1:
                text = "!= " + others[0]
            elif len(others) < len(names):
                text = "not in {" + ", ".join(others) + "}"
            else:
                text = "in {" + ", ".join(names) + "}"
        elif self._is_zero_or_one():
            text = equals + (" 1" if self.low else " 0")
        else:
            sides = []
            for key, signs in ((self.low, ("> ", ">= ")), (self.high, ("<= ", "< "))):
                if 0 < key < _TOP:
                    strict, number = _edge(key)
                    sides.append(signs[strict] + number)
            text = " and ".join(sides)
        return text + " (or missing)" if self.takes_missing and self.saw_missing else text

    def _is_zero_or_one(self) -> bool:
        return (self.column.levels, self.column.low, self.column.high) == (2, ZERO, _ONE)


def _edge(key: int) -> "tuple[bool, str]":
    """Return whether "up to `key`" is shorter said as "under the next number", and the number to say."""
    own, following = text_of(key), text_of(key + 1)
    strict = len(following) < len(own) and following != "inf"
    return strict, following if strict else own
