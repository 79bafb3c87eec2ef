"""Python rows as a source. They may come only once, so they are collected first, as 32-bit values.

A number is its key. Anything else is a tag: the position from 1 of its word among the column's.
"""

import struct
from array import array

from ..base.errors import DataError
from ..base.keys import INFINITY, key_of, key_of_text, text_of
from ..base.memory import HEAP, budget
from ..base.untidy import trim
from ..columns import NUMBER, UNUSED
from ..viper import const, expect, micropython, ptr32, uint, words
from .source import MOST_COLUMNS, MOST_ROWS, UNSEEN, Scan, Source

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Iterator

    from ..base.steps import Status, Steps

_LEAST_KEY = const(0x800000)
_INFINITE = (_LEAST_KEY, INFINITY)
_MOST_TAGS = const(256)  # a column with more words is not used, so they need not be told apart
_EXACT = const(1 << 24)  # float32 holds every whole number below
_NOT_PLAIN = (TypeError, ValueError, OverflowError, getattr(struct, "error", TypeError))


class Spool(Source):
    """Its `pieces` are in RAM, or else are lengths in the scratch `file`."""

    file: "Any" = None
    cells = 0

    def __init__(self, names: "Any", least: int = 2) -> None:
        super().__init__()
        self.names = [str(name) for name in names]
        if not least <= len(self.names) <= MOST_COLUMNS:
            raise DataError("%d columns, but a table takes from 2 to %d" % (len(self.names), MOST_COLUMNS))
        self.tags: dict[int, dict[str, int]] = {}  # by slot
        self.labels: dict[str, Any] = {}  # by word, those given as text or as bool

    def spell(self, value: "Any", is_label: bool = False) -> str:
        if not (isinstance(value, str) or (is_label and isinstance(value, bool))):
            is_whole = isinstance(value, int) or (-1e20 < value < 1e20 and int(value) == value)
            return str(int(value)) if is_whole else text_of(key_of(value))
        word = trim(str(value))
        if is_label:
            label = word if isinstance(value, str) else value
            if label is not word or key_of_text(word.encode()):
                word += "\0"  # keeps the text "1" apart from the number, and True from the text
            self.labels[word], self.text_labels = label, True
        return word

    def label(self, word: str) -> "Any":
        return self.labels[word] if word in self.labels else int(word)

    def collect(self, status: "Status", rows: "Any", fields: "list[Any]", options: "Any") -> "Steps":
        """Take in the columns `fields` of `rows`: an iterable, or float32 values row after row."""
        count, width = len(self.names), len(fields)
        step = max(1, (256 if HEAP else 32768) // width)  # rows: a board's heap has only small gaps
        picks, limit = array("I", [field or 0 for field in fields]), 0
        if isinstance(rows, (array, memoryview)):
            batches = self._slices(status, memoryview(rows), step)
        else:
            batches = self._packed(status, rows, fields, options.get("keep"), step)
        for floats, tagged in batches:
            if floats:
                piece = words(len(floats) // count * width)
                expect(len(piece))
                _to_keys(floats, count, picks, width, piece, len(piece))
                for index in range(0, len(tagged), 2):
                    piece[tagged[index]] = tagged[index + 1]
                self.cells += len(piece)
                if self.cells > MOST_ROWS * width:
                    raise DataError("more than the limit of %d rows" % MOST_ROWS)
                if 4 * self.cells > limit and not self.file:
                    limit = budget(options.get("memory"), 32 * self.cells) >> 2
                    if 4 * self.cells > limit:
                        self._spill()
                if self.file:
                    self.file.write(bytes(piece))
                self.add(len(piece) if self.file else piece)
            yield

    def piece(self, index: int) -> "Any":
        if not self.file:
            return self.pieces[index][:]
        piece = words(self.pieces[index])
        self.file.seek(4 * index * self.pieces[0])
        self.file.readinto(piece)
        return piece

    def scan(self, *plan: "Any") -> Scan:
        return _SpoolScan(self, *plan)

    def close(self) -> None:
        self.pieces.clear()
        self.tags.clear()
        if self.file:
            self.file.close()

    def _spill(self) -> None:
        from .scratch import Scratch

        self.file = Scratch()
        for index, piece in enumerate(self.pieces):
            self.file.write(bytes(piece))
            self.pieces[index] = len(piece)

    def _slices(self, status: "Status", view: "Any", step: int) -> "Iterator[Any]":
        count = len(self.names)
        if len(view) % count or (view and (len(bytes(view[:1])) != 4 or not isinstance(view[0], float))):
            raise DataError("a buffer of rows must hold float32 values, %d for each row" % count)
        status.begin("collecting", len(view) // count)
        for first in range(0, len(view), step * count):
            status.done = first // count
            yield array("I", bytes(view[first : first + step * count])), ()

    def _packed(
        self, status: "Status", rows: "Any", fields: "Any", keep: "Any", step: int
    ) -> "Iterator[Any]":
        """Yield `step` rows at a time as float32 bits, with the places and values of the rest; or a pause."""
        names, count, width, filled = self.names, len(self.names), len(fields), 0
        status.begin("collecting", len(rows) if isinstance(rows, (list, tuple)) else 0)
        layout, floats, tagged = "<%df" % count, words(min(step, status.total or step) * count), array("I")
        slots = {field: slot for slot, field in enumerate(fields)}
        # Most columns hold only plain numbers, which `struct` takes at a stroke.
        careful = [field for field in range(count) if slots.get(field, width - 1) == width - 1]
        for index, row in enumerate(rows):
            status.done += 1
            is_kept = keep is None or (index >> 3 < len(keep) and keep[index >> 3] >> (index & 7) & 1)
            row = self._listed(row, status.done) if is_kept else [0] * count  # a scan will drop it
            fields_to_check: Any = careful
            while True:
                for field in fields_to_check:
                    try:
                        value = self._value(slots[field], width, row[field]) if field in slots else 0
                    except _NOT_PLAIN:
                        cause = "a value is a number, None, or text without NUL"
                        raise DataError(cause, None, status.done, names[field])
                    if value is not None:
                        row[field] = 0
                        if field in slots:
                            tagged.append(filled * width + slots[field])
                            tagged.append(value)
                        if field not in careful:
                            careful.append(field)
                try:
                    struct.pack_into(layout, floats, 4 * filled * count, *row)
                    if fields_to_check is not careful or _all_small(floats, filled * count, count):
                        break
                except _NOT_PLAIN:
                    if fields_to_check is not careful:
                        raise DataError("a value is a number, None, or text", None, status.done)
                fields_to_check = [field for field in range(count) if field not in careful]
            filled += 1
            yield (floats, tagged) if filled * count == len(floats) else (None, None)
            if filled * count == len(floats):
                tagged, filled = array("I"), 0
        yield floats[: filled * count], tagged

    def _listed(self, row: "Any", number: int) -> "list[Any]":
        names = self.names
        if isinstance(row, dict):
            for name in names:
                if name not in row:
                    raise DataError("there is no value; give None for a missing one", None, number, name)
            return [row[name] for name in names]
        try:
            row = [] if isinstance(row, str) else list(row)
        except TypeError:
            raise DataError("a row is a list, a tuple or a dict, not %r" % (row,), None, number)
        if len(row) != len(names):
            raise DataError("%d values, but there are %d names" % (len(row), len(names)), None, number)
        return row

    def _value(self, slot: int, width: int, value: "Any") -> "int | None":
        """Return a value's tag or key, or None for a number that float32 serves as it is."""
        tags = self.tags.get(slot)
        if isinstance(value, str):
            if tags and value in tags:
                return tags[value]
            if "\0" in value:
                raise ValueError
        elif value is None or value != value:
            return 0
        elif -_EXACT < value < _EXACT and not (slot == width - 1 and isinstance(value, bool)):
            return None
        word = self.spell(value, slot == width - 1)
        tags = self.tags[slot] = tags or {}
        if word not in tags:
            if len(tags) >= _MOST_TAGS:
                key = key_of_text(word.encode())
                if key is not None or len(tags) > _MOST_TAGS:
                    return _MOST_TAGS + 1 if key is None else key
            tags[word] = len(tags) + 1
        return tags[word]


class _SpoolScan(Scan):
    def convert(self, end: int) -> "Iterator[int]":
        values, width, kinds = self.values, self.width, self.kinds
        for slot in range(width):
            tags = self.source.tags.get(slot)
            if kinds[slot] == NUMBER and not tags and slot != self.label_slot:
                continue
            if slot not in self.words:
                tagged = [""] * (len(tags or ()) + 1)
                for word in tags or ():
                    tagged[tags[word]] = word
                self.words[slot] = {}, [], tagged
            entries, order, tagged = self.words[slot]
            for at in range(slot, end if kinds[slot] != UNUSED else 0, width):
                value = values[at]
                entry = entries.get(value)
                if entry:
                    values[at] = entry[1]
                    entry[2] += 1
                elif (
                    kinds[slot] != NUMBER
                    or value < _LEAST_KEY
                    or (slot == self.label_slot and value in _INFINITE)
                ):
                    word = text_of(value) if value >= _LEAST_KEY else tagged[value]
                    if kinds[slot] != NUMBER or self.number(slot, at, word.rstrip("\0")) == at:
                        self.at = at
                        code = None if kinds[slot] == UNUSED else self.code(slot, word)
                        if kinds[slot] == UNUSED:
                            break
                        values[at] = UNSEEN if code is None else code
                    if (
                        kinds[slot] != NUMBER or len(order) < 32
                    ):  # among numbers, only a few are worth keeping
                        entries[value] = [word, values[at], 1]
                        order.append(entries[value])
                    yield 0

    def spellings(self, slot: int) -> "Any":
        return self.words[slot][1] if slot in self.words else ()


@micropython.viper
def _all_small(floats: ptr32, first: int, count: int) -> int:
    """Tell whether none is so large that it may be a whole number which lost digits."""
    for at in range(first, first + count):
        scale = floats[at] >> 23 & 255
        if scale > 150 and scale < 255:
            return 0
    return 1


@micropython.viper
def _to_keys(floats: ptr32, count: int, fields: ptr32, width: int, keys: ptr32, end: int):
    sign = uint(1) << 31
    first = 0
    at = 0
    while at < end:
        for slot in range(width):
            bits = uint(floats[first + fields[slot]])
            size = bits ^ sign if bits >> 31 else bits
            keys[at] = uint(0) if size > uint(255) << 23 else sign - size if bits >> 31 else sign + size
            at += 1
        first += count
