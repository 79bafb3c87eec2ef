"""Spots columns that say which row this is, or when it was taken, and nothing about its class."""

from ._bins import FELL, HELD, ROSE
from ._viper import const
from .keys import float_of
from .tree import NUMBER

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from .table import Table

_ENOUGH_ROWS = const(8)  # fewer can be in order, or all different, by chance

_NUMBERING = ("", "id", "no", "nr", "row", "rowid", "rownum", "rownumber", "serial", "unnamed0")
_TIMING = "t time timestamp ts date datetime day epoch ms millis s seconds ticks index n sample seq"


def usable(table: "Table") -> "tuple[list[int], list[str]]":
    """Return the other columns, and a note on each one set aside. Those whose kind was given are trusted."""
    found = {}
    for index, column in enumerate(table.columns):
        known = table.row_count - table.missing[index]
        if known < _ENOUGH_ROWS or index in table.as_given:
            continue
        if column.kind != NUMBER:
            if 10 * len(column.categories) > 9 * known:
                found[index] = "it names each row"
        elif _counts_rows(table, index, known):
            found[index] = "it looks like a row number or a timestamp"
    if len(found) == len(table.columns):  # with nothing else to go by, they must be what is meant
        found.clear()
    notes = [
        "'%s' is not used: %s; to use it, name it in %s="
        % (table.columns[index].name, found[index], "categorical" if table.columns[index].kind else "numeric")
        for index in sorted(found)
    ]
    return [index for index in range(len(table.columns)) if index not in found], notes


def _counts_rows(table: "Table", index: int, known: int) -> bool:
    column, trends = table.columns[index], table.trends[index]
    in_order = trends & (ROSE | FELL) in (ROSE, FELL)
    if not in_order and column.levels < min(known, 64):
        return False
    words = "".join([c if c.isalpha() or c.isdigit() else " " for c in column.name]).lower().split()
    if "".join(words) in _NUMBERING or words[-1] in ("id", "timestamp"):
        return True
    if not in_order or column.levels < _ENOUGH_ROWS:
        return False
    if (
        words[0] in _TIMING.split() or words[-1] in _TIMING.split()[1:] or float_of(column.low) > 9e8
    ):  # Unix time
        return True
    # A measurement repeats or has a fraction sooner or later; a counter does not.
    return not trends & HELD and all([float_of(key) % 1 == 0 for key in table.highs[index] if key])
