"""Turns batches of scanned cells into rows of keys and codes, for training and for scoring alike."""

from ..decimals import parse, scratch
from ..errors import DataError
from ..viper import const, words
from .words import find

TYPE_CHECKING = const(False)
if TYPE_CHECKING:
    from typing import Any

    from ..steps import Steps
    from .scan import Scanner

MOST_CLASSES = const(255)


class Parser:
    """Value n of a row comes from cell `fields[n]`, through `coders[n]` or, if that is None, as a number."""

    def __init__(self, scanner: "Scanner", fields: "list[Any]", coders: "list[Any]", keep: "Any") -> None:
        self.scanner = scanner
        self.fields = fields
        self.coders = coders
        self.keep = keep
        self.values = words(scanner.most_rows * len(fields))
        self.digits = scratch()
        self.end = 0

    def batch(self, on_word: "Any") -> "Steps":
        """Fill `values[:end]` with the next rows; `end` is -1 once there are no more.

        A word among numbers calls `on_word(slot, line, word)`, which must raise or set a coder.
        """
        scanner, values, fields, coders = self.scanner, self.values, self.fields, self.coders
        rows, step, width = scanner.batch(self.keep), len(fields), len(scanner.names)
        self.end = end = rows * step if rows > 0 else rows
        text, spans, digits, span_step = scanner.text, scanner.spans, self.digits, 2 * width
        learned = 0
        for slot in range(step if rows > 0 else 0):
            field, coder = fields[slot], coders[slot]
            if field is None:
                for at in range(slot, end, step):
                    values[at] = 1
                continue
            if coder is None:
                at = parse(0, text, spans, 2 * field, span_step, values, slot, step, end, digits)
                if at >= end:
                    continue
                line = scanner.lines[at // step]
                on_word(slot, line, scanner.decode(scanner.cell(at // step * width + field), line))
                coder = coders[slot]
            at, cell = slot, field
            while not coder.overflowed:
                at = find(
                    0, text, spans, 2 * cell, span_step, values, at, step, end,
                    coder.table, coder.spellings, coder.uses,
                )  # fmt: skip
                if at >= end:
                    break
                cell = at // step * width + field
                spelling = scanner.cell(cell)
                values[at] = coder.learn(spelling, scanner.decode(spelling, scanner.lines[at // step]))
                at += step
                cell += width
                learned += 1
                if not learned & 15:  # a new spelling takes as long as hundreds of known ones
                    yield

    def check_labels(self) -> None:
        """Refuse the batch if its last field, the label, has a gap or too many values."""
        labels, width, scanner = self.coders[-1], len(self.fields), self.scanner
        if labels and labels.overflowed:
            cause = "more than %d classes; is this the label? A tree predicts a class, not a quantity"
            raise DataError(cause % MOST_CLASSES, scanner.path, None, scanner.names[self.fields[-1]])
        if (
            labels.uses[0]
            if labels
            else not all([self.values[at] for at in range(width - 1, self.end, width)])
        ):
            line = scanner.lines[[self.values[at] for at in range(width - 1, self.end, width)].index(0)]
            raise DataError("the label is missing", scanner.path, line, scanner.names[self.fields[-1]])
