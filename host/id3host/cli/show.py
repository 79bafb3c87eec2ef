"""`id3 show`: print or draw a model."""

import json
import sys
from pathlib import Path

import click

import id3
from id3host.cli import run_options
from id3host.cli.options import json_option
from id3host.console.errors import Failure

_PICTURES = ("dot", "svg", "png")


@click.command("show")
@click.argument("model", type=click.Path(path_type=Path))
@click.option(
    "--format",
    "style",
    type=click.Choice(run_options.TEXT_FORMATS + _PICTURES),
    help="[default: the output's extension, or text]",
)
@run_options.numbered_option
@click.option("--most-nodes", type=click.IntRange(1), metavar="N", help="Fold a picture down to N nodes.")
@run_options.output_option("Write to this file instead of standard output.")
@json_option
def command(
    model: Path, style: str | None, numbered: bool, most_nodes: int | None, output: Path | None, as_json: bool
) -> None:
    """Print MODEL as a tree or as rules, or draw it."""
    run_options.check_output(output, model)
    extension = output.suffix.lower()[1:] if output else ""
    style = style or (extension if extension in _PICTURES else "text")
    if style == "png" and (as_json or (not output and sys.stdout.isatty())):
        raise Failure("a PNG picture is not text; name a file for it with -o")
    if most_nodes and style not in _PICTURES:
        raise click.UsageError("--most-nodes is for pictures; add --format svg, png or dot")
    tree = id3.load(str(model))
    if style in _PICTURES:
        from id3host.pictures import render

        content = render(tree, style, numbered=numbered, most_nodes=most_nodes)
    else:
        content = (tree.text(style, numbered) + "\n").encode()

    if output:
        output.write_bytes(content)
    if as_json:
        facts = {
            "algorithm": tree.algorithm,
            "nodes": tree.node_count,
            "trees": len(tree.roots),
            "columns": [column.name for column in tree.columns],
            "label": tree.label_name,
            "labels": tree.labels,
            style: content.decode(),
        }
        click.echo(json.dumps(facts))
    elif not output:
        click.echo(content if style in _PICTURES else content.decode(), nl=False)
