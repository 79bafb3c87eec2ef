"""Finds earlier copies of the library on a board, and tells their files from the user's."""

import posixpath

from id3host.board.library import ARCHIVE, RECORD, Library
from id3host.board.session import Board
from id3host.console.errors import Failure

_SIGNATURE = b"Decision trees that a microcontroller learns"  # how id3/__init__.py has always begun
# Version 0.1.0's modules. A copy made with mip or by hand has no record of them.
_RELEASED = """
__init__ _auto _bins _blocks _breed _cap _choices _comparisons _doubts _equal_bins _evolve _explain _express
_familiar _files _fitness _forest _gains _genes _genomes _grow _identifiers _jobs _load _log _memory
_methods _number_lines _numbers _parser _predictor _prune _random _reader _records _retrain _routes _rows
_save _scan _scratch _search _splits _spool _steps _stopwatch _store _subsets _summary _tally _terms _text
_trim _undecided _values _views _viper _votes _words asynchronous column_files conditions errors evaluation
insight keys learner measures nodes panel table training tree validation window
"""


def survey(board: Board, library: Library) -> tuple[str, list[str]]:
    """The folder for the library, and what earlier copies left that would shadow it or waste flash."""
    chosen, stale = None, []
    for parent in dict.fromkeys((board.info.home, board.info.lib)):  # in the order that import searches
        folder = posixpath.join(parent, "id3")
        beside = board.listdir(parent)
        if "id3/" not in beside:
            if not chosen and parent != board.info.lib and (names := {"id3.py", "id3.mpy"} & set(beside)):
                raise _in_the_way(posixpath.join(parent, min(names)))
            continue
        present = set(board.call("files.walk", folder))
        ours = _library_files(board, folder, present, library)
        if ours is None:
            if chosen:
                continue
            raise _in_the_way(folder)
        if not chosen and (parent == board.info.lib or ours != present):
            chosen = folder  # a folder that also holds the user's files must stay, so the library stays in it
            ours -= {*library.names, RECORD, *map(_folder_of, library.names)}
        elif ours == present:
            stale.append(folder)
            continue
        stale += [posixpath.join(folder, name.rstrip("/")) for name in _outermost(ours, present - ours)]
    return chosen or posixpath.join(board.info.lib, "id3"), stale


def _library_files(board: Board, folder: str, present: set[str], library: Library) -> set[str] | None:
    """Which paths in a folder belong to some version of the library; None if the folder is another's."""
    known = {
        *library.sources,
        *map(_folder_of, library.sources),
        *_RELEASED.split(),
        ARCHIVE,
        RECORD,
        "py.typed",
    }

    def ours() -> set[str]:
        stems = set(map(_stem, known))
        return {name for name in present if _stem(name) in stems or "__pycache__/" in name}

    if RECORD in present:
        if ours() != present:
            lines = board.download(posixpath.join(folder, RECORD)).decode(errors="replace").splitlines()
            known |= {line.partition(" ")[0] for line in lines}
        return ours()
    if "__init__.py" in present:
        return ours() if _SIGNATURE in board.download(posixpath.join(folder, "__init__.py")) else None
    # With neither mark, it is an interrupted install if it holds nothing else.
    return present if ours() == present else None


def _stem(name: str) -> str:
    """The same for each form of a module: source, compiled, or a package's folder."""
    stem, suffix = posixpath.splitext(name.rstrip("/"))
    return stem if suffix in (".py", ".mpy", ".pyi") else name.rstrip("/")


def _folder_of(name: str) -> str:
    return name[: name.rfind("/") + 1]


def _outermost(going: set[str], staying: set[str]) -> list[str]:
    """What to remove: a folder stands for all that it holds, unless some of that stays."""
    going = {name for name in going if not (name.endswith("/") and any(n.startswith(name) for n in staying))}
    return sorted(name for name in going if _folder_of(name.rstrip("/")) not in going)


def _in_the_way(path: str) -> Failure:
    return Failure(
        f"{path} on the board is not this library but would be imported as id3; rename it and try again"
    )
