"""The `id3` command: finds each subcommand and turns failures into one sentence."""

import importlib
import io
import sys

import click

from id3host.console.errors import Failure, explain, naming_flags

# Each name is a module in id3host.cli that defines `command`; it is imported only when needed.
COMMANDS = (
    "boards",
    "deploy",
    "record",
    "train",
    "eval",
    "predict",
    "show",
    "export",
    "prune",
    "report",
    "gains",
    "trace",
    "pull",
    "teach",
)

INTERRUPTED = 130  # what a shell reports for a program that Ctrl-C ended


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"id3host.cli.{cmd_name}").command
        return command


class Program(click.Command):
    """A command whose expected failures end as one sentence on standard error and an exit code."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            with naming_flags():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe leaves
        except (Failure, ValueError, OSError, MemoryError) as error:
            click.echo(f"id3: {explain(error)}", err=True)
            sys.exit(error.exit_code if isinstance(error, Failure) else Failure.exit_code)
        except KeyboardInterrupt:
            click.echo("id3: interrupted", err=True)
            sys.exit(INTERRUPTED)


class _Main(Program, _Commands):
    pass


@click.group("id3", cls=_Main, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="micropython-id3", message="id3 %(version)s")
def main() -> None:
    """Decision trees that a microcontroller learns for itself."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows, a pipe's default cannot hold every label
        sys.stdout.reconfigure(encoding="utf-8")
