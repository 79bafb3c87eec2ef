"""Options of the commands that read data and learn. Each group reaches its command as one value."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from id3host.cli.options import Size
from id3host.console.errors import Failure
from id3host.files import Format, Roles

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

TEXT_FORMATS = ("text", "indented", "questions", "rules")


def _group(name: str, build: Callable[..., object], *options: click.Option) -> Decorator:
    """Add the options, and pass `name=build(**those that were given)` in their place."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def grouped(**values: Any) -> Any:
            own = {option.name: values.pop(option.name) for option in options if option.name}
            given = {key: value for key, value in own.items() if value is not None and value != ()}
            return command(**values, **{name: build(**given)})

        vars(grouped).setdefault("__click_params__", []).extend(reversed(options))
        return grouped

    return decorate


def _option(*names: str, **settings: Any) -> click.Option:
    return click.Option(names, **settings)


def _format(decimal: str | None = None, **others: Any) -> Format:
    return Format(decimal=decimal and {"point": ".", "comma": ","}[decimal], **others)


format_options = _group(
    "form",
    _format,
    _option("--header/--no-header", default=None, help="Whether the first row names the columns."),
    _option("--encoding", metavar="NAME", help="The text's encoding, such as cp1250."),
    _option("--decimal", type=click.Choice(("point", "comma")), help="The numbers' decimal mark."),
    _option("--sheet", metavar="NAME", help="The workbook's sheet.  [default: the largest]"),
    _option("--missing", metavar="TEXT", multiple=True, help="Another way the file writes a missing value."),
    _option("--levels", metavar="COLUMN=A,B", multiple=True, help="Names for the codes in a column file."),
)

role_options = _group(
    "roles",
    Roles,
    _option("--label", metavar="COLUMN", help="The column to predict, by name or position.  [default: last]"),
    _option("--ignore", metavar="COLUMNS", multiple=True, help="Columns to leave out."),
    _option("--categorical", metavar="COLUMNS", multiple=True, help="Columns of categories, or all."),
    _option("--numeric", metavar="COLUMNS", multiple=True, help="Columns of numbers, or all."),
)

_CRITERION = _option("--criterion", type=click.Choice(("entropy", "gini")), help="How a split is scored.")
_SPLIT = _option(
    "--split", type=click.Choice(("multiway", "binary", "subset")), help="How categories branch."
)
_BINS = _option("--bins", type=click.IntRange(2, 254), metavar="N", help="Cut numbers into N equal bins.")

scoring_options = _group("options", dict, _CRITERION, _SPLIT, _BINS)

learning_options = _group(
    "options",
    dict,
    _option(
        "--algorithm", type=click.Choice(("auto", "id3", "cart", "forest", "evolve")), help="[default: auto]"
    ),
    _CRITERION,
    _SPLIT,
    _option("--max-depth", type=click.IntRange(0), metavar="N", help="The most tests on the way to a leaf."),
    _option("--max-nodes", type=click.IntRange(1), metavar="N", help="The most nodes, leaves included."),
    _option("--trees", type=click.IntRange(1), metavar="N", help="A forest's trees.  [default: 10]"),
    _option("--seed", type=int, metavar="N", help="For every random choice.  [default: 0]"),
    _BINS,
    _option("--undecided", type=click.Choice(("majority", "random")), help="The answer where no row came."),
    _option("--memory", type=Size(), help="The RAM for the table, such as 32k; the rest goes to flash."),
    _option("--label-type", type=click.Choice(("text", "int")), help="What the model's labels are."),
    _option("--generations", type=click.IntRange(1), metavar="N", help="evolve: the most generations."),
    _option("--seconds", type=click.IntRange(1), metavar="N", help="evolve: the most seconds."),
    _option("--population", type=click.IntRange(2), metavar="N", help="evolve: trees in a generation."),
    _option("--patience", type=click.IntRange(1), metavar="N", help="evolve: stop after N with no gain."),
    _option("--prefer", type=click.Choice(("size", "accuracy")), help="evolve: what counts for more."),
)

deploy_option = click.option(
    "--no-deploy", "deploy", flag_value=False, default=True, help="Use the board's library as it is."
)
numbered_option = click.option("--numbered", is_flag=True, help="Show each node's number.")


def say(text: str) -> None:
    click.echo(text, err=True)


def check_output(output: Path | None, *inputs: str | Path) -> None:
    """Refuse, before any work, an output that cannot be written or that would replace an input."""
    if output is None:
        return
    if not output.parent.is_dir():
        raise Failure(f"there is no folder {output.parent} to write {output.name} in")
    if output.exists() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise Failure(f"{output} is an input of this command; choose another name for the output")


def output_option(help: str) -> Decorator:
    return click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help=help)


def given(*groups: Roles | Format) -> dict[str, Any]:
    """The options of these groups that the user set."""
    return {name: value for group in groups for name, value in vars(group).items() if value not in (None, ())}
