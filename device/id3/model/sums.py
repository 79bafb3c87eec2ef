"""A quicker walker for `predictor`'s narrow table, where each tree adds small values to one label.

With the trees sorted by label and each value held in its link, a tree costs little more than its comparisons.
"""

from array import array

from ..viper import const, micropython, ptr16, ptr32

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable

_NO_VALUE = const(1 << 16)
_MIDDLE = const(1 << 14)  # a leaf's link is twice the sum of this and its value
_PAST_LIMIT = const(2 << 16)


def by_label(table: array, roots: array, amounts: array, starts: array) -> "tuple[array, array] | None":
    """Return the table with values for links, and a plan; or None if the model is not of that sort.

    The plan has the number of labels, then for each its start, doubled, where its links end, and those links.
    """
    table = table + roots  # so that a root's link is rewritten like any other
    seen = bytearray(len(table))
    groups: list[list[int]] = [[] for _ in starts]
    for root in range(len(table) - len(roots), len(table)):
        labels, waiting = set(), [root]
        for at in waiting:
            link = table[at]
            if not link & 1:
                amount = amounts[link >> 1]
                value = (amount >> 8) - _NO_VALUE + _MIDDLE
                if value >> 15:
                    return None
                labels.add(amount & 255)
                table[at] = value << 1
            elif not seen[link]:
                seen[link] = 1
                waiting += link + 2, link + 3
        if len(labels) > 1:
            return None
        groups[labels.pop()].append(table[root])
    plan = array("I", (len(starts),))
    for start, links in zip(starts, groups):
        plan.extend(array("I", [start - _MIDDLE * len(links) << 1, len(plan) + 2 + len(links)] + links))
    return table, plan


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
