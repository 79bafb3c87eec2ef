"""`python -m id3host.demo NAME`: deploy the library and run one of the shipped demos on a board."""

import re
import shutil
import tempfile
from pathlib import Path

import click

from id3host import cli, shipped
from id3host.board import Board, BoardError, deploy, open_board
from id3host.cli import Program
from id3host.cli.options import board_options
from id3host.console.errors import Failure
from id3host.console.progress import progress_bar
from id3host.recordings import capture


def _find(name: str) -> Path:
    demos = {path.stem: path for path in sorted(shipped.DEMOS.glob("*.py"))}
    if name in demos:
        return demos[name]
    if name.endswith(".py"):
        return Path(name)
    raise Failure(
        f"there is no demo named {name}; choose from {', '.join(demos)}, or give the path of a .py file"
    )


def _record_and_train(board: Board, script: Path) -> None:
    """Add a recording from the demo's simulated sensor to the shipped ones, train, and send the model."""
    with tempfile.TemporaryDirectory(prefix="id3-") as scratch:
        folder, model = Path(scratch, "gestures"), Path(scratch, "gestures.id3")
        shutil.copytree(shipped.GESTURES, folder)
        click.echo("$ id3 record shake imu.read -o gestures --seconds 2")
        board.upload(script.read_bytes(), "imu.py")
        board.call("recording.find", board.scratch, "imu", "read")
        axes, rate = capture.habits(folder)
        with progress_bar("shake", unit="s") as show:
            take = capture.sample_function(board, axes, rate or 1, 2, show)
        click.echo(f"Saved {take.save(folder / 'shake').relative_to(scratch)}: {take}")
        click.echo("\n$ id3 train gestures --window 64 -o gestures.id3")
        cli.main(["train", str(folder), "--window", "64", "-o", str(model)], standalone_mode=False)
        board.upload(model.read_bytes(), model.name)
        click.echo()


@click.command(cls=Program)
@click.argument("name", default="first_trees")
@board_options("virtual")
def main(name: str, board: str, heap: int | None) -> None:
    """Run a demo, or a script of your own, beside each shipped dataset that it names as "iris.csv"."""
    script = _find(name)
    text = script.read_text(encoding="utf-8")
    with open_board(board, heap) as opened:
        with progress_bar("Deploying", unit="B") as show:
            deploy(opened, progress=show)
        for dataset in shipped.datasets().values():
            if dataset.name in text:
                with progress_bar(dataset.name, unit="B") as show:
                    opened.upload(dataset.read_bytes(), dataset.name, show)
        if name == "gestures":
            _record_and_train(opened, script)
        click.echo(f"Running {script.name} on {opened.info}.\n", err=True)
        try:
            opened.run(script, lambda output: click.echo(output, nl=False))
        except BoardError as error:
            if lines := re.findall(rf'File "{re.escape(script.name)}", line (\d+)', error.traceback):
                raise Failure(f"{script.name}, line {lines[-1]}: {error}") from error
            raise


if __name__ == "__main__":
    main()
