"""The virtual board: MicroPython's unix port behind a pseudo-terminal, with its files in a littlefs image."""

import os
import re
import select
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_data_path

from id3host import shipped
from id3host.board.interpreter import find_micropython
from id3host.board.repl import RAW_BANNER
from id3host.console.errors import Failure

if sys.platform == "win32":
    raise Failure("the virtual board needs Linux or macOS; use WSL, or a real board with --board COM3")

import fcntl
import tty

DEFAULT_HEAP = 1 << 20
SMALLEST_HEAP = 48 << 10  # below this the unix port cannot compile the agent
FLASH_BYTES = 16 << 20
_READY = b"\x06"
_FRIENDLY_BANNER = b'Type "help()" for more information.'
_RECENT_BYTES = 64
_BACKLOG_BYTES = 1 << 16


def image_path() -> Path:
    return Path(os.environ.get("ID3_VIRTUAL_IMAGE") or user_data_path("id3") / "virtual-board.img")


class VirtualBoard:
    """A context manager; while it is entered, `port` works like a real board's."""

    def __init__(self, heap: int | None = None, image: Path | None = None, flash: int = FLASH_BYTES) -> None:
        self._heap = DEFAULT_HEAP if heap is None else heap
        if self._heap < SMALLEST_HEAP:
            raise Failure(f"the virtual board needs a heap of at least {SMALLEST_HEAP >> 10}k")
        self._image, self._flash = (image or image_path()).absolute(), flash
        self._to_host = self._to_board = self._recent = b""
        self._raw = self._hiding_banner = False

    def __enter__(self) -> "VirtualBoard":
        self._micropython = find_micropython()
        with ExitStack() as stack:
            self._claim_image(stack)
            self._home = stack.enter_context(TemporaryDirectory())  # the REPL writes its history there
            self._terminal, device = os.openpty()
            self._stopping, stop = os.pipe()
            for descriptor in (self._terminal, device, self._stopping, stop):
                stack.callback(os.close, descriptor)
            tty.setraw(device)
            os.set_blocking(self._terminal, False)
            self.port = os.ttyname(device)
            self._boot()
            stack.callback(self._halt)
            relay = threading.Thread(target=self._relay, daemon=True)
            relay.start()
            stack.callback(relay.join)
            stack.callback(os.write, stop, b".")
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def reset(self) -> None:
        """Press the reset button."""
        self._raw = False
        self._process.kill()

    def _claim_image(self, stack: ExitStack) -> None:
        self._image.parent.mkdir(parents=True, exist_ok=True)
        image = stack.enter_context(self._image.open("ab"))
        try:
            fcntl.flock(image, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure(
                "another command is using the virtual board; wait, or set ID3_VIRTUAL_IMAGE to a new file"
            ) from None
        if not image.tell():
            image.truncate(self._flash)

    def _boot(self) -> None:
        script = shipped.AGENT / "virtual_boot.py"
        mode = "raw" if self._raw else "friendly"
        self._process = subprocess.Popen(
            [self._micropython, "-X", f"heapsize={self._heap}", "-i", script, self._image, mode],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            env={**os.environ, "MICROPYINSPECT": "1", "HOME": self._home},
            start_new_session=True,  # the terminal's Ctrl-C is for the host
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin.fileno(), self._process.stdout.fileno()
        os.set_blocking(self._input, False)
        # Until the image is mounted, a REPL would see the host's own files.
        if os.read(self._output, 1) != _READY:
            self._halt()
            raise Failure(
                f"the virtual board did not start; try another --heap, or remove {self._image} if damaged"
            )
        self._hiding_banner, self._recent = self._raw, b""
        self._to_board = b"\x01" if self._raw else b""

    def _halt(self) -> None:
        with self._process:
            self._process.kill()

    def _relay(self) -> None:
        while True:
            readers = [self._stopping, self._terminal, self._output]
            writers = [self._terminal] * bool(self._to_host) + [self._input] * bool(self._to_board)
            readable = select.select(readers, writers, [])[0]
            if self._stopping in readable:
                return
            if self._output in readable:
                self._from_board(os.read(self._output, 4096))
            if self._terminal in readable:
                self._from_host(os.read(self._terminal, 4096))
            with suppress(BlockingIOError):
                if self._to_host:
                    self._to_host = self._to_host[os.write(self._terminal, self._to_host) :]
            with suppress(BlockingIOError, BrokenPipeError):
                if self._to_board:
                    self._to_board = self._to_board[os.write(self._input, self._to_board) :]

    def _from_board(self, data: bytes) -> None:
        if not data:  # a soft reset ends the unix port
            self._raw &= self._process.wait() >= 0  # after a crash a board starts afresh
            self._halt()
            self._to_host += b"MPY: soft reboot\r\n"
            self._boot()
            return
        self._recent = self._recent[-_RECENT_BYTES:] + data
        raw_at, friendly_at = self._recent.rfind(RAW_BANNER), self._recent.rfind(_FRIENDLY_BANNER)
        if self._hiding_banner:
            if raw_at < 0:
                return
            data, self._hiding_banner = self._recent[raw_at:], False
        if raw_at != friendly_at:
            self._raw = raw_at > friendly_at
        # As on a real port, output that nobody reads is lost.
        self._to_host = (self._to_host + data)[-_BACKLOG_BYTES:]

    def _from_host(self, data: bytes) -> None:
        if b"\x03" in data and self._running_code():
            self._process.send_signal(signal.SIGINT)
            self._to_board, data = b"", data.rpartition(b"\x03")[2]
        self._to_board += data

    def _running_code(self) -> bool:
        """Whether Ctrl-C should interrupt. At a prompt the signal would kill, so there it stays a byte."""
        try:
            status = Path(f"/proc/{self._process.pid}/status").read_text()
        except FileNotFoundError:  # macOS
            return not self._recent.endswith((b">", b">>> "))
        caught = re.search(r"SigCgt:\s*(\w+)", status)
        return bool(caught and int(caught[1], 16) >> (signal.SIGINT - 1) & 1)
