"""Runs a script with what it prints sent over the checked link."""

import io

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def run(path: str, emit: "Callable") -> None:
    def checked_print(*values: object, **options: "Any") -> None:
        if "file" in options:
            print(*values, **options)
        else:
            text = io.StringIO()
            print(*values, file=text, **options)
            emit(text.getvalue())

    with open(path) as file:
        code = compile(file.read(), path, "exec")
    try:
        exec(code, {"__name__": "__main__", "print": checked_print})
    except SystemExit as ending:  # left alone, it would reset the board
        if ending.args and ending.args[0]:
            raise ValueError(f"{path} ended with {ending.args[0]}")
