"""Options that several commands share."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


class Size(click.ParamType):
    """A number of bytes, written as 65536, 160k or 2M."""

    name = "size"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        match = re.fullmatch(r"(\d+)\s*([km]?)b?", str(value).strip().lower())
        if not match:
            self.fail(f"{value!r} is not a size such as 160k or 2M", param, ctx)
        return int(match[1]) << {"": 0, "k": 10, "m": 20}[match[2]]


def board_options(default: str | None = None) -> Callable[[Command], Command]:
    """Add --board and --heap, passed as `board` (text or None) and `heap` (bytes or None)."""
    board = click.option(
        "--board",
        metavar="B",
        default=default,
        show_default=default or "none, run on this computer",
        help="auto (the one attached board), virtual, or a port; `id3 boards` lists them.",
    )
    heap = click.option("--heap", type=Size(), help="The virtual board's heap, such as 160k.")
    return lambda command: board(heap(command))


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object on one line.")
