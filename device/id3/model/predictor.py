"""`tree.predictor`: one input array, and a walker over the table that `_comparisons` makes."""

from array import array

from ..viper import const, micropython, ptr16, ptr32, uint

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

    from ..tree import Tree

# The walker's state is one array: these fields, each tree's first link, the votes, then the shares.
_FORM = const(0)
_BIAS = const(1)  # flips a signed input's top bit, which puts it in unsigned order
_SOFT = const(2)
_TREES = const(3)
_CLASSES = const(4)
LINKS = const(5)

# Forms of table and input.
NARROW = const(0)  # 16-bit entries, 16-bit inputs
LONG = const(1)  # 16-bit inputs, but too many links for 16 bits
INTEGER = const(2)
FLOAT = const(3)  # here a position is doubled, plus 1 if NaN goes right


def predictor(
    tree: "Tree", typecode: str = "f", missing: "int | None" = None, scaled: bool = False
) -> "tuple[array, Callable[[], Any]]":
    """Return an array to fill with a row, and a function that gives its label without allocating.

    `typecode` is the array's: "h", "H", "i" or "f". A category goes in as `tree.code` numbers it.
    A missing value goes in as NaN, or as the number that `missing` names.
    """
    table, state = _compile(tree, typecode, missing)
    size = 2 if typecode in "hH" else 4
    inputs = values = array(typecode, bytes(size * len(tree.columns)))
    if type(_walk) is type(predictor):  # not viper, whose pointers read any array's bits
        from ..views import unsigned

        values = unsigned(inputs, size)
    return inputs, _bind(values, table, state, tuple(tree.labels))


def _compile(tree: "Tree", typecode: str, missing: "int | None") -> "tuple[array, array]":
    try:
        from .comparisons import compile_table

        compiled = compile_table(tree, typecode, missing)
    except MemoryError:
        from ..memory import shortage

        raise shortage("make a predictor", "use 16-bit inputs, a smaller model, or tree.predict")
    return compiled


def _bind(values: "Any", table: array, state: array, labels: "tuple[Any, ...]") -> "Callable[[], Any]":
    walk = _walk

    # Viper reaches a closure's variables much faster than attributes. A sixth would make each call allocate.
    @micropython.viper
    def predict():  # type: ignore[no-untyped-def]
        return labels[walk(0, 0, values, table, state)]

    return predict


@micropython.viper
def _walk(at: int, value: int, values: object, table: object, state: ptr32) -> int:
    """Return the winning label's index. The first two are working variables: only they get registers.

    The statements are short because viper keeps the parts of a longer one on the stack.
    """
    form = state[_FORM]
    bias = state[_BIAS]
    if form:
        wide = ptr32(table)
    else:
        narrow = ptr16(table)
    if form > LONG:
        wholes = ptr32(values)
        sign = uint(1) << 31
    else:
        halves = ptr16(values)
    tree = state[_TREES]
    votes = tree + LINKS
    forest = tree - 1
    if forest:
        soft = state[_SOFT]
        at = votes
        value = state[_CLASSES]
        while value:
            state[at] = 0
            at += 1
            value -= 1
    while tree:
        tree -= 1
        at = tree + LINKS
        at = state[at]
        if not form:
            while at & 1:
                value = narrow[at]
                value = halves[value]
                value ^= bias
                at -= 1
                value = narrow[at] - value >> 16  # -1 if the input is above the limit, else 0
                at = at + value + 3
                at = narrow[at]
        while at & 1:
            value = wide[at]
            if form == FLOAT:
                bits = uint(wholes[value >> 1])
                key = bits & (sign - 1)
                if key > uint(255) << 23:  # NaN
                    key = sign - 1 + sign if value & 1 else uint(0)
                else:
                    key = sign + key if bits == key else sign - key
            else:
                key = uint((wholes[value] if form == INTEGER else halves[value]) ^ bias)
            at -= 1
            at = at + 3 - int(uint(wide[at]) < key)
            at = wide[at]
        at >>= 1
        if not forest:
            return at
        if soft:
            while state[at]:
                value = (state[at] & 255) + votes
                state[value] = (state[at] >> 8) + state[value]
                at += 1
        else:
            at += votes
            value = state[at] + 1
            state[at] = value
    at = votes + state[_CLASSES]
    best = value = 0
    while at - votes:
        at -= 1
        if state[at] >= value:  # going down, so that a tie goes to the first label
            value = state[at]
            best = at
    return best - votes
