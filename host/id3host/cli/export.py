"""`id3 export`: a model as code that needs no library."""

import json
import zipfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import id3
from id3.tree import Tree
from id3host import export, runs
from id3host.board import open_board
from id3host.cli import run_options
from id3host.cli.options import json_option
from id3host.console.errors import Failure
from id3host.export.arduino import MARK, Library
from id3host.export.c_text import model_name
from id3host.export.viper import ARCHITECTURES
from id3host.files import Format

# The options that each kind of export takes.
_OPTIONS = {
    "c": ("name", "missing_input"),
    "arduino": ("name", "test", "rows", "typecode", "missing_input"),
    "python": (),
    "mpy": ("architecture", "board", "typecode", "missing_input"),
}


@dataclass
class Written:
    path: Path
    advice: str
    facts: dict[str, Any] = field(default_factory=dict)


@click.command("export")
@click.argument("model", type=click.Path(path_type=Path))
@click.option("--to", "kind", type=click.Choice(list(_OPTIONS)), required=True, help="What to make.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    required=True,
    help="The file to write; for arduino, a folder or a .zip file.",
)
@click.option("--name", help="c, arduino: the function's name.  [default: the model file's]")
@click.option("--test", metavar="DATA", help="arduino: the validation sketch's rows.  [default: generated]")
@click.option(
    "--rows", type=click.IntRange(1), help="arduino: at most this many.  [default: what fits an Uno]"
)
@click.option("--arch", "architecture", type=click.Choice(ARCHITECTURES), help="mpy: what to compile for.")
@click.option("--board", metavar="B", help="mpy: compile for this board.  [default: auto, without --arch]")
@click.option(
    "--typecode",
    type=click.Choice(["h", "H", "i", "f"]),
    default="f",
    show_default=True,
    help="mpy: the type of the input array.  arduino: h makes the sketch use 16-bit integers.",
)
@click.option(
    "--missing-input", type=int, help="c, arduino, mpy: the integer input that means a missing value."
)
@json_option
@run_options.format_options
def command(model: Path, kind: str, output: Path, as_json: bool, form: Format, **options: Any) -> None:
    """Write MODEL as a C header, an Arduino library, a Python file or a module of native code."""
    context = click.get_current_context()
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") != ParameterSource.DEFAULT
        if given and option.name in options and option.name not in _OPTIONS[kind]:
            raise click.UsageError(f"{option.opts[0]} does not apply to --to {kind}")
    if run_options.given(form) and not options["test"]:
        hint = "; --missing-input is for the model's inputs" if kind != "python" else ""
        raise click.UsageError(f"options for reading a file apply only to --test{hint}")
    run_options.check_output(output, model, *filter(None, [options["test"]]))
    tree = id3.load(str(model))
    name = model_name(options["name"] or model.stem)
    if tree.recipe and options["missing_input"] is not None:
        raise click.UsageError("--missing-input does not apply to a model of recordings")
    if tree.recipe and kind in ("python", "mpy"):
        run_options.say("note: this export takes a window's features; for raw readings, use model.stream")
    if kind == "arduino":
        written = _arduino(tree, output, name, form, *(options[each] for each in _OPTIONS[kind][1:]))
    elif kind == "mpy":
        written = _mpy(tree, output, *(options[each] for each in _OPTIONS[kind]))
    elif kind == "c":
        output.write_bytes(export.to_c(tree, name, options["missing_input"]).encode())
        written = Written(output, f"Include it and call {_entry(tree, name)}.", {"name": name})
    else:
        output.write_bytes(export.to_python(tree).encode())
        written = Written(output, "Import it and call predict(row).")
    if as_json:
        click.echo(
            json.dumps({"to": kind, "output": str(written.path), "nodes": tree.node_count} | written.facts)
        )
    else:
        click.echo(f"Wrote {written.path}. {written.advice}")


def _entry(tree: Tree, name: str) -> str:
    return f"{name}_push() with each reading" if tree.recipe else f"{name}()"


def _mpy(
    tree: Tree, output: Path, architecture: str | None, board: str | None, typecode: str, missing: int | None
) -> Written:
    if architecture and board:
        raise click.UsageError("give --arch or --board, not both")
    if output.suffix != ".mpy":
        raise Failure(f"MicroPython imports compiled code only from a .mpy file, not from {output.name}")
    with ExitStack() as stack:
        opened = None
        if not architecture:
            try:
                opened = stack.enter_context(open_board(board or "auto"))
            except Failure as error:
                raise error if board else Failure(f"{error}; or name an architecture with --arch") from None
            architecture = opened.info.architecture
            if not (architecture and opened.target.compiled):
                raise Failure(
                    f"{opened.info} cannot load this native code; use --to python, or tree.predictor"
                )
        module = export.to_mpy(tree, architecture, typecode, missing)
        if opened and (module.ram > opened.info.heap or not opened.can_import(module.content)):
            raise Failure(
                f"the module would take about {module.ram:,} bytes, and {opened.info} has too little RAM "
                "to import it; use tree.predictor, or a smaller model"
            )
    output.write_bytes(module.content)
    advice = (
        f"It is for {architecture} and takes about {module.ram:,} bytes of RAM.\n"
        f"Import it, fill its inputs (an array of {len(tree.columns)} '{typecode}') and call its predict()."
    )
    return Written(
        output, advice, {"architecture": architecture, "typecode": typecode, "ram_bytes": module.ram}
    )


def _arduino(tree: Tree, output: Path, name: str, form: Format, test: str | None, *sketch: Any) -> Written:
    """`sketch` are the last arguments of `to_arduino`."""
    if test:
        with runs.open_for(runs.Model(tree.to_bytes()), test, form) as data, data.located():
            for note in data.notes:
                run_options.say(f"note: {note}")
            library = export.to_arduino(tree, name, data.path, *sketch)
    else:
        library = export.to_arduino(tree, name, None, *sketch)
    if output.suffix.lower() == ".zip":
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            for path, text in library.files.items():
                archive.writestr(f"{name}/{path}", text)
    else:
        output = _write_folder(library, output)
    if not test:
        held = f"{library.rows} generated rows; --test gives it yours"
    elif library.rows < library.rows_given:
        held = (
            f"{library.rows:,} of the {library.rows_given:,} test rows, evenly spread; --rows sets how many"
        )
    else:
        held = f"all {library.rows:,} test rows"
    advice = f"Install it, #include <{name}.h> and call {_entry(tree, name)}."
    advice += f"\nIts example, validate, holds {held}."
    return Written(output, advice, {"name": name, "test_rows": library.rows})


def _write_folder(library: Library, folder: Path) -> Path:
    """A folder that holds other things, such as Arduino's `libraries`, gets the library inside it."""

    def is_free(place: Path) -> bool:
        properties = place / "library.properties"
        if properties.is_file():
            return {MARK, f"name={library.name}"} <= set(properties.read_text(errors="replace").splitlines())
        return not place.exists() or not any(place.iterdir())

    if not is_free(folder) and not (folder / "library.properties").exists():
        folder /= library.name
    if not is_free(folder):
        raise Failure(f"{folder} holds something else; choose another folder for the output")
    for path, text in library.files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
    return folder
