"""`id3 trace`: ID3 step by step."""

from typing import Any

import click

import id3
from id3host.cli import run_options
from id3host.cli.gains import opened_table
from id3host.files import Format, Roles


@click.command("trace")
@click.argument("name", metavar="DATA")
@click.option("--max-depth", type=click.IntRange(0), metavar="N", help="Stop after this many tests in a row.")
@run_options.scoring_options
@run_options.role_options
@run_options.format_options
def command(name: str, max_depth: int | None, options: dict[str, Any], roles: Roles, form: Format) -> None:
    """Show ID3 at work on DATA: each node's rows, entropy, gains and choice."""
    with opened_table(name, options.pop("bins", None), roles, form) as table:
        for line in id3.trace(table, max_depth=max_depth, **options).lines():
            click.echo(line)
