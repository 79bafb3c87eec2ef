"""`id3 report`: write one HTML page on how well a file can be learned."""

import json
from pathlib import Path
from typing import Any

import click

from id3host import runs
from id3host.cli import run_options
from id3host.cli.eval import FOLDS, default_folds
from id3host.console.errors import Failure
from id3host.files import Format, Roles, locate
from id3host.recordings.windows import Cut
from id3host.report import is_report, measure, measure_curves, to_html
from id3host.runs import alarms
from id3host.runs.report import facts, figure, holding_out, identity, size_facts, verdict


@click.command("report")
@click.argument("name", metavar="DATA")
@run_options.output_option("Write the page here.  [default: DATA's name with -report.html, in this folder]")
@click.option("--folds", type=click.IntRange(2), metavar="K", help=f"Cross-validate.  [default: {FOLDS}]")
@run_options.folds_by_option
@click.option("--test", metavar="FILE", help="Score on this file instead.")
@click.option(
    "--repeats",
    type=click.IntRange(1),
    metavar="R",
    help="Splits for each point of a curve.  [default: 10, fewer for a large file]",
)
@run_options.training_options
def command(
    name: str,
    output: Path | None,
    folds: int | None,
    folds_by: str | None,
    test: str | None,
    repeats: int | None,
    board: str | None,
    heap: int | None,
    deploy: bool,
    as_json: bool,
    options: dict[str, Any],
    cut: Cut,
    roles: Roles,
    form: Format,
) -> None:
    """Write a page with the tree, its scores and its costs, for DATA: a file, or a dataset such as iris."""
    if (folds or folds_by) and test:
        raise click.UsageError(
            f"--folds{'' if folds else '-by'} and --test are different ways to test; choose one"
        )
    if test:
        locate(test)  # a mistyped name should not have to wait for the training
    run_options.check_output(output, name, test or name)
    with run_options.open_data(name, roles, form, options, cut, folds_by) as data:
        output = output or _default_output(data.origin)
        with runs.open_runner(board, heap, deploy=deploy, say=run_options.say) as runner:
            folds = folds or default_folds(data.row_count)
            study = measure(runner, data, options, folds, folds_by or "auto", test, form)
            about = identity(runner, data, options | run_options.given(cut, roles, form))
        # The curves take many trees, which are the same wherever they grow.
        with runs.open_runner() as computer:
            measure_curves(computer, study, repeats)
        output.write_bytes(to_html(study).encode())
    if as_json:
        sizes = {"by_size": size_facts(study.by_size)}
        click.echo(json.dumps({"report": str(output)} | facts(study.accuracy) | sizes | about))
        return
    score = study.accuracy.result
    found = (
        f"{figure(score)} accurate (baseline {score.baseline:.1%})" if score.labels else f"R2 {figure(score)}"
    )
    lines = [f"Wrote {output}: {found}, from {study.method}.", holding_out(score), verdict(score)]
    if study.accuracy.algorithm == "anomaly":
        lines = [f"Wrote {output}, from {study.method}.", holding_out(score), *alarms.lines(score)]
    click.echo("\n".join(filter(None, lines)))


def _default_output(origin: Path) -> Path:
    output = Path(f"{origin.absolute().stem}-report.html")
    if output.exists() and not is_report(output):
        raise Failure(f"{output} exists and is not one of these reports; name the page with -o")
    return output
