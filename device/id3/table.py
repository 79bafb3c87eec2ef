"""A table to learn from: one byte a cell, in RAM if it fits and on flash if not."""

from . import _memory
from ._reader import Reader
from ._scan import Scanner
from ._steps import Status, run
from ._viper import const
from .errors import DataError
from .tree import NUMBER, fold

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterable

    from ._steps import Progress, Steps
    from .tree import Column


class Table:
    """Rows of raw values under `names`, the label last unless `label=` says otherwise.

    The options are those of `read_csv`. `notes` lists what the user should know of how it was read.
    """

    store: "Any" = None

    def __init__(
        self,
        names: "Iterable[str] | None",
        rows: "Iterable[Any]",
        progress: "Progress" = None,
        **options: "Any",
    ) -> None:
        self.columns: list[Column] = []
        self.label_name = ""
        self.classes: list[Any] = []
        self.class_counts: Any = ()
        self.row_count = 0
        self.memory = 0
        self.notes: list[str] = []
        self.as_given: list[int] = []  # columns named in numeric= or categorical=
        # By column:
        self.sizes = bytearray()  # how many codes a cell can hold, 0 included
        self.missing: list[int] = []
        self.trends = bytearray()  # see _bins
        self.lows: list[Any] = []  # the least key in each bin; None for words and equal bins
        self.highs: list[Any] = []  # the greatest; None for words
        if names is not None:
            from ._spool import row_steps

            status = Status()
            run(row_steps(status, self, list(names), rows, options), status, progress)

    def add_column(self, column: "Column", missing: int, trends: int, lows: "Any", highs: "Any") -> None:
        self.columns.append(column)
        self.sizes.append(1 + (column.levels if column.kind == NUMBER else len(column.categories)))
        self.missing.append(missing)
        self.trends.append(trends)
        self.lows.append(lows)
        self.highs.append(highs)

    def close(self) -> None:
        """Free the rows now, in RAM or on flash, instead of when the table is collected."""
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
        from ._summary import summary

        return summary(self)


def read_csv(path: "Any", progress: "Progress" = None, **options: "Any") -> Table:
    """Read a CSV file with a header row. The options are the last ones of `fill`, and `memory`."""
    status = Status()
    return run(csv_steps(status, path, options), status, progress)


def csv_steps(status: Status, path: "Any", options: "dict[str, Any]") -> "Steps":
    table = Table(None, ())
    path = str(path)
    with open_file(path) as file:
        size = file.seek(0, 2)
        table.memory = _memory.budget(options.pop("memory", None), wanted_memory(size))
        yield from fill(status, table, file, size, path, None, **options)
    status.result = table


def open_file(path: str) -> "Any":
    try:
        return open(path, "rb")
    except OSError as error:
        raise OSError(error.args[0], "cannot open " + path)


def wanted_memory(text_size: int) -> int:
    """Return a budget in which a text of this size is read in one pass: its cells take 2 bytes or more."""
    return 4096 + 4 * text_size


def buffer_size(memory: int, text_size: int) -> int:
    # The upper bound keeps a step short on a board; the scanner and parser take five times this.
    return max(128, min(4096, memory >> 4, text_size + 1))


def fill(
    status: Status,
    table: Table,
    stream: "Any",
    size: int,
    path: "str | None",
    names: "list[str] | None",
    label: "str | int" = -1,
    categorical: "Any" = (),
    numeric: "Any" = (),
    ignore: "Any" = (),
    bins: "int | None" = None,
    label_type: "Any" = None,
    keep: "Any" = None,
) -> "Steps":
    if bins is not None and not (isinstance(bins, int) and 2 <= bins <= 254):
        raise ValueError("bins must be from 2 to 254, not %r" % (bins,))
    reader = None
    try:
        scanner = Scanner(stream, path, buffer_size(table.memory, size), names)
        names = scanner.names
        target = position(names, label, path)
        skipped = _positions(names, ignore, path) + [target]
        fields = [field for field in range(len(names)) if field not in skipped]
        if not fields:
            raise DataError("there is no column besides the label", path)
        fields.append(target)
        declared: dict[int, Any] = {len(fields) - 1: ()}  # None for numbers, else the categories known
        for given, levels in ((numeric, None), (categorical, ())):
            for name in _listed(names, given):
                field = position(names, name, path)
                if field in fields and (levels is not None or field != target):
                    declared[fields.index(field)] = given[name] if isinstance(given, dict) else levels
        table.as_given = list(declared)
        reader = Reader(table, scanner, fields, declared, keep)
        yield from reader.steps(status, size, bins)
        _check_names(table, path)
        if label_type:
            table.classes = _typed_classes(table, label_type, path)
    except BaseException as error:
        table.close()
        if not isinstance(error, MemoryError):
            raise
        reader = scanner = None  # type: ignore[assignment]
        raise _memory.shortage(
            "read " + (path or "the rows"), "ignore= some columns; a numeric one can need 3 KB"
        )


def position(names: "list[str]", name: "str | int", path: "str | None") -> int:
    """Return the index of the column that a name or an index means."""
    if isinstance(name, int):
        if -len(names) <= name < len(names):
            return name % len(names)
    elif name in names:
        return names.index(name)
    else:
        for index, candidate in enumerate(names):
            if fold(candidate) == fold(name):
                return index
    raise DataError("there is no column %r; the columns are %s" % (name, ", ".join(names)), path)


def _listed(names: "list[str]", given: "Any") -> "Any":
    """One column, several, or True for all."""
    return range(len(names)) if given is True else [given] if isinstance(given, (str, int)) else given or ()


def _positions(names: "list[str]", given: "Any", path: "str | None") -> "list[int]":
    return [position(names, name, path) for name in _listed(names, given) if given is not False]


def _check_names(table: Table, path: "str | None") -> None:
    names = [column.name for column in table.columns] + [table.label_name]
    if path and table.label_name in table.classes:
        from ._numbers import key_of_text

        if all(
            [
                column.code(column.name) < 255
                if column.kind
                else key_of_text(column.name.encode()) is not None
                for column in table.columns
            ]
        ):
            raise DataError(
                "the first row looks like data; the file needs a header row that names the columns", path
            )
    if len(set(names)) < len(names):
        twice = [name for name in names if names.count(name) > 1][0]  # noqa: RUF015
        raise DataError(
            "two columns are called '%s'; the header must name each one differently" % twice, path
        )


def _typed_classes(table: Table, label_type: "Any", path: "str | None") -> "list[Any]":
    try:
        classes = [label_type(name) for name in table.classes]
    except ValueError:
        classes = []
    if len(set(classes)) != len(table.classes) or not all([isinstance(name, (str, int)) for name in classes]):
        cause = "label_type must turn each label into its own integer or text: " + ", ".join(
            table.classes[:8]
        )
        raise DataError(cause, path, None, table.label_name)
    return classes
