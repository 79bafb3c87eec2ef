"""`id3 teach`: label a board's live readings from the keyboard."""

import re
import sys

import click

from id3.teach.learner import LOG_SUFFIX
from id3host.board import BoardError, deploy, learners, open_board
from id3host.board.sensors import find_function, function_name
from id3host.board.session import Board
from id3host.cli.options import board_options
from id3host.console.errors import Failure
from id3host.console.progress import progress_bar

_HELP = """\
LABEL          take a reading and teach it as LABEL
Enter          teach the same label again
?              take a reading and predict
/undo          take back the last sample
/forget LABEL  remove every sample of LABEL
/counts        show the samples of each label
/train         learn now
/quit          learn and leave, as Ctrl-D does"""


@click.command("teach", epilog="\b\n" + _HELP)
@click.argument("name")
@click.argument("function")
@click.option("--features", metavar="NAMES", help="The names of a reading's values, such as r,g,b.")
@board_options("auto")
def command(name: str, function: str, features: str | None, board: str, heap: int | None) -> None:
    """Teach the board's Learner NAME from the keyboard.

    FUNCTION, such as sensor.read for read() in sensor.py on the board, returns one reading. A new
    Learner needs --features unless that reading is a dict.
    """
    source = function_name(function, "FUNCTION")
    with open_board(board, heap) as opened:
        with progress_bar("Deploying", unit="B") as show:
            deploy(opened, progress=show)
        path = learners.path_on(opened, name)
        names = find_function(opened, "teaching", *source)
        if features:
            names = features.split(",")
        elif learners.stored(opened, path + LOG_SUFFIX):
            names = None
        elif not names:
            raise Failure(f"{name} is new: name the values of a reading, as in --features r,g,b")
        names = opened.call("teaching.begin", path, names)
        click.echo(f"Teaching {name} ({', '.join(names)}) on {opened.info}.\n{_HELP}", err=True)
        _Lesson(opened).run()


class _Lesson:
    def __init__(self, board: Board) -> None:
        self.board = board
        self.counts: dict[str | int, int] = board.call("teaching.counts")
        self.label: str | int | None = None
        self.changed = False

    def run(self) -> None:
        """A line that fails ends a script, but a person may try again."""
        interactive = sys.stdin.isatty()
        while True:
            if interactive:
                click.echo(f"{'' if self.label is None else self.label}> ", nl=False, err=True)
            line = sys.stdin.readline()
            if not line or line.strip() == "/quit":
                break
            try:
                self.obey(line.strip())
            except (BoardError, ValueError) as error:
                if not interactive:
                    raise
                click.echo(f"id3: {error}", err=True)
        if self.changed and self.counts:
            self.train()

    def obey(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        if line == "?":
            if self.changed and self.counts:
                self.train()
            reading, label = self.board.call("teaching.predict")
            click.echo(f"{reading} is {'unknown: nothing has been learned yet' if label is None else label}")
        elif line == "/train":
            self.train()
        elif line == "/counts":
            click.echo(", ".join(f"{label}: {n}" for label, n in self.counts.items()) or "No samples.")
        elif line == "/undo":
            label = self.board.call("teaching.undo")
            self.recount()
            click.echo("There is nothing to take back." if label is None else f"Took back one {label}.")
        elif word == "/forget" and rest:
            count = self.board.call("teaching.forget", self.label_for(rest.strip()))
            self.recount()
            click.echo(f"Removed {count} sample{'s' * (count != 1)}.")
        elif line.startswith("/"):
            raise ValueError(f"{line} is not one of /undo, /forget LABEL, /counts, /train and /quit")
        elif line or self.label is not None:
            label = self.label_for(line) if line else self.label
            reading = self.board.call("teaching.teach", label)
            self.label = label
            self.recount()
            click.echo(f"{reading} taught as {label} ({sum(self.counts.values())} in all)")

    def label_for(self, text: str) -> str | int:
        """A label already taught keeps its type; a new one is an integer if it is written as one."""
        for label in self.counts:
            if str(label).lower() == text.lower() and (len(text) > 1 or str(label) == text):
                return label
        return int(text) if re.fullmatch(r"0|-?[1-9][0-9]*", text) else text

    def recount(self) -> None:
        before, self.counts = self.counts, self.board.call("teaching.counts")
        self.changed = self.changed or self.counts != before

    def train(self) -> None:
        nodes, notes = self.board.call("teaching.train")
        self.changed = False
        for note in notes:
            click.echo(f"Note: {note}", err=True)
        total = sum(self.counts.values())
        click.echo(f"Trained on {total} sample{'s' * (total != 1)}: {nodes} node{'s' * (nodes != 1)}.")
