"""`id3 deploy`: install the library and models on a board."""

import json
from pathlib import Path

import click

import id3
from id3host.board import deploy, open_board
from id3host.board.build import BUILDS
from id3host.cli.options import board_options, json_option
from id3host.console.progress import progress_bar


@click.command("deploy")
@click.argument("models", metavar="[MODEL]...", nargs=-1, type=click.Path(path_type=Path))
@board_options("auto")
@click.option(
    "--build",
    type=click.Choice(BUILDS),
    default="best",
    show_default=True,
    help="bytecode leaves out native code; source keeps line numbers in tracebacks.",
)
@json_option
def command(models: tuple[Path, ...], board: str, heap: int | None, build: str, as_json: bool) -> None:
    """Install the library, and any models, on a board.

    Only what has changed is sent. Each model goes beside main.py under its own name.
    """
    with open_board(board, heap) as opened, progress_bar("Deploying", unit="B") as show:
        info = opened.info
        opened.target = info.target.limited_to(build)
        done = deploy(opened, models, show)
    if as_json:
        about = {
            "board": info.port,
            "board_id": info.id,
            "firmware": info.firmware,
            "version": id3.__version__,
        }
        facts = {name: getattr(done, name) for name in ("folder", "models", "sent", "removed", "sent_bytes")}
        click.echo(json.dumps({**about, "build": str(done.target), **facts}))
        return
    click.echo(f"id3 {id3.__version__} ({done.target}) is in {done.folder} on {info}.")
    for path in done.models:
        click.echo(f"Load the model with id3.load({path!r}).")
    if done.sent:
        click.echo(f"Sent {len(done.sent)} file{'s' * (len(done.sent) > 1)}, {done.sent_bytes:,} bytes.")
    if done.removed:
        click.echo("Removed what an earlier copy left.")
    if not done.sent and not done.removed:
        click.echo("Nothing had changed.")
