"""`id3 predict`: a label for each row of a file."""

import json

import click

from id3host import runs
from id3host.cli import run_options
from id3host.cli.options import board_options, json_option
from id3host.files import Format, locate


@click.command("predict")
@click.argument("model_name", metavar="MODEL")
@click.argument("name", metavar="DATA")
@board_options()
@run_options.deploy_option
@json_option
@run_options.format_options
def command(
    model_name: str, name: str, board: str | None, heap: int | None, deploy: bool, as_json: bool, form: Format
) -> None:
    """Print MODEL's label for each row of DATA, whose columns are matched by name.

    MODEL is a file, or :NAME for one that the board holds.
    """
    locate(name)
    with runs.open_runner(board, heap, deploy=deploy, say=run_options.say) as runner:
        model = runs.load_model(runner, model_name)
        with runs.open_for(model, name, form, labelled=False) as data:
            runs.say_notes(runner, data.notes)
            labels = runs.predict(runner, model, data)
            if as_json:
                facts = {"predictions": labels, "lines": list(data.lines), "model_sha256": model.sha256}
                click.echo(json.dumps(facts | runner.about))
            else:
                click.echo("\n".join(map(str, labels)))
