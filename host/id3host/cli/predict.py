"""`id3 predict`: a label for each row of a file."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

import click

from id3host import runs
from id3host.cli import run_options
from id3host.cli.options import board_options, json_option
from id3host.files import Data, Format, feed_matching, is_feed
from id3host.recordings.feed import labels_of_feed
from id3host.recordings.windows import Windows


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
    """Print MODEL's answer for each row of DATA, whose columns are matched by name.

    MODEL is a file, or :NAME for one that the board holds. With - for DATA, each line of standard input is
    answered as it comes. A damaged row is answered with ?. A model of recordings answers each window.
    """
    live = is_feed(name) and not as_json
    with runs.open_runner(board, heap, deploy=deploy, say=run_options.say) as runner:
        model = runs.load_model(runner, model_name)
        if live and model.tree.recipe:
            for label in labels_of_feed(name, model.tree, form):
                click.echo(label)
            return
        for data in _parts(model, name, form, live):
            runs.say_notes(runner, data.notes)
            answers: list[Any] = runs.predict(runner, model, data) if data.lines else []
            for line in data.unreadable:
                answers[bisect_left(data.lines, line)] = None
            if as_json:
                facts = {"predictions": answers, "lines": list(data.lines), "model_sha256": model.sha256}
                if isinstance(data, Windows):
                    facts["files"] = [str(stretch.path) for stretch, _ in data.places]
                click.echo(json.dumps(facts | runner.about))
            elif answers:
                click.echo("\n".join(["?" if answer is None else str(answer) for answer in answers]))


def _parts(model: runs.Model, name: str, form: Format, live: bool) -> Iterator[Data]:
    if live:
        yield from feed_matching(name, runs.wanted_by(model), form)
    else:
        with runs.open_for(model, name, form, labelled=False) as data:
            yield data
