"""Takes one recording: from a function on a MicroPython board, or from any board that prints readings."""

import binascii
import csv
import math
import re
import struct
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice, pairwise
from pathlib import Path
from statistics import median

import serial

from id3.base.keys import key_of, text_of
from id3host.board import Board, ports
from id3host.board.link import connected
from id3host.console.errors import Failure
from id3host.files import FileError, Format, Roles
from id3host.recordings.clock import Period
from id3host.recordings.reading import Sheet, list_files, read_recordings

Show = Callable[[float, float | None], object]

_MARK = "\x1f"
_NUMBER = re.compile(rb"(?<![\w.])\d[\w.]*")
_ALIKE = 3
_FIRST_READING_SECONDS = 10  # an Arduino restarts when its port is opened
_SHORTEST_TIMING = 0.5  # seconds; lines that came in less tell nothing of their rate
_LONGEST_LINE = 4096


@dataclass
class Take:
    """A recording as its file will hold it."""

    names: list[str]
    rows: list[list[str]] = field(default_factory=list)
    rate: float | None = None
    lost: int = 0
    advice: str = ""

    def __str__(self) -> str:
        rate = f" at {self.rate:.4g} Hz" if self.rate else ""
        return f"{len(self.rows):,} samples{rate}, {self.lost or 'none'} lost. {self.advice}".rstrip()

    def save(self, folder: Path) -> Path:
        """Write the first free file of 1.csv, 2.csv and so on."""
        folder.mkdir(parents=True, exist_ok=True)
        for number in count(1):
            path = folder / f"{number}.csv"
            with suppress(FileExistsError), path.open("x", encoding="utf-8", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows([self.names, *self.rows])
                return path
        raise AssertionError


def habits(folder: Path) -> tuple[list[str], float | None]:
    """The axes and the rate of the folder's first recording, which a new one should share."""
    try:
        first = read_recordings(list_files(folder)[0][0], Roles(), Format(), labelled=False)
    except (FileError, OSError):
        return [], None
    return first.axes, float(
        f"{1 / first.period.length:.4g}"
    ) if first.period and first.period.known else None


def axis_names(width: int, given: Sequence[str], own: Sequence[str], usual: Sequence[str]) -> list[str]:
    """By --axes, else as the source names them, else as the folder does."""
    if given and len(given) != width:
        raise Failure(f"--axes has {len(given)} names, but a reading has {width} values")
    if usual and len(usual) != width:
        raise Failure(f"a reading has {width} values, but the folder's recordings have {', '.join(usual)}")
    return list(given or own or usual or ("xyz" if width == 3 else [f"axis{n + 1}" for n in range(width)]))


def sample_function(board: Board, axes: list[str], rate: float, seconds: float, show: Show) -> Take:
    """Run the function that `recording.find` found. Ctrl-C ends the recording early, and keeps it."""
    take = Take(["time_s", *axes], rate=rate)
    layout = struct.Struct(f"<I{len(axes)}fI")
    wanted, last = max(1, round(rate * seconds)), -1
    started = time.monotonic()

    def on_output(line: str) -> None:
        nonlocal last
        with suppress(ValueError, struct.error):  # the function's own printing, or a damaged line
            data = binascii.a2b_base64(line.rpartition(_MARK)[2])
            number, *values, checksum = layout.unpack(data)
            if checksum == zlib.crc32(data[:-4]):
                cells = [text_of(key) if (key := key_of(value)) else "" for value in values]
                take.rows.append([_seconds(number / rate), *cells])
                last = number
        show(round(min(time.monotonic() - started, seconds), 1), seconds)

    try:
        slowest = board.call("recording.record", wanted, round(1e9 / rate), len(axes), on_output=on_output)
    except KeyboardInterrupt:
        wanted, slowest = last + 1, 0
    take.lost = wanted - len(take.rows)
    if take.lost:
        take.advice = (
            f"A reading took up to {slowest / 1000:.1f} ms; " * bool(slowest) + "try a lower --rate."
        )
    return take


def _seconds(seconds: float) -> str:
    return f"{seconds:.6f}".rstrip("0").rstrip(".")


class Printout:
    """What a board prints. Its readings begin where three lines hold equally many numbers."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.header = b""
        self.readings: list[tuple[int, float, bytes]] = []  # each one's number, time of arrival and line
        self.garbled = 0
        self._width = 0

    def listen(self, baud: int, seconds: float, show: Show) -> None:
        """Ctrl-C ends the recording early, and keeps it."""
        opened = time.monotonic()
        with suppress(KeyboardInterrupt):
            for line in _lines(self.source, baud):
                now, begun = time.monotonic(), len(self.readings) >= _ALIKE
                elapsed = now - (self.readings[0][1] if begun else opened)
                if elapsed > (seconds if begun else _FIRST_READING_SECONDS):
                    break
                self._add(line, now, begun)
                show(round(elapsed, 1) if begun else 0, seconds)
        if len(self.readings) < _ALIKE:
            raise Failure(f"{self.source} printed no lines of readings; check its program, and --baud")

    def take(self, axes: Sequence[str], usual: Sequence[str], rate: float | None) -> Take:
        """Samples are timed by the board's own clock, else by `rate`, else by when they came."""
        with tempfile.TemporaryDirectory(prefix="id3-") as folder:
            path = Path(folder, "readings.txt")
            path.write_bytes(b"".join([self.header, *(line for _, _, line in self.readings)]))
            file = Sheet(path, None, Roles(), Format())
        own = [name for name in file.numbers if name not in file.clocks]
        if not own:
            raise Failure(f"{self.source} printed times, but no readings")
        names = axis_names(len(own), axes, own if file.named else (), usual)
        period, gaps = file.timing()
        take = Take(names, [list(row) for row in zip(*(file.cells[name] for name in own), strict=True)])
        if file.clocks:
            clock, times = next(iter(file.clocks.items()))
            take.names = [clock if file.named else "time", *names]
            take.rate = 1 / period.length if period and period.known else rate
            step = median(after - before for before, after in pairwise(times))
            take.lost = sum(
                max(1, round((times[at] - times[at - 1]) / (step or math.inf)) - 1) for at in gaps
            )
        else:
            take.rate, take.lost = self._measured_rate(rate), self.garbled
            if not take.rate:
                return take
            numbers = (
                [number for number, _, _ in self.readings] if file.count == len(self.readings) else count()
            )
            take.names, times = (
                ["time_s", *names],
                [number / take.rate for number in islice(numbers, file.count)],
            )
        take.rows = [[_seconds(when), *row] for when, row in zip(times, take.rows, strict=True)]
        return take

    def _add(self, line: bytes, now: float, begun: bool) -> None:
        width = len(_NUMBER.findall(line))
        if not begun and line.strip() and width != self._width:
            self.readings, self._width = [], width
        if width and width == self._width:
            self.readings.append((len(self.readings) + self.garbled, now, line))
        elif begun:
            self.garbled += width > 0
        elif line.strip():
            self.header = line

    def _measured_rate(self, stated: float | None) -> float | None:
        # The first lines may have waited in a buffer.
        (first, start, _), (last, end, _) = self.readings[len(self.readings) // 4], self.readings[-1]
        if end - start < _SHORTEST_TIMING:
            return stated
        rate = (last - first) / (end - start)
        return stated if stated and Period(1 / rate, True).matches(Period(1 / stated, True)) else rate


def _lines(source: str, baud: int) -> Iterator[bytes]:
    """Yield whole lines, and an empty one now and then while a port is silent."""
    if source == "-":
        yield from iter(lambda: sys.stdin.buffer.readline(_LONGEST_LINE), b"")
        return
    with serial.serial_for_url(ports.resolve(source), baud, timeout=0.1) as port, connected():
        unread, whole = b"", False
        while True:
            *lines, unread = (unread[-_LONGEST_LINE:] + port.read(port.in_waiting or 1)).split(b"\n")
            for line in lines:
                if whole or not _NUMBER.search(line):  # the first may have lost its first digits
                    yield line + b"\n"
                whole = True
            if not lines:
                yield b""
