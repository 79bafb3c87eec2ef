"""Quicker walkers for `predictor`'s table, where each tree adds small values to one label.

With the trees sorted by label and each value held in its link, a tree costs little more than its comparisons.
"""

from array import array

from ..viper import const, micropython, ptr16, ptr32, uint, words

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

_NO_VALUE = const(1 << 16)
_MIDDLE = const(1 << 14)  # a leaf's link is twice the sum of this and its value
_PAST_LIMIT = const(2 << 16)


def by_label(table: array, roots: array, amounts: array, starts: array) -> "array | None":
    """Put values in the table's links and return a plan; or None, if the model is not of that sort.

    The plan has the number of labels, then for each its start, doubled, where its links end, and those links.
    """

    def rewritten(link: int) -> int:
        return link if link & 1 else (amounts[link >> 1] >> 8) - _NO_VALUE + _MIDDLE << 1

    seen = bytearray(len(table) >> 2)
    groups: list[list[int]] = [[] for _ in starts]
    for root in roots:
        labels, waiting = set(), [root]
        for link in waiting:
            if not link & 1:
                if rewritten(link) >> 16:
                    return None
                labels.add(amounts[link >> 1] & 255)
            elif not seen[link >> 2]:
                seen[link >> 2] = 1
                waiting += table[link + 2], table[link + 3]
        if len(labels) > 1:
            return None
        groups[labels.pop()].append(rewritten(root))
    for at in range(1, len(table) - 3, 4):
        if seen[at >> 2]:
            table[at + 2], table[at + 3] = rewritten(table[at + 2]), rewritten(table[at + 3])
    plan = array("I", (len(starts),))
    for start, links in zip(starts, groups):
        plan.extend(array("I", [start - _MIDDLE * len(links) << 1, len(plan) + 2 + len(links)] + links))
    return plan


def bind(table: "Any", plan: array, labels: "tuple[Any, ...]", number: "Any") -> "Callable[[], Any]":
    """Return the function that answers. `table` ends with the inputs, which are signed."""
    add_up = _add_up

    @micropython.viper
    def predict_label():  # type: ignore[no-untyped-def]
        return labels[add_up(0, table, plan)]

    @micropython.viper
    def predict_number():  # type: ignore[no-untyped-def]
        return number(add_up(0, table, plan))

    return predict_label if labels else predict_number


def bind_floats(
    inputs: "Any", width: int, table: array, plan: array, labels: "tuple[Any, ...]", number: "Any"
) -> "Callable[[], Any]":
    """As `bind`, for a wide table. Each call first puts the inputs' keys after it, converted once."""
    for at in range(1, len(table) - 3, 4):
        table[at] += len(table)
    plan.extend(array("I", (len(table), width)))
    table.extend(words(2 * width))
    add_up = _add_up_floats

    @micropython.viper
    def predict_label():  # type: ignore[no-untyped-def]
        return labels[add_up(0, table, plan, inputs)]

    @micropython.viper
    def predict_number():  # type: ignore[no-untyped-def]
        return number(add_up(0, table, plan, inputs))

    return predict_label if labels else predict_number


@micropython.viper
def _add_up(at: int, table: ptr16, plan: ptr32) -> int:
    """Return the winning label's index or, if there is only one total, that total."""
    link = 1
    best = most = 0
    for label in range(plan[0]):
        total = plan[link]
        end = plan[link + 1]
        link += 2
        while end - link:
            at = link
            link = at + 1
            at = plan[at]
            while at & 1:
                at = ((table[table[at]] ^ (_PAST_LIMIT | 0x8000)) + table[at + 1] >> 16) + at
                at = table[at]
            total += at
        if total > most:
            most = total
            best = label
    return best if plan[0] - 1 else most >> 1


@micropython.viper
def _add_up_floats(at: int, table: ptr32, plan: ptr32, values: object) -> int:
    """As `_add_up`. The plan ends with where the keys start, and how many inputs there are."""
    inputs = ptr32(values)
    sign = uint(1) << 31
    link = 1
    for _ in range(plan[0]):
        link = plan[link + 1]
    at = plan[link]
    for column in range(plan[link + 1]):  # two keys each: for tests that send NaN left, and right
        bits = uint(inputs[column])
        key = bits & (sign - 1)
        if key > uint(255) << 23:
            table[at] = 0
            table[at + 1] = sign - 1 + sign
        else:
            table[at] = table[at + 1] = sign - key if bits - key else sign + key
        at += 2
    link = 1
    best = most = 0
    for label in range(plan[0]):
        total = plan[link]
        end = plan[link + 1]
        link += 2
        while end - link:
            at = link
            link = at + 1
            at = plan[at]
            while at & 1:
                at = int(uint(table[table[at]]) > uint(table[at + 1])) + at + 2
                at = table[at]
            total += at
        if total > most:
            most = total
            best = label
    return best if plan[0] - 1 else most >> 1
