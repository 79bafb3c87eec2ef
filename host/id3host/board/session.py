"""A board, from opening its port to handing it back to its own program."""

import base64
import errno
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from id3host import shipped
from id3host.board import ports
from id3host.board.build import Target, agent_source, build, deflate, packed_agent
from id3host.board.link import UNRELIABLE, Kind, Link, LinkError, Stopped, Watch, connected, encode
from id3host.board.repl import Repl
from id3host.console.errors import Failure
from id3host.console.progress import Progress

OLDEST_FIRMWARE = (1, 23, 0)
_NEEDS_FIRMWARE = "install MicroPython 1.23 or later from micropython.org/download"
_SCRATCH = ".id3-scratch"
_IN_RAM = ("probe", "files")  # the agent modules that must work on a full flash; the others come compiled
_LACKING = re.compile(
    r"(?:no module named|'module' object has no attribute|module '\w+' has no attribute) '(\w+)'"
)
_START_TRIES = 8
_PIECE_BYTES = 2048  # of deflated data, which the board holds whole


@dataclass(frozen=True)
class Info:
    port: str
    id: str
    firmware: str
    machine: str
    platform: str
    target: Target
    heap: int
    home: str  # the folder that holds main.py
    lib: str

    @property
    def architecture(self) -> str | None:
        return self.target.architecture

    def __str__(self) -> str:
        name = "the virtual board" if self.port == "virtual" else f"{self.machine} at {self.port}"
        return f"{name} (MicroPython {self.firmware})"


class BoardError(Failure):
    """A function on the board raised an exception of type `kind`; `errno` is set for an OSError."""

    def __init__(self, kind: str, text: str, traceback: str, attributes: dict[str, int | str]) -> None:
        self.kind, self.text, self.traceback, self.attributes = kind, text, traceback, attributes
        number = re.match(r"(?:\[Errno )?(\d+)", text) if kind == "OSError" else None
        self.errno = int(number[1]) if number else None
        if kind == "ValueError":
            message = text
        elif kind == "MemoryError":
            message = f"the board ran out of memory: {text}"
            if text.startswith("memory allocation failed"):
                message = (
                    "the board ran out of memory; give it fewer rows or columns, a smaller model or more heap"
                )
        elif self.errno and ": " in text:  # the library has put it in words
            message = f"on the board, {text.partition(': ')[2]}"
        elif self.errno == errno.ENOSPC:
            message = "the board's flash is full; remove some of its files and try again"
        elif self.errno:
            message = f"the board could not use a file: {os.strerror(self.errno)}"
        else:
            message = f"the board raised {kind}: {text}"
        super().__init__(message)


class Board:
    """A connected board. Its current folder is a scratch folder, so relative paths leave nothing behind."""

    def __init__(self, repl: Repl, port: str, patience: float) -> None:
        self._repl, self._port, self._patience = repl, port, patience
        self._reply_seconds = min(patience, 8)
        self._link: Link | None = None  # None whenever the two ends may be out of step
        self._agents: set[str] = set()  # modules in the board's RAM
        self._added: set[str] = set()  # modules in its scratch folder
        self._reached = False
        self.scratch = ""

    def call(
        self,
        function: str,
        /,
        *args: object,
        on_event: Callable[[Any], object] | None = None,
        on_progress: Callable[..., object] | None = None,
        on_output: Callable[[str], object] | None = None,
        timeout: float | None = None,
        **kwargs: object,
    ) -> Any:
        """Call "module.function" on the board with plain data, and return its result.

        With `on_event` the function also gets `emit`: emit(value) returns what on_event(value) returns.
        With `on_progress` it gets `progress`, which is cheap to call and passes on four calls a second.
        """
        module, _, name = function.rpartition(".")
        hooks = [hook for hook, given in (("emit", on_event), ("progress", on_progress)) if given]
        if not self._link:
            self.restart()
        if module not in self._agents | self._added and (shipped.AGENT / f"{module}.py").is_file():
            module = self._bring_agent(module)
        message = encode([module, name, args, kwargs, hooks])
        link, self._link = self._link, None
        assert link
        watch = Watch(timeout, on_progress, on_output)
        while True:
            link.send(message, watch)
            kind, value = link.receive(watch)
            if kind != Kind.EVENT or not on_event:
                break
            message = encode(on_event(value))
        self._link = link
        if kind == Kind.ERROR:
            raise BoardError(*value)
        return value

    def upload(self, data: bytes, path: str, progress: Progress | None = None) -> None:
        """Write a file, whole or not at all, making folders as needed."""
        pieces = _pieces(data, progress)
        target = posixpath.join(self.scratch, path)
        self.call("files.receive", self.scratch, target, on_event=lambda _: next(pieces, None))

    def download(self, path: str, progress: Progress | None = None) -> bytes:
        data, size = bytearray(), 0

        def collect(event: int | bytes) -> None:
            nonlocal size
            if isinstance(event, int):
                size = event
            else:
                data.extend(base64.b64decode(event))
            if progress:
                progress(len(data), size)

        try:
            self.call("files.send", posixpath.join(self.scratch, path), on_event=collect)
        except BoardError as error:
            if error.errno == errno.ENOENT:
                raise Failure(f"the board has no file {path}") from error
            raise
        return bytes(data)

    def listdir(self, folder: str = "") -> list[str]:
        """The names in a folder, with "/" after each folder's; none if it is absent."""
        return sorted(self.call("files.names", posixpath.join(self.scratch, folder)))

    def remove(self, path: str) -> None:
        """Remove a file, or a folder with all it holds, if it is there."""
        self.call("files.remove", posixpath.join(self.scratch, path))

    def add_module(self, path: Path) -> None:
        """Compile a source file into the scratch folder, where `call` and `import` find it."""
        name, data = build(path, self.target, debug=True)
        self.upload(data, name)
        self._added.add(path.stem)

    def can_import(self, module: bytes) -> bool:
        """Whether a fresh interpreter has the memory to import this .mpy file."""
        self.upload(module, "id3_trial.mpy")
        self.restart()
        try:
            self.call("link.load_module", "id3_trial")
        except (BoardError, Stopped) as error:
            if error.kind != "MemoryError":
                raise
            return False
        return True

    def run(self, script: Path, on_output: Callable[[str], object], timeout: float | None = None) -> None:
        """Run a file as the main program, passing on what it prints."""

        def show(text: str) -> None:
            on_output(text)

        self.upload(script.read_bytes(), script.name)
        self._bring_agent("script")
        self.release("files")  # the script may need that heap
        self.call("script.run", script.name, on_event=show, on_output=on_output, timeout=timeout)

    def release(self, module: str) -> None:
        """Free the heap that an agent module holds; it is loaded again when next called."""
        if module in self._agents:
            self.call("link.drop", module)
            self._agents.remove(module)

    def restart(self) -> None:
        """Reset the interpreter, which frees all its memory. Scratch files stay."""
        self._link, self._agents = None, {"link"}
        self._link = self._start_agent()
        keep = bool(self.scratch)
        if not keep:
            self.info = self._describe()
            self.target = self.info.target  # what code is built for; it can be limited
            self.scratch = posixpath.join(self.info.home, _SCRATCH)
        self.call("files.enter", self.scratch, keep)

    def close(self) -> None:
        """Remove the scratch folder and start main.py, as far as the board can still be reached."""
        self._reply_seconds = self._patience = min(self._patience, 3)
        with suppress(Failure, OSError):
            if self.scratch and (self._link or self._repl.interrupt(self._reply_seconds)):
                self.call("files.leave", self.scratch)
        with suppress(OSError):
            if self._reached:
                self._repl.run_main(self._reply_seconds)

    def _bring_agent(self, module: str) -> str:
        """Put an agent module on the board, and return its name there."""
        if module in _IN_RAM:
            try:
                self.call("link.add", module, *packed_agent(module))
            except BoardError as error:
                if lacking := _LACKING.search(error.text):
                    raise Failure(_lacks(lacking[1])) from error
                raise
            self._agents.add(module)
            return module
        there = "id3_" + module  # apart from the names that a user's script may have or import
        if there not in self._added:
            name, data = build(shipped.AGENT / f"{module}.py", self.target)
            self.upload(data, "id3_" + name)
            self._added.add(there)
        return there

    def _start_agent(self) -> Link:
        program = agent_source("loader") + b"\nload(%r, %d)['serve']()" % packed_agent("link")
        failure = LinkError(UNRELIABLE)
        for _ in range(_START_TRIES):
            with connected():
                if not self._repl.interrupt(self._reply_seconds):
                    raise LinkError(
                        f"{self._port} does not answer as MicroPython; check the port, reset the board "
                        f"if its program ignores Ctrl-C, or {_NEEDS_FIRMWARE}"
                    )
                self._reached = True
                if not self._repl.start(program, self._reply_seconds):
                    continue
            link = Link(self._repl, self._patience)
            try:
                link.greet()
                return link
            except Stopped as stopped:
                # Damage on the way can cause any exception, so try again before believing it.
                if lacking := _LACKING.search(stopped.cause):
                    failure = LinkError(_lacks(lacking[1]))
                elif stopped.kind == "MemoryError":
                    failure = stopped
            except LinkError:
                continue
        raise failure

    def _describe(self) -> Info:
        found = self.call("probe.describe")
        self.release("probe")
        version = found.pop("version")
        firmware = ".".join(map(str, version))
        if version < OLDEST_FIRMWARE:
            raise Failure(f"the board has MicroPython {firmware}; {_NEEDS_FIRMWARE}")
        return Info(port=self._port, firmware=firmware, target=Target.of(found.pop("mpy")), **found)


def _lacks(name: str) -> str:
    return (
        f"the board's firmware has no {name}, which id3 needs; if it is old, {_NEEDS_FIRMWARE}, "
        "and on a small board such as an ESP8266 use `id3 export --to python`, which needs no library"
    )


def _pieces(data: bytes, progress: Progress | None) -> Iterator[bytes]:
    """Deflated pieces, each covering as much as fits in the board's share of RAM."""
    start, size = 0, _PIECE_BYTES
    while start < len(data):
        piece = deflate(data[start : start + size])
        if len(piece) <= _PIECE_BYTES:
            yield piece
            start += size
            if progress:
                progress(min(start, len(data)), len(data))
        # Capped, because the board is busy for as long as a piece takes to write.
        size = min(size * _PIECE_BYTES // len(piece) * 9 // 10, 32 * _PIECE_BYTES)


@contextmanager
def open_board(spec: str, heap: int | None = None, patience: float = 30) -> Iterator[Board]:
    """Connect to "auto", "virtual" or any port that mpremote takes.

    `heap` sizes the virtual board. `patience` is how many seconds a board may show no sign of life.
    """
    with ExitStack() as stack:
        if spec == "virtual":
            from id3host.board.virtual import VirtualBoard

            device = stack.enter_context(VirtualBoard(heap)).port
        elif heap is not None:
            raise Failure("--heap sizes only the virtual board; leave it out or use --board virtual")
        else:
            spec = device = ports.resolve(spec)
        repl = Repl(device)
        stack.callback(repl.close)
        board = Board(repl, spec, patience)
        stack.callback(board.close)
        board.restart()
        yield board
