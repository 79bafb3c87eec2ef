"""A table to learn from: one byte a cell, in RAM if it fits and on flash if not. And how to read one."""

from ..base.keys import text_of
from ..base.memory import budget, tidy
from ..base.steps import Status, run
from ..columns import UNUSED, Column
from ..viper import const
from .reader import Reader, guarded

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

    from ..base.steps import Progress, Steps

_SHOWN = const(6)


class Table:
    """Rows of raw values under `names`, the label last unless `label=` says otherwise.

    The options are those of `read_csv`. `notes` lists what the user should know of how it was read.
    """

    store: "Any" = None
    busy = False  # a store serves one training at a time
    memory = 0
    as_given: "Any" = ()  # the columns named in numeric= or categorical=
    bins: "int | None" = None

    # Where the raw values can be had again: the rows in the bit mask `keep`, and the columns `fields`.
    source: "Any" = None
    keep: "Any" = None
    fields: "Any" = ()
    owns_source = True

    def __init__(
        self, names: "Iterable[str] | None", rows: "Any", progress: "Progress" = None, **options: "Any"
    ) -> None:
        self.clear()
        if names is not None:
            status = Status()
            run(_row_steps(status, self, names, rows, options), status, progress)

    def clear(self) -> None:
        if self.store:
            self.store.close()
        self.store = None
        self.columns: list[Column] = []
        self.label_name = ""
        self.classes: list[
            Any
        ] = []  # none if the label is a number, from the key `label_low` to `label_high`
        self.spellings: list[str] = []  # of the classes, in the source
        self.class_counts: Any = ()
        self.row_count = self.label_low = self.label_high = 0
        self.notes: list[str] = []
        # By column:
        self.sizes = bytearray()  # how many codes a cell can hold, 0 included
        self.missing: list[int] = []
        self.rises: list[int] = []  # how often a number is above the one before it
        self.falls: list[int] = []
        self.lows: Any = []  # the least key in each bin; None for words and equal bins
        self.highs: Any = []  # the greatest; None for words

    def subset(self, keep: "Any", progress: "Progress" = None, without: "int | None" = None) -> "Table":
        """Return a table of the rows in a bit mask, with bins chosen from them alone.

        Its categories and classes are this table's, and the column at `without` is not used.
        """
        from .subsets import subset_steps

        status = Status()
        return run(subset_steps(status, self, Table(None, ()), keep, without), status, progress)

    def drop_cells(self) -> None:
        """Free all that only training needs. The table can still be described, scored on and cut."""
        self.store.close()
        self.lows = self.highs = []

    def close(self) -> None:
        """Free the rows now, in RAM or on flash, instead of when the table is collected."""
        if self.busy:
            raise ValueError("the table cannot be closed while it is being trained on")
        for part in (self.store, self.source if self.owns_source else None, self.lows, self.highs):
            if part is not None and hasattr(part, "close"):
                part.close()
        self.store = self.source = None

    def __enter__(self) -> "Table":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self.row_count

    def __str__(self) -> str:
        classes = _some(["%s (%d)" % pair for pair in zip(self.classes, self.class_counts)])
        label = classes or _range(self.label_low, self.label_high)
        lines = ["%d rows; label '%s': %s" % (self.row_count, self.label_name, label)]
        for column, missing in zip(self.columns, self.missing):
            if column.kind != UNUSED:
                kind = (
                    "categories " + _some(column.categories)
                    if column.kind
                    else _range(column.low, column.high)
                )
                lines.append("  %s: %s%s" % (column.name, kind, "; %d missing" % missing if missing else ""))
        return "\n".join(lines + ["note: " + note for note in self.notes])


def read_csv(path: "Any", progress: "Progress" = None, **options: "Any") -> Table:
    """Read a CSV file. docs/library.md describes the options."""
    status = Status()
    return run(csv_steps(status, path, options), status, progress)


def csv_steps(status: Status, path: "Any", options: "dict[str, Any]") -> "Steps":
    with tidy.importing("text"):
        from .text import Text

        if options:
            from .options import check

            check(options, "read_csv")
    table = Table(None, ())
    table.source = Text(path)
    yield from _fill(status, table, options)


def _row_steps(status: Status, table: Table, names: "Any", rows: "Any", options: "dict[str, Any]") -> "Steps":
    with tidy.importing("rows"):
        from .options import check, choose
        from .rows import Spool

    check(options, "Table")
    source = table.source = Spool(names, 1 if options.get("label") is False else 2)
    try:
        yield from source.collect(status, rows, choose(source, options)[0], options)
    except BaseException:
        table.close()
        raise
    yield from _fill(status, table, options)


def _fill(status: Status, table: Table, options: "dict[str, Any]") -> "Steps":
    source, memory = table.source, options.get("memory")
    wanted = 4096 + 8 * source.cells  # enough to convert each cell only once
    table.bins, table.memory = options.get("bins"), budget(memory, wanted)
    if memory is None and table.memory < wanted:
        yield
        with tidy:  # load now what would otherwise land between the buffers, and count it
            from . import blocks  # noqa: F401
        table.memory = budget(None, wanted)

    def steps() -> "Steps":
        while True:
            keep = options.get("keep")
            declared: dict[int, Any] = {}
            table.source, table.keep, table.fields = source, keep and bytes(keep), range(len(source.names))
            if options:
                from .options import choose

                table.fields, declared = choose(source, options)
            table.as_given = list(declared)
            if (yield from Reader(table, declared).steps(status)):
                break
        used = [column.name for column in table.columns] + [table.label_name] * (table.fields[-1] is not None)
        if len(set(used)) < len(used) or options.get("label_type") or not source.path:
            from .options import position, typed_classes

            for name in used if len(set(used)) < len(used) else ():
                position(used, name, source.path)
            if table.fields[-1] is not None:
                table.classes = typed_classes(table, source, options.get("label_type"))
        if source.path and not source.header:
            table.notes.append("the first row is data, so the columns are called column1 and so on")

    yield from guarded(status, table, steps)


def _range(low: int, high: int) -> str:
    return "numbers from %s to %s" % (text_of(low), text_of(high)) if low else "empty"


def _some(items: "list[str]") -> str:
    more = len(items) - _SHOWN
    return ", ".join(items[:_SHOWN]) + (" and %d more" % more if more > 0 else "")
