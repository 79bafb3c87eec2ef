"""Parts a table's rows from the lines that do not fit, and says what it skipped."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, filterfalse
from operator import itemgetter

from id3host.files.cells import NOT_AVAILABLE, is_failed, is_missing, is_number, tidy
from id3host.files.decoding import GARBLED
from id3host.files.header import header_like
from id3host.files.layout import Layout, is_blank, is_decoration
from id3host.files.source import MAX_ROWS, TOO_MANY_ROWS, Block, FileError, TextBlock

_TOTALS = re.compile(r"(?i)(grand )?totals?:?|sum|average|mean")
_STARTS_LIKE_A_NUMBER = re.compile(r" *[-+$]?\.?[0-9]").match
_ALARM = re.compile("(?i)err|fail|timeout|invalid|missing")  # a message may start so as well as a row
_SHOWN = 3
_LONGEST_SHOWN = 40

# Why a line is skipped.
_ABOVE = "above the table"
_COMMENT = "with a comment"
_HEADER = "with the header again"
_MISFIT = "that cannot be part of the table"
_CUT = "cut short"
_TOTAL = "of totals"


@dataclass
class _Skipped:
    count: int = 0
    shown: list[str] = field(default_factory=list)


def _has_open_quote(cells: list[str]) -> bool:
    return len(cells) == 1 and cells[0].count('"') % 2 == 1


class Sifter:
    """Iterates over blocks of rows that all have the layout's width.

    With `every_row`, as for predicting, no row is left out: a row of blanks is kept, and one that is
    damaged becomes blanks and has its line put in `unreadable`. A `live` feed has no limit and no end.
    """

    def __init__(self, layout: Layout, every_row: bool = False, live: bool = False) -> None:
        self.layout, self.source = layout, layout.source
        self.unreadable: list[int] = []
        self._every_row, self.live = every_row, live
        self._width = layout.width
        self._needed = max(layout.columns.values(), default=0) + 1
        self._probe = min(layout.numeric, default=None)
        self._moved: list[int | None] | None = None  # under a later header: where each place's cell is
        self._moved_width = 0
        self._skipped: dict[str, _Skipped] = {}
        self._empty_lines: list[int] = []
        self._rows = self._faults = self._last_message = 0
        self._messages: set[str] = set()
        self._first_fault = ("", 0)

    def __iter__(self) -> Iterator[Block]:
        held = None  # the last row is judged differently, so a block waits for the next
        for block in chain(self.source.head, self.source.rest):
            sifted = self._sift(block)
            self._rows += len(sifted.lines)
            if self.live:
                self._report()
                yield sifted
                continue
            if self._rows > MAX_ROWS or block.lines[-1] > 3 * MAX_ROWS:
                raise FileError(self.source.path, TOO_MANY_ROWS)
            if sifted.lines:
                if held:
                    yield held
                held = sifted
            if self._faults > self._rows + 1000:
                break
        if held:
            yield held if self._every_row else self._without_last_row(held)
        if not self.live:
            self._check_faults()
        self._report()

    def _sift(self, block: Block) -> Block:
        if isinstance(block, TextBlock) and (trimmed := self._if_regular(block)):
            return trimmed
        lines: list[int] = []
        rows: list[list[str]] = []
        width, probe, first_line = self._width, self._probe, self.layout.first_line
        header = set(self.layout.header or ())
        garbled = GARBLED in (
            block.text if isinstance(block, TextBlock) else "".join(map("".join, block.rows))
        )
        for line, cells in block.records():
            is_usual = (
                len(cells) == width
                and line >= first_line
                and not (self._moved or self._empty_lines or cells[0].startswith("#"))
                and (
                    cells[-1].strip() and header.isdisjoint(cells)
                    if probe is None
                    else _STARTS_LIKE_A_NUMBER(cells[probe])
                )
                and not (garbled and GARBLED in "".join(cells))
            )
            if not is_usual:
                row = self._judge(line, cells)
                if row is None:
                    if (
                        lines
                        and lines[-1] == line - 1
                        and not self._every_row
                        and self._is_cut(rows[-1], cells)
                    ):
                        self._skip(_CUT, lines.pop(), rows.pop())
                    continue
                lines += self._empty_lines
                rows += [[""] * width for _ in self._empty_lines]
                self._empty_lines.clear()
                cells = row
            lines.append(line)
            rows.append(cells)
        sifted = Block(lines, rows)
        sifted.unfinished = block.unfinished and lines[-1:] == [block.lines[-1]]
        return sifted

    def _if_regular(self, block: TextBlock) -> TextBlock | None:
        """Return the block's rows if the shapes of its lines show that they all fit."""
        if self._moved or self._empty_lines or block.width != self._width or self._width == 1:
            return None
        above = self.layout.first_line - block.lines[0]
        if above > 0:
            if above > 1 or len(block.lines) == 1 or not self.layout.header:
                return None
            unfinished = block.unfinished
            block = TextBlock(self.layout.first_line, block.text.partition("\n")[2], block.separator)
            block.unfinished = unfinished
        if "#" in block.text or GARBLED in block.text:
            return None
        if not self._every_row and block.separator * (self._width - 1) + "\n" in block.text + "\n":
            return None
        if self._probe is None:
            ends = {*block.column(0), *block.column(self._width - 1)}
            return block if ends.isdisjoint(self.layout.header or ()) else None
        shapes = block.shapes(self._probe) - {"", ",", "e", "E", "?"}
        if not shapes:
            return block
        unusual = set(filterfalse(_STARTS_LIKE_A_NUMBER, block.column(self._probe))) - {"", "?"}
        return block if all(map(NOT_AVAILABLE.fullmatch, unusual)) else None

    def _judge(self, line: int, cells: list[str]) -> list[str] | None:
        """Return an unusual line as a row, or None if it is not one."""
        layout = self.layout
        above = line < layout.first_line
        if is_blank(cells):
            if self._every_row and len(cells) > 1 and not (above and layout.named):
                return [""] * self._width
            if self._every_row and self._width == 1 and not above:
                self._empty_lines.append(line)  # a missing value, unless the file ends here
        elif above and layout.header and line >= layout.header_line:
            return None  # the header itself, or its units
        elif self._is_comment(cells):
            if cells[0].lstrip().startswith("#"):
                self._skip(_COMMENT, line, cells)
        elif above and layout.header:
            self._skip(_ABOVE, line, cells)
        elif layout.header and (names := header_like(cells, layout.header)):
            self._follow_header(line, names, layout.header)
        else:
            row = self._in_place(cells)
            is_sound = row and GARBLED not in "".join(row) and not self._is_message(row)
            return row if is_sound and (self._every_row or not above) else self._misfit(line, cells, above)
        return None

    def _is_comment(self, cells: list[str]) -> bool:
        first = cells[0].strip()
        if not first.startswith("#") or is_failed(first):
            return is_decoration(cells)
        return is_decoration(cells) or first == "#" or 0 in self.layout.numeric or not self._in_place(cells)

    def _follow_header(self, line: int, names: list[str], header: list[str]) -> None:
        if names[: len(header)] == header[: len(names)] and set(names) - {""} == set(header) - {""}:
            if not self._moved and line > self.layout.header_line:
                self._skip(_HEADER, line, names)
            self._moved = None
            return
        self._moved = [names.index(name) if name and name in names else None for name in header]
        self._moved_width = len(names)
        late = [name for name in names if name and name not in header]
        lacking = [name for name in header if name and name not in names]
        note = f"line {line} names the columns anew"
        note += f"; {', '.join(lacking)} is missing in the rows under it" if lacking else ""
        note += f"; {', '.join(late)} comes too late in the file to be used" if late else ""
        self.source.notes.append(note)

    def _in_place(self, cells: list[str]) -> list[str] | None:
        """Return the row at the table's width, if it has a cell for each column and no more."""
        if self._moved:
            fits = len(cells) == self._moved_width
            return ["" if place is None else cells[place] for place in self._moved] if fits else None
        if len(cells) < self._needed or not is_blank(cells[self._width :]):
            return None
        return (cells + [""] * self._width)[: self._width]

    def _belongs(self, cell: str, place: int) -> bool:
        cell = tidy(cell)
        if place in self.layout.numeric and (is_number(cell) or (is_failed(cell) and not _ALARM.match(cell))):
            return True
        return not is_missing(cell) and cell in self.layout.words[place]

    def _is_message(self, row: list[str]) -> bool:
        """Whether a line of the right width has words where numbers belong, and no value of the table's."""
        return any(not is_missing(tidy(row[place])) for place in self.layout.numeric) and not any(
            self._belongs(cell, place) for place, cell in enumerate(row)
        )

    def _misfit(self, line: int, cells: list[str], above: bool) -> list[str] | None:
        """A damaged row starts or ends as rows do. Anything else is a message, such as a boot banner."""
        damaged = self._belongs(cells[0], 0) or self._belongs(cells[-1], self._needed - 1)
        damaged = damaged or _has_open_quote(cells)
        if above and not damaged:
            self._skip(_ABOVE, line, cells)
            return None
        text = self._text(cells)
        if damaged or line > self._last_message + 2:  # the lines of a banner count as one fault
            self._faults += 1
        if not damaged:
            self._last_message = line
            if not self.live:
                self._messages.add(text)
        if not self._first_fault[1]:
            self._first_fault = self._cause(cells), line
        is_prose = re.search(r"[ :]", text.replace(", ", ",")) and (self.layout.numeric or len(cells) == 1)
        if self._every_row and (damaged or not is_prose or len(cells) == self._width):
            self._skip(_MISFIT + ", answered with ?", line, cells)
            self.unreadable.append(line)
            return [""] * self._width
        self._skip(_MISFIT, line, cells)
        return None

    def _cause(self, cells: list[str]) -> str:
        if GARBLED in "".join(cells):
            return "the text is not in the encoding that was tried; name its --encoding"
        if _has_open_quote(cells):
            return "a quoted cell is not closed properly"
        if self._in_place(cells):
            return "the row has words where the others have numbers"
        return f"the row has {len(cells)} cells, but the table has {len(self.layout.columns)} columns"

    def _is_cut(self, row: list[str], following: Sequence[str] = ("",)) -> bool:
        """Whether a row that came before a break ends in a word that is only the start of a usual one."""
        place = self._needed - 1
        word, counts = tidy(row[place]), self.layout.words[place]
        if not word or counts[word] > 1 or 2 * len(counts) > counts.total() + 2 or following in ([], [""]):
            return False
        usual = [other for other, count in counts.items() if count > 1]
        # A banner may follow on the same line.
        return any(
            other.startswith(word) or (" " in word and " " not in other and word[:2] == other[:2])
            for other in usual
        )

    def _without_last_row(self, block: Block) -> Block:
        """Leave out a last row that was cut by a power loss, or holds a spreadsheet's totals."""
        first = min(self.layout.columns.values())
        last = (
            block.text.rpartition("\n")[2].split(block.separator)
            if isinstance(block, TextBlock)
            else block.rows[-1]
        )
        word = tidy(last[first])
        if block.unfinished and self._is_cut(last):
            self._skip(_CUT, block.lines[-1], last)
        elif _TOTALS.fullmatch(word) and self._is_alone(word, first, block):
            self._skip(_TOTAL, block.lines[-1], last)
        else:
            return block
        return Block(block.lines[:-1], block.rows[:-1])

    def _is_alone(self, word: str, place: int, block: Block) -> bool:
        """A word that other rows have too is a category."""
        in_block = Counter(map(tidy, map(itemgetter(place), block.rows)))[word]
        in_sample = self.layout.words[place][word]
        return in_block == 1 and in_sample <= (block.lines[0] <= self.layout.first_line + 100)

    def _text(self, cells: Sequence[str]) -> str:
        return tidy((self.source.separator or ",").join(cells)[: 4 * _LONGEST_SHOWN])

    def _skip(self, reason: str, line: int, cells: Sequence[str]) -> None:
        skipped = self._skipped.setdefault(reason, _Skipped())
        skipped.count += 1
        if skipped.count <= _SHOWN:
            text = "".join(filter(str.isprintable, self._text(cells)))
            skipped.shown.append(
                f"line {line} '{text[:_LONGEST_SHOWN]}{'...' * (len(text) > _LONGEST_SHOWN)}'"
            )

    def _check_faults(self) -> None:
        too_many = self._faults > min(self._rows, 4 + self._rows // 10)
        if too_many or len(self._messages) > 15 + self._rows // 5:
            cause, line = self._first_fault
            count = sum(each.count for reason, each in self._skipped.items() if reason.startswith(_MISFIT))
            raise FileError(self.source.path, f"{cause}; {count:,} such lines are too many to skip", line)

    def _report(self) -> None:
        for reason, skipped in self._skipped.items():
            lines = "1 line" if skipped.count == 1 else f"{skipped.count:,} lines"
            more = ", ..." if skipped.count > _SHOWN else ""
            self.source.notes.append(f"skipped {lines} {reason}: {', '.join(skipped.shown)}{more}")
        self._skipped.clear()
