"""Where a job runs: in this process or on a board. Both run the functions of the agent's jobs.py."""

import importlib.util
import platform
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import id3
from id3host import shipped
from id3host.console.errors import Failure
from id3host.console.progress import Progress, progress_bar
from id3host.files import Data

if TYPE_CHECKING:
    from id3host.board import Board

_ROOM_TO_TRANSFER = 96 << 10  # free heap, of which a job leaves much in small pieces

Hook = Callable[..., object]


def _ignore(*_: object) -> None:
    pass


@cache
def _jobs() -> Any:
    spec = importlib.util.spec_from_file_location("jobs", shipped.AGENT / "jobs.py")
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class TimedOut(Failure):
    exit_code = 4


class ShortOfMemory(Failure):
    pass


class Runner:
    """Runs jobs in this process. `say` is told what was understood of the data, and any notes."""

    board: "Board | None" = None
    streams = False
    """Set once a board has had no room to read a file to score."""

    def __init__(self, folder: Path, timeout: float | None, say: Callable[[str], object]) -> None:
        self.folder, self.say = folder, say
        self._timeout, self._started = timeout, time.monotonic()
        self._numbers = count()

    def __str__(self) -> str:
        return f"this computer ({self.about['runtime']})"

    @property
    def about(self) -> dict[str, str | None]:
        """What identifies the runtime in a JSON line."""
        runtime = f"{platform.python_implementation()} {platform.python_version()}"
        return {
            "runtime": runtime,
            "board": None,
            "board_id": None,
            "firmware": None,
            "version": id3.__version__,
        }

    @contextmanager
    def saying(self, say: Callable[[str], object]) -> Iterator[None]:
        """Give what is said to `say` for a while: each run describes its file again."""
        before, self.say = self.say, say
        try:
            yield
        finally:
            self.say = before

    def time_left(self) -> float | None:
        if self._timeout is None:
            return None
        left = self._started + self._timeout - time.monotonic()
        if left <= 0:
            raise self._timed_out()
        return left

    def place(self, suffix: str, stem: Any = None) -> str:
        """Return the path, as jobs know it, for a scratch file: a new one, unless it has a `stem`."""
        return str(self.folder / f"{stem or next(self._numbers)}{suffix}")

    def put_data(self, data: Data) -> str:
        return str(data.path)

    def put(self, content: bytes, suffix: str, stem: str | None = None) -> str:
        path = self.place(suffix, stem)
        Path(path).write_bytes(content)
        return path

    def get(self, path: str) -> bytes:
        return Path(path).read_bytes()

    def call(
        self, job: str, *args: object, about: Data, on_event: Hook = _ignore, on_progress: Hook = _ignore
    ) -> Any:
        """Run a job; what it finds wrong with the data `about` is restated for the user's own file."""

        def progress(*values: object) -> None:
            self.time_left()
            on_progress(*values)

        with about.located():
            return getattr(_jobs(), job)(*args, on_event, progress)

    def _timed_out(self) -> TimedOut:
        return TimedOut(f"the run had not finished after {self._timeout:g} s, so it was stopped")


class BoardRunner(Runner):
    board: "Board"

    def __str__(self) -> str:
        return str(self.board.info)

    @property
    def about(self) -> dict[str, str | None]:
        info = self.board.info
        return {
            "runtime": f"MicroPython {info.firmware}",
            "board": info.port,
            "board_id": info.id,
            "firmware": f"MicroPython {info.firmware}, {info.machine}",
            "version": self._version,
        }

    def attach(self, board: "Board", may_deploy: bool) -> None:
        from id3host.board import BoardError, deploy

        self.board = board
        self._last_job: str | None = None
        self._sent: dict[Path, str] = {}
        if may_deploy:
            with self._transfer("Deploying") as show:
                if deploy(board, progress=show).sent:
                    self.say(f"Installed id3 {id3.__version__} on {board.info}.")
        try:
            self._version: str = board.call("jobs.greet")
        except BoardError as error:
            if error.kind not in ("ImportError", "AttributeError"):
                raise
            raise Failure("the board lacks this version of the library; run `id3 deploy` first") from None

    def place(self, suffix: str, stem: Any = None) -> str:
        return f"{stem or next(self._numbers)}{suffix}"

    def put_data(self, data: Data) -> str:
        if data.path not in self._sent:
            # Under the user's name where any file system takes that, since the board's messages quote it.
            name = data.origin.name
            plain = (
                name.isascii() and len(name) < 64 and name.translate(str.maketrans("", "", "._-")).isalnum()
            )
            if (
                not plain
                or not name.lower().endswith(".csv")
                or name.lower() in map(str.lower, self._sent.values())
            ):
                name = self.place("-data.csv")
            self._sent[data.path] = self._upload(data.path.read_bytes(), name)
        return self._sent[data.path]

    def put(self, content: bytes, suffix: str, stem: str | None = None) -> str:
        return self._upload(content, self.place(suffix, stem))

    def _upload(self, content: bytes, path: str) -> str:
        with self._transfer("Sending") as show:
            self.board.upload(content, path, show)
        return path

    def get(self, path: str) -> bytes:
        with self._transfer("Fetching") as show:
            return self.board.download(path, show)

    def call(
        self, job: str, *args: object, about: Data, on_event: Hook = _ignore, on_progress: Hook = _ignore
    ) -> Any:
        from id3host.board import BoardError, Timeout
        from id3host.board.link import Stopped

        if self._last_job and (job != self._last_job or job == "learn"):  # which needs every byte
            self._reset()
        self._last_job = job
        self.board.release("files")  # the job may need that heap
        try:
            return self.board.call(
                f"jobs.{job}",
                *args,
                on_event=on_event,
                on_progress=on_progress,
                timeout=self.time_left(),
            )
        except Timeout:
            raise self._timed_out() from None
        except (BoardError, Stopped) as error:
            if error.kind == "MemoryError":
                self._reset()
                raise ShortOfMemory(str(error)) from None
            if isinstance(error, Stopped):
                raise
            where: dict[str, Any] = error.attributes
            if "cause" in where:
                raise about.fault(where["cause"], where.get("line"), where.get("column")) from None
            if error.kind == "ValueError":  # as it would be in this process
                raise ValueError(error.text) from None
            raise

    def _reset(self) -> None:
        """Nothing else frees the code that a job has loaded."""
        self._last_job = None
        self.board.restart()
        self.board.release("files")
        self.board.call("jobs.greet")

    @contextmanager
    def _transfer(self, description: str) -> Iterator[Progress]:
        if self._last_job and self.board.call("gc.mem_free") < _ROOM_TO_TRANSFER:
            self._reset()
        with progress_bar(description, unit="B") as show:

            def show_in_time(done: float, total: float | None, note: str = "") -> None:
                self.time_left()
                show(done, total, note)

            yield show_in_time


@contextmanager
def open_runner(
    board: str | None = None,
    heap: int | None = None,
    *,
    deploy: bool = True,
    timeout: float | None = None,
    say: Callable[[str], object] = _ignore,
) -> Iterator[Runner]:
    """Open a board as --board names it, or with None this process. `timeout` counts from now."""
    if board is None and heap is not None:
        raise Failure("--heap sizes only the virtual board; leave it out or use --board virtual")
    with tempfile.TemporaryDirectory(prefix="id3-") as folder:
        if board is None:
            yield Runner(Path(folder), timeout, say)
            return
        from id3host.board import open_board  # slow to import, and most runs need no board

        runner = BoardRunner(Path(folder), timeout, say)
        with open_board(board, heap) as opened:
            runner.attach(opened, deploy)
            yield runner
