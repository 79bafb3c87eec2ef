"""Installs the library and models on a board, sending only what differs."""

import posixpath
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import id3
from id3host.board.build import Target, build_library
from id3host.board.session import Board, BoardError
from id3host.errors import Failure
from id3host.progress import Progress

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
    library = build_library(board.target)
    record = "".join(f"{name} {zlib.crc32(data):08x}\n" for name, data in library.items()).encode()
    folder, removed = _survey(board, library)
    changed = _differing(board, folder, {**library, _RECORD: record})
    record_path = posixpath.join(folder, _RECORD)
    unproven = bool(changed or removed)
    changed.pop(record_path, None)
    changed |= _differing(board, board.info.home, model_files)

    moves = _stage(board, changed, progress)
    if moves or removed:
        board.call("files.rearrange", moves, removed)
    if unproven:
        _verify(board, folder, library)
        board.upload(record, record_path)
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


def _survey(board: Board, library: dict[str, bytes]) -> tuple[str, list[str]]:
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
            ours = [name for name in ours if name not in library and name != _RECORD]
        elif ours == present:
            stale.append(folder)
            continue
        stale += [posixpath.join(folder, name.rstrip("/")) for name in ours]
    return chosen or posixpath.join(board.info.lib, "id3"), stale


def _library_files(
    board: Board, folder: str, present: list[str], library: dict[str, bytes]
) -> list[str] | None:
    """Which of a folder's files belong to some version of the library; None if the folder is another's."""
    modules = {Path(name).stem for name in library}

    def ours() -> list[str]:
        return [
            name
            for name in present
            if name in (_RECORD, "__pycache__/", "py.typed")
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


def _differing(board: Board, folder: str, files: dict[str, bytes]) -> dict[str, bytes]:
    """The files that the board lacks or holds in another form, by their path there."""
    checksums = board.call("files.checksums", folder, list(files)) if files else []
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


def _verify(board: Board, folder: str, library: dict[str, bytes]) -> None:
    modules = [Path(name).stem for name in library if not name.startswith("__")]
    board.restart()  # forget the old library, if it was imported
    try:
        found = board.call("verify.library", modules)
    except BoardError as error:
        raise Failure(f"the library was copied but does not import: {error}") from error
    if posixpath.dirname(found).lstrip("/") != folder.lstrip("/"):
        raise Failure(
            f"the board imports id3 from {found}, not from {folder}; remove that copy and try again"
        )
    board.restart()  # an ESP32 frees native code in no other way
