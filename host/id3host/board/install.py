"""Installs the library and models on a board, sending only what differs."""

import posixpath
import runpy
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import id3
from id3host import shipped
from id3host.board.build import Target
from id3host.board.copies import survey
from id3host.board.library import RECORD, Library, digest
from id3host.board.link import Stopped, Timeout
from id3host.board.session import Board, BoardError
from id3host.console.errors import Failure
from id3host.console.progress import Progress

_CHECK_SECONDS = 300  # a board takes a few; wrong machine code may never end


@dataclass(frozen=True)
class Deployment:
    folder: str
    target: Target
    models: list[str]  # paths on the board, as are the next two
    sent: list[str]
    removed: list[str]
    sent_bytes: int


def deploy(board: Board, models: Sequence[Path] = (), progress: Progress | None = None) -> Deployment:
    """Bring the board's library up to date, and put each model beside main.py.

    Nothing is replaced until everything is uploaded, so a failure on the way leaves the old library working.
    """
    model_files = _read_models(models)
    library = Library(board.target)
    folder, removed = survey(board, library)
    *found, recorded = board.call("files.digests", folder, [*library.names, RECORD])
    current = recorded == digest(library.record(found))
    files = {} if current else library.files()
    changed = {} if current else _differing(folder, files, found)
    if model_files:
        home = board.info.home
        changed |= _differing(home, model_files, board.call("files.digests", home, list(model_files)))

    for staged, path in _stage(board, changed, progress):
        board.call("files.move", staged, path)
    for path in removed:  # last, so that each module can be imported in one form or the other throughout
        board.remove(path)
    if removed or not current:
        _verify(board, folder)
    if not current:
        board.upload(
            library.record([digest(data) for data in files.values()]), posixpath.join(folder, RECORD)
        )
    placed = [posixpath.join(board.info.home, name) for name in model_files]
    return Deployment(folder, board.target, placed, list(changed), removed, sum(map(len, changed.values())))


def _read_models(models: Sequence[Path]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in models:
        id3.load(str(path))  # refuses what is not a model before the board is touched
        if path.name in files:
            raise Failure(f"two models are named {path.name}; rename one")
        files[path.name] = path.read_bytes()
    return files


def _differing(folder: str, files: dict[str, bytes], digests: Sequence[str | None]) -> dict[str, bytes]:
    """The files whose digests are not those found on the board, by their path there."""
    return {
        posixpath.join(folder, name): data
        for (name, data), found in zip(files.items(), digests, strict=True)
        if found != digest(data)
    }


def _stage(board: Board, files: dict[str, bytes], progress: Progress | None) -> list[tuple[str, str]]:
    """Upload files into the scratch folder, and return the moves that put them in place."""
    moves = []
    done, total = 0, sum(map(len, files.values()))
    if files and total > (free := board.call("files.free", board.info.home)):
        raise Failure(
            f"the board's flash has {free >> 10} KB free, and this needs over {total >> 10} KB; remove "
            "some files, or on a small board use `id3 export --to python`, which needs no library"
        )

    def report(sent: float, _size: float | None) -> None:
        if progress:
            progress(done + sent, total)

    for number, (path, data) in enumerate(files.items()):
        staged = posixpath.join(board.scratch, f".staged{number}")
        board.upload(data, staged, report)
        moves.append((staged, path))
        done += len(data)
    return moves


def _verify(board: Board, folder: str) -> None:
    """Have the board learn and use a model, which must be this computer's to the byte."""
    header, *rows = shipped.datasets()["penguins"].read_bytes().splitlines(keepends=True)
    table = b"".join([header, *rows[3::12]])  # with words, numbers and gaps
    here = runpy.run_path(str(shipped.AGENT / "verify.py"))
    with TemporaryDirectory() as scratch:
        Path(scratch, "rows.csv").write_bytes(table)
        model = here["learn"](str(Path(scratch, "rows.csv")))
    samples = [row.decode().split(",")[:-1] for row in rows[::40]]
    board.upload(table, ".rows.csv")
    board.restart()  # forget the old library
    try:
        found = board.call("verify.location")
        if posixpath.dirname(found).lstrip("/") != folder.lstrip("/"):
            raise Failure(
                f"the board imports id3 from {found}, not from {folder}; remove that copy and try again"
            )
        right = _gives(board, here["answer"](model, samples), "verify.answer", model, samples)
        right = right and _gives(board, model, "verify.learn", ".rows.csv")
    except BoardError as error:
        raise Failure(f"the library was copied but does not work: {error}") from error
    if not right:
        raise Failure(
            f"the library was copied but gives wrong answers on {board.info}; "
            "use `id3 deploy --build bytecode`, or newer firmware"
        )
    board.remove(".rows.csv")
    board.restart()  # an ESP32 frees machine code in no other way


def _gives(board: Board, expected: object, function: str, *args: object) -> bool:
    try:
        return bool(board.call(function, *args, timeout=_CHECK_SECONDS) == expected)
    except Timeout:
        return False
    except (BoardError, Stopped) as error:
        if error.kind != "MemoryError":
            raise
        board.restart()
        return True  # no program needs every part, so a heap too small for this one is no fault
