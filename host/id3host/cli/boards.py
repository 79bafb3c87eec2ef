"""`id3 boards`: what can be given to --board."""

import json
import threading
from contextlib import suppress
from dataclasses import asdict

import click

from id3host.board.ports import Port, attached
from id3host.cli.options import Size, json_option

_VIRTUAL = Port("virtual", "-", "MicroPython on this computer")


@click.command("boards")
@click.option(
    "--serve", is_flag=True, help="Run the virtual board until Ctrl-C and print its port, for mpremote."
)
@click.option("--heap", type=Size(), help="The served board's heap, such as 160k.")
@json_option
def command(serve: bool, heap: int | None, as_json: bool) -> None:
    """List attached boards, each with its value for --board.

    No port is opened, so programs that are running go on undisturbed.
    """
    if serve:
        _serve(heap, as_json)
        return
    ports = [*attached(), _VIRTUAL]
    if as_json:
        click.echo(json.dumps({"boards": [asdict(port) for port in ports]}))
        return
    if len(ports) == 1:
        click.echo("No board is attached by USB.", err=True)
    board_width, device_width = (
        max(len(port.board) for port in ports),
        max(len(port.device) for port in ports),
    )
    for port in ports:
        click.echo(f"{port.board:{board_width}}  {port.device:{device_width}}  {port.description}")


def _serve(heap: int | None, as_json: bool) -> None:
    from id3host.board.virtual import VirtualBoard

    with VirtualBoard(heap) as board, suppress(KeyboardInterrupt):
        click.echo(json.dumps({"port": board.port}) if as_json else board.port)
        threading.Event().wait()
