"""The rows of a file, a table or a float32 buffer as one model's keys and codes, a batch at a time."""

from array import array

from ..base.errors import DataError
from ..base.memory import HEAP, budget
from ..base.steps import Status
from ..columns import CATEGORY, NUMBER, UNUSED
from ..viper import const
from .options import position, within
from .reader import refusal
from .source import UNSEEN
from .table import Table
from .writer import code_in, rescan

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator


class Inputs:
    """Columns are matched by name; a buffer, or a file with no header, has the model's in order.

    A row is `width` values. Unless `label` is False the last is its label, from the column of that name or
    the model's: a code from 1 into `labels`, or a key if the model predicts a number.
    """

    def __init__(self, tree: "Any", data: "Any", label: "Any" = None, keep: "Any" = None) -> None:
        self.data, self.keep, self.columns = data, keep, tree.columns
        self.labelled, self.label_named = label is not False, label is not None
        self.names = [column.name for column in tree.columns]
        self.kinds = bytearray([column.kind for column in tree.columns])
        if self.labelled:
            self.names.append(tree.label_name if label is None else label)
            self.kinds.append(CATEGORY if tree.labels else NUMBER)
        self.width = len(self.names)
        self.labels: list[Any] = []
        self.notes: list[str] = []
        self.unseen: dict[int, str] = {}  # by slot, the first category that the model does not know

    def batches(self, status: "Status | None" = None) -> "Iterator[tuple[Any, int]]":
        """Yield `values` and `end`: rows fill `values[:end]`, until the next is asked for. 0 is a pause."""
        status = status or Status()
        rows = yield from (self._of_table if isinstance(self.data, Table) else self._of_source)(status)  # type: ignore[func-returns-value]
        if not rows:
            raise DataError("there are no rows of data", self.path)
        for slot in sorted(self.unseen):
            self.notes.append(
                "'%s' has categories that the model never saw, such as '%s'"
                % (self.names[slot], self.unseen[slot])
            )

    def _of_source(self, status: Status) -> "Any":
        source: Any
        fields: Any = list(range(self.width))
        if isinstance(self.data, (array, memoryview)):
            from .rows import Spool

            source = Spool(self.names, 1)
            for _ in source.collect(status, self.data, fields, {}):
                yield None, 0
        else:
            from .text import Text

            source = Text(self.data, min(2, self.width))
            fields = self._fields(source.names, source.path) if self._has_header(source) else fields
        self.path = source.path
        memory = budget(None, min(32768 if HEAP else 1 << 20, 4096 + 8 * source.cells))
        status.begin("scoring", source.size)
        try:
            with source.scan(fields, self.kinds, self._code, self.keep, memory, self.labelled) as self.scan:
                for end in self.scan.batches():
                    status.done = self.scan.done
                    yield self.scan.values, end
        finally:
            source.close()
        self.notes.extend(self.scan.notes)
        return self.scan.rows

    def _of_table(self, status: Status) -> "Any":
        table, width = self.data, self.width
        if not table.store:
            raise ValueError("the table is closed")
        self.path, self.labels = None, table.classes
        names = [column.name for column in table.columns] + [table.label_name]
        if self.labelled and not self.label_named:
            self.names[-1] = -1
        moves = []  # from, to, and the model's code for each of the table's
        for slot, field in enumerate(self._fields(names, None)):
            if field is not None:
                moves.append((field, slot, self._codes(table, slot, field)))
        same = width == len(names) and all([field == slot and not codes for field, slot, codes in moves])
        status.begin("scoring", table.source.size)
        with rescan(table, within(table.keep, self.keep)) as scan:
            for end in scan.batches():
                status.done, values, rows = scan.done, scan.values, end // len(names)
                if not same:
                    values = array("I", bytes(4 * rows * width))
                    for field, slot, codes in moves:
                        for row in range(rows):
                            value = scan.values[row * len(names) + field]
                            values[row * width + slot] = codes[value] if codes else value
                yield values, rows * width
        return scan.rows

    def _codes(self, table: Table, slot: int, field: int) -> "Any":
        """Return the model's code for each of a table's, or None if they are the same."""
        is_label = slot == len(self.columns)
        kind = (
            table.columns[field].kind if field < len(table.columns) else CATEGORY if table.classes else NUMBER
        )
        if (
            kind == UNUSED
            or (kind == NUMBER) != (self.kinds[slot] == NUMBER)
            or is_label != (field == len(table.columns))
        ):
            name = table.label_name if is_label else self.names[slot]
            raise DataError(
                "the table does not hold it as the model does; pass the file or the rows", None, None, name
            )
        if kind == NUMBER or is_label or table.columns[field].categories == self.columns[slot].categories:
            return None
        codes = [self._code(slot, word) for word in table.columns[field].categories]
        return [0] + [UNSEEN if code is None else code for code in codes]

    def _fields(self, names: "list[str]", path: "str | None") -> "list[Any]":
        fields = [
            None if kind == UNUSED else position(names, name, path)
            for name, kind in zip(self.names, self.kinds)
        ]
        for field in fields if len(set(fields)) < len(fields) else ():
            if field is not None and fields.count(field) > 1:
                raise DataError("it cannot stand for two of the model's columns", path, None, names[field])
        return fields

    def _has_header(self, source: "Any") -> bool:
        """Tell whether a file's first line names columns; if it holds values for the model, make it a row."""
        if not self.width <= len(source.names) <= len(self.columns) + 1 or self.names[0] in source.names:
            return True
        from .doubts import can_hold, drop_header

        for column, word in zip(self.columns, source.names):
            if column.kind != UNUSED and not can_hold(column, word):
                return True
        drop_header(source)
        return False

    def _code(self, slot: int, word: str) -> "int | None":
        is_label = slot == len(self.columns)
        code = code_in(None if is_label else self.columns[slot], word) if self.kinds[slot] else None
        if not self.kinds[slot] or (is_label and code == 0):
            raise refusal(self.scan, str(self.names[slot]), word)
        if is_label:
            if len(self.labels) == 255:
                raise DataError(
                    "more than 255 classes; is this the label?", self.path, None, self.names[slot]
                )
            self.labels.append(self.scan.source.label(word))
            return len(self.labels)
        if code is None:
            self.unseen.setdefault(slot, word)
        return code
