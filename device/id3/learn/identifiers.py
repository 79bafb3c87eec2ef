"""Sets aside columns that say which row this is, or when it was taken: such values never come again."""

from ..base.errors import option
from ..columns import NUMBER
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from ..data.table import Table

_ENOUGH_ROWS = const(8)  # fewer can be in order, or all different, by chance
_MANY_ROWS = const(30)


def usable(
    table: "Table", doubtful_too: bool = True, restarting_too: bool = True
) -> "tuple[list[int], list[str]]":
    """Return the other columns, and a note on each one set aside. Those whose kind was given are trusted.

    Without `doubtful_too`, a column that might as well be a measurement, swept or sorted, is used.
    Without `restarting_too`, so is such a one that starts again, like a tool's wear: its values do recur.
    """
    suspects = {}
    for index in range(len(table.columns)):
        known = table.row_count - table.missing[index]
        found = known >= _ENOUGH_ROWS and index not in table.as_given and _suspicion(table, index, known)
        if found and (restarting_too or found[1] or not (table.rises[index] and table.falls[index])):
            suspects[index] = found
    aside = [index for index in suspects if doubtful_too or suspects[index][1]]
    if len(aside) == len(table.columns):  # with nothing else to go by, they must be what is meant
        aside = []
    notes = []
    for index in sorted(suspects):
        column, reason = table.columns[index], suspects[index][0]
        if index in aside:
            kind = option("numeric" if column.kind == NUMBER else "categorical")
            notes.append("'%s' is not used: it %s; to use it, name it in %s" % (column.name, reason, kind))
        else:
            notes.append("'%s' is used for want of a better column, though it %s" % (column.name, reason))
    return [index for index in range(len(table.columns)) if index not in aside], notes


def _suspicion(table: "Table", index: int, known: int) -> "tuple[str, bool] | None":
    """Return what is wrong with a column, and whether that is sure. Only a cheap sign loads `clocks`."""
    column = table.columns[index]
    name = column.name.encode().lower()  # bytes, whose letters are the same on every runtime
    if column.kind == NUMBER:
        rises, falls = table.rises[index], table.falls[index]
        sign = 5 * min(rises, falls) < max(rises, falls) or (
            column.levels >= min(known, 64) and (name.endswith(b"id") or name in (b"no", b"nr", b"serial"))
        )
    else:
        words = column.categories
        if 10 * len(words) > 9 * known:
            return "names each row", True
        if 2 * len(words) > known >= _MANY_ROWS:
            return "names most rows differently", False
        sign = len(words) > 1 and all([len(word) > 1 and not word.encode().isalpha() for word in words])
        sign = sign or name in (b"file", b"filename", b"session", b"recording")
    if not sign:
        return None
    from .clocks import judge

    return judge(table, index, known)
