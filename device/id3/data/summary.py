"""What `print(table)` says."""

from ..columns import NUMBER, UNUSED
from ..keys import text_of
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from .table import Table

_SHOWN = const(6)


def summary(table: "Table") -> str:
    classes = ["%s (%d)" % pair for pair in zip(table.classes, table.class_counts)]
    lines = ["%d rows; label '%s': %s" % (table.row_count, table.label_name, _some(classes))]
    for column, missing in zip(table.columns, table.missing):
        if column.kind == UNUSED:
            continue
        if column.kind != NUMBER:
            kind = "categories " + _some(column.categories)
        else:
            kind = (
                "numbers from %s to %s" % (text_of(column.low), text_of(column.high))
                if column.low
                else "empty"
            )
        lines.append("  %s: %s%s" % (column.name, kind, "; %d missing" % missing if missing else ""))
    return "\n".join(lines + ["note: " + note for note in table.notes])


def _some(items: "list[Any]") -> str:
    more = len(items) - _SHOWN
    return ", ".join(items[:_SHOWN]) + (" and %d more" % more if more > 0 else "")
