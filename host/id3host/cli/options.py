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


class Number(click.ParamType):
    """A number, which may be written as a percentage."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            return float(str(value).replace("%", "e-2"))
        except ValueError:
            self.fail(f"{value!r} is not a number such as 0.95 or 95%", param, ctx)


class Share(Number):
    name = "share"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if not 0 <= (share := super().convert(value, param, ctx)) <= 1:
            self.fail(f"{value!r} is not a share such as 0.95 or 95%", param, ctx)
        return share


class Weights(click.ParamType):
    """One of some words, or a number for each of some labels: ok=1,fault=20."""

    name = "weights"

    def __init__(self, *words: str) -> None:
        self.words = words

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value in self.words:
            return value
        pairs = [part.rpartition("=") for part in value.split(",")]
        if not all(label for label, *_ in pairs):
            self.fail(
                f"{value!r} is not {', '.join(self.words)} or weights such as ok=1,fault=20", param, ctx
            )
        return {label.strip(): click.FLOAT.convert(weight, param, ctx) for label, _, weight in pairs}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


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
