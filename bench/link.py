"""Times the link: an upload beside `mpremote cp`, and a deploy with nothing to do.

python bench/link.py [--board B]
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from id3host import shipped
from id3host.board import open_board
from id3host.cli import Program

DATA = shipped.DATASETS / "mushroom.csv"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*words: object) -> float:
    """The time that a whole command takes, from starting Python to its exit."""
    line = [sys.executable, "-m", *map(str, words)]
    return seconds(lambda: subprocess.run(line, check=True, capture_output=True))


@contextmanager
def port_of(spec: str) -> Iterator[str]:
    """A port that mpremote can open too."""
    if spec != "virtual":
        yield spec
        return
    from id3host.board.virtual import VirtualBoard

    with TemporaryDirectory() as folder, VirtualBoard(image=Path(folder, "board.img")) as board:
        yield board.port


def measure(spec: str) -> dict[str, float]:
    """The best time for each operation. Both ways of sending include connecting, but not starting Python."""
    with port_of(spec) as port:

        def upload() -> None:
            with open_board(port) as board:
                board.upload(DATA.read_bytes(), DATA.name)

        with open_board(port) as board:
            scratch = board.scratch
        # Into the scratch folder, which the next connection empties.
        copy = ("mpremote", "connect", port, "mkdir", scratch, "+", "cp", DATA, f":{scratch}/")
        runs = [(command(*copy), seconds(upload)) for _ in range(5 if spec == "virtual" else 1)]
        copying, uploading = map(min, zip(*runs, strict=True))
        start_up = min(command("mpremote", "version") for _ in range(3))
        times = {"mpremote cp": copying - start_up, "upload": uploading}
        times["first deploy"] = command("id3host", "deploy", "--board", port)
        times["deploy, nothing changed"] = min(
            command("id3host", "deploy", "--board", port) for _ in range(3)
        )
    return times


@click.command(cls=Program)
@click.option("--board", default="virtual", show_default=True)
def main(board: str) -> None:
    times = measure(board)
    for name, taken in times.items():
        click.echo(f"{name:24}{taken:8.2f} s")
    click.echo(
        f"{DATA.name} is sent {times['mpremote cp'] / times['upload']:.1f} times as fast as by mpremote cp"
    )


if __name__ == "__main__":
    main()
