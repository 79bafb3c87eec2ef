"""Installs the library and models on a board, sending only what differs."""

import posixpath
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import id3
from id3host.board.build import Library, Target
from id3host.board.session import Board, BoardError
from id3host.console.errors import Failure
from id3host.console.progress import Progress

# Lists the files that were installed. It is written last, so it also says that they were found to import.
_RECORD = "installed.txt"
_SIGNATURE = b"Decision trees that a microcontroller learns"  # how id3/__init__.py has always begun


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
    folder, removed = _survey(board, library)
    *found, recorded = board.call("files.checksums", folder, [*library.names, _RECORD])
    current = recorded == zlib.crc32(_record(library, found))
    files = {} if current else library.files()
    changed = {} if current else _differing(folder, files, found)
    if model_files:
        home = board.info.home
        changed |= _differing(home, model_files, board.call("files.checksums", home, list(model_files)))

    moves = _stage(board, changed, progress)
    for staged, path in moves:
        board.call("files.move", staged, path)
    for path in removed:  # last, so that each module can be imported in one form or the other throughout
        board.remove(path)
    if removed or not current:
        _verify(board, folder, library)
    if not current:
        checksums = [zlib.crc32(data) for data in files.values()]
        board.upload(_record(library, checksums), posixpath.join(folder, _RECORD))
    placed = [posixpath.join(board.info.home, name) for name in model_files]
    return Deployment(folder, board.target, placed, list(changed), removed, sum(map(len, changed.values())))


def _record(library: Library, checksums: Sequence[int | None]) -> bytes:
    """The record of an install. Rebuilt from a board's files, it matches only if they are current."""
    lines = [f"{name} {checksum}\n" for name, checksum in zip(library.names, checksums, strict=True)]
    return "".join([*lines, f"# built from {library.fingerprint}\n"]).encode()


def _read_models(models: Sequence[Path]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path in models:
        id3.load(str(path))  # refuses what is not a model before the board is touched
        if path.name in files:
            raise Failure(f"two models are named {path.name}; rename one")
        files[path.name] = path.read_bytes()
    return files


def _survey(board: Board, library: Library) -> tuple[str, list[str]]:
    """The folder for the library, and what earlier copies left that would shadow it or waste flash."""
    chosen, stale = None, []
    for parent in dict.fromkeys((board.info.home, board.info.lib)):  # in the order that import searches
        folder = posixpath.join(parent, "id3")
        beside = board.listdir(parent)
        if "id3/" not in beside:
            if not chosen and parent != board.info.lib and (names := {"id3.py", "id3.mpy"} & set(beside)):
                raise _in_the_way(posixpath.join(parent, min(names)))
            continue
        present = board.listdir(folder)
        ours = _library_files(board, folder, present, library)
        if ours is None:
            if chosen:
                continue
            raise _in_the_way(folder)
        if not chosen and (parent == board.info.lib or ours != present):
            chosen = folder  # a folder that also holds the user's files must stay, so the library stays in it
            ours = [name for name in ours if name not in (*library.names, _RECORD)]
            ours = [name for name in ours if name + "__init__" not in library.modules]
        elif ours == present:
            stale.append(folder)
            continue
        stale += [posixpath.join(folder, name.rstrip("/")) for name in ours]
    return chosen or posixpath.join(board.info.lib, "id3"), stale


def _library_files(board: Board, folder: str, present: list[str], library: Library) -> list[str] | None:
    """Which of a folder's files belong to some version of the library; None if the folder is another's."""
    modules = set(library.modules)

    def ours() -> list[str]:
        return [
            name
            for name in present
            if name in (_RECORD, "__pycache__/", "py.typed")
            or name + "__init__" in modules
            or (name.endswith((".py", ".mpy", ".pyi")) and Path(name).stem in modules)
        ]

    if _RECORD in present:
        if ours() != present:
            record = board.download(posixpath.join(folder, _RECORD)).decode(errors="replace")
            modules |= {Path(line.partition(" ")[0]).stem for line in record.splitlines()}
        return ours()
    if "__init__.py" in present:
        return ours() if _SIGNATURE in board.download(posixpath.join(folder, "__init__.py")) else None
    # With neither mark, it is an interrupted install if it holds nothing else.
    return present if ours() == present else None


def _in_the_way(path: str) -> Failure:
    return Failure(
        f"{path} on the board is not this library but would be imported as id3; rename it and try again"
    )


def _differing(folder: str, files: dict[str, bytes], checksums: Sequence[int | None]) -> dict[str, bytes]:
    """The files whose checksums are not those found on the board, by their path there."""
    return {
        posixpath.join(folder, name): data
        for (name, data), checksum in zip(files.items(), checksums, strict=True)
        if checksum != zlib.crc32(data)
    }


def _stage(board: Board, files: dict[str, bytes], progress: Progress | None) -> list[tuple[str, str]]:
    """Upload files into the scratch folder, and return the moves that put them in place."""
    moves = []
    done, total = 0, sum(map(len, files.values()))
    for number, (path, data) in enumerate(files.items()):
        staged = posixpath.join(board.scratch, f".staged{number}")
        board.upload(data, staged)
        moves.append((staged, path))
        done += len(data)
        if progress:
            progress(done, total)
    return moves


def _verify(board: Board, folder: str, library: Library) -> None:
    modules = [name.replace("/", ".") for name in library.modules if "__" not in name]
    batch = len(modules)
    while modules:
        board.restart()  # forget the old library, or the modules that filled the heap
        try:
            found, done = board.call("verify.library", modules[:batch])
        except BoardError as error:
            if error.kind == "MemoryError" and batch > 1:  # too full even to say how far it came
                batch //= 2
                continue
            raise Failure(f"the library was copied but does not import: {error}") from error
        del modules[:done]
    if posixpath.dirname(found).lstrip("/") != folder.lstrip("/"):
        raise Failure(
            f"the board imports id3 from {found}, not from {folder}; remove that copy and try again"
        )
    board.restart()  # an ESP32 frees native code in no other way
