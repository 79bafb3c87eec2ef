"""Spots columns that say which row this is, or when it was taken, and nothing about its class."""

from ..columns import NUMBER
from ..keys import float_of
from ..untidy import fold
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..data.table import Table

_ENOUGH_ROWS = const(8)  # fewer can be in order, or all different, by chance

_NUMBERING = ("", "id", "no", "nr", "row", "rowid", "rownum", "rownumber", "serial", "unnamed0")
_TIMING = "t time timestamp ts date datetime day epoch ms millis s seconds ticks index n sample seq"
_UNIX_TIME = const(900_000_000)

_NAMES_ROWS = "it names each row; to use it, name it in categorical="
_COUNTS_ROWS = "it looks like a row number or a timestamp; to use it, name it in numeric="


def usable(table: "Table", unnamed_too: bool = True) -> "tuple[list[int], list[str]]":
    """Return the other columns, and a note on each one set aside. Those whose kind was given are trusted.

    Without `unnamed_too`, a column that only behaves like a counter is trusted as well.
    """
    columns, notes = [], []
    for index, column in enumerate(table.columns):
        known = table.row_count - table.missing[index]
        if known < _ENOUGH_ROWS or index in table.as_given:
            reason: object = None
        elif column.kind != NUMBER:
            reason = 10 * len(column.categories) > 9 * known and _NAMES_ROWS
        else:
            reason = _counts_rows(table, index, known, unnamed_too) and _COUNTS_ROWS
        if reason:
            notes.append("'%s' is not used: %s" % (column.name, reason))
        else:
            columns.append(index)
    # With nothing else to go by, they must be what is meant.
    return (columns, notes) if columns else (list(range(len(table.columns))), [])


def _counts_rows(table: "Table", index: int, known: int, unnamed_too: bool) -> bool:
    column, rises, falls = table.columns[index], table.rises[index], table.falls[index]
    in_order = bool(rises) != bool(falls) and column.levels >= _ENOUGH_ROWS
    if not in_order and column.levels < min(known, 64):
        return False
    # Spelled out, since isalpha() knows more letters in CPython than on a board.
    words = "".join(
        [c if "0" <= c <= "9" or "A" <= c <= "Z" or c >= "a" else " " for c in fold(column.name)]
    ).split()
    if "".join(words) in _NUMBERING or words[-1] in ("id", "timestamp"):
        return True
    if not in_order:
        return False
    timing = _TIMING.split()
    if words[0] in timing or words[-1] in timing or float_of(column.low) > _UNIX_TIME:
        return True
    # A measurement repeats or has a fraction sooner or later; a counter does not.
    return (
        unnamed_too
        and rises + falls == known - 1
        and all([float_of(key) % 1 == 0 for key in table.highs[index] if key])
    )
