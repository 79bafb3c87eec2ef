"""Finds the user's function that reads a sensor on a board."""

from typing import Any

import click

from id3host.board.link import Timeout
from id3host.board.session import Board, BoardError
from id3host.console.errors import Failure

_IMPORT_SECONDS = 30


def function_name(text: str, argument: str) -> tuple[str, str]:
    """The module and the function in `sensor.read`, `sensor:read` or `sensor.py:read`."""
    module, _, function = text.replace(".py:", ".").replace(":", ".").rpartition(".")
    if not module or not function.isidentifier():
        raise click.BadParameter("give the module too, such as sensor.read", param_hint=argument)
    return module, function


def find_function(board: Board, agent: str, module: str, function: str) -> Any:
    """Have an agent module import the function and try it, and return what it says of the reading."""
    try:
        return board.call(f"{agent}.find", board.info.home, module, function, timeout=_IMPORT_SECONDS)
    except Timeout as error:
        raise Failure(
            f"{module}.{function} gave no reading in {_IMPORT_SECONDS} s; if {module}.py runs a loop, "
            'put that under `if __name__ == "__main__":`'
        ) from error
    except BoardError as error:
        if error.kind == "ImportError" and f"'{module}'" in error.text:
            raise Failure(f"the board has no {module}.py; copy it there with mpremote cp") from error
        raise Failure(f"cannot get a reading from {module}.{function}: {error}") from error
