"""`Tree.predictor`: one input array, and a walker over a table of comparisons.

A comparison is four entries: an input's position, a limit, and links to the left and the right. An odd link
is where a comparison starts. An even link is an answer, doubled: a label's index, or where in the state a
leaf's amounts are. The table's first entry is the first tree's link.
"""

import sys
from array import array

if sys.implementation.name != "micropython":  # a board needs no stand-ins, and each import takes it 15 ms
    from ..viper import const, micropython, ptr16, ptr32

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

    from ..tree import Tree

# The state is one array: these fields, each label's total and its start, each tree's link, then amounts.
_FORM = const(0)
_BIAS = const(1)  # flips a signed input's top bit, which puts it in unsigned order
_LEAVES = const(2)
_TREES = const(3)
_CLASSES = const(4)
_TOTALS = const(5)

# Forms of table and input.
_NARROW = const(0)  # 16-bit entries and inputs. A limit is what makes a greater input carry into bit 16.
_LONG = const(1)  # 16-bit inputs, but too many links for 16 bits
_INTEGER = const(2)
_FLOAT = const(3)  # here a position is doubled, plus 1 if NaN goes right

# What leaves hold. An amount is `amount << 8 | label`.
_VOTES = const(0)
_SHARES = const(1)  # amounts, up to a zero
_SCORES = const(2)  # one amount, which is a leaf's operand
_QUANTITY = const(3)

_THRESHOLD = const(1)
_NO_VALUE = const(1 << 16)
_PAST_LIMIT = const(2 << 16)  # in a narrow table's bias: from a comparison's start to its links


def predictor(
    tree: "Tree", typecode: str, missing: "int | None", scaled: bool
) -> "tuple[array, Callable[[], Any]]":
    """Return an array to fill with a row, and a function that answers it."""
    answer = tree.answer
    if scaled and tree.labels:
        raise ValueError("scaled is for a model of a number, not of classes")
    if answer and not answer.summed:
        return answer.predictor(tree, typecode, missing)
    try:
        return _make(
            tree, typecode, missing, not tree.labels and (answer.scaled if scaled else answer.number)
        )
    except MemoryError:
        from ..base.memory import shortage

        raise shortage("make a predictor", "use 16-bit inputs, a smaller model, or tree.predict")


def _make(tree: "Tree", typecode: str, missing: "int | None", number: "Any") -> "Any":
    """Choose the quickest walker that suits the model. `number` turns a total into its answer."""
    table, state = _compile(tree, typecode, missing)
    width, labels = len(tree.columns), tuple(tree.labels)
    trees, size = state[_TREES], 2 if typecode in "hH" else 4
    short = len(table) + len(state) < 64_000  # so that a position fits 16 bits
    if short and state[_LEAVES] == _VOTES and typecode in ("hH" if trees == 1 else "h"):
        return _for_votes(typecode, table, state, width, labels)
    inputs = array(typecode, bytes(size * width))
    summed = state[_LEAVES] >= _SCORES and len(labels) != 1 and trees < 1 << 14
    if short and summed and (typecode == "h" or (typecode == "f" and width < 4 * trees)):
        from .sums import bind, bind_floats, by_label

        first = _TOTALS + 2 * state[_CLASSES]
        plan = by_label(table, state[first : first + trees], state, tree.answer.starts())
        if plan and size == 4:
            return inputs, bind_floats(_bits_of(inputs, 4), width, table, plan, labels, number)
        if plan:
            inputs, entries = _in_one_array("h", table, [], width)
            return inputs, bind(entries, plan, labels, number)
    if labels:
        return inputs, _for_labels(_bits_of(inputs, size), table, state, labels)
    return inputs, _for_number(_bits_of(inputs, size), table, state, number)


def _bits_of(values: array, size: int) -> "Any":
    if _NATIVE:  # viper's pointers read any array's bits
        return values
    from ..views import unsigned

    return unsigned(values, size)


def _compile(tree: "Tree", typecode: str, missing: "int | None") -> "tuple[array, array]":
    trees, count = len(tree.roots), len(tree.nodes) >> 2
    if tree.answer:
        leaves, starts = _SCORES if tree.labels else _QUANTITY, tree.answer.starts()
    else:
        leaves, starts = (
            _SHARES if tree.soft and trees > 1 else _VOTES,
            array("I", bytes(4 * len(tree.labels))),
        )
    first_link = _TOTALS + 2 * len(starts)
    state = array("I", (_NARROW, 0, leaves, trees, len(starts))) + starts + starts + array("I", tree.roots)
    table = None
    if typecode in ("h", "H", "f") and missing is None and leaves != _SHARES and count + trees < 30_000:
        # The commonest models have only thresholds, and a kernel compiles those a hundred times as fast.
        wide = typecode == "f"
        state[_FORM], state[_BIAS] = wide * _FLOAT, (typecode == "h") << 15
        table = array("HI"[wide], bytes(4 * (count - trees) + 2 << wide))
        links = array("H", bytes(2 * count))
        whole = state + array("I", bytes(2 * (count + trees) & -4 if tree.answer else 0))
        if _compile_thresholds(count, tree.nodes, links, table, table, whole, len(state)):
            state = whole
        else:
            table = whole = None
    if table is None:
        from .comparisons import compile_any

        state[_FORM], state[_BIAS], table, links = compile_any(tree, typecode, missing, state)
    for at in range(first_link, first_link + trees):
        state[at] = links[state[at]]
    table[0] = state[first_link]
    if state[_FORM] == _NARROW:
        state[_BIAS] |= _PAST_LIMIT
    return table, state


@micropython.viper
def _compile_thresholds(
    node: int, nodes: ptr32, links: ptr16, narrow: ptr16, wide: ptr32, state: ptr32, amount: int
) -> int:
    """Fill the table, narrow or wide, and each node's link; or return 0 on meeting another kind of test."""
    sign = uint(1) << 31
    used = 1
    while node:  # children follow their parents, so going backwards finds every child's link ready
        node -= 1
        at = node << 2
        head = nodes[at]
        child = nodes[at + 1]
        key = uint(nodes[at + 2])
        link = (head >> 8 & 255) << 1
        if head & 7 == _THRESHOLD:
            left = links[child]
            right = links[child + 1]
            link = used if left - right else left  # a test may only refine the counts
            if state[_FORM]:
                wide[used] = head >> 16 << 1 | head >> 4 & 1
                wide[used + 1] = key
                wide[used + 2] = left
                wide[used + 3] = right
            else:
                size = int(key - sign if key >> 31 else sign - 1 - key)  # just under a negative number's size
                shift = 150 - (size >> 23)
                limit = 1 << 17 if shift < 7 else 0 if shift > 30 else (size & 0x7FFFFF | 0x800000) >> shift
                limit = (limit if key >> 31 else -1 - limit) + state[_BIAS]
                if limit >> 16:  # no input lies on the other side
                    link = right if limit < 0 else left
                narrow[used] = head >> 16
                narrow[used + 1] = limit & 0xFFFF ^ 0xFFFF
                narrow[used + 2] = left
                narrow[used + 3] = right
            used += 4
        elif head & 7:
            return 0
        elif state[_LEAVES]:
            state[amount] = int(key) << 8 | link >> 1
            link = amount << 1
            amount += 1
        links[node] = link
    return 1


def _in_one_array(typecode: str, table: array, between: "list[int]", width: int) -> "tuple[Any, Any]":
    """Return the inputs, and one array that ends with them: a register can then point at all that is read."""
    first = len(table) + len(between)
    _move_positions(1, table, len(table) - 3, first)
    table.extend(array("H", between + [0] * width))
    whole = table if typecode == "H" else array("h", bytes(table))
    return memoryview(whole)[first:], _bits_of(whole, 2)


def _for_votes(typecode: str, table: array, state: array, width: int, labels: "tuple[Any, ...]") -> "Any":
    trees, first_link = state[_TREES], _TOTALS + 2 * len(labels)
    votes, vote = len(table) + trees + 3, _vote
    # The trees' links, backwards; where those start; a majority; where the votes end; and the votes.
    between = [state[first_link + tree] for tree in range(trees - 1, -1, -1)]
    between += [len(table), (trees >> 1) + 1, votes + len(labels)] + [0] * len(labels)
    inputs, entries = _in_one_array(typecode, table, between, width)
    parts = entries, labels  # outer variables take viper's two registers first: this leaves one for `at`

    # For one tree, a call or even a variable bias would add a tenth to the time: so the loop is written out.
    @micropython.viper
    def predict_signed():  # type: ignore[no-untyped-def]
        at = 0
        entries, labels = parts
        table = ptr16(entries)
        at = table[0]
        while at & 1:
            at = ((table[table[at]] ^ (_PAST_LIMIT | 0x8000)) + table[at + 1] >> 16) + at
            at = table[at]
        return labels[at >> 1]

    @micropython.viper
    def predict_unsigned():  # type: ignore[no-untyped-def]
        at = 0
        entries, labels = parts
        table = ptr16(entries)
        at = table[0]
        while at & 1:
            at = ((table[table[at]] ^ _PAST_LIMIT) + table[at + 1] >> 16) + at
            at = table[at]
        return labels[at >> 1]

    @micropython.viper
    def predict_by_vote():  # type: ignore[no-untyped-def]
        return labels[vote(votes, entries)]

    return inputs, predict_by_vote if trees > 1 else predict_signed if typecode == "h" else predict_unsigned


@micropython.viper
def _move_positions(at: int, table: ptr16, end: int, inputs: int):
    while at < end:
        table[at] += inputs
        at += 4


@micropython.viper
def _vote(at: int, table: ptr16) -> int:
    """`_walk` for votes, in one array. `at` starts where the votes are."""
    votes = at
    link = at - 3
    last = table[at - 3]
    most = table[at - 2]
    at = table[at - 1]
    while at - votes:
        at -= 1
        table[at] = 0
    while link - last:
        at = link - 1
        link = at
        at = table[at]
        while at & 1:
            at = ((table[table[at]] ^ (_PAST_LIMIT | 0x8000)) + table[at + 1] >> 16) + at
            at = table[at]
        at = (at >> 1) + votes
        table[at] = table[at] + 1
        if not table[at] - most:  # a majority: the other trees cannot matter
            return at - votes
    best = at = votes
    most = 0
    end = table[at - 1]
    while at - end:
        if most - table[at] >> 31:  # strictly more, so that a tie goes to the first label
            most = table[at]
            best = at
        at += 1
    return best - votes


def _for_labels(values: "Any", table: array, state: array, labels: "tuple[Any, ...]") -> "Callable[[], Any]":
    walk = _walk

    # Viper reaches a closure's variables much faster than attributes. A sixth would make each call allocate.
    @micropython.viper
    def predict():  # type: ignore[no-untyped-def]
        return labels[walk(0, 0, values, table, state)]

    return predict


def _for_number(values: "Any", table: array, state: array, number: "Any") -> "Callable[[], Any]":
    walk = _walk

    @micropython.viper
    def predict():  # type: ignore[no-untyped-def]
        return number(walk(0, 0, values, table, state))

    return predict


@micropython.viper
def _walk(at: int, value: int, values: object, table: object, state: ptr32) -> int:
    """Return the winning label's index, or a number's total. The first two are variables, in registers.

    The statements are short because viper keeps the parts of a longer one on the stack.
    """
    form = state[_FORM]
    bias = state[_BIAS]
    leaves = state[_LEAVES]
    if form:
        wide = ptr32(table)
    else:
        narrow = ptr16(table)
    if form > _LONG:
        wholes = ptr32(values)
        sign = uint(1) << 31
    else:
        halves = ptr16(values)
    value = state[_CLASSES]
    at = value + _TOTALS
    tree = at + value
    end = state[_TREES] + tree
    most = (state[_TREES] >> 1) + 1
    while at - _TOTALS:
        at -= 1
        state[at] = state[at + value]
    while end - tree:
        at = tree
        tree = at + 1
        at = state[at]
        if form:
            while at & 1:
                value = wide[at]
                if form == _FLOAT:
                    bits = uint(wholes[value >> 1])
                    key = bits & (sign - 1)
                    if key > uint(255) << 23:  # NaN
                        key = sign - 1 + sign if value & 1 else uint(0)
                    else:
                        key = sign + key if bits == key else sign - key
                else:
                    key = uint((wholes[value] if form == _INTEGER else halves[value]) ^ bias)
                at = int(uint(wide[at + 1]) < key) + at + 2
                at = wide[at]
        else:
            while at & 1:
                value = narrow[at]
                value = halves[value]
                value ^= bias
                at = (narrow[at + 1] + value >> 16) + at
                at = narrow[at]
        at >>= 1
        if not leaves:
            at += _TOTALS
            value = state[at] + 1
            if not most - value:  # more than half of the votes: the other trees cannot matter
                return at - _TOTALS
            state[at] = value
        elif leaves - _SHARES:
            value = state[at]
            at = (value & 255) + _TOTALS
            value = (value >> 8) - _NO_VALUE
            value = state[at] + value
            state[at] = value
        else:
            while state[at]:
                value = (state[at] & 255) + _TOTALS
                state[value] = (state[at] >> 8) + state[value]
                at += 1
    if leaves == _QUANTITY:
        return state[_TOTALS]
    at = _TOTALS + state[_CLASSES]
    best = 0
    value = 0
    while at - _TOTALS:
        at -= 1
        if not state[at] - value >> 31:  # no less: going down, a tie then goes to the first label
            value = state[at]
            best = at
    return best - _TOTALS


_NATIVE = type(_walk) is not type(predictor)
if not _NATIVE:
    from ..viper import ptr16, ptr32, uint
