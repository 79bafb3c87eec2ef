"""Where a node sends each value, as `Node.step` answers: what predictors and exports are built from."""

from ..columns import CODED
from ..viper import const
from .nodes import RANGES, UNSEEN, Node

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..columns import Column
    from ..tree import Tree

ZERO = 1 << 31
INFINITY = 255 << 23  # its distance from ZERO
# The least and greatest value of each kind of input array; for floats, their keys.
LIMITS = {
    "h": (-32768, 32767),
    "H": (0, 65535),
    "i": (-ZERO, ZERO - 1),
    "f": (ZERO - INFINITY, ZERO + INFINITY),
}

_NEVER_SEEN = const(32767)


def own_numbers(texts: "Any") -> "list[int] | None":
    """Return the numbers that these words spell, if each is a different whole number of 16 bits."""
    numbers = []
    for word in texts:
        whole, _, fraction = str(word).partition(".")
        digits = whole[1:] if whole.startswith("-") else whole
        if not 0 < len(digits) < 6 or digits.strip("0123456789") or fraction.strip("0"):
            return None
        if int(digits) >= _NEVER_SEEN or int(whole) in numbers:
            return None
        numbers.append(int(whole))
    return numbers


def numbers_of(column: "Column") -> "list[int]":
    """Return the number that stands for each category: itself if all are whole, or else its position."""
    own = None if column.kind == CODED else own_numbers(column.categories)
    return own or list(range(len(column.categories)))


def code(tree: "Tree", column: "str | int", category: "Any") -> int:
    """Return the number that stands for a category in a predictor's inputs."""
    found = [each for index, each in enumerate(tree.columns) if column in (index, each.name)]
    if not found or not found[0].kind:
        raise ValueError("the model has no column of categories called %r" % (column,))
    position = found[0].code(category)
    if not position:
        raise ValueError(
            "%r is not a category: give a missing value as NaN, or as missing= names it" % category
        )
    return _NEVER_SEEN if position == UNSEEN else numbers_of(found[0])[position - 1]


def spans(node: Node, typecode: str, missing: "int | None") -> "list[tuple[int, int]]":
    """Return (greatest value, where it goes) for each run of an input's values, from the least up.

    A value that stops goes to the node itself. The value `missing` goes where a missing one does.
    NaN is left to the caller.
    """
    least, greatest = LIMITS[typecode]
    if node.column.kind:
        runs = [(greatest, node.step(UNSEEN))]
        points = [(number, at + 1) for at, number in enumerate(numbers_of(node.column))]
    else:
        keys = list(node.edges) if node.kind == RANGES else [node.operand]
        runs = [
            (key if typecode == "f" else _greatest_integer(key), node.step(key))
            for key in keys + [ZERO + INFINITY]
            if key >= ZERO - INFINITY
        ]
        points = []
    if missing is not None:
        points.append((missing, 0))
    for number, value in points:
        point = _key(number) if typecode == "f" else number
        at = len(runs) - 1
        while at and runs[at - 1][0] >= point:
            at -= 1
        runs[at:at] = [(point - 1, runs[at][1]), (point, node.step(value))]
    joined: list[tuple[int, int]] = []
    for top, target in runs:
        top = min(top, greatest)
        if top >= (joined[-1][0] + 1 if joined else least):
            if joined and joined[-1][1] == target:
                joined.pop()
            joined.append((top, target))
    return joined


def check(tree: "Tree", typecode: str, missing: "int | None") -> None:
    """Refuse inputs that could not tell a model's values apart."""
    if typecode not in tuple(LIMITS):
        raise ValueError("typecode must be 'h', 'H', 'i' or 'f', not %r" % (typecode,))
    least, greatest = LIMITS["i" if typecode == "f" else typecode]
    if missing is not None and not (isinstance(missing, int) and least <= missing <= greatest):
        raise ValueError("missing must be a whole number from %d to %d, not %r" % (least, greatest, missing))
    for column in tree.columns:
        for number, category in zip(numbers_of(column), column.categories):
            if number == missing or number < least:
                problem = "is the number for" if number == missing else "does not fit in 'H', but is"
                raise ValueError("%d %s '%s' in column '%s'" % (number, problem, category, column.name))


def _key(number: int) -> int:
    from ..base.keys import key_of

    return key_of(number)


def _greatest_integer(key: int) -> int:
    """Return the greatest integer that, rounded to a float32, is no more than the number with this key."""
    # That is the floor of the point halfway to the next float, found here between two magnitudes.
    size = key - ZERO if key >= ZERO else ZERO - key - 1
    halfway, shift = (size & 0x7FFFFF | 0x800000) << 1 | 1, (size >> 23) - 151
    if key < ZERO:
        halfway = -halfway
    if shift < 0:
        return halfway >> min(-shift, 30)
    return (halfway << min(shift, 8)) - (key & 1)  # a tie rounds to the even key
