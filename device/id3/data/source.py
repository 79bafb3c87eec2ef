"""The seam between the reader and wherever rows come from: CSV text (text.py) or Python (rows.py).

A source has `names`, a `path` or None, and makes a `Scan` for each pass over its rows. A scan gives
batches of values, row after row: a key for a number, a code from 1 for a word, and 0 for neither.
"""

from ..base.keys import INFINITY, ZERO, key_of_text
from ..columns import NUMBER
from ..viper import const

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, Iterator

MOST_ROWS = const(1_000_000)
MOST_COLUMNS = const(1024)
UNSEEN = const(255)


class Source:
    """The plainest source: `pieces` are batches that need no more converting."""

    path: "str | None" = None
    names: "list[str]"
    header = b""  # the line that named the columns
    size = 0  # what a scan's `done` counts up to
    text_labels = False  # were the labels given as Python text, so that digits do not make them numbers?

    def __init__(self) -> None:
        self.pieces: list[Any] = []

    def spell(self, level: "Any", is_label: bool) -> str:
        """Return the word that a declared level stands for."""
        return str(level)

    def label(self, word: str) -> "Any":
        """Return the label that a word stands for."""
        return word

    def add(self, piece: "Any") -> None:
        self.pieces.append(piece)
        self.size += 1

    def piece(self, index: int) -> "Any":
        return self.pieces[index][:]

    def scan(self, *plan: "Any") -> "Scan":
        return Scan(self, *plan)

    def close(self) -> None:
        self.pieces.clear()


class Scan:
    """One pass over the rows that the bit mask `keep` selects, to be used in a `with`.

    Value n of a row comes from column `fields[n]`, and is read as `kinds[n]` says. `code(slot, word)`
    is asked of each new word, even among numbers. It may raise, change `kinds`, or return None.
    A scan that meets words lists them by `spellings(slot)`: in the order met, with code and count.
    """

    rows = 0  # given before this batch
    done = 0
    at = 0  # the value that `code` is being asked about
    blanks = 0  # how far past the top of its column the first value lies, in the first batch
    values: "Any"
    notes: "Any" = ()
    repeats = 0  # of the header

    def __init__(
        self, source: "Any", fields: "list[Any]", kinds: bytearray, code: "Callable[[int, str], Any]",
        keep: "Any", memory: int, labelled: bool = True,
    ) -> None:  # fmt: skip
        self.source, self.fields, self.kinds, self.code = source, fields, kinds, code
        self.keep, self.memory = keep, memory
        self.width = len(fields)
        self.label_slot = self.width - 1 if labelled else -1
        self.words: dict[int, Any] = {}  # by slot, the spellings met so far

    def __enter__(self) -> "Any":
        return self

    def __exit__(self, *_: object) -> None:
        self.values = self.code = None  # type: ignore[assignment]

    def batches(self) -> "Iterator[int]":
        """Fill `values[:end]` with rows and yield `end`, time after time; 0 is only a pause."""
        keep, width, passed = self.keep, self.width, 0
        while True:
            end = self.read()
            if end < 0:
                return
            if keep is not None:
                from .options import select

                passed, end = passed + end // width, select(self.values, end, width, keep, len(keep), passed)
            if self.fields[-1] is None:  # the one class of a table with no label
                for at in range(width - 1, end, width):
                    self.values[at] = 1
            yield from self.convert(end)
            yield end
            self.rows += end // width

    def read(self) -> int:
        """Put the next rows in `values` and return their end, or -1 after the last."""
        if self.done == self.source.size:
            return -1
        self.values = self.source.piece(self.done)
        self.done += 1
        return len(self.values)

    def convert(self, end: int) -> "Iterable[int]":
        """Turn what `read` gave into keys and codes, yielding 0 now and then."""
        return ()

    def line(self) -> "int | None":
        """Return the line or row of the value at `at`."""
        return None if self.keep else self.rows + self.at // self.width + 1

    def number(self, slot: int, at: int, word: str) -> int:
        """Set a value of a NUMBER column from text, and return where to go on."""
        key = key_of_text(word.encode())
        if key is None or (slot == self.label_slot and abs(key - ZERO) >= INFINITY - ZERO):
            self.at = at
            key = self.code(slot, word)
            if self.kinds[slot] != NUMBER:
                return at
        self.values[at] = key
        return at + self.width
