"""`id3 train`: learn a model from a file."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from id3host import runs
from id3host.cli import run_options
from id3host.cli.eval import default_folds
from id3host.files import Data, FileError, Format, Roles, locate
from id3host.recordings.windows import Cut, Windows
from id3host.runs import report


@click.command("train")
@click.argument("name", metavar="DATA")
@run_options.output_option("Save the model here. Without it, the tree is printed.")
@click.option("--test", metavar="DATA", help="Also score the model on this.")
@run_options.training_options
def command(
    name: str,
    output: Path | None,
    test: str | None,
    board: str | None,
    heap: int | None,
    deploy: bool,
    as_json: bool,
    options: dict[str, Any],
    cut: Cut,
    roles: Roles,
    form: Format,
) -> None:
    """Learn a model from DATA: a file, a shipped dataset such as iris, or with --window recordings."""
    if test:
        locate(test)  # a mistyped name should not have to wait for the training
    run_options.check_output(output, name, test or name)
    with (
        run_options.open_data(name, roles, form, options, cut) as data,
        runs.open_runner(board, heap, deploy=deploy, say=run_options.say) as runner,
    ):
        model = runs.train(runner, data, options)
        tree = model.tree
        if output:
            tree.save(str(output))
        accuracy = _held_out(model, data, options, test, form)
        if as_json:
            facts = (report.facts(accuracy) if accuracy else {}) | {
                "model": output and str(output),
                "model_sha256": model.sha256,
                "model_bytes": len(model.content),
                "algorithm": tree.algorithm,
                "nodes": tree.node_count,
                "read_ms": model.read_us / 1000,
                "train_ms": model.train_us / 1000,
                "heap_bytes": model.heap,
            }
            given = options | run_options.given(cut, roles, form)
            click.echo(json.dumps(facts | report.identity(runner, data, given)))
            return
        cost = f"Read in {report.duration(model.read_us)} and trained in {report.duration(model.train_us)}"
        cost += f", with {model.heap:,} bytes of heap, on {runner}." if model.heap else f" on {runner}."
    lines = [cost, *(report.brief(accuracy, test) if accuracy else ())]
    if output:
        size = f"{report.extent(tree)}, {len(model.content):,} bytes"
        click.echo("\n".join([f"Saved {output}: {tree.algorithm}, {size}.", *lines]))
    else:
        run_options.say("\n".join([*lines, ""]))
        click.echo(tree)


def _held_out(
    model: runs.Model, data: Data, options: dict[str, Any], test: str | None, form: Format
) -> runs.Accuracy | None:
    """Score on `test`; recordings are otherwise cross-validated. A board would find the same, slowly."""
    with runs.open_runner(say=run_options.say) as computer:
        if test:
            with runs.open_for(model, test, form) as rows:
                runs.say_notes(computer, rows.notes, rows.origin.name)
                return runs.score_model(computer, replace(model, path=None), rows)
        if isinstance(data, Windows) and (data.label or model.tree.algorithm == "anomaly"):
            with computer.saying(lambda _: None):
                try:
                    return runs.validate(computer, data, options, folds=default_folds(data.row_count))
                except (FileError, ValueError):  # only a fold's fewer rows can fail where all did not
                    run_options.say("note: there are too few windows to hold any out; record more")
    return None
