"""`id3 train`: learn a model from a file."""

import json
from pathlib import Path
from typing import Any

import click

from id3host import runs
from id3host.cli import run_options
from id3host.cli.options import board_options, json_option
from id3host.files import Format, Roles
from id3host.runs import report


@click.command("train")
@click.argument("name", metavar="DATA")
@run_options.output_option("Save the model here. Without it, the tree is printed.")
@board_options()
@run_options.deploy_option
@json_option
@run_options.learning_options
@run_options.role_options
@run_options.format_options
def command(
    name: str,
    output: Path | None,
    board: str | None,
    heap: int | None,
    deploy: bool,
    as_json: bool,
    options: dict[str, Any],
    roles: Roles,
    form: Format,
) -> None:
    """Learn a model from DATA: a file, or a shipped dataset such as iris."""
    run_options.check_output(output, name)
    with (
        run_options.open_data(name, roles, form, options) as data,
        runs.open_runner(board, heap, deploy=deploy, say=run_options.say) as runner,
    ):
        model = runs.train(runner, data, options)
        tree = model.tree
        if output:
            tree.save(str(output))
        if as_json:
            facts = {
                "model": output and str(output),
                "model_sha256": model.sha256,
                "model_bytes": len(model.content),
                "algorithm": tree.algorithm,
                "nodes": tree.node_count,
                "read_ms": model.read_us / 1000,
                "train_ms": model.train_us / 1000,
                "heap_bytes": model.heap,
            }
            click.echo(
                json.dumps(facts | report.identity(runner, data, options | run_options.given(roles, form)))
            )
            return
        cost = f"Read in {report.duration(model.read_us)} and trained in {report.duration(model.train_us)}"
        cost += f", with {model.heap:,} bytes of heap, on {runner}." if model.heap else f" on {runner}."
    if output:
        click.echo(
            f"Saved {output}: {tree.algorithm}, {tree.node_count} nodes, {len(model.content):,} bytes."
        )
        click.echo(cost)
    else:
        run_options.say(cost + "\n")
        click.echo(tree)
