"""Text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from id3host.files import printed
from id3host.files.cells import is_number
from id3host.files.decoding import Text
from id3host.files.sample import usual_width
from id3host.files.source import Block, FileError, Source, TextBlock

_HEAD_LINES = 300
_HEAD_SIZE = 1 << 19
_SAMPLE_SIZE = 1 << 14  # of the lines that the dialect is told from, unless that leaves too few
_LONGEST_CELL = 100  # in lines
_SMALL_PIECE = 4096
_UCI_SUFFIXES = (".data", ".dat", ".test")


def open_text(text: Text, head: list[str] | None = None) -> Source:
    """`head` holds the pieces already taken from a live feed, where no more can be waited for."""
    if head is None:
        head = []
        for piece in text:
            head.append(piece)
            if sum(map(len, head)) > _HEAD_SIZE and sum(each.count("\n") for each in head) > _HEAD_LINES:
                break
    lines = _sample("".join(head))
    unwrap = printed.unwrapper(lines, text.notes)
    bare = [unwrap(line) for line in lines]
    if named := printed.named_values(bare):
        names, cut = named
        source = _source(text, head, lambda pieces: _cut_lines(pieces, unwrap, cut))
        source.declared = dict.fromkeys(names)
        return source
    if lines and re.match(r'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\s*\[\s*\[', "\n".join(lines[:3])):
        raise FileError(text.path, "this is JSON; write one object on each line, or save the table as CSV")
    quote = "'" if unwrap.strips_brackets and any("'" in line for line in bare) else '"'
    separator = _choose_separator(bare, quote, text.path)
    source = _source(text, head, lambda pieces: _separated(pieces, unwrap, separator, quote, text.live))
    source.separator = separator
    return source


def _source(text: Text, head: list[str], parse: Callable[[Iterator[str]], Iterator[Block]]) -> Source:
    """Parse the head, and leave the rest to be parsed when it is asked for."""
    blocks = parse(chain(["".join(head)] if head else [], text))
    return Source(text.path, list(islice(blocks, 1)), blocks, text.notes)


def _sample(head: str) -> list[str]:
    lines = list(filter(str.strip, head.split("\n", 3 * _HEAD_LINES)[: 3 * _HEAD_LINES]))[:_HEAD_LINES]
    typical = len(lines[-1]) if lines else 1
    return lines[: max(60, _SAMPLE_SIZE // typical)]


def _cut_lines(
    pieces: Iterator[str], unwrap: printed.Unwrapper, cut: Callable[[str], list[str]]
) -> Iterator[Block]:
    first = 1
    for piece in pieces:
        rows = list(map(cut, unwrap(piece.removesuffix("\n")).split("\n")))
        block = Block(range(first, first + len(rows)), rows)
        block.unfinished = not piece.endswith("\n")
        first += len(rows)
        yield block


def _separated(
    pieces: Iterator[str], unwrap: printed.Unwrapper, separator: str, quote: str, live: bool
) -> Iterator[Block]:
    def prepared(piece: str) -> str:
        text = unwrap(piece.removesuffix("\n"))
        if separator == " ":
            return "\n".join(map(" ".join, map(str.split, text.split("\n"))))
        return text

    first = 1
    for piece in pieces:
        text = prepared(piece)
        if quote in text:
            text = _without_needless_quotes(text, separator, quote)
        if quote in text:
            lines = text.split("\n")
            more = () if live and len(piece) < _SMALL_PIECE else pieces  # a stray quote must not stall a feed
            block = _unquote(first, lines, (prepared(each).split("\n") for each in more), separator, quote)
            first += len(lines)
        else:
            block = TextBlock(
                first, text.replace(separator + " ", separator) if " " in text else text, separator
            )
            first += len(block.lines)
        block.unfinished = not piece.endswith("\n")
        yield block


def _without_needless_quotes(text: str, separator: str, quote: str) -> str:
    """Many programs quote every word. Drop the quotes if they all enclose whole cells that need none."""
    parts = text.split(quote)
    inside, outside = "".join(parts[1::2]), parts[::2]
    if len(parts) % 2 == 0 or any(mark in inside for mark in (separator, "\n", "#")) or "" in outside[1:-1]:
        return text
    edges = {part[-1:] for part in outside[:-1]} | {part[:1] for part in outside[1:]}
    return "".join(parts) if edges <= {separator, "\n", ""} and all(parts[1::2]) else text


def _unquote(first: int, lines: list[str], more: Iterator[list[str]], separator: str, quote: str) -> Block:
    """Parse the lines, adding `more` to them while a quoted cell goes on.

    A line whose quotes do not close becomes one cell, so that it is skipped alone as one that does not fit.
    """

    at = 0

    def parse(some: Iterable[str]) -> Iterator[list[str]]:
        # Unless strict, a quote left open swallows the rows after it without a word.
        return csv.reader(some, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)

    def following(start: int) -> Iterator[str]:
        nonlocal at
        for at in range(start, start + _LONGEST_CELL):
            if at == len(lines):
                lines.extend(next(more, ()))
            if at == len(lines):
                return
            yield lines[at] + "\n"

    try:
        if len(rows := list(parse(lines))) == len(lines):
            return Block(range(first, first + len(rows)), rows)
    except csv.Error:
        pass
    numbers, rows, start = [], [], 0
    while start < len(lines):
        try:
            rows.append(next(parse(following(start))))
        except csv.Error:
            rows.append([lines[start]])
            at = start
        numbers.append(first + start)
        start = at + 1
    return Block(numbers, rows)


def _choose_separator(lines: list[str], quote: str, path: Path) -> str:
    """Pick the one that cuts the most rows alike. Titles and decimal commas mislead csv.Sniffer."""
    lines = [line for line in lines if not line.startswith("#")] or lines
    fits = {separator: _fit(lines, separator, quote) for separator in "\t;,| "}
    best = max("\t;,|", key=lambda separator: fits[separator][0])
    (share, numbers, width), (rival, rival_numbers, rival_width) = fits[" "], fits[best]
    aligned = best == "\t" and path.suffix.lower() in _UCI_SUFFIXES and (share, width) > (rival, rival_width)
    decimal_commas = best == "," and share >= rival > 0 and numbers > rival_numbers
    if aligned or decimal_commas or share > max(2 * rival, 0.5):
        return " "
    return best if rival else ","


def _fit(lines: list[str], separator: str, quote: str) -> tuple[float, float, int]:
    """Return the share of lines with the usual width, the share of numbers in them, and that width."""
    if separator == " ":
        lines = [" ".join(line.split()) for line in lines]
    if not any(separator in line for line in lines):
        return 0, 0, 1
    rows = _unquote(1, list(lines), iter(()), separator, quote).rows
    width = usual_width([cells for cells in rows if len(cells) > 1])
    usual = [cells for cells in rows if len(cells) == width > 1]
    cells = list(chain.from_iterable(islice(reversed(usual), 5)))
    return len(usual) / len(rows), sum(is_number(cell.strip()) for cell in cells) / max(len(cells), 1), width
