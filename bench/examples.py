"""Sets our figures beside those of the lessons that the demos follow: python bench/examples.py [--board B]

The published figures come from ten splits or fewer, and for play-tennis from a 16-day table that we lack.
Many iris values lie on a bin's edge, and the side that they take moves its figures by up to 3 points. On
play-tennis, the columns' order alone decides equal gains, so those figures say little about either program.
"""

import csv
from itertools import combinations, permutations
from pathlib import Path

import click

import id3
from id3host import runs, shipped
from id3host.cli import Program
from id3host.cli.options import board_options
from id3host.files import open_training

HOMEWORK = Path(__file__).parents[2] / "shared" / "datasets"
PUBLISHED_ENTROPY = {(5,): "0", (4, 4): "1", (4, 3, 5): "1.55459", (1, 7): "0.54356"}
PUBLISHED_IRIS = {135: 94.4, 100: 94.5, 75: 93.1, 50: 90.2, 25: 80.9}


def table(title, header, rows):
    print(f"{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def entropy():
    rows = [(list(counts), text, f"{id3.entropy(counts):.5f}") for counts, text in PUBLISHED_ENTROPY.items()]
    table("Entropy", ("Counts", "Published", "Ours"), rows)


def iris(runner):
    rows = [("Published, 8 bins", *PUBLISHED_IRIS.values())]
    with open_training("iris") as data:
        for name, options in (
            ("Textbook ID3, 8 bins", {"algorithm": "id3", "bins": 8}),
            ("The same, random where undecided", {"algorithm": "id3", "bins": 8, "undecided": "random"}),
            ("`auto`, raw values", {}),
        ):
            curve = runs.validate(runner, data, options, sizes=list(PUBLISHED_IRIS), repeats=100).curve
            rows.append((name, *(f"{100 * result.accuracy:.1f}" for result in curve)))
    table("Iris, % correct over 100 random splits", ("Training rows", *PUBLISHED_IRIS), rows)


def pair_accuracy(names, days, order):
    names, *days = ([row[place] for place in (*order, -1)] for row in (names, *days))
    correct = total = 0
    for pair in combinations(range(len(days)), 2):
        kept = [day for number, day in enumerate(days) if number not in pair]
        tree = id3.train(id3.Table(names, kept), algorithm="id3")
        correct += id3.evaluate(tree, [days[number] for number in pair]).correct
        total += len(pair)
    return 100 * correct / total


def tennis():
    names, *days = csv.reader(shipped.datasets()["play_tennis"].read_text().splitlines())
    scores = [pair_accuracy(names, days, order) for order in permutations(range(len(names) - 1))]
    row = (78.6, f"{scores[0]:.1f}", f"{min(scores):.1f} to {max(scores):.1f}")
    table("Play-tennis, % correct over all 91 pairs", ("Published", "Ours", "In all 24 column orders"), [row])


def mushrooms(runner):
    with open_training("mushroom") as data:
        options = {"algorithm": "id3", "split": "binary"}
        curve = runs.validate(runner, data, options, sizes=[0.8, 0.5, 0.1, 0.01]).curve
    rows = []
    for result in curve:
        train = result.trials[0].train_rows
        perfect = sum(not trial.wrong for trial in result.trials)
        rows.append(
            (
                f"{train / data.row_count:.2g}",
                train,
                data.row_count - train,
                f"{result.accuracy:.2%}",
                perfect,
            )
        )
    table("Mushrooms, 10 random splits", ("Fraction", "Train", "Test", "Accuracy", "Splits at 100%"), rows)


def homework(runner, folder):
    with open_training(folder / "training_set.csv") as data:
        grown = runs.train(runner, data, {"algorithm": "id3"})
    with (
        runs.open_for(grown, folder / "validation_set.csv") as validation,
        runs.open_for(grown, folder / "test_set.csv") as test,
    ):

        def outcome(**options):
            pruned = runs.prune(runner, grown, validation, options)
            return f"{runs.score_model(runner, pruned, test).result.accuracy:.1%} ({pruned.tree.node_count})"

        rows = [
            (count, outcome(count=count), outcome(count=count, tries=100)) for count in (0, 5, 10, 20, 40)
        ]
        rows.append(("reduced-error", outcome(), ""))
    table(f"{folder.name}: test accuracy (nodes)", ("N", "Pruned once", "Best of 100 on validation"), rows)


@click.command(cls=Program)
@board_options()
def main(board, heap):
    """The entropy and play-tennis tables always come from CPython."""
    entropy()
    tennis()
    with runs.open_runner(board, heap) as runner:
        iris(runner)
        mushrooms(runner)
        for folder in (HOMEWORK / "homework1", HOMEWORK / "homework2"):
            if folder.is_dir():
                homework(runner, folder)
            else:
                print(f"{folder.name}: skipped, as it needs the reference data in ../shared\n")


if __name__ == "__main__":
    main()
