"""A table to learn from: one byte a cell, in RAM if it fits and on flash if not."""

from .. import memory as _memory
from ..columns import NUMBER
from ..steps import Status, run
from ..viper import const, expect
from .reader import MOST_ROWS, Reader
from .scan import Scanner, buffer_size, open_file

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

    from ..columns import Column
    from ..steps import Progress, Steps


class Table:
    """Rows of raw values under `names`, the label last unless `label=` says otherwise.

    The options are those of `read_csv`. `notes` lists what the user should know of how it was read.
    """

    store: "Any" = None
    label_low = label_high = 0  # keys: the range of a label that is a number
    busy = False  # a store serves one training at a time

    def __init__(
        self,
        names: "Iterable[str] | None",
        rows: "Iterable[Any]",
        progress: "Progress" = None,
        **options: "Any",
    ) -> None:
        self.memory = 0
        self.as_given: list[int] = []  # columns named in numeric= or categorical=
        self.clear()
        if names is not None:
            from .spool import row_steps

            status = Status()
            run(row_steps(status, self, list(names), rows, options), status, progress)

    def clear(self) -> None:
        self.columns: list[Column] = []
        self.label_name = ""
        self.classes: list[Any] = []
        self.class_counts: Any = ()
        self.row_count = 0
        self.notes: list[str] = []
        # By column:
        self.sizes = bytearray()  # how many codes a cell can hold, 0 included
        self.missing: list[int] = []
        self.trends = bytearray()  # see _bins
        self.lows: list[Any] = []  # the least key in each bin; None for words and equal bins
        self.highs: list[Any] = []  # the greatest; None for words

    def add_column(self, column: "Column", missing: int, trends: int, lows: "Any", highs: "Any") -> None:
        self.columns.append(column)
        self.sizes.append(1 + (column.levels if column.kind == NUMBER else len(column.categories)))
        self.missing.append(missing)
        self.trends.append(trends)
        self.lows.append(lows)
        self.highs.append(highs)

    def close(self) -> None:
        """Free the rows now, in RAM or on flash, instead of when the table is collected."""
        if self.busy:
            raise ValueError("the table cannot be closed while it is being trained on")
        if self.store:
            self.store.close()
        self.store = None

    def __enter__(self) -> "Table":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self.row_count

    def __str__(self) -> str:
        from .summary import summary

        return summary(self)


def read_csv(path: "Any", progress: "Progress" = None, **options: "Any") -> Table:
    """Read a CSV file with a header row. docs/library.md lists the options."""
    status = Status()
    return run(csv_steps(status, path, options), status, progress)


def csv_steps(status: Status, path: "Any", options: "dict[str, Any]") -> "Steps":
    table = Table(None, ())
    path = str(path)
    with open_file(path) as file:
        size = file.seek(0, 2)
        status.begin("reading", size)
        if size > 4 * MOST_ROWS and options.get("keep") is None:  # a row takes 4 bytes or more
            from .doubts import check_length

            check_length(file, path, MOST_ROWS)
        memory, wanted = options.pop("memory", None), wanted_memory(size)
        table.memory = _memory.budget(memory, wanted)
        if memory is None and table.memory < wanted:
            yield
            # Memory is short: load now what would otherwise land between the buffers, and count it.
            from ..learn import training  # noqa: F401
            from . import blocks as _blocks  # noqa: F401

            table.memory = _memory.budget(None, wanted)
            yield
        yield from fill(status, table, file, size, path, None, **options)
    status.result = table


def wanted_memory(text_size: int) -> int:
    """Return a budget in which a text of this size is read in one pass: its cells take 2 bytes or more."""
    return 4096 + 4 * text_size


def fill(
    status: Status,
    table: Table,
    stream: "Any",
    size: int,
    path: "str | None",
    names: "list[str] | None",
    bins: "int | None" = None,
    label_type: "Any" = None,
    keep: "Any" = None,
    **choices: "Any",
) -> "Steps":
    if bins is not None and not (isinstance(bins, int) and 2 <= bins <= 254):
        raise ValueError("bins must be from 2 to 254, not %r" % (bins,))
    expect(size >> 2)
    while True:
        try:
            yield from _read(
                status,
                table,
                Scanner(stream, path, buffer_size(table.memory, size), names),
                size,
                bins,
                keep,
                choices,
                label_type is float,
            )
            break
        except BaseException as error:
            table.close()
            table.clear()
            if not isinstance(error, MemoryError):
                raise
        if not _memory.halve(table):
            raise _memory.shortage(
                "read " + (path or "the rows"), "use fewer classes, or ignore= some columns"
            )
    if label_type and table.classes:
        from .choices import typed_classes

        table.classes = typed_classes(table, label_type, path)


def _read(
    status: Status,
    table: Table,
    scanner: Scanner,
    size: int,
    bins: "Any",
    keep: "Any",
    choices: "Any",
    number: bool,
) -> "Steps":
    last = len(scanner.names) - 1
    fields, declared = list(range(last + 1)), {last: ()}
    if choices:
        from .choices import choose

        fields, declared = choose(scanner.names, scanner.path, **choices)
    if number and fields[-1] is not None:
        declared[len(fields) - 1] = None  # type: ignore[assignment]
    table.as_given = list(declared)
    reader = Reader(table, scanner, fields, declared, keep)
    try:
        yield from reader.steps(status, size, bins)
    finally:
        reader.release()
    used = [scanner.names[field] for field in fields if field is not None] if choices else scanner.names
    if table.label_name in table.classes or len(set(used)) < len(used):
        from .doubts import check_header

        check_header(table, used, scanner.path)
