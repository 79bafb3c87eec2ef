"""`id3 eval`: measure accuracy on rows that the tree has not seen."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

import click

import id3
from id3.score.validation import Validation
from id3host import runs
from id3host.cli import run_options
from id3host.cli.options import Number, Share, flag
from id3host.console.errors import Failure
from id3host.files import Data, Format, Roles, locate
from id3host.recordings.windows import Cut
from id3host.runs import report

FOLDS = REPEATS = 10
_GATES = ("min_accuracy", "min_balanced_accuracy", "min_recall", "min_r2", "max_mae", "beat_baseline")


class TooInaccurate(Failure):
    exit_code = 3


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
@run_options.folds_by_option
@click.option("--test", metavar="FILE", help="Train on DATA and score on this file.")
@click.option("--model", metavar="MODEL", help="Score this model on DATA; :NAME is one on the board.")
@click.option("--train-size", metavar="N,N,...", callback=_counts, help="Train on N random rows, for each N.")
@click.option("--train-fraction", type=Share(), metavar="F", help="Train on this share of the rows.")
@click.option("--repeats", type=click.IntRange(1), metavar="R", help=f"Splits a size.  [default: {REPEATS}]")
@click.option("--show-rows", is_flag=True, help="Print each decision beside its answer.")
@click.option("--by-size", is_flag=True, help="Also score smaller models, to choose --max-bytes by.")
@click.option("--min-accuracy", type=Share(), metavar="A", help="Exit with 3 if accuracy is below this.")
@click.option("--min-balanced-accuracy", type=Share(), metavar="A", help="The same for balanced accuracy.")
@click.option("--min-recall", type=Share(), metavar="A", help="The same for the recall of any class.")
@click.option("--min-r2", type=Number(), metavar="R", help="The same for a number's R2.")
@click.option("--max-mae", type=float, metavar="E", help="The same if its mean absolute error is above this.")
@click.option(
    "--beat-baseline", is_flag=True, default=None, help="The same if it is no better than its baseline."
)
@click.option(
    "--timeout", type=click.FloatRange(0, min_open=True), metavar="S", help="Exit with 4 after S seconds."
)
@run_options.training_options
def command(
    name: str,
    show_rows: bool,
    by_size: bool,
    timeout: float | None,
    board: str | None,
    heap: int | None,
    deploy: bool,
    as_json: bool,
    options: dict[str, Any],
    cut: Cut,
    roles: Roles,
    form: Format,
    **method: Any,
) -> None:
    """Measure accuracy on DATA: a file, a shipped dataset such as iris, or recordings."""
    method = {key: value for key, value in method.items() if value is not None}
    gates = {key: method.pop(key) for key in _GATES if key in method}
    learning = [
        *options,
        *(key for key in run_options.given(cut, roles) if key != "label"),
        *["by_size"] * by_size,
    ]
    _check(method, learning)
    decisions: list[runs.Decision] = []
    on_row = (decisions.append if as_json else _print_decision) if show_rows else None

    sizes: list[runs.Accuracy] = []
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
            # Before a board is disturbed.
            data = stack.enter_context(
                run_options.open_data(name, roles, form, options, cut, method.get("folds_by"))
            )
            runner = stack.enter_context(opening)
            if "test" in method:
                run = partial(runs.train_and_test, runner, data, method["test"], form=form)
            else:
                run = partial(runs.validate, runner, data, **_splits(method, data.row_count))
            accuracy = run(options, on_row=on_row)
            title = _title(method, data, accuracy)
            sizes = runs.by_size(runner, accuracy, options, run) if by_size else []

        if as_json:
            facts = report.facts(accuracy) | report.identity(
                runner, data, method | options | run_options.given(cut, roles, form)
            )
            if by_size:
                facts["by_size"] = report.size_facts(sizes)
            if show_rows:
                facts["decisions"] = [
                    dict(zip(("line", "prediction", "answer"), each, strict=False)) for each in decisions
                ]
            click.echo(json.dumps(facts))
        else:
            click.echo("\n" * show_rows + report.text(accuracy, title, runner, sizes))

    if misses := [miss for gate, limit in gates.items() for miss in _misses(accuracy.result, gate, limit)]:
        raise TooInaccurate("; ".join(misses))


def default_folds(rows: int) -> int:
    return max(2, min(FOLDS, rows))


def _splits(method: dict[str, Any], rows: int) -> dict[str, Any]:
    """Return the arguments for `runs.validate`, and note in `method` the defaults that were taken."""
    folds_by = method.get("folds_by", "auto")
    if "train_size" in method or "train_fraction" in method:
        sizes = method.get("train_size") or [method["train_fraction"]]
        return {"sizes": sizes, "repeats": method.setdefault("repeats", REPEATS), "folds_by": folds_by}
    return {"folds": method.setdefault("folds", default_folds(rows)), "folds_by": folds_by}


def _title(method: dict[str, Any], data: Data, accuracy: runs.Accuracy) -> str:
    trials = accuracy.result.trials
    if "test" in method:
        return f"Trained on {data.origin.name}, tested on {method['test']}"
    if "folds" in method:
        return f"{len(trials)} folds of {data.row_count} rows"
    title = (
        f"{len(trials)} {'random ' * (accuracy.result.folds_by == 'random')}split{'s' * (len(trials) > 1)}"
    )
    if len(accuracy.curve) > 1:
        return title + " a size"
    return f"{title} of {trials[0].train_rows} training and {trials[0].test_rows} test rows"


def _misses(result: Validation, gate: str, limit: float) -> Iterator[str]:
    """Yield a phrase for each way in which the result fails a gate."""
    name = gate.partition("_")[2]
    if gate == "beat_baseline":
        if not result.beats_baseline:
            yield "the model does no better than the baseline"
    elif bool(result.labels) == (name in ("r2", "mae")):
        kinds = "classes" if result.labels else "a number"
        raise Failure(f"{flag(gate)} does not apply: the model predicts {kinds}")
    elif gate == "max_mae":
        if result.mae > limit:
            yield f"the mean absolute error, {result.mae:.5g}, is above the {limit:g} asked for"
    elif gate == "min_r2":
        if result.r2 < limit:
            yield f"R2, {result.r2:.4f}, is below the {limit:g} asked for"
    else:
        recalls = {f"recall of {label}": recall for label, _, recall in id3.precision_recall(result)}
        shares = recalls if name == "recall" else {name.replace("_", " "): getattr(result, name)}
        for what, share in shares.items():
            if share is not None and share < limit:
                yield f"the {what}, {share:.2%}, is below the {limit:.2%} asked for"


def _check(method: dict[str, Any], learning: list[str]) -> None:
    ways = [flag(key) for key in method if key not in ("repeats", "folds_by")]
    if "folds_by" in method and ways in (["--test"], ["--model"]):
        ways.append("--folds-by")
    if len(ways) > 1:
        raise click.UsageError(f"{' and '.join(ways)} are different ways to test; choose one")
    if "repeats" in method and ways not in (["--train-size"], ["--train-fraction"]):
        raise click.UsageError("--repeats needs --train-size or --train-fraction")
    if "model" in method and learning:
        raise click.UsageError(f"{flag(learning[0])} is for training, and --model is already trained")


def _print_decision(decision: runs.Decision) -> None:
    verdict = (
        "" if decision.prediction == decision.answer or isinstance(decision.answer, float) else "  (wrong)"
    )
    click.echo(f"line {decision.line}: decision {decision.prediction}, answer {decision.answer}{verdict}")
