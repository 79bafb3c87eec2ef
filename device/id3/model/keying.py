"""Turns a predictor's inputs into keys and codes without allocating, for a model that reads every column."""

from array import array

from ..viper import const, micropython, ptr16, ptr32, uint, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

    from ..tree import Tree

# A plan has these. Then for each column of words: its index, its number of categories, and their keys.
_FORM = const(0)  # the typecode's place in "hHif"
_COLUMNS = const(1)
_HAS_MISSING = const(2)
_MISSING = const(3)  # the bits of the input that stands for a missing value
_END = const(4)
_WORDED = const(5)

_UNSEEN = const(255)


def keyer(tree: "Tree", typecode: str, missing: "int | None") -> "tuple[array, array, Callable[[], Any]]":
    """Return an array of inputs, an array of cells, and a function that fills the second from the first."""
    plan, count = plan_of(tree, typecode, missing), len(tree.columns)
    inputs = halves = array(typecode, [0] * count)
    cells = words(count)
    if type(to_keys) is type(keyer):  # not viper, whose pointers read any array's bits
        from ..views import unsigned

        halves = unsigned(inputs, 2)
    return inputs, cells, lambda: to_keys(0, 0, halves, plan, cells)


def plan_of(tree: "Tree", typecode: str, missing: "int | None") -> array:
    count, worded = len(tree.columns), [index for index, column in enumerate(tree.columns) if column.kind]
    plan = array("I", (0, count, missing is not None, 0, 0))
    if worded or missing is not None or typecode not in ("h", "H", "i", "f"):
        from ..base.keys import key_of
        from .routes import check, numbers_of

        check(tree, typecode, missing)
        plan[_MISSING] = int.from_bytes(bytes(array(typecode, [missing or 0])), "little")
        for index in worded:
            keys = [key_of(number) for number in numbers_of(tree.columns[index])]
            plan.extend(array("I", [index, len(keys)] + keys))
    plan[_FORM], plan[_END] = "hHif".index(typecode), len(plan)
    return plan


@micropython.viper
def to_keys(at: int, exponent: int, halves: ptr16, plan: ptr32, cells: ptr32):
    """The first two are variables, in registers."""
    form = plan[_FORM]
    zero = uint(1) << 31
    at = plan[_COLUMNS]
    while at:
        at -= 1
        if form < 2:
            bits = uint(halves[at])
            negative = 0 if form else int(bits >> 15)
            size = uint(65536) - bits if negative else bits
        else:
            bits = uint(halves[2 * at + 1]) << 16 | uint(halves[2 * at])
            negative = int(bits >> 31)
            size = bits & (zero - 1)
            if negative and form == 2:
                size = zero - size
        if size and form < 3:  # to the bits of the nearest float32
            exponent = 157
            while not size >> 23:
                size <<= 8
                exponent -= 8
            while not size >> 31:
                size <<= 1
                exponent -= 1
            size = (uint(exponent) << 23) + (size >> 8) + (((size & 255) + 127 + (size >> 8 & 1)) >> 8)
        if form == 3 and not size:
            bits = size  # -0 is 0
        if size > uint(255) << 23 or (plan[_HAS_MISSING] and bits == uint(plan[_MISSING])):
            cells[at] = 0
        else:
            cells[at] = zero - size if negative else zero + size
    at = _WORDED
    while plan[_END] - at:
        key = uint(cells[plan[at]])
        code = plan[at + 1]
        while code and key != uint(plan[at + 1 + code]):
            code -= 1
        if key:
            cells[plan[at]] = code if code else _UNSEEN
        at += 2 + plan[at + 1]
