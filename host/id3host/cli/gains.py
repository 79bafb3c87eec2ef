"""`id3 gains`: what each column would gain at a node."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

import id3
from id3host.cli import run_options
from id3host.cli.options import json_option
from id3host.files import Format, Roles, open_training


@click.command("gains")
@click.argument("name", metavar="DATA")
@click.option(
    "--node", type=click.IntRange(0), default=0, metavar="N", help="As `id3 show --numbered` has it."
)
@click.option("--model", type=click.Path(path_type=Path), help="Trained on DATA.  [default: textbook ID3's]")
@json_option
@run_options.scoring_options
@run_options.role_options
@run_options.format_options
def command(
    name: str,
    node: int,
    model: Path | None,
    as_json: bool,
    options: dict[str, Any],
    roles: Roles,
    form: Format,
) -> None:
    """Print every column's gain on DATA, at the root or at any node."""
    tree = id3.load(str(model)) if model else None
    with opened_table(name, options.pop("bins", None), roles, form) as table:
        if node and not tree:
            tree = id3.train(table, algorithm="id3", **options)
        gains = id3.gains(table, tree, node, **options)
    click.echo(json.dumps({"node": node, "gains": dict(gains)}) if as_json else str(gains))


@contextmanager
def opened_table(name: str, bins: int | None, roles: Roles, form: Format) -> Iterator[Any]:
    """Read DATA on this computer, and say what it holds."""
    if roles.no_label:
        raise click.UsageError("gains are about a label, so --no-label does not go here")
    with open_training(name, roles, form) as data:
        with data.located():
            table = id3.read_csv(data.path, bins=bins, **data.kinds)
        with table:
            notes = [f"note: {note}" for note in data.notes]
            run_options.say("\n".join([f"{data.origin.name}: {table}", *notes]))
            yield table
