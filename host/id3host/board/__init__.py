"""Boards: finding them, talking to them, and installing the library on them."""

from id3host.board.install import Deployment, deploy
from id3host.board.link import LinkError, Timeout
from id3host.board.session import Board, BoardError, Info, open_board

__all__ = ["Board", "BoardError", "Deployment", "Info", "LinkError", "Timeout", "deploy", "open_board"]
