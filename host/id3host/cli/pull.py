"""`id3 pull`: bring a Learner's samples and model back from a board."""

import csv
import io
import json
import math
import posixpath
import re
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import id3
from id3.base import files as _files
from id3.base import keys
from id3.teach.learner import LOG_SUFFIX, MODEL_SUFFIX, Learner
from id3host.board import learners, open_board
from id3host.board.session import Board
from id3host.cli.options import board_options, json_option
from id3host.console.errors import Failure
from id3host.console.progress import progress_bar

_FORMULA = re.compile(r"'*[=+@-]")


@click.command("pull")
@click.argument("name", required=False)
@click.option(
    "-o",
    "--output",
    "folder",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="Where NAME.csv and NAME.id3 go; the current folder by default.",
)
@click.option("--force", is_flag=True, help="Replace files here that differ from the board's.")
@board_options("auto")
@json_option
def command(name: str | None, folder: Path, force: bool, board: str, heap: int | None, as_json: bool) -> None:
    """Copy the samples that a board was taught, as CSV, and its model.

    NAME is what the board gave to id3.Learner; leave it out if there is only one. The board is not changed.
    """
    with open_board(board, heap) as opened:
        path = _choose(opened, name)
        log, model = (_fetch(opened, path + suffix) for suffix in (LOG_SUFFIX, MODEL_SUFFIX))
    stem = posixpath.basename(path)
    samples_path, model_path = folder / f"{stem}.csv", folder / f"{stem}{MODEL_SUFFIX}"
    files: dict[Path, bytes] = {}
    counts: dict[str | int, int] = {}
    if log is not None:
        files[samples_path], counts = _as_csv(log, stem)
    if model is not None:
        try:
            id3.from_bytes(model)
            files[model_path] = model
        except ValueError as error:
            if log is None:
                raise
            click.echo(f"id3: {error}, so only the samples are copied", err=True)
    _write(files, force)

    total = sum(counts.values())
    if as_json:
        paths = {"csv": samples_path, "model": model_path}
        written = {key: str(path) if path in files else None for key, path in paths.items()}
        click.echo(json.dumps({**written, "samples": total, "counts": counts}))
        return
    if log is not None:
        each = ", ".join(f"{count} {label}" for label, count in counts.items())
        click.echo(f"{samples_path}: {total} sample{'s' * (total != 1)}" + (f" ({each})" if each else ""))
    click.echo(f"{model_path}: the model" if model_path in files else "There is no model to copy.")
    if counts:
        retrain = ["id3", "train", str(samples_path), "-o", str(model_path)]
        if all(type(label) is int for label in counts):
            retrain += ["--label-type", "int"]
        click.echo(f"To retrain here: {shlex.join(retrain)}", err=True)


def _choose(board: Board, name: str | None) -> str:
    names = learners.taught_names(board)
    if not name and len(names) == 1:
        name = names[0]
    if name:
        path = learners.path_on(board, name)
        if any(learners.stored(board, path + suffix) for suffix in (LOG_SUFFIX, MODEL_SUFFIX)):
            return path
    if not names:
        raise Failure(f"nothing has been taught{f' as {name}' if name else ''} on {board.info}")
    lead = f"nothing has been taught as {name}" if name else "say which to pull"
    raise Failure(f"{lead}; the board has {', '.join(names)}")


def _fetch(board: Board, path: str) -> bytes | None:
    source = learners.stored(board, path)
    if not source:
        return None
    with progress_bar(posixpath.basename(path), unit="B") as show:
        return board.download(source, show)


def _as_csv(log: bytes, stem: str) -> tuple[bytes, dict[str | int, int]]:
    text = io.StringIO()
    writer = csv.writer(text)
    with TemporaryDirectory() as folder:
        copy = Path(folder, stem + LOG_SUFFIX)
        copy.write_bytes(log)
        try:
            learner = Learner(copy)
        except ValueError as error:
            raise Failure(str(error).replace(str(copy), f"{copy.name} on the board")) from error
        writer.writerow(map(_cell, [*learner.features, learner.label_name]))
        counts: dict[str | int, int] = {}
        for row, label in learner.samples():
            writer.writerow(map(_cell, [*row, label]))
            counts[label] = counts.get(label, 0) + 1
    content = text.getvalue()
    # Excel takes a file for UTF-8 only if it has a byte-order mark.
    return content.encode("utf-8" if content.isascii() else "utf-8-sig"), counts


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value  # or a spreadsheet would run it
    if isinstance(value, float):
        return keys.text_of(keys.key_of(value)) if math.isfinite(value) else "-1e99" if value < 0 else "1e99"
    return "?" if value is None else str(value)


def _write(files: dict[Path, bytes], force: bool) -> None:
    for path, data in files.items():
        if not force and path.exists() and path.read_bytes() != data:
            raise Failure(
                f"{path} differs from the board's; give --force to replace it, or -o another folder"
            )
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        _files.replace(str(path), [data])
