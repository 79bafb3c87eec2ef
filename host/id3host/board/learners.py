"""Finds the files of a Learner on a board."""

import posixpath

from id3.base.files import PENDING
from id3.teach.learner import LOG_SUFFIX, stem_of
from id3host.board.session import Board


def path_on(board: Board, name: str) -> str:
    """The path that `id3.Learner(name)` in the board's main.py would use, without a suffix."""
    return posixpath.join(board.info.home, stem_of(name))


def stored(board: Board, path: str) -> str | None:
    """Where a file's content is: after a power cut on FAT, only its pending copy may be left."""
    folder, name = posixpath.split(path)
    present = board.listdir(folder)
    return path if name in present else path + PENDING if name + PENDING in present else None


def taught_names(board: Board) -> list[str]:
    """The Learners that have samples beside main.py."""
    files = {name.removesuffix(PENDING) for name in board.listdir(board.info.home)}
    return sorted(stem_of(name) for name in files if name.endswith(LOG_SUFFIX))
