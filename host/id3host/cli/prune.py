"""`id3 prune`: train textbook ID3, prune it, and compare the accuracy before and after."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from id3host import runs
from id3host.cli import run_options
from id3host.cli.options import board_options, json_option
from id3host.files import Format, Roles, locate, open_training
from id3host.runs import report

REDUCED_ERROR = "reduced-error"


def _count(ctx: click.Context, param: click.Parameter, value: str) -> int | None:
    if value == REDUCED_ERROR:
        return None
    if not value.isdecimal():
        raise click.BadParameter(f"{value!r} is neither a number of nodes nor {REDUCED_ERROR}")
    return int(value)


@click.command("prune")
@click.argument("count", metavar="N", callback=_count)
@click.argument("train")
@click.argument("validation")
@click.argument("test")
@click.argument("print_tree", metavar="0|1", type=bool)
@click.option(
    "--tries", type=click.IntRange(1), metavar="K", help="Keep the best of K prunings on VALIDATION."
)
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="For the choice of nodes.")
@run_options.numbered_option
@run_options.output_option("Save the pruned model here.")
@board_options()
@run_options.deploy_option
@json_option
@run_options.role_options
@run_options.format_options
def command(
    count: int | None,
    train: str,
    validation: str,
    test: str,
    print_tree: bool,
    tries: int | None,
    seed: int,
    numbered: bool,
    output: Path | None,
    board: str | None,
    heap: int | None,
    deploy: bool,
    as_json: bool,
    roles: Roles,
    form: Format,
) -> None:
    """Train textbook ID3 on TRAIN and turn N random inner nodes into leaves.

    Prints their numbers, the accuracy on VALIDATION and TEST before and after and, on 1, the pruned tree.
    With reduced-error for N, it prunes every node that does not help on VALIDATION.

    \b
    id3 prune 10 generated_train generated_validation generated_test 1
    """
    if count is None and tries:
        raise click.UsageError(f"--tries is for random pruning, not {REDUCED_ERROR}")
    options = {} if count is None else {"count": count, "tries": tries or 1, "seed": seed}
    run_options.check_output(output, train, validation, test)
    names = {"validation": locate(validation), "test": locate(test)}
    with ExitStack() as stack:
        data = stack.enter_context(open_training(train, roles, form))
        runner = stack.enter_context(runs.open_runner(board, heap, deploy=deploy, say=run_options.say))
        grown = runs.train(runner, data, {"algorithm": "id3"})
        sets = {part: stack.enter_context(runs.open_for(grown, name, form)) for part, name in names.items()}
        for each in sets.values():
            runs.say_notes(runner, each.notes, each.origin.name)
        pruned = runs.prune(runner, grown, sets["validation"], options)
        results: dict[str, dict[str, Any]] = {
            when: {"nodes": model.tree.node_count}
            | {part: runs.score_model(runner, model, rows).result.accuracy for part, rows in sets.items()}
            for when, model in (("before", grown), ("after", pruned))
        }
        identity = report.identity(runner, data, options | run_options.given(roles, form))

    if output:
        pruned.tree.save(str(output))
    text = pruned.tree.text("text", numbered) if print_tree else None
    if as_json:
        click.echo(
            json.dumps(
                {"pruned": pruned.cut, **results, "tree": text, "model_sha256": pruned.sha256} | identity
            )
        )
        return
    click.echo(f"Pruned nodes: {', '.join(map(str, pruned.cut)) or 'none'}\n")
    click.echo("        nodes  validation    test")
    for when, result in results.items():
        click.echo(f"{when:6} {result['nodes']:6} {result['validation']:11.1%} {result['test']:7.1%}")
    if text:
        click.echo("\n" + text)
