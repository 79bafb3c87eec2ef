"""Measures teaching on a board: the figures in docs/teaching.md.

python bench/field.py [--board B] [PART...]
"""

import csv
import random
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import click

import id3
from id3host import shipped
from id3host.board import deploy, open_board
from id3host.board.session import Board
from id3host.cli import Program

JOBS = Path(__file__).with_name("field_jobs.py")
SHARED = Path(__file__).parents[2] / "shared" / "datasets"


def occupancy(board: Board) -> str:
    if not SHARED.is_dir():
        return "skipped: needs the reference data in ../shared"
    header, *rows = (SHARED / "occupancy.csv").read_bytes().splitlines(keepends=True)
    board.upload(header + b"".join(rows[::4]), "taught.csv")
    board.call("field_jobs.teach_file", "taught.csv")
    board.restart()
    taken, samples, nodes = board.call("field_jobs.train_occupancy")
    model = id3.from_bytes(board.download("occupancy.id3"))
    later = (SHARED / "occupancy_later.csv").read_text().splitlines()[1:]
    accuracy = id3.evaluate(model, [line.split(",") for line in later]).accuracy
    return f"{samples} samples, trained in {taken / 1e6:.2f} s, {nodes} nodes, {accuracy:.2%} on later data"


def retrain(board: Board) -> str:
    lines = []
    for kind in ("integers", "decimals"):
        board.restart()
        first, again, nodes, plain, checked = board.call("field_jobs.retrain", kind == "decimals")
        lines.append(
            f"200 samples of 12 {kind}: {again / 1e3:.0f} ms ({first / 1e3:.0f} ms with imports), "
            f"{nodes} nodes; predict {plain} us, {checked} us with reject_unfamiliar"
        )
    return "\n".join(lines)


def window(board: Board) -> str:
    features, add = board.call("field_jobs.window")
    return f"3 axes, 128 samples: features {features} us, add {add} us"


def teach(board: Board) -> str:
    _, early, _ = board.call("field_jobs.teach_around", 50)
    with TemporaryDirectory() as folder:  # the same bytes as the board would write, far sooner
        log = Path(folder, "long.samples")
        log.write_bytes(board.download(log.name))
        learner, chance = id3.Learner(log), random.Random(0)
        for number in range(4800):
            learner.teach([chance.randrange(65536) for _ in learner.features], number % 4)
        board.upload(log.read_bytes(), log.name)
    board.restart()
    opening, late, size = board.call("field_jobs.teach_around", 5000)
    board.remove(log.name)
    return (
        f"{early / 1e3:.1f} ms at sample 50, {late / 1e3:.1f} ms at 5,000: {late / early:.2f} times; "
        f"that log is {size:,} bytes and opens in {opening / 1e3:.0f} ms"
    )


def heap(board: Board) -> str:
    used = board.call("field_jobs.heap_use")
    return f"bytes in use after each of 20 retrainings, over 1,000 rounds: {used}"


def strangers(_: Board) -> str:
    """On this computer: teach ten rows of each label but one, and ask about all the other rows."""
    lines = []
    for name in ("iris", "penguins"):
        with shipped.datasets()[name].open(encoding="utf-8") as file:
            names, *rows = csv.reader(file)
        labels = sorted({row[-1] for row in rows})
        rejected: dict[bool, list[bool]] = {True: [], False: []}
        for seed, stranger in enumerate(labels * 10):
            random.Random(seed).shuffle(rows)
            with TemporaryDirectory() as folder:
                learner, asked = id3.Learner(Path(folder, name), names[:-1], reject_unfamiliar=True), []
                for *row, label in rows:
                    if label != stranger and learner.counts().get(label, 0) < 10:
                        learner.teach(row, label)
                    else:
                        asked.append((row, label))
                learner.train()
                for row, label in asked:
                    rejected[label == stranger].append(learner.predict(row) is None)
        lines.append(
            f"{name}: None for {mean(rejected[True]):.0%} of the untaught label's rows, "
            f"{mean(rejected[False]):.1%} of the others"
        )
    return "\n".join(lines)


PARTS: dict[str, Callable[[Board], str]] = {
    part.__name__: part for part in (window, retrain, teach, heap, occupancy, strangers)
}


@click.command(cls=Program)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--board", default="virtual", show_default=True)
def main(parts: tuple[str, ...], board: str) -> None:
    with open_board(board) as opened:
        deploy(opened)
        opened.add_module(JOBS)
        click.echo(f"On {opened.info}:")
        for name in parts or PARTS:
            opened.restart()
            click.echo(f"{name:11}" + PARTS[name](opened).replace("\n", "\n" + " " * 11))


if __name__ == "__main__":
    main()
