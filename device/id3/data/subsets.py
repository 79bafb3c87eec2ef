"""Makes a table of some rows of another. Its bins owe nothing to the other rows, so those can test it."""

from ..base.errors import DataError
from ..columns import CATEGORY, NUMBER, UNUSED, Column
from ..viper import const
from .options import within
from .reader import guarded
from .writer import Writer, rescan

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..base.steps import Status, Steps


def subset_steps(status: "Status", whole: "Any", table: "Any", keep: "Any", without: "int | None") -> "Steps":
    if not whole.store:
        raise ValueError("the table is closed")
    table.source, table.fields, table.keep = whole.source, whole.fields, within(whole.keep, keep)
    table.memory, table.bins, table.as_given = whole.memory, whole.bins, whole.as_given
    table.owns_source = False

    def steps() -> "Steps":
        table.clear()
        table.label_name, table.classes, table.spellings = whole.label_name, whole.classes, whole.spellings
        for index, column in enumerate(whole.columns):
            if index == without or column.kind == NUMBER:
                column = Column(column.name, UNUSED if index == without else NUMBER)
            table.columns.append(column)
        status.begin("reading", table.source.size)
        with rescan(table, table.keep) as scan:
            writer, classes = Writer(table, scan.kinds), len(table.classes) * (scan.kinds[-1] == CATEGORY)
            for end in scan.batches():
                status.done = scan.done
                yield from writer.survey(scan.values, end, classes)
                yield
        if not table.row_count:
            raise DataError("there are no rows of data")
        yield from writer.finish(status)

    return guarded(status, table, steps)
