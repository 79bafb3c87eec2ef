"""`id3 record`: add one recording of a class to a folder."""

import re
from pathlib import Path

import click

from id3host.board import open_board
from id3host.board.sensors import find_function, function_name
from id3host.cli.options import board_options
from id3host.console.errors import Failure
from id3host.console.progress import progress_bar
from id3host.recordings import capture

_RATE = 100
_MOST_SAMPLES = 1_000_000
_PORT = re.compile(r"-|auto|[auc]\d+|COM\d+|id:.+|port:.+|\w+://.+|[/\\].+", re.I)
_FOLDER_NAME = re.compile(r'[^\x00-\x20<>:"/\\|?*.~_]([^\x00-\x1f<>:"/\\|?*]*[^\x00-\x20<>:"/\\|?*.])?')


@click.command("record")
@click.argument("label")
@click.argument("source")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder of recordings. It gets the next free LABEL/N.csv.",
)
@click.option(
    "--seconds", type=click.FloatRange(0, 86400, min_open=True), default=10, metavar="S", show_default=True
)
@click.option(
    "--rate",
    type=click.FloatRange(0.01, 100_000),
    metavar="HZ",
    help=f"Samples a second.  [default: as the folder has, else {_RATE}]",
)
@click.option("--axes", metavar="NAMES", help="The names of a reading's values, such as x,y,z.")
@click.option("--baud", type=click.IntRange(1), default=115200, show_default=True, help="For a port.")
@board_options("auto")
def command(
    label: str,
    source: str,
    output: Path,
    seconds: float,
    rate: float | None,
    axes: str | None,
    baud: int,
    board: str,
    heap: int | None,
) -> None:
    """Record the class LABEL from SOURCE.

    SOURCE is a function on a MicroPython board that returns one reading, such as imu.read for read() in
    imu.py; or the port of any board that prints a reading a line (auto finds it); or - for standard input.
    """
    if not _FOLDER_NAME.fullmatch(label):
        raise click.BadParameter(f"{label!r} cannot name a folder of recordings", param_hint="LABEL")
    given = [name.strip() for name in axes.split(",")] if axes else []
    if not all(given) or len(set(given)) < len(given):
        raise click.BadParameter("give different names, such as x,y,z", param_hint="--axes")
    usual, usual_rate = capture.habits(output)
    rate = rate or usual_rate
    if seconds * (rate or _RATE) > _MOST_SAMPLES:
        raise Failure(f"a recording holds at most {_MOST_SAMPLES:,} samples; lower --seconds or --rate")
    output.mkdir(parents=True, exist_ok=True)  # a fault here should not cost a performance

    if _PORT.fullmatch(source):
        printout = capture.Printout(source)
        click.echo(f"Recording {label} for {seconds:g} s.", err=True)
        with progress_bar(label, unit="s") as show:
            printout.listen(baud, seconds, show)
        take = printout.take(given, usual, rate)
    else:
        function, rate = function_name(source, "SOURCE"), rate or _RATE
        with open_board(board, heap) as opened:
            found = find_function(opened, "recording", *function)
            own = found if isinstance(found, list) else []
            names = capture.axis_names(len(own) or found, given, own, usual)
            click.echo(f"Recording {label} for {seconds:g} s at {rate:g} Hz on {opened.info}.", err=True)
            with progress_bar(label, unit="s") as show:
                take = capture.sample_function(opened, names, rate, seconds, show)
    if not take.rows:
        raise Failure("no sample arrived, so nothing was saved")
    click.echo(f"Saved {take.save(output / label)}: {take}")
