"""Options of the commands that read data and learn. Each group reaches its command as one value."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from id3.data.options import OPTIONS as READING
from id3.learn.options import ALGORITHMS, COMMON, OPTIONS
from id3host.cli.options import Number, Size, Weights, board_options, flag, json_option
from id3host.console.errors import Failure
from id3host.files import Data, Format, Roles, open_training
from id3host.recordings.windows import Cut, open_training_windows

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
    _option("--no-label", is_flag=True, default=None, help="Every column is a feature, as for anomaly."),
    _option("--ignore", metavar="COLUMNS", multiple=True, help="Columns to leave out."),
    _option("--categorical", metavar="COLUMNS", multiple=True, help="Columns of categories, or all."),
    _option("--numeric", metavar="COLUMNS", multiple=True, help="Columns of numbers, or all."),
)

window_options = _group(
    "cut",
    Cut,
    _option(
        "--window",
        type=click.IntRange(2, 4096),
        metavar="N",
        help="DATA is recordings: label N samples at a time.",
    ),
    _option(
        "--hop",
        type=click.IntRange(1, 65535),
        metavar="N",
        help="Samples between labels.  [default: half a window]",
    ),
)

# Which options there are, and what each may be, comes from the library's tables.
_HELP = {
    "criterion": "How a split is scored.",
    "split": "How categories branch.",
    "max_depth": "The most tests on the way to a leaf.",
    "max_nodes": "The most nodes, leaves included.",
    "max_bytes": "The most bytes in the model's file, such as 4k.",
    "class_weight": "balanced, or LABEL=WEIGHT,...: makes rare classes count.",
    "seed": "For every random choice.",
    "undecided": "The answer where no row came.",
    "trees": "How many trees.",
    "false_alarms": "The share of healthy rows to call anomalies.",
    "generations": "The most generations.",
    "seconds": "The most seconds.",
    "population": "Trees in a generation.",
    "patience": "Stop after N generations with no gain.",
    "prefer": "What counts for more.",
    "bins": "Cut numbers into N equal bins.",
    "memory": "The RAM for the table, such as 32k; the rest goes to flash.",
    "label_type": "float: a number to predict. text or int: classes.  [default: from the values]",
}
_READING_TYPES: dict[str, click.ParamType] = {
    "bins": click.IntRange(2, 254),
    "memory": Size(),
    "label_type": click.Choice(("text", "str", "int", "float")),
}
_NOT_FLAGS = ("keep", *vars(Roles()))  # the roles are settled as the file is cleaned


def _learning_option(name: str) -> click.Option:
    kind, *allowed = OPTIONS[name]
    type: click.ParamType
    if kind is str:
        type = click.Choice(allowed)
    elif kind is int:
        type = (
            Size()
            if name.endswith("bytes")
            else click.IntRange(*allowed)
            if allowed[0] is not None
            else click.INT
        )
    else:
        type = Number() if kind is float else Weights(*allowed)
    defaults = {each: own[name] for each, (_, own) in ALGORITHMS.items() if name in own}
    help = _HELP.get(name, "")
    if 0 < len(defaults) < 3:
        help = f"{', '.join(defaults)}: {help[:1].lower()}{help[1:]}"
    if len(usual := set(defaults.values()) or {COMMON.get(name)}) == 1 and None not in usual:
        help += f"  [default: {usual.pop()}]"
    return _option(flag(name), type=type, help=help, metavar="N" if kind is int else None)


def _reading_option(name: str) -> click.Option:
    return _option(flag(name), type=_READING_TYPES.get(name), help=_HELP.get(name))


scoring_options = _group(
    "options", dict, _learning_option("criterion"), _learning_option("split"), _reading_option("bins")
)

learning_options = _group(
    "options",
    dict,
    _option("--algorithm", type=click.Choice(tuple(ALGORITHMS)), help="[default: auto]"),
    *map(_learning_option, OPTIONS),
    *(_reading_option(name) for name in READING if name not in _NOT_FLAGS),
)

folds_by_option = click.option(
    "--folds-by",
    metavar="HOW",
    help="random; order, for stretches of a log; or a column, such as person, to hold out whole values of."
    "  [default: auto, which notices a log]",
)
deploy_option = click.option(
    "--no-deploy", "deploy", flag_value=False, default=True, help="Use the board's library as it is."
)
numbered_option = click.option("--numbered", is_flag=True, help="Show each node's number.")


def training_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """What every command that trains takes: where to run, what to learn, and how to read the data."""
    running: list[Decorator] = [board_options(), deploy_option, json_option]
    for decorate in reversed([*running, learning_options, window_options, role_options, format_options]):
        command = decorate(command)
    return command


def open_data(
    name: str, roles: Roles, form: Format, options: dict[str, Any], cut: Cut, folds_by: str | None = None
) -> AbstractContextManager[Data]:
    """Clean a file, or cut recordings into windows, to learn from with these options."""
    if roles.no_label and (roles.label or "label_type" in options):
        raise click.UsageError(f"--no-label does not go with {'--label' if roles.label else '--label-type'}")
    if roles.no_label or "false_alarms" in options:  # which no other algorithm has a use for
        options.setdefault("algorithm", "anomaly")
    if cut.window:
        if roles.categorical or options.get("label_type") == "float":
            raise click.UsageError("with --window, the columns are readings and the labels are classes")
        return open_training_windows(name, cut, roles, form, folds_by, options.get("algorithm") == "anomaly")
    if cut.hop:
        raise click.UsageError("--hop needs --window")
    if "label_type" in options:
        roles = replace(roles, regression=options["label_type"] == "float")
    return open_training(name, roles, form)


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


def given(*groups: Roles | Format | Cut) -> dict[str, Any]:
    """The options of these groups that the user set."""
    return {name: value for group in groups for name, value in vars(group).items() if value not in (None, ())}
