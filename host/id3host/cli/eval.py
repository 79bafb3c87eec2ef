"""`id3 eval`: measure accuracy on rows that the tree has not seen."""

import json
from contextlib import ExitStack
from typing import Any

import click

from id3host import runs
from id3host.cli import run_options
from id3host.cli.options import board_options, json_option
from id3host.console.errors import Failure
from id3host.files import Format, Roles, locate, open_training
from id3host.runs import report

FOLDS = REPEATS = 10


class TooInaccurate(Failure):
    exit_code = 3


class Share(click.ParamType):
    """A number from 0 to 1, written as 0.95 or 95%."""

    name = "share"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            share = float(str(value).replace("%", "e-2"))
        except ValueError:
            share = -1
        if not 0 <= share <= 1:
            self.fail(f"{value!r} is not a share such as 0.95 or 95%", param, ctx)
        return share


def _counts(ctx: click.Context, param: click.Parameter, value: str | None) -> list[int] | None:
    if value is None:
        return None
    parts = [part.strip() for part in value.split(",")]
    if not all(part.isdecimal() for part in parts):
        raise click.BadParameter(f"{value!r} is not a list of row counts such as 25,50,100")
    return list(map(int, parts))


@click.command("eval")
@click.argument("name", metavar="DATA")
@click.option("--folds", type=click.IntRange(2), metavar="K", help=f"Cross-validate.  [default: {FOLDS}]")
@click.option("--test", metavar="FILE", help="Train on DATA and score on this file.")
@click.option("--model", metavar="MODEL", help="Score this model on DATA; :NAME is one on the board.")
@click.option("--train-size", metavar="N,N,...", callback=_counts, help="Train on N random rows, for each N.")
@click.option("--train-fraction", type=Share(), metavar="F", help="Train on this share of the rows.")
@click.option("--repeats", type=click.IntRange(1), metavar="R", help=f"Splits a size.  [default: {REPEATS}]")
@click.option("--show-rows", is_flag=True, help="Print each decision beside its answer.")
@click.option("--min-accuracy", type=Share(), metavar="A", help="Exit with 3 if accuracy is below this.")
@click.option(
    "--timeout", type=click.FloatRange(0, min_open=True), metavar="S", help="Exit with 4 after S seconds."
)
@board_options()
@run_options.deploy_option
@json_option
@run_options.learning_options
@run_options.role_options
@run_options.format_options
def command(
    name: str,
    show_rows: bool,
    min_accuracy: float | None,
    timeout: float | None,
    board: str | None,
    heap: int | None,
    deploy: bool,
    as_json: bool,
    options: dict[str, Any],
    roles: Roles,
    form: Format,
    **method: Any,
) -> None:
    """Measure accuracy on DATA: a file, or a shipped dataset such as iris."""
    method = {key: value for key, value in method.items() if value is not None}
    _check(method, [*options, *(key for key in run_options.given(roles) if key != "label")])
    decisions: list[runs.Decision] = []
    on_row = (decisions.append if as_json else _print_decision) if show_rows else None

    with ExitStack() as stack:
        opening = runs.open_runner(board, heap, deploy=deploy, timeout=timeout, say=run_options.say)
        if "model" in method:
            locate(name)
            runner = stack.enter_context(opening)
            model = runs.load_model(runner, method["model"])
            data = stack.enter_context(runs.open_for(model, name, form, label=roles.label))
            runs.say_notes(runner, data.notes)
            accuracy = runs.score_model(runner, model, data, on_row, stream=board is not None)
            title = f"{method['model']} on {data.row_count} rows of {data.origin.name}"
        else:
            data = stack.enter_context(open_training(name, roles, form))  # before a board is disturbed
            runner = stack.enter_context(opening)
            if "test" in method:
                accuracy = runs.train_and_test(runner, data, method["test"], options, form, on_row)
                title = f"Trained on {data.origin.name}, tested on {method['test']}"
            elif "train_size" in method or "train_fraction" in method:
                repeats = method.setdefault("repeats", REPEATS)
                sizes = method.get("train_size") or [method["train_fraction"]]
                accuracy = runs.validate(runner, data, options, sizes=sizes, repeats=repeats, on_row=on_row)
                title = f"{repeats} random split{'s' * (repeats > 1)}"
                rows = accuracy.result.trials[0].train_rows
                title += (
                    " a size"
                    if len(sizes) > 1
                    else f" of {rows} training and {data.row_count - rows} test rows"
                )
            else:
                folds = method.setdefault("folds", max(2, min(FOLDS, data.row_count)))
                accuracy = runs.validate(runner, data, options, folds=folds, on_row=on_row)
                title = f"{folds} folds of {data.row_count} rows"

        if as_json:
            facts = report.facts(accuracy) | report.identity(
                runner, data, method | options | run_options.given(roles, form)
            )
            if show_rows:
                facts["decisions"] = [decision._asdict() for decision in decisions]
            click.echo(json.dumps(facts))
        else:
            click.echo("\n" * show_rows + report.text(accuracy, title, runner))

    found = accuracy.result.accuracy
    if min_accuracy is not None and found < min_accuracy:
        raise TooInaccurate(f"the accuracy, {found:.2%}, is below the {min_accuracy:.2%} asked for")


def _check(method: dict[str, Any], learning: list[str]) -> None:
    ways = [_flag(key) for key in method if key != "repeats"]
    if len(ways) > 1:
        raise click.UsageError(f"{' and '.join(ways)} are different ways to test; choose one")
    if "repeats" in method and ways not in (["--train-size"], ["--train-fraction"]):
        raise click.UsageError("--repeats needs --train-size or --train-fraction")
    if "model" in method and learning:
        raise click.UsageError(f"{_flag(learning[0])} is for training, and --model is already trained")


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def _print_decision(decision: runs.Decision) -> None:
    verdict = "" if decision.prediction == decision.answer else "  (wrong)"
    click.echo(f"line {decision.line}: decision {decision.prediction}, answer {decision.answer}{verdict}")
