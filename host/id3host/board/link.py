"""The host's end of the checked link; device/agent/link.py is the other.

A packet is one line of base 64, holding:

    host to board                       its number, up to 184 bytes, CRC-32
    board to host, after the byte 0x1e  the same number, a kind, up to 510 bytes, CRC-32

The host waits for each answer, so at most 253 bytes are on their way, and an ESP32's 260-byte input buffer
cannot overflow. An empty packet gives the board its turn. Files travel to the board deflated, and floats as
their bits, because boards parse text inexactly. While it works, the board sends the byte 0x16 four times a
second from `machine.Timer` (timer 0 on an ESP32).
"""

import ast
import binascii
import json
import re
import struct
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from id3host.board.repl import Repl
from id3host.console.errors import Failure

# In base 64 with its number and checksum, a packet is 253 bytes. Only one is ever on its way, and an ESP32
# buffers 260.
_PACKET_BYTES = 184
_TRIES = 12
_BEAT = b"\x16"
_START = b"\x1e"
_STOPPED = re.compile(rb"\x04([^\x04]*)\x04>")  # how the raw REPL ends a program
_RESET = re.compile(rb'MPY: soft reboot|Type "help\(\)" for more|rst:0x\w+ \(')
_TAIL_BYTES = 2000
UNRELIABLE = "the link keeps losing or damaging bytes; try another cable or USB port"


class Kind(IntEnum):
    MORE = 0
    EVENT = 1
    RESULT = 2
    ERROR = 3
    PROGRESS = 4
    AGAIN = 5


class LinkError(Failure):
    """The board was unplugged, was reset or fell silent, or the link damages too much."""


class Stopped(LinkError):
    """The board's end of the link ended with an exception."""

    def __init__(self, traceback: str) -> None:
        self.cause = traceback.strip().rpartition("\n")[2]
        self.kind = self.cause.partition(":")[0]
        advice = "give it a smaller job or more heap" if self.kind == "MemoryError" else "try again"
        super().__init__(f"the board stopped ({self.cause or 'no reason given'}); {advice}")


class Timeout(Failure):
    """A call outlasted the time allowed for it."""


@contextmanager
def connected() -> Iterator[None]:
    """Report a failing port as what it nearly always is."""
    try:
        yield
    except OSError as error:
        raise LinkError(
            "lost the connection to the board; check its cable and power, and try again"
        ) from error


@dataclass
class Watch:
    """What to do while waiting for the board."""

    timeout: float | None = None
    on_progress: Callable[..., object] | None = None
    on_output: Callable[[str], object] | None = None

    def __post_init__(self) -> None:
        self._started = time.monotonic()

    def check_time(self) -> None:
        if self.timeout is not None and time.monotonic() - self._started > self.timeout:
            raise Timeout(f"the board had not finished after {self.timeout:.3g} s, so it was stopped")


def encode(value: object) -> bytes:
    """A line of JSON, then the value's bytes objects, which JSON cannot hold."""
    places: list[tuple[list[str | int], int | None]] = []
    blobs: list[bytes] = []

    def lift(item: object, path: list[str | int]) -> object:
        if isinstance(item, bytes | bytearray | float):
            # A float goes as its bits, with no size, because boards parse text inexactly.
            places.append((path, None if isinstance(item, float) else len(item)))
            blobs.append(struct.pack("<d", item) if isinstance(item, float) else bytes(item))
            return None
        if isinstance(item, list | tuple):
            return [lift(part, [*path, index]) for index, part in enumerate(item)]
        if isinstance(item, dict) and all(isinstance(key, str) for key in item):
            return {key: lift(part, [*path, key]) for key, part in item.items()}
        if item is None or isinstance(item, int | str):
            return item
        raise TypeError(f"cannot send {item!r} to a board")

    text = json.dumps([lift([value], []), places], ensure_ascii=False, separators=(",", ":"))
    return b"".join([text.encode(), b"\n", *blobs])


def _checksum(packet: bytes) -> bytes:
    return struct.pack("<I", zlib.crc32(packet))


class Link:
    """Takes turns with the board: `send` a value, then `receive` one."""

    def __init__(self, repl: Repl, patience: float) -> None:
        self._patience = patience  # seconds without a sign of life before giving up
        self._has_heartbeat = True
        self._repl = repl
        self._number = -1
        self._unread = b""
        self._text = b""  # the latest output outside packets

    def greet(self) -> None:
        """Hear from the newly started agent, which takes packet 0 as a request to repeat its greeting."""
        self._has_heartbeat = self._exchange(b"", Watch(), speak_first=False)[1] == b"True"

    def send(self, message: bytes, watch: Watch) -> None:
        for start in range(0, len(message), _PACKET_BYTES):
            self._exchange(message[start : start + _PACKET_BYTES], watch)

    def receive(self, watch: Watch) -> tuple[Kind, Any]:
        kind, parts = Kind.MORE, []
        while kind == Kind.MORE:
            kind, part = self._exchange(b"", watch)
            parts.append(part)
        text = b"".join(parts).decode()
        try:
            return kind, ast.literal_eval(text)
        except (SyntaxError, ValueError) as error:
            raise TypeError(f"the board sent something that is not plain data: {text[:200]}") from error

    def _exchange(self, payload: bytes, watch: Watch, speak_first: bool = True) -> tuple[Kind, bytes]:
        """Send a packet until its answer arrives intact."""
        self._number = (self._number + 1) % 256
        line = _pack(bytes([self._number]) + payload)
        may_be_silent = payload == b"" and not self._has_heartbeat
        if speak_first:
            self._write(line)
        alive = sent = time.monotonic()
        pause, repeats, working = 1.0, 0, False
        while True:
            watch.check_time()
            beat, packets = self._read(watch)
            damaged = False
            for packet in packets:
                if packet is None or packet[1] == Kind.AGAIN:
                    damaged = True
                elif packet[1] == Kind.PROGRESS:
                    beat = True
                    if watch.on_progress:
                        watch.on_progress(*ast.literal_eval(packet[2:].decode()))
                elif packet[0] == self._number:
                    return Kind(packet[1]), packet[2:]
            now = time.monotonic()
            if beat:
                alive, working = now, True
            if now - alive > self._patience and not may_be_silent:
                raise LinkError(
                    f"the board has shown no sign of life for {self._patience:g} s; "
                    "check its cable and power, reset it and try again"
                )
            # A working board does not read, so repeats wait for ever longer silence, to spare its buffer.
            if damaged and not working:
                repeats += 1
                if repeats > _TRIES:
                    raise LinkError(UNRELIABLE)
            elif now - max(alive, sent) >= pause:
                pause *= 2
            else:
                continue
            self._write(line)
            sent = now

    def _write(self, line: bytes) -> None:
        with connected():
            self._repl.serial.write(line)

    def _read(self, watch: Watch) -> tuple[bool, list[bytes | None]]:
        """Whether a heartbeat came, and the packets that did, with None for each damaged one."""
        with connected():
            arrived = self._repl.read_some()
        *lines, self._unread = (self._unread + arrived.replace(_BEAT, b"")).split(b"\n")
        packets = []
        for line in lines:
            text, start, encoded = line.rpartition(_START)
            if start:
                packets.append(_unpack(encoded))
            else:
                text = encoded + b"\n"
            self._overhear(text, watch)
        if self._unread.endswith(b"\x04>") and (stopped := _STOPPED.search(self._text + self._unread)):
            raise Stopped(stopped[1].decode(errors="replace"))
        return _BEAT in arrived, packets

    def _overhear(self, text: bytes, watch: Watch) -> None:
        self._text = (self._text + text)[-_TAIL_BYTES:]
        if _RESET.search(text):
            raise LinkError(
                "the board was reset in mid-run; check its power, and that no watchdog is set, and try again"
            )
        if text and watch.on_output and b"\x04Traceback" not in self._text:
            watch.on_output(text.decode(errors="replace").replace("\r\n", "\n"))


def _pack(packet: bytes) -> bytes:
    return binascii.b2a_base64(packet + _checksum(packet))


def _unpack(encoded: bytes) -> bytes | None:
    try:
        packet = binascii.a2b_base64(encoded)
    except binascii.Error:
        return None
    return packet[:-4] if len(packet) >= 6 and _checksum(packet[:-4]) == packet[-4:] else None
